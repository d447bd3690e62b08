"""Files that Spark wrote."""

from files import EVERY_TYPE, FLAT, NESTED, SPARK, FileTest
from program import needs_parquet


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
