"""The format of scripted test files: blocks of a query, its schema and its output."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path

NO_SCHEMA = "struct<>"
MOST_IMPORTS = 16
TOKEN = re.compile(
    r"""--(?:\\\n|[^\r\n])*|/\*|[rR]'[^']*'|[rR]"[^"]*"|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|\w+|\S""", re.DOTALL
)
COMMENT_EDGE = re.compile(r"/\*(?!\+)|\*/")


def tokens(text: str) -> Iterator[re.Match[str]]:
    """All but white space and comments, which nest. Recording from Spark must not need a built iskra."""
    position = 0
    while token := TOKEN.search(text, position):
        position, depth = token.end(), int(token[0] == "/*")
        if not depth and not token[0].startswith("--"):
            yield token
        while depth and (edge := COMMENT_EDGE.search(text, position)):
            position, depth = edge.end(), depth + (1 if edge[0] == "/*" else -1)
        if depth:  # never closed
            position = token.end()
            yield token


@dataclass(frozen=True)
class Case:
    query: str
    schema: str = NO_SCHEMA
    output: str = ""
    comment: str = ""

    @property
    def is_ordered(self) -> bool:
        """Whether there is an ORDER BY outside all parentheses. Other queries' rows are stored sorted."""
        depth = 0
        for token, following in pairwise(map(str.lower, self.words)):
            depth += (token == "(") - (token == ")")
            if (depth, token, following) == (0, "order", "by"):
                return True
        return False

    @property
    def words(self) -> list[str]:
        return [token[0] for token in tokens(self.query)]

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


def read_directives(comments: str, path: Path, depth: int) -> Iterator[Case]:
    """What the lines `--IMPORT path` and `--SET key=value,...` stand for."""
    for line in comments.splitlines():
        directive, _, rest = line.partition(" ")
        if directive == "--IMPORT":
            beside = path.parent / rest.strip()
            yield from read_script(beside if beside.exists() else Path(rest.strip()), depth + 1)
        elif directive == "--SET":
            yield from (Case(f"SET {setting.strip()}") for setting in rest.split(","))


def read_script(path: Path, depth: int = 0) -> list[Case]:
    """The statements, each from its first token to its last."""
    if depth > MOST_IMPORTS:
        raise SystemExit(f"{path} imports itself, or lies over {MOST_IMPORTS} imports deep.")
    script = path.read_text(encoding="utf-8-sig")
    cases: list[Case] = []
    done = 0
    for is_end, group in groupby(tokens(script), lambda token: token[0] == ";"):
        run = list(group)
        if not is_end:
            cases += [
                *read_directives(script[done : run[0].start()], path, depth),
                Case(script[run[0].start() : run[-1].end()]),
            ]
        done = run[0].end() if is_end else run[-1].end()
    return [*cases, *read_directives(script[done:], path, depth)]
