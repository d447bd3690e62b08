"""Turns the ```cpp blocks of Markdown pages into GoogleTest cases: extract_examples.py OUTPUT PAGE...

A block with a `main` is a whole program. Any other is a function's body. In both, `assert` is a check.
"""

import re
import sys
from pathlib import Path

PRELUDE = """\
#include <gtest/gtest.h>
#include <iskra/iskra.h>

#include <atomic>
#include <cassert>
#include <iostream>
#include <thread>

#undef assert
#define assert(...) EXPECT_TRUE((__VA_ARGS__))
"""


def test_case(page: Path, line: int, block: str) -> str:
    name = re.sub(r"\W", "_", f"{page.stem}_line_{line}")
    code = f'#line {line} "{page}"\n' + re.sub(r"#include <.*>", "", block)
    if "int main()" in block:
        return code.replace("int main()", f"static void {name}()") + f"TEST(Docs, {name}) {{ {name}(); }}\n"
    return f"TEST(Docs, {name}) {{\n{code}}}\n"


def main() -> None:
    output, *pages = map(Path, sys.argv[1:])
    cases = [PRELUDE]
    for page in pages:
        text = page.read_text(encoding="utf-8")
        for block in re.finditer(r"^```cpp\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            cases.append(test_case(page, text.count("\n", 0, block.start(1)) + 1, block[1]))
    output.write_text("\n".join(cases), encoding="utf-8")


if __name__ == "__main__":
    main()
