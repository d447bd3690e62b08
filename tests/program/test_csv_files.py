"""Reading and writing CSV."""

import gzip
import os
import subprocess
from typing import Any

from files import FileTest
from program import ISKRA


class CsvTest(FileTest):
    def test_forms_that_read_as_a_clean_file(self) -> None:
        clean = ["t(name STRING, price DOUBLE)", "té\t1.5", "x\t20.0"]
        text = "name,price\nté,1.5\nx,20\n"
        forms: list[tuple[Any, ...]] = [
            (text,),
            (text.rstrip(),),
            ("\ufeff" + text.replace("\n", "\r\n"),),
            (text.replace("\n", "\r"),),
            ("\n" + text.replace("\n", "\n\n"),),
            (text.replace("\n", ",\n"),),
            (text.replace(",", ", "),),
            (text + ",\n,\n",),
            (text.replace(",", "\t"),),
            (text.replace(",", "|"),),
            (text.replace(",", ";").replace(".", ","),),
            ("sep=;\n" + text.replace(",", ";"),),
            ('"name","price"\n"té","1.5"\n"x","20"\n',),
            (gzip.compress(text.encode()),),
            (text.encode("cp1252"), "encoding=windows-1252"),
            (text.encode("utf-16"), "encoding=UTF-16"),
            ("Prices\n\n" + text, "skipRows=2"),
            ("# Prices\n" + text, "comment=#"),
            (text.replace("1.5", '"1,5"'), "decimalMark=,"),
        ]
        for content, *options in forms:
            with self.subTest(content):
                self.assertEqual(self.load("x.csv", content, *options), clean)

    def test_forms_whose_message_names_the_cause(self) -> None:
        forms: list[tuple[str | bytes, str]] = [
            ("a,b\n1,é\n".encode("cp1252"), "x.csv, line 2, column 3: The byte 0xE9 is not UTF-8"),
            ("a,b\n".encode("utf-16"), "`encoding`"),
            ("a,b\n".encode("utf-16-le"), "`encoding`"),
            ("Prices\n\na;b\n1;2\n", "skipRows=2"),
            ("Prices,,\na,b,c\n1,2,3\n", "skipRows=1"),
            ('a,b\n1,"1,5"\n', "decimalMark"),
            ("a;b\n1;1,234\n", "decimalMark"),
            ("a,b\n1,2\n3,4,5\n", "line 3, column 5"),
            ('a,b\n1,2\n3,"open\n5,6\n', "line 3, column 3: a quoted field is not closed"),
            (gzip.compress(b"a,b\n" * 999)[:-9], "gzip"),
            ("", "no columns"),
        ]
        for content, message in forms:
            with self.subTest(content):
                self.assertIn(message, self.refusal("x.csv", content))

    def test_inference_loses_nothing(self) -> None:
        for values, kind in [
            (["1", "007"], "STRING"),
            (["1", "+4712345678"], "STRING"),
            (["1", "5000000000"], "BIGINT"),
            (["1", "1234567890123456789012345"], "DECIMAL(25,0)"),
            (["1", "1" * 39], "STRING"),
            (["0.5", "0.30000000000000004", "1.0E-300", "NaN"], "DOUBLE"),
            (["0.12345678901234567891", "-7.00000000000000000000"], "DECIMAL(21,20)"),
            (["0.5", "9007199254740993.0"], "DECIMAL(17,1)"),
            (["true", "false"], "BOOLEAN"),
            (["2024-02-29"], "DATE"),
            (["2024-02-29", "2023-02-29"], "STRING"),
            (["2024-02-29 01:02:03.000004"], "TIMESTAMP"),
            (["2024-02-29 01:02:03.000000004"], "STRING"),
            (["2024-02", "12:30"], "STRING"),
        ]:
            with self.subTest(values):
                self.assertEqual(self.load("x.csv", "\n".join(["a", *values])), [f"t(a {kind})", *values])

    def test_notes_tell_what_a_person_would_not_expect(self) -> None:
        self.write("x.csv", "zip,price\n20500,1\n00100,n/a\n,\n33100,3\n")
        notes = self.start(*self.table("x.csv"), "-e", "1", status=0)[1]
        self.assertRegex(notes, r"^Note: .*keepEmptyRows.*\nNote: .*`price` is a STRING because of 'n/a'.*\n$")
        self.assertEqual(self.start(*self.table("x.csv", "nullValue=n/a", "keepEmptyRows=true"), status=0)[1], "")

    def test_a_late_row_widens_its_column(self) -> None:
        self.write("x.csv", "a,b\n" + "1,2\n" * 200_000 + "2.5,x\n")
        self.assertEqual(self.rows("SELECT sum(a), max(b) FROM t", *self.table("x.csv")), ["200002.5\tx"])

    def test_records_cross_the_ends_of_the_window(self) -> None:
        lengths = [*range(2000), 700_000, 5]
        self.write("x.csv", "n,s\r\n" + "".join(f'{n},"""\r\n{"é" * n}"\r\n' for n in lengths))
        query = "SELECT count(*), count_if(s = '\"\\r\\n' || repeat('é', n)) FROM t"
        self.assertEqual(self.rows(query, *self.table("x.csv")), ["2002\t2002"])

    def test_modes(self) -> None:
        content, schema = "a,b\n" + "1,2\n" * 99_999 + "é,x\n", "schema=a STRING, b INT, _corrupt_record STRING"
        self.assertIn("x.csv, line 100001, column 3: 'x' in `b`", self.refusal("x.csv", content, schema))
        self.assertEqual(self.load("x.csv", content, schema, "mode=permissive")[-1], "é\tNULL\té,x")
        self.assertEqual(self.load("x.csv", content, schema, "mode=dropmalformed")[-1], "1\t2\tNULL")

    def test_parts_must_have_one_header(self) -> None:
        self.write("parts/1.csv", "a,b\n1,2\n")
        self.write("parts/2.csv", "a,b\n3,4\n")
        self.assertEqual(self.rows("SELECT sum(b) FROM t", *self.table("parts/*.csv")), ["6"])
        self.write("parts/3.csv", "b,a\n5,6\n")
        self.assertIn("3.csv, line 1", self.error(*self.table("parts"), "-e", "1"))
        total = "SELECT sum(b) FROM t"
        self.assertIn("3.csv, line 1", self.error(*self.table("parts", "schema=a INT, b INT"), "-e", total))
        view = "CREATE TEMP VIEW t USING csv OPTIONS (path 'parts', header true{}); " + total
        self.assertIn("has `b` where the table has `a`", self.error("-e", view.format("")))
        self.assertEqual(self.rows(view.format(", enforceSchema true")), ["12.0"])

    def test_sparks_spelling_turns_the_files_line_breaks_into_line_feeds(self) -> None:
        query = "CREATE TEMP VIEW t USING csv OPTIONS (path 'x.csv', multiLine true); SELECT max(hex(_c0)) FROM t"
        for end, expected in ("\r\n", "780A79"), ("\n", "780D0A79"):
            self.write("x.csv", f'a{end}"x\r\ny"{end}')
            self.assertEqual(self.rows(query), [expected])

    def test_a_stated_schema_may_rename_columns_but_not_move_them(self) -> None:
        self.assertEqual(self.load("x.csv", "a,b\n1,2\n", "schema=x INT, B INT")[1:], ["1\t2"])
        self.assertIn("has `a` where", self.refusal("x.csv", "a,b\n1,2\n", "schema=b INT, a INT"))
        self.assertIn("not name", self.refusal("x.csv", "a,b\n1,2\n", "schema=x INT, b INT", "enforceSchema=false"))

    def test_a_header_is_checked_at_each_scan(self) -> None:
        self.write("x.csv", "a,b\n1,2\n")
        os.mkfifo(self.folder / "later.sql")
        command = [str(ISKRA), *self.table("x.csv"), "-f", "later.sql"]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE, text=True) as program:
            # The program opens its script once it has loaded the table.
            with (self.folder / "later.sql").open("w") as script:
                self.write("x.csv", "b,a\n2,1\n")
                script.write("TABLE t")
            self.assertIn("The header differs", program.communicate()[1])

    def test_a_late_number_keeps_its_digits(self) -> None:
        doubles = [repr(n / 7) for n in range(1, 3000)]
        self.assertEqual(self.load("x.csv", "\n".join(["a", *doubles]))[0], "t(a DOUBLE)")
        late = self.load("x.csv", "\n".join(["a", *doubles, "9007199254740993.0"]))[-1]
        self.assertRegex(late, r"^9007199254740993\.0+$")

    def test_a_line_separator(self) -> None:
        self.assertEqual(self.load("x.csv", "a,b|1,x|2,y|", "lineSep=|", "sep=,")[1:], ["1\tx", "2\ty"])
