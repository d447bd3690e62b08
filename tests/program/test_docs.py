"""Runs the examples in the manual.

A page's `sql` blocks share a session, and a `text` block right after one is what it prints, or how its error starts.
In a `console` block, a line after `$ ` runs in a shell and one after `iskra> ` in the REPL.
"""

import contextlib
import os
import re
import subprocess
from pathlib import Path

from program import HAS_PARQUET, ISKRA, ROOT, ProgramTest
from terminal import Terminal

BLOCK = re.compile(r"(?ms)^```(sql|console)\n(.*?)^```\n(?:\n?```text\n(.*?)^```)?")
ENTRY = re.compile(r"(?m)^(\$|iskra(?::\w+)?>| +\.\.\.>) ((?:.*\\\n)*.*)\n")


class DocsTest(ProgramTest):
    def test_the_function_reference_is_current(self) -> None:
        is_current = self.output("reference") == (ROOT / "docs/functions.md").read_text(encoding="utf-8")
        self.assertTrue(is_current, "Run `iskra reference > docs/functions.md`.")

    def test_examples(self) -> None:
        checked = 0
        for page in *ROOT.glob("*.md"), *ROOT.glob("docs/*.md"):
            self.setUp()
            (self.folder / "examples").symlink_to(ROOT / "examples")
            checked += self.check_page(page)
        self.assertGreater(checked, 0)

    def check_page(self, page: Path) -> int:
        blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
        earlier = ".format none\n"
        for language, code, shown in blocks:
            if "parquet" in code and not HAS_PARQUET:
                continue
            with self.subTest(page=page.name, code=code):
                if language == "console":
                    self.check_transcript(code)
                elif re.match(r"\[[A-Z_.]+\]", shown):
                    self.assertIn(shown.split()[0], self.start(script=earlier + code, status=1)[1])
                else:
                    printed = self.output(script=f"{earlier}.format table\n{code}")
                    self.assertEqual(printed, shown or printed)
                    earlier += code + ";\n"
        return len(blocks)

    def check_transcript(self, code: str) -> None:
        pieces = ENTRY.split(code)[1:]
        with contextlib.ExitStack() as stack:
            terminal = None
            for prompt, line, shown in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
                if prompt == "$":
                    printed = self.shell_output(line)
                else:
                    terminal = terminal or stack.enter_context(Terminal(self.folder, columns=500))
                    printed = terminal.enter(line)
                self.assertEqual(printed.strip(), shown.strip())

    def shell_output(self, command: str) -> str:
        return subprocess.run(
            ["sh", "-c", command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=self.folder,
            env={**os.environ, "PATH": f"{ISKRA.parent}:{os.environ['PATH']}"},
            encoding="utf-8",
            check=False,
        ).stdout
