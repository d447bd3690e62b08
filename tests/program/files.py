"""What the tests of files share."""

from program import ROOT, ProgramTest

SPARK = ROOT / "tests/program/data/spark"
FLAT = r"""SELECT * FROM VALUES
  (1, true, 1Y, 300S, 5000000000L, 1.5F, 0.1D, 12.34, 12345678901234567890.12, 'plain', DATE'2024-02-29',
   TIMESTAMP'2024-02-29 13:05:00.25', TIMESTAMP_NTZ'2024-02-29 01:02:03'),
  (2, false, -128Y, -1S, -1L, float('NaN'), double('-Infinity'), -0.01, 0.5, 'say "hé", \\ twice\nnext',
   DATE'1500-01-01', TIMESTAMP'1969-12-31 23:59:59.999', TIMESTAMP_NTZ'1900-01-01 00:00:00'),
  (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
  AS t(id, flag, tiny, small, big, single, real, price, huge, text, day, at, wall)"""
NESTED = f"""SELECT *, binary(text) AS bytes, if(id < 3, array(id, NULL), NULL) AS ids,
  if(id < 3, map('k', array(at)), map()) AS times,
  if(id < 3, named_struct('on', day, 'tags', array(named_struct('t', text))), NULL) AS detail FROM ({FLAT})"""
EVERY_TYPE = f"SELECT *, make_ym_interval(id, 1) AS months, make_dt_interval(id, 1) AS span FROM ({NESTED})"


class FileTest(ProgramTest):
    def table(self, path: object, *options: str) -> list[str]:
        return ["--table", f"t={path}", *(word for option in options for word in ("--option", option))]

    def load(self, name: str, content: str | bytes, *options: str) -> list[str]:
        """The table's columns, and then its rows."""
        return self.rows(".tables\nSELECT * FROM t", *self.table(self.write(name, content), *options))

    def refusal(self, name: str, content: str | bytes, *options: str) -> str:
        self.write(name, content)
        return self.error(*self.table(name, *options), "-e", "SELECT * FROM t")

    def described(self, query: str, *arguments: str) -> list[str]:
        return self.rows(f"CREATE TEMP VIEW v AS {query}; SELECT typeof(struct(*)), * FROM v", *arguments)

    def assert_reads_as(self, query: str, path: object, *options: str) -> None:
        """Reads the file with the query's own schema."""
        schema = self.described(query)[0].split("\t")[0]
        table = self.table(path, f"schema={schema}", *options)
        self.assertEqual(self.described("SELECT * FROM t", *table), self.described(query))
