"""Reading folders of parts."""

import bz2
import gzip
import zlib

from files import FileTest


class FolderTest(FileTest):
    def fill(self, *names: str) -> None:
        for name in names:
            self.write(name, '{"a": 1}')

    def test_which_files_count(self) -> None:
        self.fill("d/1.json", "d/backup/1.json", "d/2.json._COPYING_", "d/_temporary/3.json", "d/.4.json")
        self.write("d/0.csv", "")
        count = "SELECT count(*) FROM t"
        shown, notes = self.start(*self.table("d"), "--format", "tsv", "-e", count, status=0)
        self.assertEqual(shown, "1\n")
        self.assertRegex(notes, "d/backup/1.json .*recursiveFileLookup")
        self.assertEqual(self.rows(count, *self.table("d", "recursiveFileLookup=true")), ["2"])
        self.assertEqual(self.rows(count, *self.table("d/{1,?}.json")), ["1"])
        self.fill("e/inner/1.json")
        self.assertIn("recursiveFileLookup", self.error(*self.table("e"), "-e", count))

    def test_a_filter_on_names(self) -> None:
        self.fill("d/a.json", "d/b (1).json", "d/c.json", "d/notes.txt")
        for pattern, count in ("*.json", "3"), ("{a,c}.*", "2"), ("*(1).json", "1"):
            self.assertEqual(
                self.rows("SELECT count(*) FROM t", *self.table("d", f"pathGlobFilter={pattern}")), [count]
            )

    def test_partition_columns_lie_below_what_a_pattern_matches(self) -> None:
        self.fill("d/y=2023/m=1/x.json", "d/y=2024/m=2/x.json")
        self.assertEqual(self.rows("SELECT * FROM json.`d/y=2024*`"), ["1\t2"])
        self.assertIn("CONFLICTING_DIRECTORY_STRUCTURES", self.error("-e", "SELECT * FROM json.`d/y=*`"))
        self.assertEqual(self.rows("TABLE t", *self.table("d/y=*", "basePath=d/")), ["1\t2023\t1", "1\t2024\t2"])
        self.assertIn("basePath", self.error(*self.table("d", "basePath=elsewhere"), "-e", "1"))

    def test_a_folder_overrides_a_column_of_the_files(self) -> None:
        self.write("d/k=1/x.json", '{"a": 5, "k": "old", "z": 6}')
        self.assertEqual(self.described("SELECT * FROM json.`d`"), ["struct<a:bigint,k:int,z:bigint>\t5\t1\t6"])
        self.assertEqual(self.rows("SELECT z, k FROM json.`d`"), ["6\t1"])

    def test_types_of_partition_values(self) -> None:
        cases = [
            (["7", "-1"], "int", "int"),
            (["7", "007"], "int", "string"),
            (["+47"], "int", "string"),
            (["%2B47"], "string", "string"),
            (["1", "2.5"], "double", "double"),
            (["1d"], "double", "string"),
            (["1", "Inf"], "string", "string"),
            (["1.5", "9007199254740993"], "string", "string"),
            (["1e5"], "decimal(6,0)", "string"),
            (["5000000000", "9300000000000000000"], "decimal(20,0)", "decimal(20,0)"),
            (["true"], "string", "string"),
            (["2024-1-2"], "string", "string"),
            (["2024-01-02", "2024-01-02 03%3A04%3A05.5"], "timestamp", "timestamp"),
            (["2024-01-02 03%3A04%3A05.25"], "string", "string"),
            (["2024-01-01T10%3A00%3A00"], "string", "string"),
            (["__HIVE_DEFAULT_PARTITION__"], "void", "void"),
        ]
        for number, (values, in_spark, lossless) in enumerate(cases):
            with self.subTest(values):
                self.fill(*(f"d{number}/k={value}/x.json" for value in values))
                query = f"SELECT DISTINCT typeof(k) FROM json.`d{number}`; SELECT DISTINCT typeof(k) FROM t"
                self.assertEqual(self.rows(query, *self.table(f"d{number}")), [in_spark, lossless])

    def test_a_table_with_a_log_is_refused_by_name(self) -> None:
        for name, log, data in [
            ("Delta", "_delta_log/0.json", "k=1"),
            ("Hudi", ".hoodie/hoodie.properties", "k=1"),
            ("streaming", "_spark_metadata/0", "k=1"),
            ("Iceberg", "metadata/v1.metadata.json", "data/k=1"),
        ]:
            self.fill(f"{name}/t/{log}", f"{name}/t/{data}/x.json")
            for path in name, f"{name}/t", f"{name}/t/{data}", f"{name}/t/{data}/*.json":
                with self.subTest(path):
                    self.assertRegex(self.error(*self.table(path), "-e", "1"), f"NOT_IMPLEMENTED.* {name} ")
            self.assertEqual(self.rows("TABLE t", *self.table(f"{name}/t/{data}/x.json")), ["1"])

    def test_rows_know_their_file(self) -> None:
        self.write("t/k=1/a.csv", "n\n1\n")
        self.write("t/k=2/b.csv", "n\n20\n")
        query = "SELECT n, _metadata.file_name, _metadata.file_size, right(input_file_name(), 9) FROM t"
        self.assertEqual(self.rows(query, *self.table("t")), ["1\ta.csv\t4\tk=1/a.csv", "20\tb.csv\t5\tk=2/b.csv"])
        self.assertEqual(self.rows("TABLE t", *self.table("t")), ["1\t1", "20\t2"])
        after_sort = "SELECT input_file_name() FROM (TABLE t ORDER BY n LIMIT 1)"
        self.assertIn("NOT_IMPLEMENTED", self.error(*self.table("t"), "-e", after_sort))

    def test_a_filter_on_a_partition_skips_its_files(self) -> None:
        self.write("t/k=1/a.json", '{"n": 1}\n')
        self.write("t/k=2/b.json", "broken\n")
        table = self.table("t", "schema=n INT")
        self.assertEqual(self.rows("SELECT n FROM t WHERE k < 2", *table), ["1"])
        self.assertIn("b.json", self.error(*table, "-e", "SELECT n FROM t WHERE k <= 2"))

    def test_compressions(self) -> None:
        top, rest = b"n\n1\n", "".join(f"{n}\n" for n in range(100_000)).encode()
        for extension, pack in ("gz", gzip.compress), ("bz2", bz2.compress), ("deflate", zlib.compress):
            with self.subTest(extension):
                name, packed = f"x.csv.{extension}", pack(top) + pack(rest)
                self.write(name, packed + bytes(9))
                self.assertEqual(self.rows("SELECT count(n), max(n) FROM t", *self.table(name)), ["100001\t99999"])
                for damaged in packed[:-1], packed + b"2\n", packed + b"\x1f", pack(top) + b"\0" + top:
                    self.assertIn("damaged, cut short or followed", self.refusal(name, damaged))
        for extension, name in ("lz4", "LZ4"), ("snappy", "Snappy"), ("zst", "Zstandard"):
            self.assertRegex(self.refusal(f"x.json.{extension}", "{}"), f"NOT_IMPLEMENTED.*{name}")
