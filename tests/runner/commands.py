"""Tasks that are one command and no test: the builds and the linters."""

import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from runner import BUILDS, CORES, ROOT, TESTS
from runner.report import Tally

CARGO = [sys.executable, str(TESTS / "rust/cargo.py")]


@dataclass
class Command:
    """Its output is shown only if it fails."""

    name: str
    words: Sequence[str | Path]

    def __str__(self) -> str:
        return self.name

    def run(self) -> Tally:
        result = subprocess.run(
            self.words, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
        )
        return (
            Tally(failed=1, output=result.stdout.decode(errors="replace")) if result.returncode else Tally()
        )


@dataclass
class Build:
    """One of Meson's, which takes all cores and shows its own progress."""

    name: str
    options: Sequence[str]
    source: Path = ROOT
    variables: dict[str, str] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        return BUILDS / self.name

    def __str__(self) -> str:
        return str(self.folder.relative_to(ROOT))

    def run(self) -> Tally:
        if not (self.folder / "build.ninja").exists():
            variables = [f"{name}={value}" for name, value in self.variables.items()]
            setup = Command(
                "", ["env", *variables, "meson", "setup", *self.options, self.folder, self.source]
            )
            if (tally := setup.run()).failed:
                return tally
        status = os.environ | {"NINJA_STATUS": "       [%f/%t] "}
        result = subprocess.run(["ninja", "-C", self.folder, f"-j{CORES}"], env=status, check=False)
        return Tally(failed=int(result.returncode != 0))


def sanitized_builds(clang_version: str) -> dict[str, Build]:
    """By clang, which is far quicker at it than g++. Only ASan's tests repay optimizing."""
    compilers = {"CC": f"clang-{clang_version}", "CXX": f"clang++-{clang_version}"}

    def build(name: str, sanitizers: str, macro: str, level: int) -> Build:
        options = ["-Dtests=enabled", "-Dexamples=true", "-Dcommand=disabled", f"-Doptimization={level}"]
        options += [f"-Db_sanitize={sanitizers}", "-Db_lundef=false"]
        # The macro is g++'s, which clang lacks. A C program needs the C++ runtime for the library's sake.
        options += [
            f"-Dcpp_args=-g1 -Wno-deprecated-declarations -D_GLIBCXX_ASSERTIONS -D{macro}",
            "-Dc_link_args=-fsanitize-link-c++-runtime -lstdc++",
        ]
        return Build(name, options, ROOT, compilers)

    return {
        "ASan": build("asan", "address,undefined", "__SANITIZE_ADDRESS__", level=1),
        "TSan": build("tsan", "thread", "__SANITIZE_THREAD__", level=0),
    }


RELEASE = Build("release", ["-Dtests=enabled", "-Dexamples=true", "-Dpython_module=true"])
RUST = Command("the Rust crate and its tests", [*CARGO, "build", RELEASE.folder])


def fuzz_build(clang_version: str) -> Build:
    return Build("fuzz", [], TESTS / "fuzz", {"CXX": f"clang++-{clang_version}"})


def _files(*suffixes: str) -> list[str]:
    patterns = [f"*.{suffix}" for suffix in suffixes]
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *patterns]
    names = subprocess.run(listing, cwd=ROOT, capture_output=True, text=True, check=True).stdout.split("\0")
    return [name for name in names if (ROOT / name).is_file()]


def _clang_format(clang_version: str, *options: str) -> Command:
    sources = _files("c", "cpp", "h", "hpp", "cu", "cuh")
    return Command("clang-format", [f"clang-format-{clang_version}", *options, *sources])


def formatters(clang_version: str) -> list[Command]:
    return [
        _clang_format(clang_version, "-i"),
        Command("ruff format", [sys.executable, "-m", "ruff", "format"]),
        Command("rustfmt", [*CARGO, "format"]),
    ]


def quick_linters(clang_version: str) -> list[Command]:
    """Those that need no build of the library."""
    return [
        Command("ruff format", [sys.executable, "-m", "ruff", "format", "--check"]),
        Command("ruff check", [sys.executable, "-m", "ruff", "check"]),
        Command("shellcheck", ["shellcheck", "dev", ".ci/run", *_files("sh")]),
        _clang_format(clang_version, "--dry-run", "--Werror"),
        Command("mypy", [sys.executable, "-m", "mypy"]),
        Command("rustfmt, clippy and rustdoc", [*CARGO, "lint"]),
    ]
