#!/usr/bin/env python3
"""Times select_expr beside Spark's own selectExpr, on one local core."""

import argparse
import os
import sys
from functools import partial
from pathlib import Path

import dataset
from engines import best_of
from pyspark.sql import DataFrame, SparkSession

from iskra.spark import select_expr

ARGMAX = "filter(transform(vals, (x, i) -> struct(i AS idx, x AS val)), s -> s.val = array_max(vals))"
WORKLOADS = {
    "arithmetic": "price * qty + 1",
    "array_max": "array_max(vals)",
    "transform": "transform(vals, x -> x + qty)",
    "fold": "aggregate(vals, 0L, (sum, x) -> sum + coalesce(x, 0))",
    "all_argmax": ARGMAX,
}


def compute(df: DataFrame) -> None:
    df.write.format("noop").mode("overwrite").save()


cli = argparse.ArgumentParser(description=__doc__)
cli.add_argument("--rows", type=int, default=100_000)
cli.add_argument("--length", type=int, default=100, help="the arrays' mean length")
args = cli.parse_args()
os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
builder = SparkSession.builder.master("local[1]").config("spark.driver.memory", "4g")
spark = builder.config("spark.ui.enabled", "false").config("spark.ui.showConsoleProgress", "false").getOrCreate()
rows = spark.createDataFrame(dataset.make(args.rows, args.length, seed=1).select(["price", "qty", "vals"]))
rows = rows.repartition(1).cache()
print(f"{'ms':12}{'Spark':>8}{'iskra':>8}")
for name, text in WORKLOADS.items():
    frames = rows.selectExpr(f"{text} AS r"), select_expr(rows, f"{text} AS r")
    print(f"{name:12}" + "".join(f"{1000 * best_of(3, partial(compute, frame)):8.0f}" for frame in frames), flush=True)
