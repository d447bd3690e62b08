"""Values and tables from Python, NumPy, pandas and Arrow convert exactly, or are refused."""

import pickle
from datetime import UTC, date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import iskra

NOON = datetime(2024, 1, 1, 12)
PARIS = iskra.Context(time_zone="Europe/Paris")


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (np.datetime64(NOON, "ns"), NOON),
        (np.datetime64(NOON, "s"), NOON),
        (np.datetime64("2024-02", "M"), date(2024, 2, 1)),
        (np.array(NOON, "M8[ns]"), NOON),
        (np.array([[NOON, "NaT"]], "M8[ns]"), [[NOON, None]]),
        (np.ma.array([NOON, NOON], "M8[ns]", mask=[False, True]), [NOON, None]),
        (np.array([(NOON,)], [("t", "M8[ns]")]), [[NOON]]),
        (np.timedelta64(-2000, "ns"), timedelta(microseconds=-2)),
        (np.timedelta64("NaT", "ns"), None),
        (pd.Timestamp(NOON, tz="Europe/Paris"), datetime(2024, 1, 1, 11, tzinfo=UTC)),
        (pd.Timedelta(days=-1), timedelta(days=-1)),
        (pd.Series([NOON, pd.NaT]), [NOON, None]),
        (pd.Series([1, None], dtype="Int64"), [1, None]),
    ],
)
def test_numpy_and_pandas_values(value: Any, expected: Any) -> None:
    assert iskra.evaluate("x", x=value) == expected


@pytest.mark.parametrize(
    "value",
    [
        np.datetime64(1, "ns"),
        np.datetime64("10000-01-01"),
        np.array([1], "m8[ns]"),
        np.timedelta64(1, "M"),
        pd.Timestamp(1),
        pd.Timedelta(1),
    ],
)
def test_a_time_that_sql_cannot_hold_is_refused(value: Any) -> None:
    with pytest.raises(iskra.Error, match="DATETIME_OVERFLOW"):
        iskra.evaluate("x", x=value)


@pytest.mark.parametrize("day_and_hour", [(26, 12), (27, 1), (27, 2), (27, 3)])
@pytest.mark.parametrize("fold", [0, 1])
def test_fold_chooses_the_instant(day_and_hour: tuple[int, int], fold: int) -> None:
    time = datetime(2024, 10, *day_and_hour, 30, fold=fold)
    seconds = PARIS.compile("unix_seconds(s.t[0])", "s STRUCT<t: ARRAY<TIMESTAMP>>")({"s": {"T": [time]}})
    assert seconds == time.replace(tzinfo=ZoneInfo("Europe/Paris")).timestamp()


def test_fold_is_refused_where_it_would_be_lost() -> None:
    assert PARIS.evaluate("t", t=NOON.replace(fold=1)) == NOON
    with pytest.raises(iskra.Error, match="fold"):
        PARIS.evaluate("t", t=datetime(2024, 10, 27, 2, 30, fold=1))


def test_a_wall_clock_beside_an_instant_is_in_the_contexts_zone() -> None:
    times = [NOON, NOON.replace(tzinfo=UTC)]
    assert PARIS.evaluate("transform(a, t -> hour(t))", a=times) == [12, 13]
    assert PARIS.compile("transform(a, t -> hour(t))", "a ARRAY<TIMESTAMP>")({"a": times}) == [12, 13]


@pytest.mark.parametrize(
    ("value", "sql_type"),
    [(7, "int"), (-(2**31), "int"), (2**31, "bigint"), ([1, 2], "array<int>"), ([1, 2**40], "array<bigint>")],
)
def test_a_parameter_has_the_type_of_its_literal(value: Any, sql_type: str) -> None:
    assert iskra.sql("SELECT typeof(:p) AS t", {"p": value})["t"][0] == sql_type
    assert pickle.loads(pickle.dumps(iskra.compile("typeof(:p)", "", {"p": value})))({}) == sql_type


def test_a_pickle_of_the_first_release_keeps_its_types() -> None:
    stored = (
        b"ciskra\nExpression\n(ccopy_reg\n_reconstructor\n(ciskra\nContext\nc__builtin__\nobject\nNtR"
        b"(dVmode\nVstandard\nsVtime_zone\nVUTC\nsVthreads\nI1\nsVmemory_limit\nL4294967296L\nsVtimeout\nN"
        b"sVallow_files\nI00\nsbV:n * x\nVSTRUCT<x: INT>\n(dVn\nI100000\nstR."
    )
    assert pickle.loads(pickle.dumps(pickle.loads(stored)))({"x": 100_000}) == 10**10


@pytest.mark.parametrize(
    "work",
    [
        lambda: iskra.sql("SELECT 1 AS id, 2 AS id").to_pylist(),
        lambda: iskra.sql("SELECT 1 AS id, 2 AS id")["id"],
        lambda: iskra.evaluate("struct(1 AS id, 2 AS id)"),
        lambda: iskra.compile("a", "a BIGINT")(pa.table([[1], [2]], names=["a", "a"])),
        lambda: iskra.sql("SELECT :n", {"n": 1, "N": 2}),
    ],
)
def test_of_two_values_with_one_name_none_is_dropped(work: Any) -> None:
    with pytest.raises(iskra.Error, match="AMBIGUOUS_REFERENCE"):
        work()


@pytest.mark.parametrize(
    ("odd", "cause"),
    [
        (pa.UnionArray.from_sparse(pa.array([0], pa.int8()), [pa.array([1])]), "Arrow format"),
        (pa.table(pd.DataFrame({"p": [pd.Period("2024-01")]}))["p"], "pandas.period"),
        (pa.ListArray.from_arrays([0, 1], pa.array([1], pa.int8()).cast(pa.bool8())), "arrow.bool8"),
        (pa.array([1], pa.timestamp("ns")), "nanoseconds"),
        (pa.array([[1]], pa.list_(pa.duration("ns"))), "nanoseconds"),
    ],
)
def test_a_column_that_cannot_be_converted_harms_only_its_readers(odd: Any, cause: str) -> None:
    table = pa.table({"odd": odd, "x": [7]})
    assert iskra.sql("SELECT x FROM t", t=table).to_pylist() == [{"x": 7}]
    assert iskra.compile("x", "x BIGINT")(table).to_pylist() == [7]
    for query in "TABLE t", "SELECT count(odd) FROM t", "SELECT x FROM t WHERE odd IS NULL":
        with pytest.raises(iskra.Error, match=cause):
            iskra.sql(query, t=table)
    with pytest.raises(iskra.Error, match=cause):
        iskra.compile("odd", "odd BINARY")(table)


def test_a_double_that_is_no_float_is_refused() -> None:
    with pytest.raises(iskra.Error, match="CAST_OVERFLOW"):
        iskra.compile("x", "x FLOAT")({"x": 1e300})


def test_times_of_day() -> None:
    assert iskra.evaluate("t + INTERVAL 1 HOUR", t=NOON.time()) == NOON.replace(hour=13).time()
    table = pa.table({"t": pa.array([1, None], pa.time32("s")), "late": pa.array([86400, 0], pa.time32("s"))})
    assert pa.table(iskra.sql("SELECT t FROM x", x=table))["t"] == pa.chunked_array([[10**6, None]], pa.time64("us"))
    with pytest.raises(iskra.Error, match="outside"):
        iskra.sql("SELECT late FROM x", x=table)


def test_variants() -> None:
    found = iskra.evaluate("v:a", v=iskra.Variant('{"a": [1, 2.50, null]}'))
    assert (found, found.to_python()) == (iskra.Variant("[1,2.5,null]"), [1, 2.5, None])
    made = iskra.sql("SELECT v, array(struct(v)) AS a FROM VALUES (parse_json('{\"k\": 1}')), (NULL) AS t(v)")
    back = iskra.sql("SELECT v:k::int AS k, a[0].v AS v FROM x", x=pa.table(made))
    assert back.to_pylist() == [{"k": 1, "v": iskra.Variant('{"k":1}')}, {"k": None, "v": None}]
