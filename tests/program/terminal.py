"""Drives the REPL through a pseudo-terminal."""

from __future__ import annotations

import fcntl
import os
import re
import select
import struct
import subprocess
import termios
from pathlib import Path
from typing import Self

from program import ISKRA

PROMPT = r"(?:^|\n)(?:iskra(?::\w+)?| +\.\.\.)> "
PATIENCE = 120


class Terminal:
    """Use it in a `with` block. `raw` is all that the program has written."""

    def __init__(self, folder: Path, *arguments: str, columns: int = 120, **variables: str) -> None:
        self._ours, theirs = os.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 50, columns, 0, 0))
        # A session leader takes the first terminal that it opens, and then gets that terminal's Ctrl-C.
        self._program = subprocess.Popen(
            ["sh", "-c", 'exec "$@" <"$0"', os.ttyname(theirs), ISKRA, *arguments],
            stdout=theirs,
            stderr=theirs,
            cwd=folder,
            env={**os.environ, "TERM": "vt100", "HOME": str(folder), "NO_COLOR": "", **variables},
            start_new_session=True,
        )
        os.close(theirs)
        self.raw = b""
        self._seen = 0

    def __enter__(self) -> Self:
        self.expect(PROMPT)
        return self

    def __exit__(self, *_: object) -> None:
        self._program.kill()
        self._program.wait()
        os.close(self._ours)

    def press(self, keys: str) -> None:
        os.write(self._ours, keys.encode())

    def expect(self, pattern: str) -> str:
        """The new text, without escape sequences, once the pattern is in it."""
        while True:
            text = re.sub(r"\x1b\[[0-9;]*[a-zA-Z]|[\r\0]", "", self.raw[self._seen :].decode(errors="replace"))
            if re.search(pattern, text):
                self._seen = len(self.raw)
                return text
            if not select.select([self._ours], [], [], PATIENCE)[0]:
                raise TimeoutError(f"{pattern!r} did not appear in {text!r}")
            self.raw += os.read(self._ours, 1 << 16)

    def enter(self, keys: str) -> str:
        """Presses the keys and Enter, and gives what is printed before the next prompt."""
        self.press(keys + "\n")
        return self.expect(r"\n(?:iskra(?::\w+)?| +\.\.\.)> \Z").partition("\n")[2].rpartition("\n")[0]

    def status(self) -> int:
        return self._program.wait(PATIENCE)
