import pickle

import pyarrow as pa
import pytest

import iskra

SCHEMA = "price INT, qty INT"
FEATURES = iskra.compile_set({"each": "100 div net", "net": "price * qty"}, SCHEMA)


def test_a_row_is_a_dict_or_json() -> None:
    assert FEATURES({"price": 5, "qty": 2}) == FEATURES('{"qty": 2, "price": 5}') == {"each": 10, "net": 10}


def test_a_failure_belongs_to_its_member() -> None:
    values, errors = FEATURES.try_evaluate(pa.table({"price": [1, 0], "qty": [4, 4]}))
    assert values.to_pylist() == [{"each": 25, "net": 4}, {"each": None, "net": 0}]
    assert [(name, row, error.condition) for name, row, error in errors] == [("each", 1, "DIVIDE_BY_ZERO")]
    with pytest.raises(iskra.Error, match="DIVIDE_BY_ZERO"):
        FEATURES({"price": 0, "qty": 1})


def test_a_selection_pickles() -> None:
    assert pickle.loads(pickle.dumps(FEATURES.select("net")))({"price": 0, "qty": 1}) == {"net": 0}


def test_a_select_list_with_parameters() -> None:
    features = iskra.compile_set("price + :fee AS due, typeof(:fee) AS kind, qty", SCHEMA, {"fee": 2})
    assert features({"price": 1, "qty": None}) == {"due": 3, "kind": "int", "qty": None}


def test_a_timeout_ends_one_call() -> None:
    slow = iskra.compile_set("aggregate(sequence(1, n), 0, (a, x) -> size(sequence(a - a, x))) AS last", "n INT")
    with pytest.raises(iskra.Error, match="TIMEOUT"):
        slow({"n": 1_000_000}, timeout=0.01)
    assert slow({"n": 2}) == {"last": 3}
