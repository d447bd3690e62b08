"""The standard library's scalars to and from the counts that SQL stores. The native module calls these."""

from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

from iskra._error import Error

EPOCH = datetime(1970, 1, 1)
MICROSECOND = timedelta(microseconds=1)


def describe(value: object) -> tuple[str, object]:
    """The kind of a value that is none of Python's plainest, and its content."""
    match value:
        case datetime() if value.utcoffset() is None:
            return "wall clock", (value - EPOCH) // MICROSECOND
        case datetime():
            return "instant", (value - EPOCH.replace(tzinfo=UTC)) // MICROSECOND
        case date():
            return "date", (value - EPOCH.date()).days
        case timedelta() if abs(value // MICROSECOND) < 2**63:
            return "duration", value // MICROSECOND
        case Decimal() | int():
            return "decimal", str(value)
        case bytearray() | memoryview():
            return "plain", bytes(value)
        case Mapping():
            return "plain", dict(value)
        case _ if hasattr(value, "tolist"):  # NumPy
            return "plain", value.tolist()
    message = f"[UNSUPPORTED_DATATYPE] SQL has no value for this {type(value).__name__}."
    raise Error(message, "UNSUPPORTED_DATATYPE")


def to_duration(microseconds: int) -> timedelta:
    return microseconds * MICROSECOND


def to_wall_clock(microseconds: int) -> datetime:
    try:
        return EPOCH + to_duration(microseconds)
    except OverflowError:
        raise Error("[DATETIME_OVERFLOW] Python's years run from 1 to 9999.", "DATETIME_OVERFLOW") from None


def to_instant(microseconds: int) -> datetime:
    return to_wall_clock(microseconds).replace(tzinfo=UTC)


def to_date(days: int) -> date:
    return to_wall_clock(days * (timedelta(days=1) // MICROSECOND)).date()
