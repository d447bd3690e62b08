"""Runs the function sweep and lists its cases, the costliest per element first."""

import argparse
import json
import subprocess


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("program", help="the program built from sweep.cpp")
    cli.add_argument("filter", nargs="?", default=".", help="a pattern for family/function/length/path")
    args = cli.parse_args()
    report = subprocess.check_output([args.program, "--benchmark_format=json", f"--benchmark_filter={args.filter}"])
    print(f"{'ns':60}{'a row':>10}{'an element':>12}")
    cases = [case for case in json.loads(report)["benchmarks"] if "per_element" in case]
    for case in sorted(cases, key=lambda case: -case["per_element"]):
        print(
            f"{case['name'].partition('/min_time')[0]:60}{case['per_row'] * 1e9:10.1f}{case['per_element'] * 1e9:12.2f}"
        )


if __name__ == "__main__":
    main()
