"""Columns and tables that iskra computed. Any library that reads Arrow streams takes them."""

from collections import Counter
from collections.abc import Iterator
from html import escape
from importlib import import_module
from typing import Any

from iskra import _native
from iskra._error import error

SHOWN_ROWS = 20


class Column:
    """Immutable values of one type."""

    def __init__(self, native: _native.Column, time_zone: str) -> None:
        self._native = native
        self._time_zone = time_zone

    @property
    def type(self) -> str:
        return self._native.type

    def to_pylist(self) -> list[Any]:
        return list(self)

    def __len__(self) -> int:
        return len(self._native)

    def __getitem__(self, row: int) -> Any:
        return self._native.value(range(len(self))[row])

    def __iter__(self) -> Iterator[Any]:
        return map(self._native.value, range(len(self)))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._native.__arrow_c_stream__()

    def __repr__(self) -> str:
        texts = [self._native.text(row, self._time_zone) for row in range(min(len(self), SHOWN_ROWS))]
        return f"<{len(self)} of {self.type}: {', '.join(texts)}{', ...' if len(self) > SHOWN_ROWS else ''}>"


class Table:
    """Immutable rows. Iterating gives a dict for each."""

    def __init__(self, native: _native.Table, time_zone: str) -> None:
        self._native = native
        self._time_zone = time_zone

    @property
    def schema(self) -> list[tuple[str, str]]:
        """Each column's name and SQL type."""
        return self._native.schema

    def to_pylist(self) -> list[dict[str, Any]]:
        return list(self)

    def to_pandas(self) -> Any:
        """It needs pandas and pyarrow."""
        return import_module("pyarrow").table(self).to_pandas()

    def to_polars(self) -> Any:
        return import_module("polars").DataFrame(self)

    def show(self, rows: int = SHOWN_ROWS) -> None:
        print(self._native.text(rows, self._time_zone), end="")

    def __len__(self) -> int:
        return len(self._native)

    def __getitem__(self, name: str) -> Column:
        positions = {column: position for position, (column, _) in enumerate(self.schema)}
        self._expect_distinct([column for column, _ in self.schema if column == name])
        return Column(self._native.column(positions[name]), self._time_zone)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        columns = self._columns()
        self._expect_distinct([name for name, _ in columns])
        return ({name: column.value(row) for name, column in columns} for row in range(len(self)))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._native.__arrow_c_stream__()

    def __repr__(self) -> str:
        return self._native.text(SHOWN_ROWS, self._time_zone).rstrip("\n")

    def _repr_html_(self) -> str:
        columns = self._columns()
        rows = ["".join(f"<th>{escape(name)}</th>" for name, _ in columns)]
        for row in range(min(len(self), SHOWN_ROWS)):
            rows.append("".join(f"<td>{escape(column.text(row, self._time_zone))}</td>" for _, column in columns))
        caption = f"<caption>{SHOWN_ROWS} of {len(self)} rows</caption>" if len(self) > SHOWN_ROWS else ""
        return f"<table>{caption}{''.join(f'<tr>{cells}</tr>' for cells in rows)}</table>"

    @staticmethod
    def _expect_distinct(names: list[str]) -> None:
        for name, count in Counter(names).items():
            if count > 1:
                raise error("AMBIGUOUS_REFERENCE", f"{count} columns are named `{name}`. Give them distinct aliases.")

    def _columns(self) -> list[tuple[str, _native.Column]]:
        return [(name, self._native.column(position)) for position, (name, _) in enumerate(self.schema)]
