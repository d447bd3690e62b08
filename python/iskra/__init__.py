"""Spark SQL expressions and queries, without a JVM."""

import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, Protocol, overload

from iskra import _native
from iskra._error import Error, error
from iskra._results import Column, Table
from iskra._scalars import Variant

__all__ = ["Column", "Context", "Error", "Expression", "Table", "Variant", "compile", "evaluate", "sql"]


class ArrowSchema(Protocol):
    def __arrow_c_schema__(self) -> object: ...


class ArrowTable(Protocol):
    """A table or record batch of pyarrow, Polars, pandas, DuckDB or iskra."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


@dataclass(frozen=True, kw_only=True)
class Context:
    """Options, and a session whose tables and settings last from call to call. A copy starts with none."""

    mode: Literal["standard", "ansi", "legacy"] = "standard"
    time_zone: str = "UTC"
    threads: int = 1
    memory_limit: int = 4 << 30
    timeout: float | None = None
    allow_files: bool = False
    now: datetime | None = None
    dialect: Literal["spark", "databricks"] = "spark"
    variables: dict[str, Any] | None = field(default=None, hash=False)
    allow_writes: bool = False

    def evaluate(self, expression: str, /, **row: Any) -> Any:
        """The value of an expression over the given values."""
        return _native.evaluate(self, expression, row)

    def compile(
        self, expression: str, schema: str | ArrowSchema = "", parameters: Mapping[str, Any] | None = None
    ) -> "Expression":
        """An expression over columns such as `id INT, values ARRAY<INT>`. `parameters` fill its `:name` markers."""
        return Expression(self, expression, schema, dict(parameters or {}), integers_as_literals=True)

    def sql(self, statements: str, parameters: Mapping[str, Any] | None = None, /, **tables: ArrowTable) -> Table:
        """Adds the given tables, runs the statements, and gives the rows of the last."""
        with self._session() as session:
            for name, table in tables.items():
                session.add_table(name, table)
            return Table(session.sql(statements, dict(parameters or {})), self.time_zone)

    def run(self, path: str | os.PathLike[str], parameters: Mapping[str, Any] | None = None) -> Table:
        """As `sql`, for the statements in a file."""
        return self.sql(Path(path).read_text(encoding="utf-8-sig"), parameters)

    def add_table(self, name: str, rows: ArrowTable | list[dict[str, Any]], schema: str = "") -> None:
        """Adds or replaces a table such as `sales.orders`. `schema` states the columns of a list of dicts."""
        with self._session() as session:
            if not isinstance(rows, list):
                if schema:
                    raise error("INVALID_SCHEMA", "An Arrow table has its own schema.")
                session.add_table(name, rows)
            elif rows or schema:
                session.add_rows(name, rows, schema)
            else:
                raise error("UNABLE_TO_INFER_SCHEMA", "A table without rows needs a schema.")

    @contextmanager
    def _session(self) -> Iterator[_native.Session]:
        """It is made at its first use, and serves one thread at a time."""
        state = vars(self)
        with state.setdefault("_lock", threading.RLock()):
            if "_native" not in state:
                state["_native"] = _native.Session(self)
            yield state["_native"]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}


class Expression:
    """A compiled expression. Call it with a dict for one row's value, or with a table for a column."""

    def __init__(
        self,
        context: Context,
        text: str,
        schema: str | ArrowSchema,
        parameters: dict[str, Any],
        integers_as_literals: bool = False,
    ) -> None:
        # A pickle of version 0.1.0 lacks the last argument, and its integer parameters stay BIGINT.
        self._native = _native.Compiled(context, text, schema, parameters, integers_as_literals)
        self._integers_as_literals = integers_as_literals
        self._context = context
        self._text = text
        self._parameters = parameters

    @property
    def type(self) -> str:
        return self._native.type

    @property
    def inputs(self) -> list[str]:
        """The columns that it reads."""
        return [name for name, _ in self._native.inputs]

    @overload
    def __call__(self, data: dict[str, Any], /) -> Any: ...
    @overload
    def __call__(self, data: ArrowTable, /) -> Column: ...
    def __call__(self, data: dict[str, Any] | ArrowTable, /) -> Any:
        if isinstance(data, dict):
            return self._native.row(data)
        return Column(self._native.batch(data), self._context.time_zone)

    def __reduce__(self) -> tuple[Any, ...]:
        return Expression, (
            self._context,
            self._text,
            self._native.schema,
            self._parameters,
            self._integers_as_literals,
        )

    def __repr__(self) -> str:
        return f"<{self._text}: {self.type}>"


_default = Context()
evaluate = _default.evaluate
compile = _default.compile


def sql(statements: str, parameters: Mapping[str, Any] | None = None, /, **tables: ArrowTable) -> Table:
    """The rows of the last statement, over the given tables. Nothing lasts to the next call."""
    return Context().sql(statements, parameters, **tables)


def _find_main_thread() -> None:
    _native.set_main_thread(threading.main_thread().ident or 0)


_find_main_thread()
os.register_at_fork(after_in_child=_find_main_thread)
