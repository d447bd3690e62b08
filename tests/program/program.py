"""Runs the iskra program for a test, in a scratch folder."""

from __future__ import annotations

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ISKRA = Path(os.environ.get("ISKRA", ROOT / "build/release/iskra")).resolve()
HAS_PARQUET = ISKRA.with_name("libiskra_parquet.so").exists()

needs_parquet = unittest.skipUnless(HAS_PARQUET, "built without Parquet")


class ProgramTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def start(self, *arguments: str, status: int, script: str = "") -> tuple[str, str]:
        """The standard output and error of a run that must end with this status."""
        done = subprocess.run(
            [ISKRA, *arguments], input=script.encode(), capture_output=True, cwd=self.folder, check=False
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout.decode(), done.stderr.decode()

    def output(self, *arguments: str, script: str = "") -> str:
        return self.start(*arguments, status=0, script=script)[0]

    def rows(self, query: str, *arguments: str) -> list[str]:
        return self.output("--format", "tsv", *arguments, "-e", query).split("\n")[:-1]

    def error(self, *arguments: str, status: int = 1) -> str:
        return self.start(*arguments, status=status)[1]
