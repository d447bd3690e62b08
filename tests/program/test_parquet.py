"""Reading and writing Parquet."""

import importlib
from typing import Any

from files import SPARK, FileTest
from program import needs_parquet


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

    def test_skipping_row_groups_loses_no_row(self) -> None:
        numbers = [None if 40 <= n < 50 or n % 7 == 0 else n for n in range(100)]
        columns = {
            "n": numbers,
            "x": [float("nan") if n == 33 else n for n in map(float, range(100))],
            "s": [None if n is None else f"é{n:02}" for n in numbers],
            "unsigned": self.arrow.array([n * 43_000_000 for n in range(100)], self.arrow.uint32()),
        }
        self.parquet.write_table(self.arrow.table(columns), self.folder / "x.parquet", row_group_size=10)
        for condition in [
            "n = 19",
            "n < 10 OR n >= 99",
            "20 >= n AND n > 9",
            "n IN (1, 55, NULL)",
            "n IS NULL",
            "n IS NOT NULL",
            "NOT n < 90",
            "n <=> NULL",
            "n != 19",
            "x > 1000",
            "s > 'z' AND s < 'é11'",
            "s COLLATE UTF8_LCASE = 'É19'",
            "unsigned > 3000000000",
        ]:
            query = f"SELECT count(*), sum(n) FROM {{}} WHERE {condition}"
            held = self.rows("CREATE TABLE held AS TABLE t; " + query.format("held"), *self.table("x.parquet"))
            self.assertEqual(self.rows(query.format("t"), *self.table("x.parquet")), held, condition)
            self.assertNotEqual(held[0][0], "0", condition)

    def test_only_the_nested_fields_in_use_are_read(self) -> None:
        fine = self.arrow.array([1, 2, 3], self.arrow.timestamp("ns"))
        missing = self.arrow.array([False, True, False])
        record = self.arrow.StructArray.from_arrays([fine, self.arrow.array([7, 8, None])], ["at", "n"], mask=missing)
        table = self.store(["s"], record)
        self.assertEqual(self.rows("SELECT s.n FROM t", *table), ["7", "NULL", "NULL"])
        self.assertIn("nanoseconds", self.error(*table, "-e", "SELECT s FROM t"))

    def test_row_groups_have_dictionaries_of_their_own(self) -> None:
        words = [None if n % 11 == 0 else f"a word of some length {n // 3000 + n % 3}" for n in range(30_000)]
        self.parquet.write_table(self.arrow.table({"w": words}), self.folder / "x.parquet", row_group_size=7000)
        counts = self.rows("SELECT w, count(*) FROM t GROUP BY w", *self.table("x.parquet"))
        self.assertEqual(counts, [f"{word or 'NULL'}\t{words.count(word)}" for word in dict.fromkeys(words)])

    def test_a_dictionary_counts_against_the_memory_limit(self) -> None:
        table = self.store(["s"], ["x" * 30_000_000])
        self.assertIn("LIMIT_EXCEEDED", self.error(*table, "--memory-limit", "10MB", "-e", "SELECT length(s) FROM t"))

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
