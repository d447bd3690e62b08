"""Writing a result to a file."""

import json
import os
import signal
import subprocess
import time
import unittest

from files import EVERY_TYPE, FLAT, FileTest
from program import ISKRA, needs_parquet


class OutputTest(FileTest):
    def test_text_formats_read_back_the_same(self) -> None:
        for name, query in ("x.csv", FLAT), ("x.tsv", FLAT), ("x.jsonl", EVERY_TYPE):
            self.output("-o", name, "-e", query)
            self.assert_reads_as(query, name)

    def test_csv_keeps_null_and_the_empty_string_apart(self) -> None:
        texts = r"""explode(array('', NULL, ' a', 'b;c', 'd;e', '"', '\\', '\\"', 'a\r\nb', NULL))"""
        for query in f"SELECT {texts} AS s", f"SELECT {texts} AS s, 1 AS `n;m`", "VALUES ('a', 1), (NULL, NULL)":
            self.output("-o", "x.csv", "-e", query)
            self.assertEqual(self.described("SELECT * FROM t", *self.table("x.csv")), self.described(query))

    @needs_parquet
    def test_parquet_reads_back_the_same(self) -> None:
        sliced = "SELECT id, slice(sequence(0, id % 5), 2, 2) AS a, if(id % 3 = 0, NULL, struct(array(id) b)) AS s"
        for query in EVERY_TYPE, f"{sliced} FROM range(10000)", "SELECT NULL AS n, array() AS a":
            self.output("-o", "x.parquet", "-e", query)
            self.assertEqual(self.described("SELECT * FROM parquet.`x.parquet`"), self.described(query))

    @needs_parquet
    def test_parquet_parts_are_matched_by_name(self) -> None:
        (self.folder / "parts").mkdir()
        self.output("-o", "parts/1.parquet", "-e", "SELECT 1 AS a, 'x' AS b")
        self.output("-o", "parts/2.parquet", "-e", "SELECT true AS c, 'y' AS B, 2 AS a")
        self.assertEqual(self.rows("SELECT * FROM t", *self.table("parts")), ["1\tx\tNULL", "2\ty\ttrue"])
        self.output("-o", "parts/3.parquet", "-e", "SELECT 'z' AS a")
        self.assertEqual(self.rows("SELECT count(b) FROM t", *self.table("parts")), ["2"])
        self.assertIn("`a` is INT in the table", self.error(*self.table("parts"), "-e", "SELECT a FROM t"))
        self.assertIn("Cannot read x.parquet as Parquet", self.refusal("x.parquet", "a,b\n" * 9))

    def test_a_null_alone_on_its_line_is_not_a_blank_line(self) -> None:
        self.output("-o", "x.csv", "-e", "SELECT explode(array('a', NULL, '')) AS s")
        self.assertEqual((self.folder / "x.csv").read_text(), 's\na\n"" \n""\n')
        self.assertEqual(self.rows("SELECT * FROM csv.`x.csv`"), ["s", "a", "NULL", "NULL"])
        self.assertEqual(self.load("x.csv", 's\na\n\n""\n')[1:], ["a", "NULL", ""])

    def test_formulas_are_escaped_on_request(self) -> None:
        query = "SELECT -1 AS `=n`, explode(array('=1+1', '@a', ' -b', '\\t+', 'c=d')) AS s"
        self.assertEqual(self.output("--format", "csv", "-e", query).split("\n")[:2], ["=n,s", "-1,=1+1"])
        escaped = "'=n,s\n-1,'=1+1\n-1,'@a\n-1,' -b\n-1,\"'\t+\"\n-1,c=d\n"
        self.assertEqual(self.output("--format", "csv", "--option", "escapeFormulas=true", "-e", query), escaped)
        self.output("-o", "x.csv", "--option", "escapeFormulas=true", "-e", query)
        self.assertEqual((self.folder / "x.csv").read_text(), escaped)
        self.assertEqual(self.rows("to_csv(struct(-1, '-1'), map('escapeFormulas', 'true'))"), ["-1,'-1"])

    def test_json_is_valid_utf8(self) -> None:
        query = "SELECT map(string(x'ff'), string(x'61c322')) AS m"
        self.assertEqual(json.loads(self.output("--format", "jsonl", "-e", query)), {"m": {"\ufffd": 'a\ufffd"'}})

    def test_an_output_file_changes_no_other_result(self) -> None:
        first = "SELECT timestamp(0) AS t; SET TIME ZONE 'Asia/Tokyo';\n.format csv\n"
        self.assertEqual(self.output("-o", "x.csv", "-e", first + "1"), self.output("-e", first))
        for script in "1;\nnope;", "SELECT 1 / id FROM range(1);\n2;", "SELECT 1 / id FROM range(1);\nnope;":
            self.write("x.sql", script)
            self.assertEqual(self.start("-f", "x.sql", "-o", "x.csv", status=1), self.start("-f", "x.sql", status=1))

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a file away")
    def test_a_file_keeps_its_owner(self) -> None:
        path = self.write("x.csv", "old")
        os.chown(path, 1234, 5678)
        self.output("-o", "x.csv", "-e", "SELECT 1 AS n")
        self.assertEqual((path.read_text(), path.stat().st_uid, path.stat().st_gid), ("n\n1\n", 1234, 5678))

    def test_termination_leaves_no_draft(self) -> None:
        endless = "SELECT id FROM range(9000000000000000000) WHERE id - 1 < 0"
        with subprocess.Popen([ISKRA, "-o", "x.csv", "-e", endless], cwd=self.folder) as program:
            while program.poll() is None and not any(path.stat().st_size for path in self.folder.iterdir()):
                time.sleep(0.01)
            program.terminate()
        self.assertEqual((program.returncode, os.listdir(self.folder)), (-signal.SIGTERM, []))

    def test_only_the_last_result_is_written(self) -> None:
        self.assertEqual(self.rows("1; SELECT 2 AS n; CREATE TABLE t(a INT)", "-o", "x.csv"), ["1"])
        self.assertEqual((self.folder / "x.csv").read_text(), "n\n2\n")

    def test_a_failure_leaves_the_old_file(self) -> None:
        for name in "x.csv", "x.parquet":
            old = self.write(name, "old")
            self.error("-o", name, "-e", "SELECT 1 / (id - 99999) FROM range(100000)")
            self.assertEqual((os.listdir(self.folder), old.read_text()), ([name], "old"))
            old.unlink()

    def test_a_file_can_replace_its_own_source_and_keeps_its_permissions(self) -> None:
        path = self.write("x.csv", "n\n1\n")
        path.chmod(0o600)
        self.output(*self.table("x.csv"), "-o", "x.csv", "-e", "SELECT n + 1 AS n FROM t")
        self.assertEqual((path.read_text(), path.stat().st_mode & 0o777), ("n\n2\n", 0o600))

    def test_what_cannot_be_written(self) -> None:
        (self.folder / "full.csv").symlink_to("/dev/full")
        self.assertIn("No space left", self.error("-o", "full.csv", "-e", "1"))
        self.assertIn("No such file", self.error("-o", "nowhere/x.csv", "-e", "1"))
        self.assertIn("two fields named", self.error("-o", "x.json", "-e", "SELECT struct(1 a, 2 a) s"))

    def test_columns_of_one_name_are_numbered(self) -> None:
        self.output("-o", "x.json", "-e", "SELECT 1 a, 2 A")
        self.assertEqual((self.folder / "x.json").read_text(), '{"a":1,"A_1":2}\n')
