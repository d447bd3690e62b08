"""Spark has no table of its own that takes MERGE, so this compares iskra's with the equivalent join on Spark."""

import os
import random
import tempfile
import unittest
from collections import Counter

import pyspark
from pyspark.sql import SparkSession

import iskra

MERGE = """MERGE INTO t USING s ON t.k = s.k
WHEN MATCHED AND s.v % 3 = 0 THEN DELETE
WHEN MATCHED AND s.v > t.v THEN UPDATE SET v = t.v + s.v
WHEN NOT MATCHED AND s.v > 2 THEN INSERT *
WHEN NOT MATCHED BY SOURCE AND v < 2 THEN DELETE
WHEN NOT MATCHED BY SOURCE AND v > 6 THEN UPDATE SET v = -v"""
JOIN = """
SELECT t.k, if(s.v > t.v, t.v + s.v, t.v) FROM t JOIN s ON t.k = s.k WHERE (s.v % 3 = 0) IS NOT TRUE
UNION ALL SELECT * FROM s ANTI JOIN t ON t.k = s.k WHERE v > 2
UNION ALL SELECT k, if(v > 6, -v, v) FROM t ANTI JOIN s ON t.k = s.k WHERE (v < 2) IS NOT TRUE"""


class Merge(unittest.TestCase):
    def test_gives_the_rows_of_the_join(self) -> None:
        os.environ.update(SPARK_HOME=pyspark.__path__[0], SPARK_LOCAL_IP="127.0.0.1")
        warehouse = self.enterContext(tempfile.TemporaryDirectory())
        builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
        spark = builder.config("spark.sql.warehouse.dir", warehouse).getOrCreate()
        self.addCleanup(spark.stop)

        draw = random.Random(1)
        keys = {"t": draw.choices(["NULL", *range(150)], k=300), "s": ["NULL", "NULL", *draw.sample(range(200), 120)]}
        context = iskra.Context(mode="ansi", dialect="databricks")
        for name, column in keys.items():
            rows = ", ".join(f"({key}, {draw.choice(['NULL', *range(9)])})" for key in column)
            spark.sql(f"CREATE TEMP VIEW {name} AS FROM VALUES {rows} AS x(k, v) SELECT *")
            context.sql(f"CREATE TABLE {name} (k INT, v INT); INSERT INTO {name} VALUES {rows}")
        context.sql(MERGE)
        ours = Counter(tuple(row.values()) for row in context.sql("TABLE t"))
        self.assertEqual(ours, Counter(map(tuple, spark.sql(JOIN).collect())))
