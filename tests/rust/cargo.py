"""Builds, lints and formats the Rust crate and its tests, offline against Debian's libloading.

build FOLDER   puts the test suite and the example among the programs of the Meson build in FOLDER
lint           runs rustfmt, clippy and rustdoc, and fails on a warning
format         formats the sources
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

TESTS = Path(__file__).resolve().parent
ROOT = TESTS.parent.parent
CRATE = ROOT / "capi/bindings/rust"
TARGET = ROOT / ".build/rust"
OFFLINE = [
    "--offline",
    '--config=source.crates-io.replace-with="debian"',
    '--config=source.debian.directory="/usr/share/cargo/registry"',
]
# Where each of cargo's targets goes in a Meson build, for tests/run.py and for the bundle.
PLACES = {"suite": "tests/rust/suite", "saxpy": "docs/examples/saxpy-rust"}


def run(command: list[str], package: Path, **environment: str) -> str:
    """Gives the standard output. Cargo reports on the standard error, which is left alone."""
    # A lock file from a build with crates.io would ask for versions that Debian lacks.
    (package / "Cargo.lock").unlink(missing_ok=True)
    environment = os.environ | {"CARGO_TARGET_DIR": str(TARGET)} | environment
    result = subprocess.run(command, cwd=package, env=environment, stdout=subprocess.PIPE, text=True)
    if result.returncode != 0:
        raise RuntimeError(f"{' '.join(command)} failed in {package}\n{result.stdout}")
    return result.stdout


def cargo(command: str, *arguments: str, package: Path = TESTS, **environment: str) -> str:
    # Cargo would take clippy from rustup's folder first, whichever toolchain PATH gives.
    program = "cargo-clippy" if command == "clippy" else "cargo"
    return run([program, command, *OFFLINE, *arguments], package, **environment)


@cache
def artifacts() -> dict[str, Path]:
    """Builds the crate, the suite and the example, and gives their files by name."""
    output = cargo("build", "--quiet", "--all-targets", "--message-format=json-render-diagnostics")
    messages = map(json.loads, output.splitlines())
    return {
        message["target"]["name"]: Path(message["executable"] or message["filenames"][0])
        for message in messages
        if message["reason"] == "compiler-artifact"
    }


def compile_program(source: Path) -> Path:
    """Builds one file against the crate."""
    program = source.with_suffix("")
    crate = ["--extern", f"cupola={artifacts()['cupola']}", "-L", f"dependency={TARGET}/debug/deps"]
    run(["rustc", "--edition=2021", "-Dwarnings", *crate, "-o", str(program), str(source)], TESTS)
    return program


def build(folder: Path) -> None:
    for name, place in PLACES.items():
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(artifacts()[name], folder / place)


def rustfmt(*options: str) -> None:
    roots = [
        CRATE / "src/lib.rs",
        TESTS / "suite/main.rs",
        *TESTS.glob("*.rs"),
        *ROOT.glob("docs/examples/*.rs"),
    ]
    run(["rustfmt", "--edition=2021", f"--config-path={CRATE}", *options, *map(str, roots)], TESTS)


def lint() -> None:
    rustfmt("--check")
    for package in CRATE, TESTS:
        cargo("clippy", "--quiet", "--all-targets", "--", "-Dwarnings", package=package)
    cargo("doc", "--quiet", "--no-deps", package=CRATE, RUSTDOCFLAGS="-Dwarnings")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("build").add_argument("folder", type=Path)
    commands.add_parser("lint")
    commands.add_parser("format")
    options = parser.parse_args()
    try:
        if options.command == "build":
            build(options.folder)
        elif options.command == "lint":
            lint()
        else:
            rustfmt()
    except RuntimeError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
