#!/usr/bin/env python3
"""Records the answers in scripted test files from a real Spark, or verifies them there."""

from __future__ import annotations

import argparse
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import flags
import golden
from golden import Case
from oracle import Oracle

LOOKUP_ERRORS = ("INVALID_ARRAY_INDEX", "INVALID_ARRAY_INDEX_IN_ELEMENT_AT", "INVALID_INDEX_OF_ZERO")


def answers_path(path: Path) -> Path:
    return path if path.suffix == ".out" else path.with_name(path.name + ".out")


def read(path: Path) -> tuple[str, list[Case]]:
    """The cases of a file of answers, or those of a script with whatever answers it has."""
    if path.suffix == ".out":
        return golden.read(path)
    header, recorded = golden.read(answers_path(path)) if answers_path(path).exists() else ("", [])
    cases = []
    answers = defaultdict(list)
    for known in recorded:
        answers[tuple(known.words)].append(known)
    for case in golden.read_script(path):
        same = answers[tuple(case.words)]
        cases.append(replace(same.pop(0), query=case.query) if same else Case(case.query, ""))
    return header, cases


def agree(recorded: Case, spark: Case) -> bool:
    if recorded.error and spark.error:
        unnamed = any(error.startswith(("ANY", "_LEGACY")) for error in (recorded.error, spark.error))
        return unnamed or recorded.error.split(".")[0] == spark.error.split(".")[0]
    return (recorded.schema, recorded.output) == (spark.schema, spark.output)


def is_forgiven(recorded: Case, spark: Case) -> bool:
    """Whether Spark refuses a lookup that iskra's standard mode allows."""
    if recorded.error or not recorded.schema or not spark.error:
        return False
    is_wide_index = spark.error.endswith("UNEXPECTED_INPUT_TYPE") and "element_at" in recorded.query.lower()
    return spark.error in LOOKUP_ERRORS or is_wide_index


def verify(path: Path, cases: list[Case], answers: list[Case]) -> bool:
    differing = [
        (recorded, spark) for recorded, spark in zip(cases, answers, strict=True) if not agree(recorded, spark)
    ]
    for recorded, spark in differing:
        print(f"{path}: {recorded.query}")
        if is_forgiven(recorded, spark):
            print(f"  passes only by the standard mode's forgiving lookups; Spark raises {spark.error}")
        else:
            for name, case in ("recorded", recorded), ("Spark", spark):
                print(f"  {name}: {case.error or f'{case.schema} {case.output!r}'}")
    print(f"{path}: Spark agrees on {len(cases) - len(differing)} of {len(cases)} statements")
    return bool(cases) and not differing


def main() -> int:
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("action", choices=["record", "verify"])
    cli.add_argument("files", nargs="+", type=Path, metavar="FILE", help="x.sql or x.sql.out")
    flags.add_flags(cli)
    arguments = cli.parse_args()
    if missing := [str(path) for path in arguments.files if not path.is_file()]:
        cli.error(f"not a file: {', '.join(missing)}")

    passed = True
    with Oracle() as spark:
        for path in arguments.files:
            header, cases = read(path)
            spark.reset()
            for statement in flags.set_up(arguments):
                if error := spark.ask(Case(statement)).error:
                    cli.error(f"Spark refuses `{statement}` with {error}")
            answers = [spark.ask(case, flags.for_spark(case.query, path.parent, arguments)) for case in cases]
            if arguments.action == "verify":
                passed &= verify(path, cases, answers)
            else:
                header = header or f"-- Answers recorded from Apache Spark {spark.version}.\n"
                golden.write(answers_path(path), header, answers)
                print(f"{answers_path(path)}: {len(answers)} answers, {sum(bool(a.error) for a in answers)} errors")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
