"""A pytest plugin: a fresh context for each test, and an assertion on rows."""

from collections.abc import Iterable
from math import isnan
from typing import Any

import pytest

import iskra

__all__ = ["assert_rows", "iskra_context"]


@pytest.fixture
def iskra_context() -> iskra.Context:
    """A session with no tables, in Spark's ANSI mode, that may read files."""
    return iskra.Context(mode="ansi", allow_files=True)


def assert_rows(actual: Iterable[dict[str, Any]], expected: Iterable[dict[str, Any]], *, ordered: bool = False) -> None:
    """Fails at the first place where the rows differ. Their order counts only if `ordered`."""
    __tracebackhide__ = True
    extra, missing = list(actual), list(expected)
    if ordered:
        if fault := _difference(extra, missing, "rows"):
            raise AssertionError(fault)
        return
    for row in list(missing):
        match = next((i for i, other in enumerate(extra) if not _difference(other, row, "")), None)
        if match is not None:
            del extra[match]
            missing.remove(row)
    if missing or extra:
        lines = [f"{len(missing)} rows are missing, and {len(extra)} are extra"]
        if missing and extra:
            nearest = max(extra, key=lambda row: sum(row.get(name) == value for name, value in missing[0].items()))
            lines.append(_difference(nearest, missing[0], "row"))
        lines += [f"missing: {row}" for row in missing[:10]] + [f"extra:   {row}" for row in extra[:10]]
        raise AssertionError("\n".join(lines))


def _difference(actual: Any, expected: Any, path: str) -> str:
    """Empty where there is none. As in SQL, NaN equals NaN."""
    if isinstance(actual, dict) and isinstance(expected, dict) and actual.keys() == expected.keys():
        parts = (_difference(actual[key], expected[key], f"{path}.{key}") for key in expected)
    elif isinstance(actual, list) and isinstance(expected, list) and len(actual) == len(expected):
        parts = (_difference(actual[i], expected[i], f"{path}[{i}]") for i in range(len(actual)))
    elif actual == expected or all(isinstance(x, float) and isnan(x) for x in (actual, expected)):
        return ""
    else:
        return f"{path} is {actual!r}, not {expected!r}"
    return next(filter(None, parts), "")
