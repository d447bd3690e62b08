"""Times paths into VARIANT beside DuckDB's JSON functions, and XML beside Spark, each on one thread."""

import argparse
import re
import tempfile
from pathlib import Path

import dataset
import pyarrow.parquet as pq
from engines import DuckDB, Iskra, Spark

PATHS = ["id", "user.age", "user.name"]
XML_COLUMN = """format_string('<order id="%d"><key>%s</key><line qty="%d">%s</line><line>1</line></order>',
                              id, key, qty, text)"""
XML_WORK = [
    "from_xml(xml, '_id BIGINT, key STRING, line ARRAY<STRUCT<_qty: INT, _VALUE: STRING>>')",
    "xpath_int(xml, '/order/line/@qty')",
    "to_xml(struct(id, key, qty))",
]


def time_iskra(iskra: Iskra, table: str, query: str, runs: int) -> float:
    log = iskra.run(
        "--format", "none", "--timer", "-e", f"{iskra.load} CREATE TABLE u AS {table};" + f"{query};" * runs
    )
    return min(map(float, re.findall(r"Time taken: ([0-9.]+) seconds", log)[-runs:]))


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("--iskra", required=True, help="the iskra program")
    cli.add_argument("--rows", type=int, default=1_000_000)
    cli.add_argument("--xml-rows", type=int, default=20_000)
    cli.add_argument("--runs", type=int, default=5)
    arguments = cli.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "t.parquet")
        pq.write_table(dataset.make(arguments.rows, 1, seed=1).select(["id", "key", "qty", "text", "doc"]), data)
        iskra, duckdb = Iskra(data, 1, arguments.iskra), DuckDB(data, 1)

        def report(name: str, ours: float, peer: str, theirs: float) -> None:
            print(f"{name:24} iskra {ours * 1000:7.1f} ms   {peer} {theirs * 1000:8.1f} ms   {theirs / ours:5.1f}x")

        extracts = [f"json_extract(doc, '$.{path}')" for path in PATHS]
        paths = ", ".join(f"v:{path}" for path in PATHS)
        stored = "SELECT parse_json(doc) AS v FROM t"
        ours = time_iskra(iskra, "SELECT 1", f"SELECT {paths} FROM ({stored})", arguments.runs)
        report(
            "parse and three paths",
            ours,
            "DuckDB",
            duckdb.seconds(f"SELECT {', '.join(extracts)} FROM t", arguments.runs),
        )
        one_extract = duckdb.seconds(extracts[1], arguments.runs)
        for name, path in ("a stored path", f"v:{PATHS[1]}"), ("a stored path, cast", f"v:{PATHS[1]}::int"):
            report(name, time_iskra(iskra, stored, f"SELECT {path} FROM u", arguments.runs), "DuckDB", one_extract)

        spark = Spark(data, 1)
        documents = f"SELECT id, key, qty, {XML_COLUMN} AS xml FROM t WHERE id < {arguments.xml_rows}"
        spark.spark.sql(f"CACHE TABLE u AS {documents}")
        for work in XML_WORK:
            query = f"SELECT {work} FROM u"
            report(work.split("(")[0], time_iskra(iskra, documents, query, 3), "Spark ", spark.seconds(query, 3))


if __name__ == "__main__":
    main()
