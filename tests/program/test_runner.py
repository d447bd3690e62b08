"""`iskra test`."""

import re
from xml.etree import ElementTree

from program import ProgramTest


def case(query: str, schema: str, output: str) -> str:
    return f"-- !query\n{query}\n-- !query schema\nstruct<{schema}>\n-- !query output\n{output}\n\n\n"


def failing(query: str, condition: str) -> str:
    return case(query, "", f'{{\n  "errorClass" : "{condition}"\n}}')


class RunnerTest(ProgramTest):
    def report(self, text: str, *options: str, status: int = 1) -> str:
        self.write("x.sql.out", text)
        return self.start("test", *options, "x.sql.out", status=status)[0]

    def test_what_passes(self) -> None:
        text = (
            case("SELECT explode(array(1, 2)) AS n", "other:int", "2\n1")
            + case("SELECT 'a  '", "a  :string", "a")
            + case("SELECT exp(1)", "EXP(1):double", "2.718281828459049")
            + case("SELECT '\\n\\n-- not a comment'", "x:string", "\n\n-- not a comment")
            + failing("SELECT nope", "UNRESOLVED_COLUMN.OTHER")
            + failing("SELECT 1 / 0", "ANY")
            + failing("SELECT 1 / 0", "_LEGACY_ERROR_TEMP_1")
        )
        self.assertEqual(self.report(text, status=0), "7 passed, 0 failed\n")
        self.assertEqual(self.report(text.replace("\n", "\r\n"), status=0), "7 passed, 0 failed\n")
        self.assertEqual(self.report(text, "--replay", "all", status=0), "42 passed, 0 failed\n")

    def test_flags_and_directives(self) -> None:
        self.write("t/rows.csv", "n\n1\n2\n")
        self.write(
            "t/model.txt", "CREATE TABLE big AS SELECT n FROM raw.rows WHERE n > ${least}; DELETE FROM big WHERE n > 2;"
        )
        self.write("t/x.sql", "--SET more=5\n--IMPORT model.txt\nSELECT n + ${more}, :word, current_date() FROM big;")
        flags = ["--table", "raw.rows=rows.csv", "--var", "least=1", "--param", "word='a'", "--now", "2024-03-02"]
        self.output("test", "--update", "--dialect", "databricks", *flags, "t/x.sql")
        self.assertTrue((self.folder / "t/x.sql.out").read_text().endswith("\n7\ta\t2024-03-02\n"))
        self.assertEqual(self.output("test", "--dialect", "databricks", *flags, "t/x.sql"), "4 passed, 0 failed\n")
        self.write("t/x.sql", "--IMPORT x.sql\n")
        self.assertIn("imports itself", self.error("test", "t/x.sql"))

    def test_what_fails(self) -> None:
        for text, fault in [
            (case("SELECT explode(array(1, 2)) AS n ORDER BY n", "n:int", "2\n1"), "row 1 differs at n"),
            (case("SELECT 0.1D + 0.2D AS x", "x:double", "0.3"), "actual:   0.30000000000000004"),
            (case("SELECT exp(1) AS x", "x:double", "2.718281828"), "row 1 differs at x"),
            (case("SELECT 1 AS n", "n:bigint", "1"), "types differ"),
            (case("SELECT explode(array(1, 3)) AS n", "n:int", "1\n2\n3"), "missing row: 2"),
            (case("SELECT 1 / 0 AS n", "n:double", "1"), "[DIVIDE_BY_ZERO]"),
            (failing("SELECT 1 / 0", "CAST_OVERFLOW"), "expected the error CAST_OVERFLOW"),
            (failing("SELECT 1", "ANY"), "expected the error ANY"),
            ("-- !query\nSELECT 1\n", "no recorded answer"),
            ("-- only a comment\n", "no query"),
        ]:
            with self.subTest(text):
                self.assertIn(fault, self.report(text))
        self.assertIn("names differ", self.report(case("SELECT 1 AS n", "m:int", "1"), "--names"))

    def test_a_difference_names_its_line_and_its_place_in_a_nested_value(self) -> None:
        query = "SELECT 1 AS id, array(struct('a,b' k, 1 v), struct('c' k, 2 v)) AS r"
        recorded = case(query, "id:int,r:array<struct<k:string,v:int>>", '1\t[{"k":"a,b","v":1},{"k":"c","v":3}]')
        report = self.report(case("SELECT 1", "1:int", "1") + recorded)
        self.assertIn(f"x.sql.out:10: {query}\n  row 1 differs at r[1].v\n", report)

    def test_update_keeps_comments(self) -> None:
        before = "-- Above.\n" + case("-- Inside.\nSELECT 1", "", "9") + "-- Between.\n-- !query\nSELECT 1 / 0\n"
        after = "-- Above.\n" + case("-- Inside.\nSELECT 1", "1:int", "1") + "-- Between.\n"
        self.report(before, "--update", status=0)
        self.assertEqual(
            (self.folder / "x.sql.out").read_text(), after + failing("SELECT 1 / 0", "DIVIDE_BY_ZERO")[:-2]
        )

    def test_a_script_takes_its_answers_from_the_file_beside_it(self) -> None:
        self.write("suite/a.sql", "-- A table.\nCREATE TABLE t AS\n  SELECT 1 AS n;\nSELECT n FROM t;\n")
        self.write("suite/deep/b.sql.out", failing("SELECT n FROM t", "TABLE_OR_VIEW_NOT_FOUND"))
        self.assertIn("suite/a.sql:4: SELECT n FROM t\n  there is no", self.start("test", "suite", status=1)[0])
        self.output("test", "--update", "suite/a.sql")
        self.assertEqual(self.output("test", "suite"), "3 passed, 0 failed\n")

    def test_a_filter_keeps_the_setup(self) -> None:
        text = case("CREATE TABLE t AS SELECT 1 n", "", "") + case("SELECT 2", "2:int", "3")
        text += case("SELECT max(n) FROM t", "max(n):int", "1")
        self.assertEqual(self.report(text, "--filter", "MAX(", status=0), "1 passed, 0 failed\n")
        self.report(text, "--filter", "nothing", status=1)

    def test_the_mode_applies(self) -> None:
        self.report(case("SELECT 1 / 0 AS n", "n:double", "NULL"), "--mode", "legacy", status=0)

    def test_junit(self) -> None:
        self.report(
            case("SELECT 1 < 2", "x:boolean", "true") + case("SELECT '&\1'", "x:string", "<"), "--junit", "j.xml"
        )
        suite = ElementTree.parse(self.folder / "j.xml").getroot()[0]
        self.assertEqual((suite.get("tests"), suite.get("failures")), ("2", "1"))
        self.assertEqual([len(test) for test in suite], [0, 1])
        self.assertEqual(suite[0].get("name"), "line 2: SELECT 1 < 2")

    def test_a_folder_without_tests_fails(self) -> None:
        self.assertIn("holds no", self.error("test", "."))

    def recorded(self, script: str, *options: str) -> str:
        self.write("x.sql", script)
        self.output("test", "--update", *options, "x.sql")
        return (self.folder / "x.sql.out").read_text()

    def test_a_script_is_split_by_the_lexer(self) -> None:
        answers = self.recorded("SELECT 1; -- one\nSELECT 2; SELECT 3 /* ;\n */ + 1;\nSELECT length('a;\n--b') n;\n")
        self.assertEqual(re.findall("output\n(.*)", answers), ["1", "2", "4", "6"])

    def test_an_unclosed_quote_hides_no_statement(self) -> None:
        answers = self.recorded("SELECT 'a;\nSELECT 1 /* b;\nSELECT 7;\n")
        self.assertEqual(re.findall("output\n(.*)", answers), ["{", "{", "7"])

    def test_only_a_real_order_by_keeps_the_order(self) -> None:
        rows = "SELECT explode(array(2, 1)) AS n"
        for ending in "-- don't\nORDER BY n DESC", "WHERE \"(\" > '' ORDER/**/BY n DESC", "/* ( */ order by n desc":
            self.assertTrue(self.recorded(f"{rows} {ending}").endswith("2\n1\n"), ending)
        for ending in "-- order by n", ', "order by" AS `order by`', "/* ORDER BY n */ LIMIT 2":
            self.assertRegex(self.recorded(f"{rows} {ending}"), "output\n1")

    def test_update_erases_no_answer_that_it_did_not_run(self) -> None:
        self.recorded("SELECT 1;\nSELECT 2;\nSELECT 3;\nSELECT 4;\n")
        answers = self.recorded("SELECT 3;\nSELECT  1;\nSELECT 2;\n", "--filter", "SELECT 3")
        self.assertEqual(re.findall("output\n(.*)", answers), ["3", "1", "2", "4"])
        self.assertIn("1 dropped with their statements", self.output("test", "--update", "x.sql"))

    def test_answers_recorded_without_the_comment_lines_still_apply(self) -> None:
        self.write("x.sql", "SELECT 1\n\n  -- The sum.\n  + 2 AS n -- three\n;\n")
        self.write("x.sql.out", case("SELECT 1\n  + 2 AS n -- three", "n:int", "3"))
        self.assertEqual(self.output("test", "x.sql"), "1 passed, 0 failed\n")

    def test_what_iskra_lacks_never_passes(self) -> None:
        query = "SELECT java_method('java.lang.Math', 'abs', -1)"
        for condition in "UNSUPPORTED_FEATURE.NOT_IMPLEMENTED", "UNSUPPORTED_FEATURE.OTHER", "ANY":
            self.assertIn("iskra cannot check this", self.report(failing(query, condition)))
        self.assertIn("1 of them errors", self.report(failing(query, "ANY"), "--update", status=0))

    def test_a_damaged_first_mark_hides_no_query(self) -> None:
        self.write("x.sql.out", case("SELECT 1", "1:int", "2").replace("\n", " \n", 1) + case("SELECT 1", "1:int", "1"))
        self.assertIn("not a line of its own", self.error("test", "x.sql.out"))

    def test_only_a_call_loosens_the_comparison(self) -> None:
        self.report(case("SELECT 0.1D + 0.2D AS x -- exp(1)", "x:double", "0.3"))

    def test_junit_is_well_formed_for_any_text(self) -> None:
        self.report(case("SELECT '\ufffe]]>', string(X'EFBFBFFF00EDA080')", "x:string", "\x1b"), "--junit", "j.xml")
        self.assertEqual(ElementTree.parse(self.folder / "j.xml").getroot()[0].get("failures"), "1")

    def test_a_known_difference_must_fail(self) -> None:
        known = "--known-differences", "known.txt"
        wrong = case("SELECT\n  1 AS n", "n:int", "2")
        self.write("known.txt", "# One is not two.\nx.sql: SELECT 1\n")
        self.assertEqual(self.report(wrong, *known, status=0), "0 passed, 0 failed, 1 known to differ\n")
        self.assertIn("1 failed, 1 known", self.report(wrong + wrong, *known))
        self.assertIn("known.txt:2: SELECT 1\n  no such query", self.report(case("SELECT 1", "1:int", "1"), *known))
        for text, fault in ("x.sql: SELECT 1\n", "needs a `# reason`"), ("# Gone.\ny.sql: SELECT 1\n", "no file"):
            self.write("known.txt", text)
            self.assertIn(fault, self.error("test", *known, "x.sql.out"))
