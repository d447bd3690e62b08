"""Spark SQL expressions and queries, without a JVM."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol, overload

from iskra import _native
from iskra._error import Error, error
from iskra._results import Column, Table
from iskra._scalars import Variant

__all__ = [
    "Column",
    "Context",
    "Error",
    "Expression",
    "ExpressionSet",
    "MemberError",
    "Table",
    "Variant",
    "compile",
    "compile_set",
    "evaluate",
    "sql",
]


class ArrowSchema(Protocol):
    def __arrow_c_schema__(self) -> object: ...


class ArrowTable(Protocol):
    """A table or record batch of pyarrow, Polars, pandas, DuckDB or iskra."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class _Definition(NamedTuple):
    function: Callable[..., Any]
    parameters: str
    returns: str
    pure: bool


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
        return Expression(copy(self), expression, schema, dict(parameters or {}), integers_as_literals=True)

    def compile_set(
        self,
        members: Mapping[str, str] | str,
        schema: str | ArrowSchema = "",
        parameters: Mapping[str, Any] | None = None,
    ) -> "ExpressionSet":
        """Expressions that read the columns and one another: a dict by name, or a select list."""
        texts = _native.select_list(members) if isinstance(members, str) else list(members.items())
        return ExpressionSet(copy(self), texts, schema, dict(parameters or {}))

    def define(
        self, name: str, function: Callable[..., Any], parameters: str, returns: str, *, pure: bool = False
    ) -> None:
        """Adds a function with parameters such as `a INT, b STRING`. It gets None for NULL."""
        definition = _Definition(function, parameters, returns, pure)
        with self._session() as session:
            session.define(name, definition)
            vars(self)["functions"] = {**self._defined(), name: definition}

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

    def _defined(self) -> dict[str, _Definition]:
        """They are part of a copy and of a pickle."""
        functions: dict[str, _Definition] = vars(self).get("functions", {})
        return functions

    @contextmanager
    def _session(self) -> Iterator[_native.Session]:
        """It is made at its first use, and serves one thread at a time."""
        state = vars(self)
        with state.setdefault("_lock", threading.RLock()):
            if "_native" not in state:
                if self.allow_files or self.allow_writes:
                    # The Parquet module uses the libraries that this loads.
                    with suppress(ImportError):
                        import_module("pyarrow._parquet")
                state["_native"] = _native.Session(self)
            yield state["_native"]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}


class _Compiled:
    _native: _native.Compiled

    @property
    def type(self) -> str:
        return self._native.type

    @property
    def inputs(self) -> list[str]:
        """The columns that it reads."""
        return [name for name, _ in self._native.inputs]


class Expression(_Compiled):
    """A compiled expression. Call it with a dict or a JSON text for one row's value, or with a table for a column."""

    def __init__(
        self,
        context: Context,
        text: str,
        schema: str | ArrowSchema,
        parameters: dict[str, Any],
        integers_as_literals: bool = False,
    ) -> None:
        # A pickle of version 0.1.0 lacks the last argument, and its integer parameters stay BIGINT.
        self._native = _native.compile(context, text, schema, parameters, integers_as_literals)
        self._integers_as_literals = integers_as_literals
        self._context = context
        self._text = text
        self._parameters = parameters

    @overload
    def __call__(self, data: dict[str, Any] | str, /, *, timeout: float | None = None) -> Any: ...
    @overload
    def __call__(self, data: ArrowTable, /, *, timeout: float | None = None) -> Column: ...
    def __call__(self, data: dict[str, Any] | str | ArrowTable, /, *, timeout: float | None = None) -> Any:
        result = self._native.evaluate(data, timeout)
        return Column(result, self._context.time_zone) if isinstance(result, _native.Column) else result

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


class MemberError(NamedTuple):
    """The failure of a member, or of one that it reads."""

    name: str
    row: int
    error: Error


class ExpressionSet(_Compiled):
    """Compiled expressions. Call it with a dict or a JSON text for a dict of the members, or with a table for a table."""

    _native: _native.CompiledSet

    def __init__(
        self,
        context: Context,
        members: list[tuple[str, str]],
        schema: str | ArrowSchema,
        parameters: dict[str, Any],
        selected: list[str] | None = None,
    ) -> None:
        whole = _native.compile_set(context, members, schema, parameters)
        self._native = whole if selected is None else whole.select(selected)
        self._context = context
        self._members = members
        self._parameters = parameters
        self._selected = selected

    def select(self, *names: str) -> "ExpressionSet":
        """The set of these members, which computes only what they need."""
        subset = object.__new__(ExpressionSet)
        vars(subset).update(vars(self), _native=self._native.select(list(names)), _selected=list(names))
        return subset

    @overload
    def __call__(self, data: dict[str, Any] | str, /, *, timeout: float | None = None) -> dict[str, Any]: ...
    @overload
    def __call__(self, data: ArrowTable, /, *, timeout: float | None = None) -> Table: ...
    def __call__(self, data: dict[str, Any] | str | ArrowTable, /, *, timeout: float | None = None) -> Any:
        return self._wrapped(self._native.evaluate(data, timeout))

    def try_evaluate(
        self, data: dict[str, Any] | str | ArrowTable, /, *, timeout: float | None = None
    ) -> tuple[Any, list[MemberError]]:
        """As a call, but a member that fails is None and has an error."""
        values, errors = self._native.try_evaluate(data, timeout)
        return self._wrapped(values), [MemberError(*parts) for parts in errors]

    def _wrapped(self, values: Any) -> Any:
        return Table(values, self._context.time_zone) if isinstance(values, _native.Table) else values

    def __reduce__(self) -> tuple[Any, ...]:
        return ExpressionSet, (self._context, self._members, self._native.schema, self._parameters, self._selected)

    def __repr__(self) -> str:
        return f"<a set of {self.type}>"


_default = Context()
evaluate = _default.evaluate
compile = _default.compile
compile_set = _default.compile_set


def sql(statements: str, parameters: Mapping[str, Any] | None = None, /, **tables: ArrowTable) -> Table:
    """The rows of the last statement, over the given tables. Nothing lasts to the next call."""
    return Context().sql(statements, parameters, **tables)


def _find_main_thread() -> None:
    _native.set_main_thread(threading.main_thread().ident or 0)


_find_main_thread()
os.register_at_fork(after_in_child=_find_main_thread)
