"""The standard library's scalars to and from the counts that SQL stores. The native module calls these."""

import json
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from iskra._error import error

EPOCH = datetime(1970, 1, 1)
MICROSECOND = timedelta(microseconds=1)


@dataclass(frozen=True)
class Variant:
    """A VARIANT, by its JSON text. Dates, times and bytes in it are strings there."""

    json: str

    def to_python(self) -> Any:
        """The value as dicts, lists and scalars. A number with a fraction is a Decimal."""
        return json.loads(self.json, parse_float=Decimal)


def describe(value: Any) -> tuple[str, object]:
    """The kind of a value that is none of Python's plainest, and its content."""
    # A value can come only from a package that is loaded.
    pandas, numpy = sys.modules.get("pandas"), sys.modules.get("numpy")
    match value:
        case _ if pandas and (value is pandas.NaT or value is pandas.NA):
            return "plain", None
        case datetime() | timedelta() if getattr(value, "nanosecond", 0) or getattr(value, "nanoseconds", 0):
            raise _inexact(value)
        case datetime() if value.utcoffset() is None:
            return "folded wall clock" if value.fold else "wall clock", (value - EPOCH) // MICROSECOND
        case datetime():
            return "instant", (value - EPOCH.replace(tzinfo=UTC)) // MICROSECOND
        case date():
            return "date", (value - EPOCH.date()).days
        case time() if value.tzinfo is None:
            return "time", (datetime.combine(EPOCH, value) - EPOCH) // MICROSECOND
        case Variant():
            return "variant", value.json
        case timedelta() if abs(value // MICROSECOND) < 2**63:
            return "duration", value // MICROSECOND
        case Decimal() | int():
            return "decimal", str(value)
        case bytearray() | memoryview():
            return "plain", bytes(value)
        case Mapping():
            return "plain", dict(value)
        case _ if numpy and isinstance(value, numpy.ndarray | numpy.generic) and _holds_times(value.dtype):
            return "plain", _without_numpy_times(value)
        case _ if hasattr(value, "tolist"):  # NumPy and pandas
            return "plain", value.tolist()
    raise error("UNSUPPORTED_DATATYPE", f"SQL has no value for this {type(value).__name__}.")


def _holds_times(dtype: Any) -> bool:
    return dtype.kind in "mM" or dtype.names is not None


def _without_numpy_times(value: Any) -> object:
    """NumPy's own `tolist` turns a time that Python's classes cannot hold into a bare count."""
    if value.ndim > 0:
        return list(value)
    if value.dtype.names:
        return tuple(value[name] for name in value.dtype.names)
    if value.dtype.name.endswith(("ns]", "ps]", "fs]", "as]")):
        micros = value.astype(f"{value.dtype.kind}8[us]")
        if micros.tolist() is not None and micros != value:
            raise _inexact(value)
        value = micros
    if isinstance(plain := value.tolist(), int):
        raise error("DATETIME_OVERFLOW", f"Python's dates and durations cannot hold {value!r}.")
    return plain


def _inexact(value: object) -> Exception:
    return error("DATETIME_OVERFLOW", f"{value!r} has nanoseconds, and SQL's times hold microseconds. Round it first.")


def to_duration(microseconds: int) -> timedelta:
    return microseconds * MICROSECOND


def to_wall_clock(microseconds: int) -> datetime:
    try:
        return EPOCH + to_duration(microseconds)
    except OverflowError:
        raise error("DATETIME_OVERFLOW", "Python's years run from 1 to 9999.") from None


def to_time(microseconds: int) -> time:
    return to_wall_clock(microseconds).time()


def to_instant(microseconds: int) -> datetime:
    return to_wall_clock(microseconds).replace(tzinfo=UTC)


def to_date(days: int) -> date:
    return to_wall_clock(days * (timedelta(days=1) // MICROSECOND)).date()
