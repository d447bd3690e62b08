"""Reading and writing JSON."""

import json

from files import FileTest


class JsonTest(FileTest):
    def test_forms_that_read_as_json_lines(self) -> None:
        records = [{"id": n, "tags": ["é"] * (n % 3), "at": {"x": n / 4}} for n in range(20_000)]
        lines = "".join(json.dumps(record) + "\n" for record in records)
        clean = self.load("x.jsonl", lines)
        self.assertEqual(clean[0], "t(id BIGINT, tags ARRAY<STRING>, at STRUCT<x: DOUBLE>)")
        self.assertEqual((len(clean), clean[-1]), (20_001, '19999\t["é"]\t{"x":4999.75}'))
        for content, *options in [
            ("\ufeff" + lines.replace("\n", "\r\n\r\n"),),
            (lines, "mode=permissive"),
            (json.dumps(records), "mode=permissive"),
            (json.dumps(records, ensure_ascii=False),),
            (json.dumps(records, indent=2),),
            ("".join(json.dumps(record, indent=1) for record in records),),
        ]:
            self.assertTrue(self.load("x.json", content, *options) == clean, content[:99])

    def test_inference_loses_nothing(self) -> None:
        self.assertEqual(
            self.load("x.json", '{"a": 1234567890123456789012345, "b": 1, "c": "", "d": {}}\n{"b": [1.0], "c": 2}'),
            [
                "t(a DECIMAL(25,0), b STRING, c STRING, d MAP<STRING, STRING>)",
                "1234567890123456789012345\t1\t\t{}",
                "NULL\t[1.0]\t2\tNULL",
            ],
        )

    def test_malformed_records(self) -> None:
        content = '{"a": 1}\n{"a": tru}\n7\n{"a": 4}\n'
        self.assertIn("x.json, line 2, column 7: expected a value", self.refusal("x.json", content))
        self.assertEqual(
            self.load("x.json", content, "mode=permissive")[1:], ["1\tNULL", 'NULL\t{"a": tru}', "NULL\t7", "4\tNULL"]
        )
        self.assertEqual(self.load("x.json", content, "mode=dropmalformed")[1:], ["1", "4"])
        self.assertIn("line 1, column 7: '1.5' in `a`", self.refusal("x.json", '{"a": 1.5}', "schema=a INT"))
        self.assertIn("in the record from line 1", self.refusal("x.json", '{"a": 1\n{"a": 2}'))
        self.assertIn("expected a comma or ]", self.refusal("x.json", '[{"a": 1}'))
        self.assertIn("LIMIT_EXCEEDED", self.refusal("x.json", '{"a":' * 100_000))

    def test_a_line_separator(self) -> None:
        self.assertEqual(self.load("x.json", '{"a":1}##{"a":2}', "lineSep=##")[1:], ["1", "2"])
