"""Times each function of matrix.toml by element type, length and NULLs, beside DuckDB, Polars and a pass over the bytes."""

import argparse
import itertools
import tempfile
import tomllib
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

import engines
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

NUMBERS = {"int": pa.int32(), "bigint": pa.int64(), "double": pa.float64()}
TYPES = [*NUMBERS, "short", "long", "struct"]


class Cell(NamedTuple):
    ratio: float
    passes: float
    name: str


def make_values(kind: str, count: int, nulls: float, rng: np.random.Generator) -> pa.Array:
    numbers = pa.array(rng.integers(0, 100_000, count), mask=rng.random(count) < nulls)
    if kind in NUMBERS:
        return numbers.cast(NUMBERS[kind])
    texts = numbers.cast(pa.string())
    if kind == "struct":
        return pa.StructArray.from_arrays([pc.divide(numbers, 100), texts], ["n", "s"], mask=numbers.is_null())
    return pc.binary_join_element_wise("w" if kind == "short" else "https://example.org/items/", texts, "")


def make_table(kind: str, length: int, nulls: float, elements: int) -> pa.Table:
    rng = np.random.default_rng(1)
    rows = elements // length
    offsets = np.concatenate([[0], np.cumsum(rng.integers(length // 2, length * 3 // 2 + 1, rows))]).astype(np.int32)
    a, b = (pa.ListArray.from_arrays(offsets, make_values(kind, offsets[-1], nulls, rng)) for _ in range(2))
    return pa.table({"a": a, "b": b, "x": make_values(kind, rows, 0, rng)})


def seconds_of_a_pass(table: pa.Table) -> float:
    """Reads as many bytes as one of the arrays has."""
    words = np.ones(table["a"].nbytes // 8, np.int64)
    return engines.best_of(3, words.max)


def seconds_of_best_peer(function: dict[str, Any], peers: list[engines.Engine]) -> float | None:
    """A peer that refuses the element type has no time."""
    # Polars takes its number of threads when it is first imported, which its engine has done by now.
    from polars.exceptions import PanicException

    times = []
    for peer in peers:
        try:
            times.append(peer.seconds(function[peer.dialect], 2))
        except (Exception, PanicException):  # noqa: BLE001, S112 (each engine has errors of its own)
            continue
    return min(times, default=None)


def main() -> None:
    functions = tomllib.loads(Path(__file__).with_name("matrix.toml").read_text())
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("--iskra", required=True, help="the iskra program")
    cli.add_argument("--functions", nargs="+", choices=functions, default=list(functions))
    cli.add_argument("--types", nargs="+", choices=TYPES, default=TYPES)
    cli.add_argument("--lengths", nargs="+", type=int, default=[2, 20, 200, 20_000])
    cli.add_argument("--elements", type=int, default=1_000_000)
    args = cli.parse_args()

    cells = []
    print("Each cell is best peer / iskra, and then iskra's time in passes over one array's bytes.")
    for kind, length, nulls in itertools.product(args.types, args.lengths, [0, 0.05]):
        shape = f"{kind} x {length}{' with NULLs' if nulls else ''}"
        with tempfile.TemporaryDirectory() as scratch:
            data = Path(scratch, "t.parquet")
            table = make_table(kind, length, nulls, args.elements)
            pq.write_table(table, data)
            iskra = engines.Iskra(data, 1, args.iskra)
            peers: list[engines.Engine] = [engines.DuckDB(data, 1), engines.Polars(data, 1)]
            floor = seconds_of_a_pass(table)
            for name in args.functions:
                function = functions[name]
                if (kind in NUMBERS or "numeric" not in function) and (peer := seconds_of_best_peer(function, peers)):
                    own = iskra.seconds(function["spark"], 3)
                    cells.append(Cell(peer / own, own / floor, f"{name}, {shape}"))
                    print(f"{cells[-1].name:48} {peer / own:6.1f}x {own / floor:6.1f}", flush=True)

    print(f"{len(cells)} cells: geometric mean {geometric_mean(cell.ratio for cell in cells):.1f}x. The worst:")
    for ratio, passes, name in sorted(cells)[:10]:
        print(f"{name:48} {ratio:6.1f}x {passes:6.1f}")


if __name__ == "__main__":
    main()
