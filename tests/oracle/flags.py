"""The flags of `iskra test`, said in Spark's SQL."""

from __future__ import annotations

import argparse
import re
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import golden

FORMATS = {".csv": "csv", ".tsv": "csv", ".json": "json", ".jsonl": "json", ".ndjson": "json", ".parquet": "parquet"}
CSV_OPTIONS = {"header": "true", "inferschema": "true", "multiline": "true", "escape": '"'}
# The words after which a path stands.
BEFORE_PATH = {"path", "location", *(f"{name} ." for name in ("csv", "json", "parquet", "xml"))}
CLOCK_TYPES = {
    **dict.fromkeys(["current_timestamp", "now"], "TIMESTAMP"),
    **dict.fromkeys(["current_date", "curdate"], "DATE"),
    "localtimestamp": "TIMESTAMP_NTZ",
    "unix_timestamp": "BIGINT",
}


def quoted(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


@dataclass
class Table:
    name: str
    path: Path
    options: dict[str, str] = field(default_factory=dict)

    def statements(self) -> list[str]:
        options = {**self.options, "path": str(self.path.absolute())}
        files = [self.path, *sorted(self.path.rglob("*"))]
        known = (FORMATS[suffix] for file in files for suffix in file.suffixes if suffix in FORMATS)
        kind = options.pop("format", None) or next(known, "parquet")
        if kind == "csv":
            options = {**CSV_OPTIONS, "sep": "\t" if ".tsv" in self.path.suffixes else ",", **options}
        columns = f"({options.pop('schema')})" if "schema" in options else ""
        listed = ", ".join(f"{quoted(key)} {quoted(value)}" for key, value in options.items())
        schemas = [f"CREATE SCHEMA IF NOT EXISTS {self.name.rpartition('.')[0]}"] if "." in self.name else []
        return [*schemas, f"CREATE TABLE {self.name} {columns} USING {kind} OPTIONS ({listed})"]


def assignment(text: str) -> tuple[str, str]:
    name, sign, value = text.partition("=")
    if not name or not sign:
        raise argparse.ArgumentTypeError(f"{text} is not NAME=VALUE")
    return name, value


def add_flags(cli: argparse.ArgumentParser) -> None:
    cli.add_argument("--mode", choices=["ansi", "legacy"], default="ansi", help="Spark's mode (default: ansi)")
    cli.add_argument("--dialect", choices=["spark"], default="spark", help="Apache Spark has no other")
    cli.add_argument("--time-zone", default="UTC")
    cli.add_argument("--now", metavar="TIMESTAMP")
    for flag in "--var", "--param":
        cli.add_argument(flag, type=assignment, action="append", default=[], metavar="NAME=VALUE")
    # An option belongs to the table before it, so both go into one list.
    cli.add_argument(
        "--table",
        type=lambda text: Table(assignment(text)[0], Path(assignment(text)[1])),
        action="append",
        default=[],
        metavar="NAME=PATH",
    )
    cli.add_argument("--option", type=assignment, action="append", dest="table", metavar="KEY=VALUE")


def set_up(flags: argparse.Namespace) -> list[str]:
    """The statements that each file starts with."""
    tables: list[Table] = []
    for entry in flags.table:
        if isinstance(entry, Table):
            tables.append(entry)
        elif tables:
            tables[-1].options[entry[0].lower()] = entry[1]
        else:
            raise SystemExit("--option must follow a --table")
    settings = [
        ("spark.sql.ansi.enabled", flags.mode == "ansi"),
        ("spark.sql.session.timeZone", flags.time_zone),
        *flags.var,
    ]
    return [
        *(f"SET {key}={value}" for key, value in settings),
        *(text for table in tables for text in table.statements()),
    ]


def clock(function: str, flags: argparse.Namespace) -> str:
    """What a function of the clock gives. `--now` is read in `--time-zone`, whatever zone a script sets later."""
    has_zone = re.search(r":[\d.]+\s*[A-Za-z+-]", flags.now)
    now = flags.now if has_zone else f"{flags.now}{'' if ':' in flags.now else ' 00:00:00'} {flags.time_zone}"
    return f"CAST(TIMESTAMP_LTZ {quoted(now)} AS {CLOCK_TYPES[function]})"


def for_spark(query: str, folder: Path, flags: argparse.Namespace) -> str:
    """The query with its paths beside the test file, its clock fixed and its parameters bound."""
    tokens = list(golden.tokens(query))
    words = [token[0].lower() for token in tokens]
    for i in reversed(range(len(tokens))):
        start, end = tokens[i].span()
        names_path = BEFORE_PATH & {" ".join(words[max(i - back, 0) : i]).strip("'") for back in (1, 2)}
        if names_path and len(words[i]) > 2 and words[i][0] in "'`" and (folder / tokens[i][0][1:-1]).exists():
            path = str((folder / tokens[i][0][1:-1]).absolute())
            text = quoted(path) if words[i][0] == "'" else f"`{path.replace('`', '``')}`"
        elif flags.now and words[i] in CLOCK_TYPES and (call := re.match(r"\s*\(\s*\)", query[end:])):
            text, end = clock(words[i], flags), end + call.end()
        elif flags.now and words[i] in ("current_timestamp", "current_date"):
            text = clock(words[i], flags)
        else:
            continue
        query = query[:start] + text + query[end:]

    marked = {name for sign, name in pairwise(words) if sign == ":"}
    given = [f"{value} AS `{name}`" for name, value in flags.param if name.lower() in marked]
    return f"EXECUTE IMMEDIATE {quoted(query)} USING {', '.join(given)}" if given else query
