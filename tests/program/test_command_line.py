"""Flags, formats, exit statuses and scripts."""

import subprocess

from program import ISKRA, ProgramTest

ROW = "SELECT 1 AS n, 'a,\"b' AS s, '' AS e, NULL AS z, array(1.5D) AS a, TIMESTAMP'2024-01-02 03:04:05.000006' AS t"


class CommandLineTest(ProgramTest):
    def test_formats(self) -> None:
        for name, text in {
            "tsv": '1\ta,"b\t\tNULL\t[1.5]\t2024-01-02 03:04:05.000006\n',
            "csv": 'n,s,e,z,a,t\n1,"a,""b","",,[1.5],2024-01-02T03:04:05.000006Z\n',
            "jsonl": '{"n":1,"s":"a,\\"b","e":"","z":null,"a":[1.5],"t":"2024-01-02T03:04:05.000006Z"}\n',
            "none": "",
        }.items():
            self.assertEqual(self.output("--format", name, "-e", ROW), text)

    def test_a_table_is_aligned_and_never_cut_in_a_pipe(self) -> None:
        self.assertEqual(self.output("-e", "SELECT '日本' AS a"), "+----+\n|a   |\n+----+\n|日本|\n+----+\n")
        lines = self.output("-e", "SELECT repeat('x', 500) FROM range(100)").splitlines()
        self.assertEqual((len(lines), len(lines[50])), (104, 502))

    def test_the_format_none_computes_every_value(self) -> None:
        self.assertIn(
            "DIVIDE_BY_ZERO", self.error("--format", "none", "-e", "SELECT 1 / (id - 9999) FROM range(10000)")
        )

    def test_scripts_run_in_order(self) -> None:
        self.write("two.sql", "\ufeff2;")
        self.assertEqual(self.rows("3", "-e", "-1", "-f", "two.sql"), ["-1", "2", "3"])

    def test_standard_input_is_a_script_with_commands(self) -> None:
        script = ".format tsv\nSELECT s\n.a FROM (SELECT named_struct('a', '\n.quit') s);\n.quit\n9"
        self.assertEqual(self.output(script=script), "\n.quit\n")

    def test_a_coprocess_answers_each_statement_at_once(self) -> None:
        command = [str(ISKRA), "--format", "jsonl", "--keep-going"]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True) as process:
            for request, answer in ("SELECT ';' AS\n s;", '{"s":";"}'), ("SELECT 2 AS n;", '{"n":2}'):
                print(request, file=process.stdin, flush=True)
                self.assertEqual(process.stdout.readline().strip(), answer)
            rest, _ = process.communicate("SELECT 1 / 0; SELECT 3 AS n;")
        self.assertRegex(rest, '(?s)DIVIDE_BY_ZERO.*{"n":3}')
        self.assertEqual(process.returncode, 1)

    def test_standard_input_is_a_table(self) -> None:
        table = "--table", "t=-", "--option", "format=csv"
        query = "SELECT sum(a.n * b.n) FROM t a, t b"
        self.assertEqual(self.output(*table, "--format", "tsv", "-e", query, script="n\n1\n2\n"), "9\n")

    def test_a_long_table_stays_within_the_memory_limit(self) -> None:
        query = "SELECT id, repeat('x', 100) AS text FROM range(100000)"
        lines = self.output("--memory-limit", "4MB", "-e", query).splitlines()
        self.assertEqual((len(lines), {len(line) for line in lines}), (100_004, {108}))
        self.assertTrue(lines[-2].startswith("|99999|xxx"))

    def test_an_error_ends_the_script_and_names_its_line(self) -> None:
        self.write("x.sql", "1;\n\nSELECT 1,\n  nope;\n3;")
        shown, complaint = self.start("--format", "tsv", "-f", "x.sql", status=1)
        self.assertEqual(shown, "1\n")
        self.assertRegex(complaint, r"^\[UNRESOLVED_COLUMN.*\] x.sql:4: .*\nline 4:   nope;\n {10}\^{4}\n$")

    def test_a_script_must_be_utf8(self) -> None:
        for encoding, line in ("cp1252", 2), ("utf-16", 1), ("utf-16-le", 1):
            self.write("x.sql", ("1;\n'caf\u00e9'" if line == 2 else "1").encode(encoding))
            shown, complaint = self.start("-f", "x.sql", status=1)
            self.assertEqual(shown, "")
            self.assertIn(f"x.sql is not UTF-8, in line {line}", complaint)

    def test_wrong_usage(self) -> None:
        for arguments in [
            "--nope",
            "--mode strict",
            "--time-zone Mars/Olympus",
            "--threads 0",
            "--memory-limit lots",
            "--timeout -1",
            "--table t",
            "--option sep=;",
            "--option escapeFormulas=maybe",
            "-f missing.sql",
            "-e 1 -o x.xlsx",
            "test",
            "test . -e 1",
        ]:
            with self.subTest(arguments):
                self.assertTrue(self.error(*arguments.split(), status=2))

    def test_options(self) -> None:
        self.assertEqual(self.rows("1 / 0", "--mode", "legacy"), ["NULL"])
        self.assertEqual(self.rows("timestamp(0)", "--time-zone", "Asia/Tokyo"), ["1970-01-01 09:00:00"])
        self.assertIn("LIMIT_EXCEEDED", self.error("--memory-limit", "1MB", "-e", "sequence(1, 1000000)"))
        endless = "SELECT max(id % 7) FROM range(9000000000000000000)"
        self.assertIn("LIMIT_EXCEEDED", self.error("--timeout", "0.05", "-e", endless))
        timed = self.start("--timer", "-e", "CREATE TABLE t(a INT); 1", status=0)[1]
        self.assertRegex(timed, r"^(Time taken: \d+\.\d{6} seconds\n){2}$")

    def test_a_script_cannot_read_itself_for_ever(self) -> None:
        self.write("x.sql", ".read x.sql")
        self.assertIn("LIMIT_EXCEEDED", self.error("-f", "x.sql"))

    def test_a_full_standard_output_is_an_error(self) -> None:
        with open("/dev/full", "wb") as full:
            done = subprocess.run([ISKRA, "-e", "1"], stdout=full, stderr=subprocess.PIPE, check=False)
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"No space left", done.stderr)

    def test_trace_shows_each_step_and_where_one_fails(self) -> None:
        self.assertEqual(
            self.rows(".trace aggregate(array(2, 0), 8D, (acc, x) -> acc / x)"),
            [
                "aggregate(array(2, 0), 8D, (acc, x) -> acc / x)\t\t[DIVIDE_BY_ZERO]",
                "  array(2, 0)\t\t[2, 0]",
                "  acc / x\tx = 2, acc = 8.0\t4.0",
                "\tx = 0, acc = 4.0\t[DIVIDE_BY_ZERO]",
            ],
        )

    def test_trace_shows_what_is_not_reached(self) -> None:
        self.assertIn("  1 / 0\t\t(not reached)", self.rows(".trace if(1 < 2, 5, 1 / 0)"))
