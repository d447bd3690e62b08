"""Reading XML."""

from files import SPARK, FileTest


class XmlTest(FileTest):
    def test_rows_are_found_at_any_depth(self) -> None:
        self.assertEqual(
            self.rows(".tables\nTABLE t", *self.table(SPARK.parent / "shop.xml", "rowTag=item")),
            [
                "t(_id BIGINT, _note STRING, item STRING, name STRING, price DOUBLE, tag ARRAY<STRING>)",
                '1\ta > b\tNULL\tTea & jam\t2.5\t["x","y"]',
                "2\tNULL\tNULL\tNULL\tNULL\tNULL",
                "3\tNULL\tinner\t</item>\t4.0\tNULL",
            ],
        )

    def test_records_across_windows(self) -> None:
        records = "".join(f"<!-- <r> --><r n='{n}'>\r\n<s>{'é' * (n % 50)}</s></r>" for n in range(40_000))
        table = self.table(self.write("x.xml", f"\ufeff<all>{records}</all>"), "rowTag=r")
        self.assertEqual(
            self.rows("SELECT count(*), sum(_n), sum(length(s)) FROM t", *table), ["40000\t799980000\t980000"]
        )

    def test_malformed_records(self) -> None:
        text = "<all>\n<r><n>1</n></r>\n<r><n>2</m></r>\n<r><n>3"
        self.assertIn("XML_ROW_TAG_MISSING", self.refusal("x.xml", text))
        self.assertIn("line 3", self.refusal("x.xml", text, "rowTag=r"))
        self.assertEqual(self.load("x.xml", text, "rowTag=r", "mode=DROPMALFORMED"), ["t(n BIGINT)", "1"])
        self.assertEqual(
            self.load("x.xml", text, "rowTag=r", "mode=PERMISSIVE")[1:],
            ["NULL\t1", "<r><n>2</m></r>\tNULL", "<r><n>3\tNULL"],
        )

    def test_no_entity_is_fetched_or_expanded(self) -> None:
        self.write("other.txt", "text")
        for entity in '"text"', 'SYSTEM "other.txt"':
            text = f"<!DOCTYPE all [<!ENTITY e {entity}>]><all><r><s>&e;</s></r></all>"
            self.assertIn("none of XML's own references", self.refusal("x.xml", text, "rowTag=r"))

    def test_depth_has_a_limit(self) -> None:
        self.assertIn("levels", self.refusal("x.xml", "<r>" + "<a>" * 100_000 + "</a>" * 100_000 + "</r>", "rowTag=r"))

    def test_a_record_as_one_variant(self) -> None:
        expected = ["t(v VARIANT)", '{"_n":1,"a":[2,"x"]}']
        option = "singleVariantColumn=v"
        self.assertEqual(self.load("x.xml", "<r n='1'><a>2</a><a>x</a></r>", "rowTag=r", option), expected)
        self.assertEqual(self.load("x.json", '{"a": [2, "x"], "_n": 1}', option), expected)
