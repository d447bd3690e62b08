"""SQL statements that write folders."""

from files import FileTest
from program import HAS_PARQUET

ROWS = "SELECT * FROM VALUES (1, 'a/b'), (2, NULL), (3, 'c'), (4, 'c') AS t(n, k)"


class WritingTest(FileTest):
    def files(self) -> list[str]:
        return sorted(str(path.relative_to(self.folder)) for path in self.folder.rglob("*") if path.is_file())

    def test_a_partitioned_table_reads_back_the_same(self) -> None:
        for kind in ["csv", "json", "parquet"][: 3 if HAS_PARQUET else 2]:
            create = f"CREATE TABLE t USING {kind} PARTITIONED BY (k) LOCATION '{kind}' AS {ROWS}"
            self.assertEqual(self.rows(f"{create}; TABLE t ORDER BY n"), self.rows(ROWS))
            folders = sorted(path.name for path in (self.folder / kind).iterdir() if path.is_dir())
            self.assertEqual(folders, ["k=__HIVE_DEFAULT_PARTITION__", "k=a%2Fb", "k=c"])

    def test_csv_takes_options(self) -> None:
        self.output("-e", "INSERT OVERWRITE DIRECTORY 'out' USING csv OPTIONS (header true, sep ';') SELECT 1 a, ';' b")
        self.assertEqual((self.folder / "out/part-00000.csv").read_text(), 'a;b\n1;";"\n')

    def test_only_the_parts_of_a_result_are_replaced(self) -> None:
        self.write("out/part-00007-c000.json", '{"n":0}\n')
        self.output("-e", "INSERT OVERWRITE DIRECTORY 'out' USING json SELECT n + 1 AS n FROM json.`out`")
        self.assertEqual(self.rows("SELECT * FROM json.`out`"), ["1"])
        self.write("out/notes.txt", "mine")
        before = self.files()
        self.assertIn("notes.txt", self.error("-e", "INSERT OVERWRITE DIRECTORY 'out' USING json SELECT 2 AS n"))
        self.assertEqual(self.files(), before)

    def test_a_failure_leaves_the_old_result(self) -> None:
        self.output("-e", "INSERT OVERWRITE DIRECTORY 'out' USING json SELECT 1 AS n")
        before = self.files()
        self.error("-e", "INSERT OVERWRITE DIRECTORY 'out' USING json SELECT 1 / (id - 90000) AS n FROM range(99999)")
        self.assertEqual((self.files(), self.rows("SELECT * FROM json.`out`")), (before, ["1"]))
