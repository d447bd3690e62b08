"""iskra inside Spark's executors. They need this package and pyarrow."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import DataType

import iskra

__all__ = ["select_expr"]

ACROSS_ROWS = ("UNSUPPORTED_EXPR_FOR_OPERATOR", "INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX")


def select_expr(df: DataFrame, *expressions: str) -> DataFrame:
    """As `df.selectExpr`, but computed by iskra, batch by batch. So aggregates and windows are refused."""
    conf = df.sparkSession.conf
    context = iskra.Context(
        mode="ansi" if str(conf.get("spark.sql.ansi.enabled")).lower() == "true" else "legacy",
        time_zone=str(conf.get("spark.sql.session.timeZone")),
    )
    items = "\n, ".join(expressions)
    policy = conf.get("spark.sql.mapKeyDedupPolicy")
    query = f"SET spark.sql.mapKeyDedupPolicy={policy}; SELECT {items}\nFROM input"
    given = to_arrow_schema(df.schema)
    empty = context.sql(query, input=given.empty_table())
    schema: Any = DataType.fromDDL(", ".join(f"{_quoted(name)} {type_}" for name, type_ in empty.schema))
    wanted = to_arrow_schema(schema)

    def compute(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            yield from pa.table(context.sql(query, input=batch)).cast(wanted).combine_chunks().to_batches()

    needed = _inputs(context, expressions, given, pa.table(empty).schema)
    return df.select(*map(_quoted, needed)).mapInArrow(compute, schema)


def _inputs(context: iskra.Context, expressions: tuple[str, ...], given: pa.Schema, result: pa.Schema) -> list[str]:
    """The columns that must cross to Python: at least one, so that the rows do."""
    taken = {name.lower() for name in given.names}
    with_aliases = pa.schema([*given, *(field for field in result if field.name.lower() not in taken)])
    read: set[str] = set()
    for expression in expressions:
        try:
            read.update(context.compile(f"struct({expression}\n)", with_aliases).inputs)
        except iskra.Error as error:
            if error.condition in ACROSS_ROWS:
                raise
            read.update(given.names)  # a generator, which only a query can bind
    return [name for name in given.names if name in read] or list(given.names[:1])


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"
