"""The REPL, in a real terminal."""

from program import ProgramTest
from terminal import PROMPT, Terminal

LEFT, UP, HOME, BACKSPACE, CTRL_C, CTRL_D = "\x1b[D", "\x1b[A", "\x01", "\x7f", "\x03", "\x04"
PETS = "CREATE TABLE pets AS SELECT * FROM VALUES ('Rex', array(3, 9)), ('Tom', array(4)) AS t(nickname, weights);"


class ReplTest(ProgramTest):
    def terminal(self, columns: int = 120, **variables: str) -> Terminal:
        return self.enterContext(Terminal(self.folder, columns=columns, **variables))

    def test_a_bare_expression_runs_on_enter_and_shows_its_type(self) -> None:
        self.assertEqual(
            self.terminal().enter("6 * 7L"), "+-------+\n|(6 * 7)|\n|bigint |\n+-------+\n|42     |\n+-------+"
        )

    def test_a_statement_goes_on_to_its_semicolon(self) -> None:
        terminal = self.terminal()
        self.assertEqual(terminal.enter("SELECT 'a;"), "")
        self.assertEqual(terminal.enter("b' AS text"), "")
        self.assertIn(r"|a;\nb", terminal.enter(";"))

    def test_editing(self) -> None:
        self.assertIn("|é13 ", self.terminal().enter(f"1 || 23{LEFT}{BACKSPACE}{HOME}'é' || "))

    def test_history_outlives_the_session(self) -> None:
        first = self.terminal()
        first.enter("1000 + 234")
        first.press(CTRL_D)
        self.assertEqual(first.status(), 0)
        self.assertEqual((self.folder / ".iskra_history").stat().st_mode & 0o077, 0)
        self.assertIn("|1234 ", self.terminal().enter(UP))

    def test_completion_of_keywords_functions_columns_and_tables(self) -> None:
        terminal = self.terminal()
        terminal.enter(PETS)
        for typed, completed in ("SELE", "SELECT"), (" array_posi", "position"), ("(weig", "weights"):
            terminal.press(typed + "\t")
            terminal.expect(completed[-3:])
        terminal.press(", 9) + 40 FROM pet\t")
        terminal.expect("ts")
        self.assertIn("|42 ", terminal.enter(";"))

    def test_an_ambiguous_name_lists_its_endings(self) -> None:
        terminal = self.terminal()
        terminal.press("array_m\t")
        terminal.expect("array_max +array_min")

    def test_a_pasted_tab_completes_nothing(self) -> None:
        terminal = self.terminal()
        terminal.press("SELECT\t1 AS sele\t,\n\t2 AS b;\n")
        terminal.expect(r"\|sele\|b  \|")

    def test_an_error_and_then_a_good_statement(self) -> None:
        terminal = self.terminal()
        self.assertIn("[DIVIDE_BY_ZERO]", terminal.enter("1 / 0"))
        self.assertIn("[PARSE_SYNTAX_ERROR]", terminal.enter("SELECT ) FROM;"))
        self.assertIn("[PARSE_SYNTAX_ERROR]", terminal.enter("(1 + 2))"))
        self.assertIn("Did you mean `.tables`?", terminal.enter(".tabels"))
        self.assertIn("|2 ", terminal.enter("1 + 1"))

    def test_ctrl_c_cancels_a_statement_and_keeps_the_tables(self) -> None:
        terminal = self.terminal()
        terminal.enter(PETS)
        terminal.press("SELECT max(id % 7) FROM range(9000000000000000000);\n")
        terminal.expect(r"\d\.\d s")
        terminal.press(CTRL_C)
        self.assertIn("cancel", terminal.expect(PROMPT).lower())
        self.assertIn("|Rex ", terminal.enter("SELECT nickname FROM pets;"))

    def test_ctrl_c_drops_an_unfinished_statement(self) -> None:
        terminal = self.terminal()
        terminal.enter("SELECT (")
        terminal.press("12")
        terminal.expect("12")
        terminal.press(CTRL_C)
        terminal.expect(r"\niskra> ")
        self.assertIn("|2 ", terminal.enter("1 + 1"))

    def test_a_table_is_cut_to_the_terminal(self) -> None:
        shown = self.terminal(columns=70).enter("SELECT id, repeat('語', 99) FROM range(9999);").split("\n")
        self.assertEqual({len(line) + line.count("語") for line in shown[:-1]}, {70})
        self.assertEqual(shown[-1], "9999 rows, 40 shown")
        self.assertTrue(shown[4].startswith("|0 ") and shown[-3].startswith("|9998 "))

    def test_colour_obeys_no_color(self) -> None:
        for refusal in "", "1":
            terminal = self.terminal(NO_COLOR=refusal)
            terminal.enter("NULL")
            self.assertEqual(b"\x1b[2mNULL" in terminal.raw, not refusal)

    def test_data_cannot_steer_the_terminal(self) -> None:
        terminal = self.terminal()
        self.assertIn(r"|\u001B[31m ", terminal.enter("chr(27) || '[31m'"))
        self.assertIn(r"\u001B[31m", terminal.enter("int(chr(27) || '[31m')"))
        self.assertNotIn(b"\x1b[31m", terminal.raw)

    def test_commands(self) -> None:
        self.write("my prices.csv", "item;price\ntea;2.5\n")
        self.write("more.sql", "CREATE TEMP VIEW one AS SELECT 1 AS n;")
        terminal = self.terminal()
        for command, shown in [
            (".load prices 'my prices.csv'", "prices(item STRING, price DOUBLE)"),
            (".read more.sql", ""),
            (".tables", "one(n INT)\nprices(item STRING, price DOUBLE)"),
            (".use prices", ""),
            (".type array(price)", "ARRAY<DOUBLE>"),
            (".format tsv", ""),
            ("price * 2", "5.0"),
            (".mode legacy", ""),
            (".mode", "legacy"),
            ("price / 0", "NULL"),
        ]:
            self.assertEqual(terminal.enter(command), shown)
        self.assertIn("from_json(json, schema, options?)", terminal.enter(".help from_json"))
        terminal.enter(".timer on")
        self.assertRegex(terminal.enter("1"), r"^1\nTime taken: \d+\.\d{6} seconds$")
        terminal.press(".quit\n")
        self.assertEqual(terminal.status(), 0)
