"""Saving a result, and the advice in errors."""

from program import ProgramTest


class ScriptTest(ProgramTest):
    def test_save(self) -> None:
        self.output(script=".save x.csv SELECT 1 AS n\n")
        self.assertIn("DIVIDE_BY_ZERO", self.error("-e", ".save x.csv SELECT 1 / 0 AS n"))
        self.assertEqual((self.folder / "x.csv").read_text().split(), ["n", "1"])

    def test_errors_say_what_to_write(self) -> None:
        for statement, advice in [
            ("transform(array(1), lambda x: x + 1)", "x -> "),
            ('F.expr("1")', "PySpark"),
            ('array_max("values")', "Double quotes make a string"),
            ("SELECT a.b FROM VALUES (1) t(`a.b`)", "backticks"),
            ("date_format(now(), 'YYYY')", "`yyyy`"),
            ("argmax(array(1))", "array_position"),
            ("array_sum(array(1))", "aggregate"),
            ("aggregate(array(1.5), 0.0, (a, x) -> a + x)", "DECIMAL(38,1)"),
            ("SELECT '${day}'", "--var"),
        ]:
            self.assertIn(advice, self.error("-e", statement))
