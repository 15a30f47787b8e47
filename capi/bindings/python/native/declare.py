"""Writes the module's list of constants, structs and functions from the C headers. The build runs it.

Each parameter gets one of the roles of roles.h, by its type and its name. The compiler then checks the roles
against the real declaration, so a mistake here does not build.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# The module calls these itself, or Python has no use for them.
NOT_WRAPPED = re.compile(
    r"\w+_release|\w+_dlpack\w*|program_run|log_set_callback|jit_call|chunks_(next|skip)\w*"
)
LENGTHS = re.compile(r"size|capacity|rank|(\w+_)?count")
LISTED = {"int32_t", "int64_t", "cupola_type", "cupola_array", "cupola_context", "char* const"}
LISTED |= {f"cupola_{name}" for name in ("arg", "index", "key_item", "type_binding", "header", "source")}
LISTED |= {"cupola_tune_parameter"}
# The fields that point to as many elements as another field says.
SIZED_FIELDS = {"image": "image_size", "shape": "rank", "strides": "rank"}
SIZED_FIELDS |= {"targets": "target_count", "headers": "header_count"}

Variable = tuple[str, str]


def variables(text: str, separator: str) -> list[Variable]:
    """The type and the name of each."""
    found = (
        re.fullmatch(r"(.*?) ?(\w+)(\[\w+\])?", " ".join(each.split())) for each in text.split(separator)
    )
    return [(each[1], each[2]) for each in found if each and each[1]]


def roles(given: list[Variable], structs: dict[str, list[Variable]]) -> Iterator[str]:
    is_counting = False
    for index, (c_type, name) in enumerate(given):
        pointee = c_type.removeprefix("const ").removesuffix("*")
        later = [each for each in given[index + 1 :] if not each[0].endswith("*") or each[0] == "size_t"]
        has_length = bool(later) and later[0][0] == "size_t" and bool(LENGTHS.fullmatch(later[0][1]))
        if is_counting and c_type == "size_t":
            is_counting = False
            yield "Length"
        elif c_type == "cupola_stream":
            yield "StreamOrContext"
        elif c_type.endswith("_callback"):
            yield "Release" if c_type == "cupola_release_callback" else "StreamCallback"
        elif name == "user":
            yield "User"
        elif name == "native":
            yield "In<void*>"
        elif c_type in ("void*", "const void*"):
            is_counting = has_length and later[0][1] != "count"
            yield f"Bytes<{c_type}>"
        elif not c_type.endswith("*") or c_type == "const char*":
            yield f"In<{c_type}>"
        elif not c_type.startswith("const") or c_type == "const char**":
            several = "Arrays" if pointee == "cupola_array" else f"Handles<{pointee}>"
            yield several if name == "outs" else f"Out<{c_type[:-1]}>"
        elif pointee in LISTED and has_length:
            is_counting = True
            yield f"List<{'const char*' if pointee == 'char* const' else pointee}>"
        elif pointee.endswith("_options"):
            yield f"Options<{pointee}, {', '.join(roles(structs[pointee][1:], structs))}>"
        else:
            yield f"Pointer<{pointee}>"


def fields(members: list[Variable]) -> Iterator[str]:
    for _, name in members:
        if name in SIZED_FIELDS:
            yield f"CUPOLA_SIZED_FIELD({name}, {SIZED_FIELDS[name]})"
        elif name not in ("struct_size", "padding"):
            yield f"CUPOLA_FIELD({name})"


def declarations(code: str) -> Iterator[str]:
    code = re.sub(r"/\*.*?\*/", "", code, flags=re.S)
    structs = {
        name: variables(body, ";")
        for name, body in re.findall(r"^typedef struct (\w+) \{(.*?)^\}", code, flags=re.S | re.M)
    }
    functions = {
        name: (result, variables(parameters, ","))
        for result, name, parameters in re.findall(
            r"^CUPOLA_API ([\w *]+?)\s+cupola_(\w+)\(([^)]*)\)", code, flags=re.M
        )
    }
    wrapped = {
        name: list(roles(parameters, structs))
        for name, (result, parameters) in functions.items()
        if result == "cupola_status" and not NOT_WRAPPED.fullmatch(name)
    }
    outputs = {role for listed in wrapped.values() for role in listed} | {"Out<cupola_finding_place>"}
    lists = {
        "CONSTANTS": [f"X({name})" for name in re.findall(r"\bCUPOLA_(\w+)(?: = | \d+$)", code, flags=re.M)],
        "FUNCTIONS": [f"X({name})" for name in functions],
        "HANDLES": [f"X({name.removesuffix('_release')})" for name in functions if name.endswith("_release")],
        "CALLS": [f"X({', '.join([name, *listed])})" for name, listed in wrapped.items()],
        "RECORDS": [
            f"X({name}, {' '.join(fields(members))})"
            for name, members in structs.items()
            if f"Out<{name}>" in outputs and name not in ("cupola_arg", "cupola_slice", "cupola_chunks")
        ],
    }
    yield "// Written by declare.py from the C headers.\n#pragma once\n"
    for name, entries in lists.items():
        yield " \\\n  ".join([f"#define CUPOLA_{name}(X)", *entries]) + "\n"


def main(folder: Path, output: Path, dependencies: Path) -> None:
    headers = sorted(folder.glob("*.h"))
    output.write_text("\n".join(declarations("".join(header.read_text() for header in headers))))
    escaped = [str(path).replace(" ", "\\ ") for path in [output, folder, *headers]]
    dependencies.write_text(f"{escaped[0]}: {' '.join(escaped[1:])}\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
