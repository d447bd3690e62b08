#!/usr/bin/env python3
"""Turns a wheel built in this Python's conda environment into a manylinux wheel with its libraries and licences."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from elftools.elf.elffile import ELFFile
from licences import copy_licences

ENVIRONMENT = Path(sys.prefix)


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def needed_libraries(module: Path) -> list[Path]:
    """Those of the environment, but for the ones that every manylinux system has."""
    found = (Path(path) for path in re.findall(r"=> (/.*) \(0x", run("ldd", module)))
    of_system = ("libgcc_s.", "libstdc++.", "libz.")
    return [
        path
        for path in found
        if path.resolve().is_relative_to(ENVIRONMENT.resolve()) and not path.name.startswith(of_system)
    ]


def lower_runtime(library: Path) -> None:
    """Lets a library that GCC 14 built run on GCC 12's C++ runtime.

    A bundled library uses its host's runtime, since a process can load only one. GCC 14 calls `__cxa_call_terminate` where
    GCC 12 calls `std::terminate`, and that function is the whole of the version CXXABI_1.3.15 that ICU needs.
    """
    symbols = re.findall(r"(\S+)@CXXABI_1\.3\.15", run("nm", "--dynamic", "--undefined-only", library))
    if symbols != ["__cxa_call_terminate"]:
        return
    renames = library.with_name("renames.txt")
    renames.write_text("__cxa_call_terminate _ZSt9terminatev\n")
    run("patchelf", "--clear-symbol-version", "__cxa_call_terminate", library)
    run("patchelf", "--rename-dynamic-symbols", renames, library)

    # The loader checks the list of needed versions too. The entry gets the hash and the name of the oldest version.
    with library.open("r+b") as file:
        section = ELFFile(file).get_section_by_name(".gnu.version_r")
        entries = {}
        need_offset = section["sh_offset"]
        for need, versions in section.iter_versions():
            offset = need_offset + need["vn_aux"]
            for version in versions:
                entries[version.name] = offset, version.entry
                offset += version["vna_next"]
            need_offset += need["vn_next"]
        offset, newest = entries["CXXABI_1.3.15"]
        _, oldest = entries["CXXABI_1.3"]
        newest.update({"vna_hash": oldest["vna_hash"], "vna_name": oldest["vna_name"]})
        file.seek(offset)
        file.write(section.structs.Elf_Vernaux.build(newest))


def repair(wheel: Path, target: Path, scratch: Path) -> None:
    run(sys.executable, "-m", "wheel", "unpack", "--dest", scratch / "unpacked", wheel)
    (content,) = (scratch / "unpacked").iterdir()
    binaries = [*content.glob("iskra/_native*.so"), content / "iskra/iskra"]
    libraries = sorted({library for binary in binaries for library in needed_libraries(binary)})
    (information,) = content.glob("*.dist-info")
    copy_licences(ENVIRONMENT, [path.name for path in libraries], information / "licenses/bundled", ("nanobind",))

    # auditwheel is to find these copies, and not the originals.
    for library in libraries:
        lower_runtime(Path(shutil.copy(library, scratch)))
    run("patchelf", "--remove-rpath", *binaries, content / "iskra/libiskra_parquet.so")
    os.environ["LD_LIBRARY_PATH"] = str(scratch)
    run(sys.executable, "-m", "wheel", "pack", "--dest-dir", scratch, content)
    # Arrow's libraries are larger than all the rest, and pyarrow has them.
    of_pyarrow = ("--exclude", "libarrow.so.*", "--exclude", "libparquet.so.*")
    # The C library's start-up code marks the program as x86-64-v2, which any processor since 2009 is.
    run("auditwheel", "repair", "--disable-isa-ext-check", *of_pyarrow, "--wheel-dir", target, *scratch.glob("*.whl"))


if __name__ == "__main__":
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("wheel", type=Path)
    cli.add_argument("target", type=Path, help="the folder for the repaired wheel")
    arguments = cli.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        repair(arguments.wheel, arguments.target, Path(folder))
