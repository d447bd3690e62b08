"""A local Apache Spark that answers statements in the format of the test files."""

from __future__ import annotations

import base64
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Self

from golden import NO_SCHEMA, Case

OPENED = ["java.lang", "java.lang.invoke", "java.net", "java.nio", "java.util", "sun.nio.ch", "sun.util.calendar"]


class Oracle:
    """Use it in a `with` block. Statements find files from the current folder."""

    def __init__(self) -> None:
        pyspark = importlib.util.find_spec("pyspark")
        java = shutil.which("java", path=os.pathsep.join([f"{sys.prefix}/lib/jvm/bin", *os.get_exec_path()]))
        if pyspark is None or pyspark.origin is None or java is None:
            sys.exit("This needs pyspark and a JDK; environment.yml beside this file lists them.")
        self.version = ""
        self._scratch = tempfile.TemporaryDirectory()
        self._log = Path(self._scratch.name, "spark.log")
        with self._log.open("wb") as log:
            self._spark = subprocess.Popen(
                [
                    java,
                    *("-Xmx2g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=400m"),
                    *("-Duser.timezone=UTC", "-Duser.language=en", "-Duser.country=US"),
                    f"-Djava.io.tmpdir={self._scratch.name}",
                    f"-Dspark.sql.warehouse.dir={self._scratch.name}/warehouse",
                    *(f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in OPENED),
                    *("-cp", str(Path(pyspark.origin).parent / "jars/*")),
                    str(Path(__file__).resolve().with_name("Oracle.java")),
                ],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env={**os.environ, "SPARK_LOCAL_IP": "127.0.0.1", "LANG": "C.UTF-8"},
            )

    def __enter__(self) -> Self:
        self.version = self.ask(Case("SELECT version()")).output.split()[0]
        return self

    def __exit__(self, *_: object) -> None:
        self._spark.kill()
        self._spark.wait()
        self._scratch.cleanup()

    def reset(self) -> None:
        """Forgets every table, view and setting."""
        self._send(b"")

    def ask(self, case: Case, sent: str | None = None) -> Case:
        """The case with Spark's answer to its query, or to `sent` in its place."""
        self._send(base64.b64encode((sent or case.query).encode() or b" "))
        assert self._spark.stdout
        reply = self._spark.stdout.readline()
        if not reply:
            sys.exit(f"Spark stopped at: {case.query}\n{self._log.read_text(errors='replace')[-2000:]}")
        kind, head, *rows = (base64.b64decode(field).decode() for field in reply.rstrip(b"\n").split(b"\t"))
        if kind == "error":
            return Case(case.query, NO_SCHEMA, f'{{\n  "errorClass" : "{head}"\n}}', case.comment)
        if not case.is_ordered:
            rows.sort(key=str.encode)
        return Case(case.query, head, "\n".join(rows).rstrip(), case.comment)

    def _send(self, line: bytes) -> None:
        assert self._spark.stdin
        self._spark.stdin.write(line + b"\n")
        self._spark.stdin.flush()
