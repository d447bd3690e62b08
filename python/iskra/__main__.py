"""The `iskra` command, which starts the program that lies in this package."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path


def main() -> None:
    environment = dict(os.environ)
    # The Parquet module uses pyarrow's libraries. pip puts them beside its sources, and conda three folders above.
    if (pyarrow := find_spec("pyarrow")) and pyarrow.origin:
        folders = [str(folder) for folder in Path(pyarrow.origin).parents[:4] if any(folder.glob("libparquet.so*"))]
        environment["LD_LIBRARY_PATH"] = ":".join(filter(None, [*folders, os.environ.get("LD_LIBRARY_PATH")]))
    os.execve(Path(__file__).with_name("iskra"), ["iskra", *sys.argv[1:]], environment)


if __name__ == "__main__":
    main()
