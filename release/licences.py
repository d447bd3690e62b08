#!/usr/bin/env python3
"""Copies the licences of the libraries that a package bundles or has compiled in."""

import argparse
import json
import re
import shutil
import sys
from pathlib import Path
from typing import Any

# Libraries of headers alone, by their names on conda-forge and in Debian.
COMPILED_IN = {
    "cli11": "libcli11-dev",
    "fast_float": "libfast-float-dev",
    "fmt": "libfmt-dev",
    "libboost-headers": "libboost-dev",
    "xxhash": "libxxhash-dev",
}


def conda_packages(environment: Path) -> dict[str, Any]:
    records = (json.loads(path.read_bytes()) for path in environment.glob("conda-meta/*.json"))
    return {record["name"]: record for record in records}


def licence_files(environment: Path, package: Any) -> dict[Path, Path]:
    """Each file by its name in the copy. Most packages keep them in the package cache, and a few in the environment."""
    cached = Path(package["extracted_package_dir"], "info/licenses")
    files = {path.relative_to(cached): path for path in cached.rglob("*") if path.is_file()}
    installed = (
        Path(name) for name in package["files"] if re.fullmatch(r"share/(licenses/.*|doc/.*/LICEN[CS]E.*)", name)
    )
    return files | {Path(path.name): environment / path for path in installed}


def copy_licences(environment: Path, libraries: list[str], target: Path, more_packages: tuple[str, ...] = ()) -> None:
    """Makes a folder for each package, and an index. `libraries` are the file names of the bundled libraries."""
    packages = conda_packages(environment)
    target.mkdir(parents=True, exist_ok=True)
    if not packages:  # the system's shared libraries are not bundled
        for name, debian_name in COMPILED_IN.items():
            if (copyright_file := Path("/usr/share/doc", debian_name, "copyright")).exists():
                shutil.copyfile(copyright_file, target / f"{name}.txt")
        return
    owners = {file.removeprefix("lib/"): name for name, package in packages.items() for file in package["files"]}
    if unknown := [library for library in libraries if library not in owners]:
        sys.exit(f"No package in {environment} holds {', '.join(unknown)}, so its licence is unknown.")
    index = []
    for name in sorted({*(owners[library] for library in libraries), *COMPILED_IN, *more_packages}):
        package = packages[name]
        files = licence_files(environment, package)
        if not files:
            sys.exit(f"The licence of {name} is not in {package['extracted_package_dir']}. Install the package again.")
        for relative, source in files.items():
            (target / name / relative).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target / name / relative)
        index.append(f"{name} {package['version']}: {package['license']}\n")
    (target / "INDEX.txt").write_text("".join(index))


if __name__ == "__main__":
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("environment", type=Path, help="the prefix of the dependencies")
    cli.add_argument("target", type=Path)
    cli.add_argument("libraries", type=Path, nargs="*")
    arguments = cli.parse_args()
    copy_licences(arguments.environment, [path.name for path in arguments.libraries], arguments.target)
