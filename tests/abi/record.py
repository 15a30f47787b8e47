"""Rewrites libcupola.abi, the record of the C interface that test_record.py holds the headers to.

Run it for each release, so that what the release adds is held too: python3 tests/abi/record.py

abigail reads debug information, which a release build lacks. So it reads a stub that is generated from the
headers, and test_installed.py holds the real library's exports to the same headers.
"""

import re
import subprocess
import tempfile
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
INCLUDE = HERE.parent.parent / "include"
RECORD = HERE / "libcupola.abi"
NOT_FROZEN = {"CUPOLA_API", "CUPOLA_VERSION_MAJOR", "CUPOLA_VERSION_MINOR", "CUPOLA_VERSION_PATCH"}
PLAIN_OUTPUT = [
    "--no-architecture",
    "--no-comp-dir-path",
    "--no-corpus-path",
    "--no-elf-needed",
    "--no-parameter-names",
    "--no-show-locs",
    "--type-id-style",
    "hash",
]


def output(folder: str, *command: str | Path) -> str:
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout


def stub_source(folder: str, include: Path) -> str:
    """Defines each function, and for each constant a variable whose type holds its value."""
    umbrella = ["-I", str(include), str(include / "cupola/cupola.h")]
    lines = ["#include <cupola/cupola.h>"]

    output(folder, "gcc", "-fsyntax-only", "-aux-info", "prototypes", *umbrella)
    prototype = r"\*/ (extern|static) (.*?)\b(cupola_\w+) (\(.*?\));"
    for linkage, result, name, parameters in re.findall(prototype, Path(folder, "prototypes").read_text()):
        lines.append(f"{result}{name if linkage == 'extern' else 'inline_' + name}{parameters} {{}}")

    text = output(folder, "gcc", "-E", "-P", "-dD", *umbrella)
    enumerators = re.findall(
        r"\bCUPOLA_\w+", " ".join(re.findall(r"\benum\b[^{;]*\{(.*?)\}", text, re.DOTALL))
    )
    macros = re.findall(r"^#define (CUPOLA_\w+) +\S", text, re.MULTILINE)
    for name in sorted({*enumerators, *macros} - NOT_FROZEN):
        lines.append(f"enum type_of_{name} {{ value_of_{name} = {name} }} constant_{name};")
    return "\n".join(lines)


def describe(include: Path) -> str:
    """abigail's description of the headers under `include`."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "stub.c").write_text(stub_source(folder, include))
        flags = ["-std=c2x", "-g", "-w", "-shared", "-fPIC", "-nostdlib"]
        output(folder, "gcc", *flags, "-I", include, "stub.c", "-o", "stub.so")
        return output(folder, "abidw", *PLAIN_OUTPUT, "stub.so")


def member_name(member: ElementTree.Element) -> str:
    return member[0].attrib["name"]


def without_growth(description: str, record: str) -> str:
    """Drops the members that may be added: past the recorded end of a struct with struct_size, or to a union.

    abigail's own rule for appended members also hides other changes to the same struct.
    """
    new, old = ElementTree.fromstring(description), ElementTree.fromstring(record)
    growable = {
        struct.attrib["name"]: struct.attrib["size-in-bits"]
        for struct in old.iter("class-decl")
        if len(struct) > 0 and member_name(struct[0]) == "struct_size"
    }
    for struct in new.iter("class-decl"):
        end = growable.get(struct.attrib["name"])
        appended = [each for each in struct if end and int(each.attrib["layout-offset-in-bits"]) >= int(end)]
        for member in appended:
            struct.remove(member)
        if end and appended:
            struct.set("size-in-bits", end)
    known = {member_name(member) for union in old.iter("union-decl") for member in union}
    for union in new.iter("union-decl"):
        union[:] = [member for member in union if member_name(member) in known]
    return ElementTree.tostring(new, encoding="unicode")


def breaks(include: Path) -> str:
    """abigail's report of each difference from the record that is not an addition, or "" for none."""
    with tempfile.TemporaryDirectory() as folder:
        now = Path(folder, "now.abi")
        now.write_text(without_growth(describe(include), RECORD.read_text()))
        # "Harmless" changes, such as a renamed field, break users' sources.
        command = [
            "abidiff",
            "--no-default-suppression",
            "--no-added-syms",
            "--harmless",
            str(RECORD),
            str(now),
        ]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    return f"abidiff gave {result.returncode}\n{result.stdout}{result.stderr}" if result.returncode else ""


if __name__ == "__main__":
    if RECORD.exists() and (report := breaks(INCLUDE)):
        print(f"The new record breaks programs that were built against the old one: {report}")
    RECORD.write_text(describe(INCLUDE))
