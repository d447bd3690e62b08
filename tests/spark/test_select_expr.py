"""Compares select_expr with selectExpr on a cluster of two local executors. `./dev test-spark` runs it."""

import os
import sys
import tomllib
import unittest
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

    @classmethod
    def setUpClass(cls) -> None:
        import dataset

        os.environ.update(SPARK_HOME=pyspark.__path__[0], SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
        os.environ.update(SPARK_SCALA_VERSION="2.13")
        cls.spark = (
            SparkSession.builder.master("local-cluster[2,1,2048]")
            .config("spark.ui.enabled", "false")
            .config("spark.executorEnv.PYTHONPATH", str(Path(iskra.__file__).parents[1]))
            .getOrCreate()
        )
        cls.addClassCleanup(cls.spark.stop)
        cls.df = cls.spark.createDataFrame(dataset.make(2000, 10, seed=1)).repartition(2).cache()

    def assert_same(self, *expressions: str) -> None:
        ours, theirs = select_expr(self.df, "id", *expressions), self.df.selectExpr("id", *expressions)
        self.assertEqual(ours.dtypes, theirs.dtypes)
        self.assertEqual(sorted(map(repr, ours.collect())), sorted(map(repr, theirs.collect())))

    def test_array_workloads(self) -> None:
        workloads = tomllib.loads((BENCH / "workloads.toml").read_text()).values()
        texts = [each["spark"] for each in workloads if each["group"] == "array" and "SELECT" not in each["spark"]]
        self.assert_same(*(f"{text} AS c{number}" for number, text in enumerate(texts)))

    def test_names_aliases_and_generators(self) -> None:
        self.assert_same("qty + 1", "size(vals) AS n", "n * 2 AS twice", "map(key, day)", "1.5 * qty")
        self.assert_same("posexplode(labels) AS (i, label)")

    def test_follows_the_mode_and_the_zone(self) -> None:
        for key, value in ("spark.sql.ansi.enabled", "false"), ("spark.sql.session.timeZone", "Asia/Tokyo"):
            self.spark.conf.set(key, value)
            self.addCleanup(self.spark.conf.unset, key)
        self.assert_same("qty / 0", "timestamp(day) AS start", "hour(timestamp_seconds(id))")

    def test_refuses_what_reads_other_rows(self) -> None:
        for expression in "max(qty)", "rank() OVER (ORDER BY id)":
            with self.assertRaises(iskra.Error):
                select_expr(self.df, expression)
