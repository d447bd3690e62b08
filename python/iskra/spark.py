"""iskra inside Spark's executors. They need this package and pyarrow."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC
from itertools import pairwise
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession, functions, types
from pyspark.sql.pandas.types import to_arrow_schema

import iskra
from iskra import _native
from iskra._error import error

__all__ = ["select_expr"]

# A `spark.sql.legacy.` setting that iskra does not know is taken to change values when it is true, but for these.
STORAGE_SETTINGS = ("allowNonEmptyLocation", "avro.", "createHiveTable", "jdbc", "orc.", "parquet.", "pathOption")

# Spark draws these by partition, from a seed that it keeps from one action to the next.
BY_PARTITION = {"monotonically_increasing_id", "rand", "randn", "random", "randstr", "shuffle", "uniform", "uuid"}
# These depend on Spark's session. Those of the user need no parentheses.
OF_SESSION = {"current_catalog", "current_database", "current_schema", "identifier", "version"}
OF_USER = {"current_user", "session_user", "user"}

PLAIN_TYPES = (
    types.NullType,
    types.BooleanType,
    types.NumericType,
    types.StringType,
    types.BinaryType,
    types.DateType,
    types.TimestampType,
    types.TimestampNTZType,
    types.TimeType,
    types.DayTimeIntervalType,
    types.VariantType,
)


def select_expr(df: DataFrame, *expressions: str) -> DataFrame:
    """As `df.selectExpr`, but computed by iskra, batch by batch. What could give another result is refused."""
    spark = df.sparkSession
    settings = _settings(spark)
    theirs = df.selectExpr(*expressions).schema
    tokens = [token.lower() for expression in expressions for token in [",", *_native.tokens(expression)]]
    _check_tokens(spark, tokens, df.columns)
    read = _mentioned(df.schema, tokens)
    for field in [*read.values(), *theirs]:
        _check_type(field)

    context = iskra.Context(
        mode="ansi" if str(spark.conf.get("spark.sql.ansi.enabled")).lower() == "true" else "legacy",
        time_zone=str(spark.conf.get("spark.sql.session.timeZone")),
    )
    # Columns cross by position, since names may repeat. Spark's clock comes along, as it changes with each action.
    sent = df.toDF(*_positions(len(df.columns))).select(functions.current_timestamp().alias("now"), *read)
    query = settings + _query(expressions, read)
    schema = _result_schema(context.sql(query, iskra_batch=to_arrow_schema(sent.schema).empty_table()), theirs)
    wanted = to_arrow_schema(schema)

    def compute(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in filter(len, batches):
            now = batch["now"][0].cast(pa.timestamp("us")).as_py().replace(tzinfo=UTC)
            result = pa.table(replace(context, now=now).sql(query, iskra_batch=batch))
            yield from result.rename_columns(wanted.names).cast(wanted).combine_chunks().to_batches()

    return sent.mapInArrow(compute, schema).toDF(*theirs.names)


def _query(expressions: tuple[str, ...], read: dict[str, types.StructField]) -> str:
    """The columns get Spark's types back, since Arrow has only one type for all day-time intervals."""
    columns = [f"CAST({sent} AS {_sql_of(field.dataType)}) AS {_quoted(field.name)}" for sent, field in read.items()]
    items = "\n, ".join(expressions)
    return f"SELECT {items}\nFROM (SELECT {', '.join(columns) or 'now AS iskra_now'} FROM iskra_batch)"


def _result_schema(empty: iskra.Table, theirs: types.StructType) -> Any:
    """From the result over no rows, in which only an aggregate makes a row."""
    if len(empty) > 0:
        raise _refusal("aggregates, which read other batches")
    ours = [sql for _, sql in empty.schema]
    schema: Any = types.DataType.fromDDL(", ".join(map(" ".join, zip(_positions(len(ours)), ours, strict=True))))
    if [_sql_of(field.dataType) for field in schema] != [_sql_of(field.dataType) for field in theirs]:
        raise _refusal(f"this result: Spark's is {theirs.simpleString()}, and iskra's has {', '.join(ours)}")
    return schema


def _settings(spark: SparkSession) -> str:
    """Spark's settings as SET statements, so that iskra follows or refuses each that it knows."""
    known = iskra.Context()
    statements = []
    for key, value in spark.conf.getAll.items():
        name = key.removeprefix("spark.sql.")
        if name == key or name.startswith(("files.", "parquet.", "sources.")):
            continue
        is_legacy = name.startswith("legacy.") and not name.removeprefix("legacy.").startswith(STORAGE_SETTINGS)
        is_known = known.sql(f"SET {_quoted(key)}")["value"][0] != "<undefined>"
        if is_known or (is_legacy and value.strip().lower() == "true"):
            statements.append(f"SET {_quoted(key)}={_quoted(value.strip())};")
    known.sql("".join(statements) + "SELECT 1")
    return "".join(statements)


def _check_tokens(spark: SparkSession, tokens: list[str], columns: list[str]) -> None:
    if "${" in "".join(tokens):
        raise _refusal("${...}, which Spark would substitute")
    words = set(map(_unquoted, tokens))
    called = {_unquoted(token) for token, following in pairwise(tokens) if following == "("}
    if "over" in called:
        raise _refusal("windows, which read other batches")
    if found := called & BY_PARTITION:
        raise _refusal(f"{min(found)}(), which follows Spark's partitions. Add it with withColumn")
    if found := called & (OF_SESSION | OF_USER) or words & OF_USER - set(map(str.lower, columns)):
        raise _refusal(f"{min(found)}(), which follows Spark's session")
    # Spark lists the keyword CASE as a function of no class, as it does those of the user.
    for name in sorted(filter(str.isidentifier, called - {"case"})):
        if spark.catalog.functionExists(_quoted(name)) and _is_users(
            spark.catalog.getFunction(_quoted(name)).className
        ):
            raise _refusal(f"the user's function {name}")


def _is_users(class_name: str | None) -> bool:
    return not (class_name or "").startswith("org.apache.spark.sql.catalyst.")


def _mentioned(schema: types.StructType, tokens: list[str]) -> dict[str, types.StructField]:
    """The columns that may be read, by the names of their positions."""
    has_star = any(token == "*" and before in (",", "(") for before, token in pairwise(tokens))
    words = set(map(_unquoted, tokens))
    columns = zip(_positions(len(schema)), schema, strict=True)
    return {position: field for position, field in columns if has_star or field.name.lower() in words}


def _check_type(field: types.StructField) -> None:
    declared = field.metadata.get("__CHAR_VARCHAR_TYPE_STRING", "")
    if "char(" in declared.lower().replace("varchar(", ""):
        raise _refusal(f"the column `{field.name}` of the type {declared}")
    if not _crosses(field.dataType):
        raise _refusal(f"the column `{field.name}` of the type {field.dataType.simpleString()}")


def _crosses(data_type: types.DataType) -> bool:
    """Whether Arrow carries the values with their meaning."""
    match data_type:
        case types.ArrayType():
            return _crosses(data_type.elementType)
        case types.MapType():
            return _crosses(data_type.keyType) and _crosses(data_type.valueType)
        case types.StructType():
            return len(set(data_type.names)) == len(data_type) and all(_crosses(each.dataType) for each in data_type)
    return isinstance(data_type, PLAIN_TYPES)


def _sql_of(data_type: types.DataType) -> str:
    match data_type:
        case types.TimestampType():
            return "timestamp_ltz"
        case types.ArrayType():
            return f"array<{_sql_of(data_type.elementType)}>"
        case types.MapType():
            return f"map<{_sql_of(data_type.keyType)}, {_sql_of(data_type.valueType)}>"
        case types.StructType():
            return f"struct<{', '.join(f'{_quoted(each.name)}: {_sql_of(each.dataType)}' for each in data_type)} >"
    return str(data_type.simpleString())


def _refusal(what: str) -> iskra.Error:
    return error("UNSUPPORTED_FEATURE.NOT_IMPLEMENTED", f"select_expr does not support {what}.")


def _positions(count: int) -> list[str]:
    return [f"c{position}" for position in range(count)]


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _unquoted(token: str) -> str:
    return token[1:-1].replace("``", "`") if token.startswith("`") else token
