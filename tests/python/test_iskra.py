import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pytest

import iskra

ARGMAX = "filter(transform(values, (x, i) -> struct(i as idx, x as val)), s -> s.val = array_max(values))"
SALES = pa.table({"id": [1, 2, 3], "values": [[10, 32, 32], [], None]})
ENDLESS = "SELECT max(hash(id)) FROM range(1000000000000000)"


@pytest.mark.parametrize(
    ("value", "sql_type"),
    [
        (None, "void"),
        (True, "boolean"),
        (-(2**63), "bigint"),
        (0.1, "double"),
        ("a\0é😀", "string"),
        (b"\xff", "binary"),
        (Decimal("-12.50"), "decimal(4,2)"),
        (10**30, "decimal(31,0)"),
        (date(1, 1, 1), "date"),
        (datetime(1969, 12, 31, 23, 59, 59, 1), "timestamp_ntz"),
        (datetime(2024, 2, 29, tzinfo=UTC), "timestamp"),
        (timedelta(days=-1, microseconds=1), "interval day to second"),
        ([[1.5, None], []], "array<array<double>>"),
        ({"a": [{"b": "x"}, None]}, "struct<a:array<struct<b:string>>>"),
        ({1: "a"}, "map<bigint,string>"),
    ],
)
def test_values_go_there_and_back(value: Any, sql_type: str) -> None:
    assert iskra.evaluate("x", x=value) == value
    assert iskra.evaluate("typeof(x)", x=value) == sql_type


def test_a_schema_says_what_a_dict_or_tuple_is() -> None:
    both = iskra.compile("struct(map_keys(m) AS keys, s)", "m MAP<STRING, INT>, s STRUCT<a: INT, b: STRING>, other INT")
    assert both.inputs == ["m", "s"]
    assert both({"m": {"k": 1}, "s": (1, "x")}) == {"keys": ["k"], "s": {"a": 1, "b": "x"}}
    assert both({"m": {}, "s": {"b": "y"}}) == {"keys": [], "s": {"a": None, "b": "y"}}


def test_a_naive_time_is_in_the_contexts_zone() -> None:
    first = iskra.Context(time_zone="Asia/Tokyo").compile("t[0]", "t ARRAY<TIMESTAMP>")
    assert first({"t": [datetime(2024, 1, 1, 9)]}) == datetime(2024, 1, 1, tzinfo=UTC)


def cyclic() -> list[Any]:
    value: list[Any] = []
    value.append(value)
    return value


@pytest.mark.parametrize(
    ("work", "condition"),
    [
        (lambda: iskra.evaluate("1 / x", x=0), "DIVIDE_BY_ZERO"),
        (lambda: iskra.evaluate("x", x=object()), "UNSUPPORTED_DATATYPE"),
        (lambda: iskra.evaluate("x", x=[1, "a"]), "DATATYPE_MISMATCH.DATA_DIFF_TYPES"),
        (lambda: iskra.evaluate("x", x=cyclic()), "LIMIT_EXCEEDED.NESTING"),
        (lambda: iskra.evaluate("DATE'+10000-01-01'"), "DATETIME_OVERFLOW"),
        (lambda: iskra.evaluate("raise_error(string(X'FF'))"), "USER_RAISED_EXCEPTION"),
        (lambda: iskra.compile("x", "x INT")({}), "UNRESOLVED_COLUMN"),
        (lambda: iskra.compile("x", "x INT")({"x": 2**40}), "CAST_OVERFLOW"),
        (lambda: iskra.Context(timeout=0.01).sql(ENDLESS), "LIMIT_EXCEEDED.TIMEOUT"),
    ],
)
def test_errors_have_one_type(work: Any, condition: str) -> None:
    with pytest.raises(iskra.Error, match=condition) as caught:
        work()
    assert pickle.loads(pickle.dumps(caught.value)).condition == condition


def test_a_batch_gives_a_column() -> None:
    column = iskra.compile(ARGMAX, SALES.schema)(SALES)
    expected = [[{"idx": 1, "val": 32}, {"idx": 2, "val": 32}], [], None]
    assert column.to_pylist() == pa.chunked_array(column).to_pylist() == expected
    assert column[-2] == []
    assert iskra.compile(ARGMAX, "values ARRAY<INT>")(SALES.to_batches()[0]).to_pylist() == expected


def test_a_query_reads_tables_and_parameters() -> None:
    result = iskra.sql("SELECT id FROM sales WHERE size(values) < :most", {"most": 2}, sales=SALES)
    assert result.to_pylist() == pa.table(result).to_pylist() == [{"id": 2}]
    assert iskra.sql("SELECT id + 1 AS n FROM t", t=result)["n"].to_pylist() == [3]


def test_an_expression_pickles_with_its_options() -> None:
    lenient = iskra.Context(mode="legacy").compile(":n / `a b`", pa.schema({"a b": pa.int32()}), {"n": 6})
    copy = pickle.loads(pickle.dumps(lenient))
    assert [copy({"a b": 0}), copy({"a b": 3})] == [None, 2.0]


def test_a_notebook_gets_escaped_text() -> None:
    html = iskra.sql("SELECT '<script>' AS `<b>`")._repr_html_()
    assert html == "<table><tr><th>&lt;b&gt;</th></tr><tr><td>&lt;script&gt;</td></tr></table>"


def test_threads_share_an_expression() -> None:
    total = iskra.compile("aggregate(sequence(1, n), 0, (sum, x) -> sum + x)", "n INT")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(total, ({"n": n} for n in range(1, 200)))) == [n * (n + 1) // 2 for n in range(1, 200)]


def test_ctrl_c_stops_a_query() -> None:
    # The timer's thread runs only if the query has released the GIL.
    threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        iskra.Context(timeout=60).sql(ENDLESS)
    assert iskra.evaluate("1") == 1


def test_a_streams_producer_may_call_iskra() -> None:
    schema = pa.schema({"n": pa.int64(), "unread": pa.string()})
    batches = (pa.record_batch([[iskra.evaluate("n + 1", n=n)], ["x"]], schema) for n in range(3))
    column = iskra.compile("n * 10", schema)(pa.RecordBatchReader.from_batches(schema, batches))
    assert pa.chunked_array(column).to_pylist() == [10, 20, 30]
    with pytest.raises(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)
