"""Reading and writing CSV, JSON and Parquet."""

import bz2
import gzip
import importlib
import json
import os
import signal
import subprocess
import time
import unittest
import zlib
from typing import Any

from program import ISKRA, ROOT, ProgramTest, needs_parquet

SPARK = ROOT / "tests/program/data/spark"
FLAT = r"""SELECT * FROM VALUES
  (1, true, 1Y, 300S, 5000000000L, 1.5F, 0.1D, 12.34, 12345678901234567890.12, 'plain', DATE'2024-02-29',
   TIMESTAMP'2024-02-29 13:05:00.25', TIMESTAMP_NTZ'2024-02-29 01:02:03'),
  (2, false, -128Y, -1S, -1L, float('NaN'), double('-Infinity'), -0.01, 0.5, 'say "hé", \\ twice\nnext',
   DATE'1500-01-01', TIMESTAMP'1969-12-31 23:59:59.999', TIMESTAMP_NTZ'1900-01-01 00:00:00'),
  (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
  AS t(id, flag, tiny, small, big, single, real, price, huge, text, day, at, wall)"""
NESTED = f"""SELECT *, binary(text) AS bytes, if(id < 3, array(id, NULL), NULL) AS ids,
  if(id < 3, map('k', array(at)), map()) AS times,
  if(id < 3, named_struct('on', day, 'tags', array(named_struct('t', text))), NULL) AS detail FROM ({FLAT})"""
EVERY_TYPE = f"SELECT *, make_ym_interval(id, 1) AS months, make_dt_interval(id, 1) AS span FROM ({NESTED})"


class FileTest(ProgramTest):
    def table(self, path: object, *options: str) -> list[str]:
        return ["--table", f"t={path}", *(word for option in options for word in ("--option", option))]

    def load(self, name: str, content: str | bytes, *options: str) -> list[str]:
        """The table's columns, and then its rows."""
        return self.rows(".tables\nSELECT * FROM t", *self.table(self.write(name, content), *options))

    def refusal(self, name: str, content: str | bytes, *options: str) -> str:
        self.write(name, content)
        return self.error(*self.table(name, *options), "-e", "SELECT * FROM t")

    def described(self, query: str, *arguments: str) -> list[str]:
        return self.rows(f"CREATE TEMP VIEW v AS {query}; SELECT typeof(struct(*)), * FROM v", *arguments)

    def assert_reads_as(self, query: str, path: object, *options: str) -> None:
        """Reads the file with the query's own schema."""
        schema = self.described(query)[0].split("\t")[0]
        table = self.table(path, f"schema={schema}", *options)
        self.assertEqual(self.described("SELECT * FROM t", *table), self.described(query))


class SparkFilesTest(FileTest):
    @needs_parquet
    def test_parquet(self) -> None:
        self.assertEqual(self.described(f"SELECT * FROM parquet.`{SPARK}/types_parquet`"), self.described(EVERY_TYPE))
        self.assertEqual(
            self.described(f"SELECT * FROM parquet.`{SPARK}/legacy_parquet`"),
            self.described(f"SELECT id, price, ids, times, detail FROM ({NESTED})"),
        )

    def test_json_and_csv(self) -> None:
        self.assert_reads_as(NESTED, SPARK / "types_json")
        self.assert_reads_as(FLAT, SPARK / "types_csv", "escape=\\")

    def test_a_backslash_escape_is_noticed(self) -> None:
        text = self.rows("SELECT text FROM t WHERE id = 2", *self.table(SPARK / "types_csv"))
        self.assertEqual(text, ['say "hé", \\ twice', "next"])

    @needs_parquet
    def test_partition_folders(self) -> None:
        table = self.table(SPARK / "partitioned_parquet")
        self.assertEqual(
            self.rows(".tables\nSELECT * FROM t ORDER BY id", *table),
            ["t(id INT, year INT, shop STRING)", "1\t2023\ta/b", "2\t2024\tx y", "3\t2024\tNULL", "4\t2024\tx y"],
        )
        self.assertEqual(self.rows("SELECT count(*), count(shop) FROM t WHERE year = 2024", *table), ["3\t2"])

    def test_sparks_spelling_keeps_sparks_defaults(self) -> None:
        self.assertEqual(
            self.described(f"SELECT * FROM csv.`{SPARK}/partitioned_csv` WHERE year = 2023"),
            ["struct<_c0:string,_c1:string,year:int>\t1\ta/b\t2023"],
        )
        self.write("x.json", '{"b": 1, "a": 0.10}')
        self.assertEqual(self.described("SELECT * FROM json.`x.json`"), ["struct<a:double,b:bigint>\t0.1\t1"])
        self.write("x.csv", 'a,A,,d\n007,1.5,"",2024-01-02\n')
        view = "CREATE TEMP VIEW t USING csv OPTIONS (path 'x.csv', header true, inferSchema true);"
        self.assertEqual(
            self.rows(view + "\n.tables\nSELECT * FROM t"),
            ["t(a0 INT, A1 DOUBLE, _c2 STRING, d DATE)", "7\t1.5\tNULL\t2024-01-02"],
        )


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


@needs_parquet
class ParquetTest(FileTest):
    def setUp(self) -> None:
        super().setUp()
        self.arrow = importlib.import_module("pyarrow")
        self.parquet = importlib.import_module("pyarrow.parquet")

    def store(self, names: list[str], *columns: Any) -> list[str]:
        self.parquet.write_table(self.arrow.table(list(columns), names=names), self.folder / "x.parquet")
        return self.table("x.parquet")

    def test_the_old_calendar_is_rebased(self) -> None:
        days = "0001-01-01", "1000-03-01", "1582-10-04", "1582-10-15", "1899-12-30", "2024-02-29"
        expected = [f'{day}\t{day} 01:02:03\t{day} 01:02:03\t[{{"d":{day}}}]' for day in days]
        self.assertEqual(self.rows("TABLE t", *self.table(SPARK / "julian_parquet"))[:-1], expected)
        paris = self.table(SPARK / "julian_paris_parquet")
        self.assertEqual(self.rows("SELECT new FROM t", *paris), ["2023-12-31 23:00:00"])
        self.assertIn("old calendar", self.error(*paris, "-e", "SELECT old FROM t"))

    def test_spark_2_wrote_the_old_calendar(self) -> None:
        days = self.arrow.table({"d": self.arrow.array([-719164, -171596, -171595], self.arrow.date32())})
        for version, expected in [
            ("2.4.8", ["0001-01-01", "1500-03-01", "1500-03-01"]),
            ("3.0.0", ["0000-12-30", "1500-03-10", "1500-03-11"]),
        ]:
            marked = days.replace_schema_metadata({"org.apache.spark.version": version})
            self.parquet.write_table(marked, self.folder / "x.parquet")
            self.assertEqual(self.rows("SELECT * FROM parquet.`x.parquet`"), expected)

    def test_a_column_of_another_type_is_refused_only_where_it_is_read(self) -> None:
        table = self.table(SPARK / "later_types_parquet")
        self.assertEqual(self.rows("SELECT id, typeof(i), v:a FROM t", *table), ["1\tinterval day\t1"])
        self.assertEqual(self.rows("SELECT c[0] = 'ABC' FROM t", *table), ["true"])
        wide = self.arrow.array([1], self.arrow.decimal256(50, 0))
        table = self.store(["wide", "n"], wide, [7])
        self.assertEqual(self.rows("SELECT n FROM t", *table), ["7"])
        for query in "TABLE t", "SELECT typeof(wide) FROM t", "SELECT typeof(wide) FROM (TABLE t)":
            self.assertRegex(self.error(*table, "-e", query), "NOT_IMPLEMENTED.*`wide`")

    def test_variants_are_read_shredded_or_not(self) -> None:
        expected = [
            '{"geo":{"ok":true,"x":1.5},"id":1,"price":1.5,"rare":1,"tags":["a","b"]}',
            '{"geo":null,"id":"two","price":20.25,"tags":[1,null]}',
            "[1,2]",
            "NULL",
            "null",
            '{"id":3}',
        ]
        for name in "variant_parquet", "shredded_parquet":
            self.assertEqual(self.rows("SELECT to_json(v) FROM t", *self.table(SPARK / name)), expected)

    def test_variants_times_and_collations_come_back_with_their_types(self) -> None:
        table = self.table(SPARK / "variant_parquet")
        query = "SELECT v, a, struct(v) AS s, t::time(3) AS t, c FROM t"
        self.output(*table, "-e", query, "-o", "x.parquet")
        shown = "SELECT *, typeof(struct(*)) FROM"
        self.assertEqual(self.rows(f"{shown} parquet.`x.parquet`"), self.rows(f"{shown} ({query})", *table))
        self.assertIn("Variant", str(self.parquet.ParquetFile(self.folder / "x.parquet").schema))

    def test_a_malformed_variant_is_an_error(self) -> None:
        spark_schema = '{"type":"struct","fields":[{"name":"v","type":"variant"}]}'
        for value in b"\x18\x01", b"\x02\x01\x05\x00\x01\x00", b"\x03\x02\x00\x00\x02\x0c\x01":
            table = self.arrow.table({"v": [{"value": value, "metadata": b"\x01\x00\x00"}]})
            marked = table.replace_schema_metadata({"org.apache.spark.sql.parquet.row.metadata": spark_schema})
            self.parquet.write_table(marked, self.folder / "x.parquet")
            self.assertIn("MALFORMED_VARIANT", self.error("-e", "SELECT v FROM parquet.`x.parquet`"))

    def test_nanoseconds_are_not_dropped(self) -> None:
        times = self.arrow.timestamp("ns")
        whole, split = self.arrow.array([1000], times), self.arrow.array([[1001]], self.arrow.list_(times))
        table = self.store(["whole", "split"], whole, split)
        self.assertEqual(self.rows("SELECT whole FROM t", *table), ["1970-01-01 00:00:00.000001"])
        self.assertIn("has nanoseconds", self.error(*table, "-e", "SELECT split FROM t"))

    def test_two_columns_of_one_name(self) -> None:
        self.assertIn("two columns named `a`", self.error(*self.store(["a", "a"], [1], [2]), "-e", "TABLE t"))

    def test_a_changed_byte_is_noticed(self) -> None:
        self.output("-o", "x.parquet", "-e", "SELECT hash(id) AS v FROM range(20000)")
        data = bytearray((self.folder / "x.parquet").read_bytes())
        data[5001] ^= 0x55
        self.assertIn("CRC", self.refusal("x.parquet", bytes(data)))

    def test_no_maximum_hides_a_nan(self) -> None:
        query = "SELECT 1 AS n, d, array(float(d)) AS f FROM VALUES 1D, double('NaN') AS t(d)"
        self.output("-o", "x.parquet", "-e", query)
        group = self.parquet.read_metadata(self.folder / "x.parquet").row_group(0)
        self.assertEqual([group.column(i).is_stats_set for i in range(3)], [True, False, False])

    def test_strings_are_valid_utf8(self) -> None:
        # The last two are valid only side by side.
        query = "SELECT string(b) AS s, b FROM VALUES x'61ff62', x'c3', x'a9' AS t(b)"
        self.output("-o", "x.parquet", "-e", query)
        self.assertEqual(
            self.parquet.read_table(self.folder / "x.parquet").to_pydict(),
            {"s": ["a\ufffdb", "\ufffd", "\ufffd"], "b": [b"a\xffb", b"\xc3", b"\xa9"]},
        )


class CsvTest(FileTest):
    def test_forms_that_read_as_a_clean_file(self) -> None:
        clean = ["t(name STRING, price DOUBLE)", "té\t1.5", "x\t20.0"]
        text = "name,price\nté,1.5\nx,20\n"
        forms: list[tuple[Any, ...]] = [
            (text,),
            (text.rstrip(),),
            ("\ufeff" + text.replace("\n", "\r\n"),),
            (text.replace("\n", "\r"),),
            ("\n" + text.replace("\n", "\n\n"),),
            (text.replace("\n", ",\n"),),
            (text.replace(",", ", "),),
            (text + ",\n,\n",),
            (text.replace(",", "\t"),),
            (text.replace(",", "|"),),
            (text.replace(",", ";").replace(".", ","),),
            ("sep=;\n" + text.replace(",", ";"),),
            ('"name","price"\n"té","1.5"\n"x","20"\n',),
            (gzip.compress(text.encode()),),
            (text.encode("cp1252"), "encoding=windows-1252"),
            (text.encode("utf-16"), "encoding=UTF-16"),
            ("Prices\n\n" + text, "skipRows=2"),
            ("# Prices\n" + text, "comment=#"),
            (text.replace("1.5", '"1,5"'), "decimalMark=,"),
        ]
        for content, *options in forms:
            with self.subTest(content):
                self.assertEqual(self.load("x.csv", content, *options), clean)

    def test_forms_whose_message_names_the_cause(self) -> None:
        forms: list[tuple[str | bytes, str]] = [
            ("a,b\n1,é\n".encode("cp1252"), "x.csv, line 2, column 3: The byte 0xE9 is not UTF-8"),
            ("a,b\n".encode("utf-16"), "`encoding`"),
            ("a,b\n".encode("utf-16-le"), "`encoding`"),
            ("Prices\n\na;b\n1;2\n", "skipRows=2"),
            ("Prices,,\na,b,c\n1,2,3\n", "skipRows=1"),
            ('a,b\n1,"1,5"\n', "decimalMark"),
            ("a;b\n1;1,234\n", "decimalMark"),
            ("a,b\n1,2\n3,4,5\n", "line 3, column 5"),
            ('a,b\n1,2\n3,"open\n5,6\n', "line 3, column 3: a quoted field is not closed"),
            (gzip.compress(b"a,b\n" * 999)[:-9], "gzip"),
            ("", "no columns"),
        ]
        for content, message in forms:
            with self.subTest(content):
                self.assertIn(message, self.refusal("x.csv", content))

    def test_inference_loses_nothing(self) -> None:
        for values, kind in [
            (["1", "007"], "STRING"),
            (["1", "+4712345678"], "STRING"),
            (["1", "5000000000"], "BIGINT"),
            (["1", "1234567890123456789012345"], "DECIMAL(25,0)"),
            (["1", "1" * 39], "STRING"),
            (["0.5", "0.30000000000000004", "1.0E-300", "NaN"], "DOUBLE"),
            (["0.12345678901234567891", "-7.00000000000000000000"], "DECIMAL(21,20)"),
            (["0.5", "9007199254740993.0"], "DECIMAL(17,1)"),
            (["true", "false"], "BOOLEAN"),
            (["2024-02-29"], "DATE"),
            (["2024-02-29", "2023-02-29"], "STRING"),
            (["2024-02-29 01:02:03.000004"], "TIMESTAMP"),
            (["2024-02-29 01:02:03.000000004"], "STRING"),
            (["2024-02", "12:30"], "STRING"),
        ]:
            with self.subTest(values):
                self.assertEqual(self.load("x.csv", "\n".join(["a", *values])), [f"t(a {kind})", *values])

    def test_notes_tell_what_a_person_would_not_expect(self) -> None:
        self.write("x.csv", "zip,price\n20500,1\n00100,n/a\n,\n33100,3\n")
        notes = self.start(*self.table("x.csv"), "-e", "1", status=0)[1]
        self.assertRegex(notes, r"^Note: .*keepEmptyRows.*\nNote: .*`price` is a STRING because of 'n/a'.*\n$")
        self.assertEqual(self.start(*self.table("x.csv", "nullValue=n/a", "keepEmptyRows=true"), status=0)[1], "")

    def test_a_late_row_widens_its_column(self) -> None:
        self.write("x.csv", "a,b\n" + "1,2\n" * 200_000 + "2.5,x\n")
        self.assertEqual(self.rows("SELECT sum(a), max(b) FROM t", *self.table("x.csv")), ["200002.5\tx"])

    def test_records_cross_the_ends_of_the_window(self) -> None:
        lengths = [*range(2000), 700_000, 5]
        self.write("x.csv", "n,s\r\n" + "".join(f'{n},"""\r\n{"é" * n}"\r\n' for n in lengths))
        query = "SELECT count(*), count_if(s = '\"\\r\\n' || repeat('é', n)) FROM t"
        self.assertEqual(self.rows(query, *self.table("x.csv")), ["2002\t2002"])

    def test_modes(self) -> None:
        content, schema = "a,b\n" + "1,2\n" * 99_999 + "é,x\n", "schema=a STRING, b INT, _corrupt_record STRING"
        self.assertIn("x.csv, line 100001, column 3: 'x' in `b`", self.refusal("x.csv", content, schema))
        self.assertEqual(self.load("x.csv", content, schema, "mode=permissive")[-1], "é\tNULL\té,x")
        self.assertEqual(self.load("x.csv", content, schema, "mode=dropmalformed")[-1], "1\t2\tNULL")

    def test_parts_must_have_one_header(self) -> None:
        self.write("parts/1.csv", "a,b\n1,2\n")
        self.write("parts/2.csv", "a,b\n3,4\n")
        self.assertEqual(self.rows("SELECT sum(b) FROM t", *self.table("parts/*.csv")), ["6"])
        self.write("parts/3.csv", "b,a\n5,6\n")
        self.assertIn("3.csv, line 1", self.error(*self.table("parts"), "-e", "1"))
        total = "SELECT sum(b) FROM t"
        self.assertIn("3.csv, line 1", self.error(*self.table("parts", "schema=a INT, b INT"), "-e", total))
        view = "CREATE TEMP VIEW t USING csv OPTIONS (path 'parts', header true{}); " + total
        self.assertIn("has `b` where the table has `a`", self.error("-e", view.format("")))
        self.assertEqual(self.rows(view.format(", enforceSchema true")), ["12.0"])

    def test_sparks_spelling_turns_the_files_line_breaks_into_line_feeds(self) -> None:
        query = "CREATE TEMP VIEW t USING csv OPTIONS (path 'x.csv', multiLine true); SELECT max(hex(_c0)) FROM t"
        for end, expected in ("\r\n", "780A79"), ("\n", "780D0A79"):
            self.write("x.csv", f'a{end}"x\r\ny"{end}')
            self.assertEqual(self.rows(query), [expected])

    def test_a_stated_schema_may_rename_columns_but_not_move_them(self) -> None:
        self.assertEqual(self.load("x.csv", "a,b\n1,2\n", "schema=x INT, B INT")[1:], ["1\t2"])
        self.assertIn("has `a` where", self.refusal("x.csv", "a,b\n1,2\n", "schema=b INT, a INT"))
        self.assertIn("not name", self.refusal("x.csv", "a,b\n1,2\n", "schema=x INT, b INT", "enforceSchema=false"))

    def test_a_header_is_checked_at_each_scan(self) -> None:
        self.write("x.csv", "a,b\n1,2\n")
        os.mkfifo(self.folder / "later.sql")
        command = [str(ISKRA), *self.table("x.csv"), "-f", "later.sql"]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE, text=True) as program:
            # The program opens its script once it has loaded the table.
            with (self.folder / "later.sql").open("w") as script:
                self.write("x.csv", "b,a\n2,1\n")
                script.write("TABLE t")
            self.assertIn("The header differs", program.communicate()[1])

    def test_a_late_number_keeps_its_digits(self) -> None:
        doubles = [repr(n / 7) for n in range(1, 3000)]
        self.assertEqual(self.load("x.csv", "\n".join(["a", *doubles]))[0], "t(a DOUBLE)")
        late = self.load("x.csv", "\n".join(["a", *doubles, "9007199254740993.0"]))[-1]
        self.assertRegex(late, r"^9007199254740993\.0+$")


class JsonTest(FileTest):
    def test_forms_that_read_as_json_lines(self) -> None:
        records = [{"id": n, "tags": ["é"] * (n % 3), "at": {"x": n / 4}} for n in range(20_000)]
        lines = "".join(json.dumps(record) + "\n" for record in records)
        clean = self.load("x.jsonl", lines)
        self.assertEqual(clean[0], "t(id BIGINT, tags ARRAY<STRING>, at STRUCT<x: DOUBLE>)")
        self.assertEqual((len(clean), clean[-1]), (20_001, '19999\t["é"]\t{"x":4999.75}'))
        for content, *options in [
            ("\ufeff" + lines.replace("\n", "\r\n\r\n"),),
            (lines, "mode=permissive"),
            (json.dumps(records), "mode=permissive"),
            (json.dumps(records, ensure_ascii=False),),
            (json.dumps(records, indent=2),),
            ("".join(json.dumps(record, indent=1) for record in records),),
        ]:
            self.assertTrue(self.load("x.json", content, *options) == clean, content[:99])

    def test_inference_loses_nothing(self) -> None:
        self.assertEqual(
            self.load("x.json", '{"a": 1234567890123456789012345, "b": 1, "c": "", "d": {}}\n{"b": [1.0], "c": 2}'),
            [
                "t(a DECIMAL(25,0), b STRING, c STRING, d MAP<STRING, STRING>)",
                "1234567890123456789012345\t1\t\t{}",
                "NULL\t[1.0]\t2\tNULL",
            ],
        )

    def test_malformed_records(self) -> None:
        content = '{"a": 1}\n{"a": tru}\n7\n{"a": 4}\n'
        self.assertIn("x.json, line 2, column 7: expected a value", self.refusal("x.json", content))
        self.assertEqual(
            self.load("x.json", content, "mode=permissive")[1:], ["1\tNULL", 'NULL\t{"a": tru}', "NULL\t7", "4\tNULL"]
        )
        self.assertEqual(self.load("x.json", content, "mode=dropmalformed")[1:], ["1", "4"])
        self.assertIn("line 1, column 7: '1.5' in `a`", self.refusal("x.json", '{"a": 1.5}', "schema=a INT"))
        self.assertIn("in the record from line 1", self.refusal("x.json", '{"a": 1\n{"a": 2}'))
        self.assertIn("expected a comma or ]", self.refusal("x.json", '[{"a": 1}'))
        self.assertIn("LIMIT_EXCEEDED", self.refusal("x.json", '{"a":' * 100_000))


class XmlTest(FileTest):
    def test_rows_are_found_at_any_depth(self) -> None:
        self.assertEqual(
            self.rows(".tables\nTABLE t", *self.table(SPARK.parent / "shop.xml", "rowTag=item")),
            [
                "t(_id BIGINT, _note STRING, item STRING, name STRING, price DOUBLE, tag ARRAY<STRING>)",
                '1\ta > b\tNULL\tTea & jam\t2.5\t["x","y"]',
                "2\tNULL\tNULL\tNULL\tNULL\tNULL",
                "3\tNULL\tinner\t</item>\t4.0\tNULL",
            ],
        )

    def test_records_across_windows(self) -> None:
        records = "".join(f"<!-- <r> --><r n='{n}'>\r\n<s>{'é' * (n % 50)}</s></r>" for n in range(40_000))
        table = self.table(self.write("x.xml", f"\ufeff<all>{records}</all>"), "rowTag=r")
        self.assertEqual(
            self.rows("SELECT count(*), sum(_n), sum(length(s)) FROM t", *table), ["40000\t799980000\t980000"]
        )

    def test_malformed_records(self) -> None:
        text = "<all>\n<r><n>1</n></r>\n<r><n>2</m></r>\n<r><n>3"
        self.assertIn("XML_ROW_TAG_MISSING", self.refusal("x.xml", text))
        self.assertIn("line 3", self.refusal("x.xml", text, "rowTag=r"))
        self.assertEqual(self.load("x.xml", text, "rowTag=r", "mode=DROPMALFORMED"), ["t(n BIGINT)", "1"])
        self.assertEqual(
            self.load("x.xml", text, "rowTag=r", "mode=PERMISSIVE")[1:],
            ["NULL\t1", "<r><n>2</m></r>\tNULL", "<r><n>3\tNULL"],
        )

    def test_no_entity_is_fetched_or_expanded(self) -> None:
        self.write("other.txt", "text")
        for entity in '"text"', 'SYSTEM "other.txt"':
            text = f"<!DOCTYPE all [<!ENTITY e {entity}>]><all><r><s>&e;</s></r></all>"
            self.assertIn("none of XML's own references", self.refusal("x.xml", text, "rowTag=r"))

    def test_depth_has_a_limit(self) -> None:
        self.assertIn("levels", self.refusal("x.xml", "<r>" + "<a>" * 100_000 + "</a>" * 100_000 + "</r>", "rowTag=r"))

    def test_a_record_as_one_variant(self) -> None:
        expected = ["t(v VARIANT)", '{"_n":1,"a":[2,"x"]}']
        option = "singleVariantColumn=v"
        self.assertEqual(self.load("x.xml", "<r n='1'><a>2</a><a>x</a></r>", "rowTag=r", option), expected)
        self.assertEqual(self.load("x.json", '{"a": [2, "x"], "_n": 1}', option), expected)


class OutputTest(FileTest):
    def test_text_formats_read_back_the_same(self) -> None:
        for name, query in ("x.csv", FLAT), ("x.tsv", FLAT), ("x.jsonl", EVERY_TYPE):
            self.output("-o", name, "-e", query)
            self.assert_reads_as(query, name)

    def test_csv_keeps_null_and_the_empty_string_apart(self) -> None:
        texts = r"""explode(array('', NULL, ' a', 'b;c', 'd;e', '"', '\\', '\\"', 'a\r\nb', NULL))"""
        for query in f"SELECT {texts} AS s", f"SELECT {texts} AS s, 1 AS `n;m`", "VALUES ('a', 1), (NULL, NULL)":
            self.output("-o", "x.csv", "-e", query)
            self.assertEqual(self.described("SELECT * FROM t", *self.table("x.csv")), self.described(query))

    @needs_parquet
    def test_parquet_reads_back_the_same(self) -> None:
        sliced = "SELECT id, slice(sequence(0, id % 5), 2, 2) AS a, if(id % 3 = 0, NULL, struct(array(id) b)) AS s"
        for query in EVERY_TYPE, f"{sliced} FROM range(10000)", "SELECT NULL AS n, array() AS a":
            self.output("-o", "x.parquet", "-e", query)
            self.assertEqual(self.described("SELECT * FROM parquet.`x.parquet`"), self.described(query))

    @needs_parquet
    def test_parquet_parts_are_matched_by_name(self) -> None:
        (self.folder / "parts").mkdir()
        self.output("-o", "parts/1.parquet", "-e", "SELECT 1 AS a, 'x' AS b")
        self.output("-o", "parts/2.parquet", "-e", "SELECT true AS c, 'y' AS B, 2 AS a")
        self.assertEqual(self.rows("SELECT * FROM t", *self.table("parts")), ["1\tx\tNULL", "2\ty\ttrue"])
        self.output("-o", "parts/3.parquet", "-e", "SELECT 'z' AS a")
        self.assertEqual(self.rows("SELECT count(b) FROM t", *self.table("parts")), ["2"])
        self.assertIn("`a` is INT in the table", self.error(*self.table("parts"), "-e", "SELECT a FROM t"))
        self.assertIn("Cannot read x.parquet as Parquet", self.refusal("x.parquet", "a,b\n" * 9))

    def test_a_null_alone_on_its_line_is_not_a_blank_line(self) -> None:
        self.output("-o", "x.csv", "-e", "SELECT explode(array('a', NULL, '')) AS s")
        self.assertEqual((self.folder / "x.csv").read_text(), 's\na\n"" \n""\n')
        self.assertEqual(self.rows("SELECT * FROM csv.`x.csv`"), ["s", "a", "NULL", "NULL"])
        self.assertEqual(self.load("x.csv", 's\na\n\n""\n')[1:], ["a", "NULL", ""])

    def test_formulas_are_escaped_on_request(self) -> None:
        query = "SELECT -1 AS `=n`, explode(array('=1+1', '@a', ' -b', '\\t+', 'c=d')) AS s"
        self.assertEqual(self.output("--format", "csv", "-e", query).split("\n")[:2], ["=n,s", "-1,=1+1"])
        escaped = "'=n,s\n-1,'=1+1\n-1,'@a\n-1,' -b\n-1,\"'\t+\"\n-1,c=d\n"
        self.assertEqual(self.output("--format", "csv", "--option", "escapeFormulas=true", "-e", query), escaped)
        self.output("-o", "x.csv", "--option", "escapeFormulas=true", "-e", query)
        self.assertEqual((self.folder / "x.csv").read_text(), escaped)
        self.assertEqual(self.rows("to_csv(struct(-1, '-1'), map('escapeFormulas', 'true'))"), ["-1,'-1"])

    def test_json_is_valid_utf8(self) -> None:
        query = "SELECT map(string(x'ff'), string(x'61c322')) AS m"
        self.assertEqual(json.loads(self.output("--format", "jsonl", "-e", query)), {"m": {"\ufffd": 'a\ufffd"'}})

    def test_an_output_file_changes_no_other_result(self) -> None:
        first = "SELECT timestamp(0) AS t; SET TIME ZONE 'Asia/Tokyo';\n.format csv\n"
        self.assertEqual(self.output("-o", "x.csv", "-e", first + "1"), self.output("-e", first))
        for script in "1;\nnope;", "SELECT 1 / id FROM range(1);\n2;", "SELECT 1 / id FROM range(1);\nnope;":
            self.write("x.sql", script)
            self.assertEqual(self.start("-f", "x.sql", "-o", "x.csv", status=1), self.start("-f", "x.sql", status=1))

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a file away")
    def test_a_file_keeps_its_owner(self) -> None:
        path = self.write("x.csv", "old")
        os.chown(path, 1234, 5678)
        self.output("-o", "x.csv", "-e", "SELECT 1 AS n")
        self.assertEqual((path.read_text(), path.stat().st_uid, path.stat().st_gid), ("n\n1\n", 1234, 5678))

    def test_termination_leaves_no_draft(self) -> None:
        endless = "SELECT id FROM range(9000000000000000000) WHERE id - 1 < 0"
        with subprocess.Popen([ISKRA, "-o", "x.csv", "-e", endless], cwd=self.folder) as program:
            while program.poll() is None and not any(path.stat().st_size for path in self.folder.iterdir()):
                time.sleep(0.01)
            program.terminate()
        self.assertEqual((program.returncode, os.listdir(self.folder)), (-signal.SIGTERM, []))

    def test_only_the_last_result_is_written(self) -> None:
        self.assertEqual(self.rows("1; SELECT 2 AS n; CREATE TABLE t(a INT)", "-o", "x.csv"), ["1"])
        self.assertEqual((self.folder / "x.csv").read_text(), "n\n2\n")

    def test_a_failure_leaves_the_old_file(self) -> None:
        for name in "x.csv", "x.parquet":
            old = self.write(name, "old")
            self.error("-o", name, "-e", "SELECT 1 / (id - 99999) FROM range(100000)")
            self.assertEqual((os.listdir(self.folder), old.read_text()), ([name], "old"))
            old.unlink()

    def test_a_file_can_replace_its_own_source_and_keeps_its_permissions(self) -> None:
        path = self.write("x.csv", "n\n1\n")
        path.chmod(0o600)
        self.output(*self.table("x.csv"), "-o", "x.csv", "-e", "SELECT n + 1 AS n FROM t")
        self.assertEqual((path.read_text(), path.stat().st_mode & 0o777), ("n\n2\n", 0o600))

    def test_what_cannot_be_written(self) -> None:
        (self.folder / "full.csv").symlink_to("/dev/full")
        self.assertIn("No space left", self.error("-o", "full.csv", "-e", "1"))
        self.assertIn("No such file", self.error("-o", "nowhere/x.csv", "-e", "1"))
        self.assertIn("two columns named", self.error("-o", "x.json", "-e", "SELECT 1 a, 2 A"))
