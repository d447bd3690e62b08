"""Compares select_expr with selectExpr on a cluster of two local executors. `./dev test-spark` runs it."""

import os
import sys
import tempfile
import tomllib
import unittest
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyspark
from pyspark.sql import DataFrame, SparkSession

import iskra
from iskra.spark import select_expr

BENCH = Path(__file__).parents[2] / "bench"
sys.path.append(str(BENCH))


class SelectExpr(unittest.TestCase):
    spark: SparkSession
    df: DataFrame
    odd: DataFrame

    @classmethod
    def setUpClass(cls) -> None:
        import dataset

        os.environ.update(SPARK_HOME=pyspark.__path__[0], SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
        os.environ.update(SPARK_SCALA_VERSION="2.13")
        cls.spark = (
            SparkSession.builder.master("local-cluster[2,1,2048]")
            .config("spark.ui.enabled", "false")
            .config("spark.sql.timeType.enabled", "true")
            .config("spark.sql.warehouse.dir", cls.enterClassContext(tempfile.TemporaryDirectory()))
            .config("spark.executorEnv.PYTHONPATH", str(Path(iskra.__file__).parents[1]))
            .getOrCreate()
        )
        cls.addClassCleanup(cls.spark.stop)
        cls.df = cls.spark.createDataFrame(dataset.make(2000, 10, seed=1)).repartition(2).cache()
        cls.odd = cls.spark.range(0, 4, 1, 2).selectExpr(
            "id",
            "DATE '2024-01-03' - DATE '2024-01-01' AS gap",
            "array(named_struct('a b', INTERVAL 3 HOURS)) AS spans",
            "INTERVAL 1 YEAR AS years",
            "make_interval(1, 2) AS calendar",
            "'a' COLLATE UTF8_LCASE AS caseless",
            "array('a' COLLATE UTF8_LCASE) AS caseless_list",
            "parse_json('1') AS semi",
            "CAST(TIME '12:00' AS TIME(3)) AS noon",
            "1 AS twin",
            "2 AS twin",
        )

    def assert_same(self, *expressions: str, over: DataFrame | None = None) -> None:
        df = self.df if over is None else over
        ours, theirs = select_expr(df, "id", *expressions), df.selectExpr("id", *expressions)
        self.assertEqual(ours.dtypes, theirs.dtypes)
        self.assertEqual(sorted(map(repr, ours.collect())), sorted(map(repr, theirs.collect())))

    def assert_refused(self, expression: str, naming: str, over: DataFrame | None = None) -> None:
        with self.subTest(expression), self.assertRaisesRegex(iskra.Error, f"NOT_IMPLEMENTED.*{naming}"):
            select_expr(self.df if over is None else over, expression)

    @contextmanager
    def setting(self, name: str, value: str) -> Iterator[None]:
        self.spark.conf.set(f"spark.sql.{name}", value)
        try:
            yield
        finally:
            self.spark.conf.unset(f"spark.sql.{name}")

    def test_array_workloads(self) -> None:
        workloads = tomllib.loads((BENCH / "workloads.toml").read_text()).values()
        texts = [each["spark"] for each in workloads if each["group"] == "array" and "SELECT" not in each["spark"]]
        self.assert_same(*(f"{text} AS c{number}" for number, text in enumerate(texts)))

    def test_names_aliases_and_generators(self) -> None:
        self.assert_same("qty + 1", "size(vals) AS n", "n * 2 AS twice", "map(key, day)", "1.5 * qty")
        self.assert_same("posexplode(labels) AS (i, label)")

    def test_follows_the_mode_and_the_zone(self) -> None:
        with self.setting("ansi.enabled", "false"), self.setting("session.timeZone", "Asia/Tokyo"):
            self.assert_same("qty / 0", "timestamp(day) AS start", "hour(timestamp_seconds(id))")

    def test_the_types_are_sparks_and_unread_columns_do_no_harm(self) -> None:
        self.assert_same("bigint(gap)", "gap", "string(spans)", "spans", "typeof(gap)", over=self.odd)

    def test_a_column_that_only_typeof_names_and_repeated_names(self) -> None:
        self.assert_same("typeof(qty)", "id", "1 AS n", "2 AS n", "CASE (id) WHEN 1 THEN (id) IN (1) END AS one")

    def test_a_star(self) -> None:
        self.assert_same("*", "struct(*) AS whole", over=self.odd.select("id", "gap"))

    def test_collations_variants_and_times(self) -> None:
        self.assert_same("caseless = 'A'", "upper(caseless)", "array_contains(caseless_list, 'A')", over=self.odd)
        self.assert_same("semi::int + 1", "parse_json(concat('[', id, ']'))", "array(semi, NULL)", over=self.odd)
        self.assert_same("hour(noon)", "noon + INTERVAL 1 MINUTE", over=self.odd)

    def test_refuses_types_that_lose_their_meaning_in_arrow(self) -> None:
        for column in "years", "calendar":
            self.assert_refused(f"{column} IS NULL", f"`{column}`", self.odd)
        self.spark.sql("CREATE TABLE codes (padded CHAR(3), bounded VARCHAR(3)) USING parquet")
        self.addCleanup(self.spark.sql, "DROP TABLE codes")
        self.assert_refused("padded = 'a'", "char", self.spark.table("codes"))
        self.assertEqual(select_expr(self.spark.table("codes"), "bounded = 'a'").count(), 0)

    def test_settings_are_followed_or_refused(self) -> None:
        for name, value, expression in [
            ("timestampType", "TIMESTAMP_NTZ", "TIMESTAMP '2024-01-02'"),
            ("legacy.timeParserPolicy", "LEGACY", "to_date('2024-1-2 x', 'yyyy-MM-dd')"),
            ("parser.escapedStringLiterals", "true", r"'a\tb'"),
        ]:
            with self.setting(name, value):
                one = self.spark.range(1)
                self.assertEqual(select_expr(one, expression).collect(), one.selectExpr(expression).collect())
        for name in "legacy.castComplexTypesToString.enabled", "function.concatBinaryAsString":
            with self.setting(name, "true"):
                self.assert_refused("id", name)

    def test_iskras_defaults_are_sparks(self) -> None:
        for row in iskra.sql("SET"):
            if row["key"] != "spark.sql.session.timeZone":
                self.assertEqual(self.spark.conf.get(row["key"]), row["value"], row["key"])

    def test_the_clock_stands_still_during_an_action(self) -> None:
        with self.setting("execution.arrow.maxRecordsPerBatch", "1"):
            ours = select_expr(self.odd, "current_timestamp() AS t").selectExpr("t = current_timestamp() AS same")
            for _ in range(2):
                self.assertEqual([row.same for row in ours.collect()], [True] * 4)

    def test_refuses_what_follows_sparks_partitions_or_session(self) -> None:
        for call in "rand(1)", "uuid()", "monotonically_increasing_id()", "shuffle(vals)", "current_user", "version()":
            self.assert_refused(call, call.partition("(")[0])
        self.assert_refused("'${name}'", "substitute")

    def test_refuses_a_builtin_that_the_user_has_replaced(self) -> None:
        self.spark.udf.register("soundex", lambda text: text)
        self.assert_refused("soundex('a')", "soundex")

    def test_refuses_what_reads_other_rows(self) -> None:
        self.assert_refused("max(qty)", "aggregates")
        self.assert_refused("rank() OVER (ORDER BY id)", "windows")
