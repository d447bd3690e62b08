"""The format of scripted test files: blocks of a query, its schema and its output."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

NO_SCHEMA = "struct<>"


@dataclass(frozen=True)
class Case:
    query: str
    schema: str = NO_SCHEMA
    output: str = ""
    comment: str = ""

    @property
    def is_ordered(self) -> bool:
        """Whether the outermost query has an ORDER BY. Other queries' rows are stored sorted."""
        query, found = re.sub(r"(?m)^\s*--.*|'(?:[^'\\]|\\.)*'", "", self.query), 1
        while found:
            query, found = re.subn(r"\([^()]*\)", " ", query)
        return bool(re.search(r"\border\s+by\b", query, re.IGNORECASE))

    @property
    def error(self) -> str | None:
        """The error's condition, or None where the query gave rows."""
        found = re.search(r'"errorClass" *: *"([^"]*)"', self.output)
        return found[1] if found and self.schema == NO_SCHEMA else None


def read(path: Path) -> tuple[str, list[Case]]:
    """The comment above the first query, and the cases."""
    header, *blocks = re.split(r"(?m)^-- !query\n", path.read_bytes().decode(errors="replace"))
    cases = []
    for block in blocks:
        query, _, rest = block.partition("\n-- !query schema\n")
        schema, _, output = rest.partition("\n-- !query output")
        comment = re.search(r"\n\n+--.*(?:\n(?:--.*)?)*\Z|\Z", output)
        assert comment
        cases.append(Case(query.rstrip(), schema, output[1 : comment.start()].rstrip(), comment[0]))
    return header, cases


def write(path: Path, header: str, cases: list[Case]) -> None:
    """Replaces the file once the new one is complete."""
    blocks = (
        f"-- !query\n{case.query}\n-- !query schema\n{case.schema}\n-- !query output\n{case.output}"
        + (case.comment or "\n\n\n")
        for case in cases
    )
    draft = path.with_name(path.name + ".tmp")
    draft.write_bytes((header + "".join(blocks).removesuffix("\n\n")).encode())
    draft.replace(path)


def read_script(path: Path) -> list[Case]:
    """A statement ends with a line that ends in a semicolon, and comment lines are dropped."""
    code = re.sub(r"(?m)^\s*--.*\n?", "", path.read_text(encoding="utf-8-sig"))
    return [Case(text.strip()) for text in re.split(r"(?m);[ \t]*$", code) if text.strip()]
