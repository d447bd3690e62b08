"""`iskra test`."""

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
