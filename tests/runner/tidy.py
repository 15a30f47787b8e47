"""clang-tidy, over the units of a build. One that has passed is not read again until its contents change."""

import functools
import hashlib
import json
import re
import shlex
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path

from runner import ROOT
from runner.commands import Command
from runner.report import Tally

CONFIG = ROOT / ".clang-tidy"
# This check looks only at the file that clang-tidy was given, so it sees nothing in a unity build.
MAIN_FILE_CHECK = "misc-unused-using-decls"
USING_DECLARATION = re.compile(r"\busing\s+(?!namespace\b)[^=;]*::(\w+)\s*;")
COMMENT_OR_STRING = re.compile(r'//.*|"(?:\\.|[^"\\\n])*"')


@functools.cache
def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _may_have_unused_using(source: Path) -> bool:
    """That check parses all the file's headers again, so it runs only where a name has no other use."""
    code = COMMENT_OR_STRING.sub("", source.read_text())
    return any(not re.search(rf"(?<![\w:.]){name}\b", code) for name in USING_DECLARATION.findall(code))


@dataclass
class Unit:
    """One entry of the build's compile_commands.json."""

    clang_tidy: str
    build: Path
    entry: dict[str, str]

    @functools.cached_property
    def inputs(self) -> list[Path]:
        """All that the compiler read, as Ninja has noted it."""
        query = ["ninja", "-C", str(self.build), "-t", "deps", self.entry["output"]]
        lines = subprocess.run(query, capture_output=True, text=True, check=True).stdout.splitlines()
        return [(self.build / line.strip()).resolve() for line in lines if line.startswith(" ")]

    @functools.cached_property
    def sources(self) -> list[Path]:
        """The project's own, and so not those that the build or a subproject made."""
        return [
            path
            for path in self.inputs
            if path.suffix in (".c", ".cpp")
            and path.is_relative_to(ROOT)
            and not (path.is_relative_to(self.build) or path.is_relative_to(ROOT / "subprojects"))
        ]

    def __str__(self) -> str:
        return self.entry["output"].partition(".p/")[0]

    def _commands(self) -> Iterator[Command]:
        main = (self.build / self.entry["file"]).resolve()
        tidy = [self.clang_tidy, "--quiet", f"--config-file={CONFIG}"]
        # A unity file includes sources on purpose.
        allowed = [] if main in self.sources else ["--checks=-bugprone-suspicious-include"]
        yield Command("", [*tidy, *allowed, "-p", self.build, main])
        # The compiler comes first in the command, and its flags end where those for its outputs start.
        words = shlex.split(self.entry["command"])
        flags = [*dropwhile(lambda word: not word.startswith("-"), words[: words.index("-MD")])]
        flags.append(f"-working-directory={self.build}")
        for source in self.sources:
            if source != main and _may_have_unused_using(source):
                yield Command("", [*tidy, f"--checks=-*,{MAIN_FILE_CHECK}", source, "--", *flags])

    def run(self) -> Tally:
        inputs = [CONFIG, Path(__file__), *self.inputs]
        key = "\n".join([self.clang_tidy, self.entry["command"], *map(_digest, inputs)])
        stamp = (self.build / self.entry["output"]).with_suffix(".tidy")
        if stamp.exists() and stamp.read_text() == key:
            return Tally()
        for command in self._commands():
            if (tally := command.run()).failed:
                return tally
        stamp.write_text(key)
        return Tally()


def tidy_units(clang_version: str, build: Path) -> list[Unit]:
    """The largest first, so that no core idles at the end."""
    entries = json.loads((build / "compile_commands.json").read_text())
    units = [Unit(f"clang-tidy-{clang_version}", build, entry) for entry in entries]
    return sorted(
        (unit for unit in units if unit.sources),
        key=lambda unit: -sum(source.stat().st_size for source in unit.sources),
    )
