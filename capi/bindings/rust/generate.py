"""Writes src/sys/generated.rs from the C headers. Run it after any change to them.

It reads only the plain C that those headers use, and stops at anything else. The tests hold its output to
the C compiler's view.
"""

import re
from collections.abc import Iterator
from pathlib import Path

CRATE = Path(__file__).resolve().parent
HEADERS = CRATE.parents[2] / "include/cupola"
OUTPUT = CRATE / "src/sys/generated.rs"

PREAMBLE = """\
// Written by generate.py from the C headers. Do not edit.

use std::os::raw::{c_char, c_void};
"""

PRIMITIVES = {"void": "c_void", "char": "c_char", "size_t": "usize", "float": "f32", "double": "f64"}
PRIMITIVES |= {f"int{bits}_t": f"i{bits}" for bits in (8, 16, 32, 64)}
PRIMITIVES |= {f"uint{bits}_t": f"u{bits}" for bits in (8, 16, 32, 64)}
KEYWORDS = {"type", "ref", "fn", "in", "mod", "move", "match", "use", "where", "box", "loop", "impl"}

# The headers have no typedef for these constants; each has the type of the field that holds it.
CONSTANT_TYPES = {
    "CUPOLA_ARRAY_": "u32",
    "CUPOLA_EVENT_": "u32",
    "CUPOLA_SLICE_": "u32",
    "CUPOLA_LAUNCH_": "u64",
    "CUPOLA_TENSOR_MAP_": "u64",
    "CUPOLA_TUNE_": "u64",
    "CUPOLA_MAX_": "usize",
    "CUPOLA_COMMUNICATOR_ID_SIZE": "usize",
    "CUPOLA_INDEX_OPEN": "i64",
}


def rust_type(c_type: str) -> str:
    base, *pointers = c_type.split("*")
    name = base.split()[-1]
    result = PRIMITIVES.get(name, name)
    for pointee in [base, *pointers][:-1]:
        result = f"*{'const' if 'const' in pointee.split() else 'mut'} {result}"
    return result


def variable(declaration: str) -> str:
    match = re.fullmatch(r"(.*?)(\w+)(?:\[(\d+)\])?", declaration.strip())
    if match is None:
        raise ValueError(f"cannot translate {declaration!r}")
    c_type, name, length = match.groups()
    name += "_" if name in KEYWORDS else ""
    return f"{name}: [{rust_type(c_type)}; {length}]" if length else f"{name}: {rust_type(c_type)}"


def signature(result: str, parameters: str) -> str:
    inputs = "" if parameters == "void" else ", ".join(map(variable, parameters.split(",")))
    return f"({inputs})" + ("" if result.strip() == "void" else f" -> {rust_type(result)}")


def constant(name: str, value: str, typedef: str | None) -> str:
    listed = (kind for prefix, kind in CONSTANT_TYPES.items() if name.startswith(prefix))
    return f"pub const {name}: {typedef or next(listed, 'i32')} = {value.replace('INT64_MIN', 'i64::MIN')};"


def opaque(name: str) -> str:
    return f"#[repr(C)]\npub struct {name} {{\n    _opaque: [u8; 0],\n}}"


def record(keyword: str, name: str, body: str) -> str:
    inner = ""
    if union := re.search(r"union \{(.*?)\} (\w+);", body):
        inner = record("union", f"{name}_{union[2]}", union[1]) + "\n\n"
        body = body.replace(union[0], f"{name}_{union[2]} {union[2]};")
    fields = "".join(f"    pub {variable(field)},\n" for field in body.split(";")[:-1])
    return f"{inner}#[repr(C)]\n#[derive(Clone, Copy)]\npub {keyword} {name} {{\n{fields}}}"


def statements(code: str) -> Iterator[str]:
    code = re.sub(r"^#.*|^CUPOLA_DEFINE_ARG.*|^CUPOLA_ASSERT_SIZE.*", "", code, flags=re.M)
    code = re.sub(r"^static inline [^{]*\{(.*\}$|(?s:.*?)^\})", "", code, flags=re.M)
    pending = ""
    for piece in " ".join(code.split()).split(";")[:-1]:
        pending += piece
        if pending.count("{") > pending.count("}"):
            pending += ";"
        else:
            yield pending.strip()
            pending = ""


def translate(header: Path, items: list[str], functions: list[str]) -> None:
    code = re.sub(r"/\*.*?\*/|\\\n", "", header.read_text(), flags=re.S)
    if macros := re.findall(r"^#define (\w+) +(\w+) *$", code, flags=re.M):
        items.append("\n".join(constant(name, value, None) for name, value in macros))

    typedef = None
    for statement in statements(code):
        previous, typedef = typedef, None
        if match := re.fullmatch(r"CUPOLA_API (.*?)(\w+)\( ?(.*)\)", statement):
            functions.append(f"    fn {match[2]}{signature(match[1], match[3])};\n")
        elif match := re.fullmatch(r"enum \{(.*)\}", statement):
            pairs = (each.split("=") for each in match[1].split(","))
            items.append("\n".join(constant(name.strip(), value.strip(), previous) for name, value in pairs))
        elif match := re.fullmatch(r"typedef struct \w+ \{(.*)\} (\w+)", statement):
            items.append(record("struct", match[2], match[1]))
        elif match := re.fullmatch(r"typedef struct (\w+)\* (\w+)", statement):
            items.append(f"{opaque(match[1])}\npub type {match[2]} = *mut {match[1]};")
        elif match := re.fullmatch(r"struct (\w+)", statement):
            items.append(opaque(match[1]))
        elif match := re.fullmatch(r"typedef (.*?)\(\*(\w+)\)\((.*)\)", statement):
            pointer = f'unsafe extern "C" fn{signature(match[1], match[3])}'
            items.append(f"pub type {match[2]} = Option<{pointer}>;")
        elif match := re.fullmatch(r"typedef (\w+) (\w+)", statement):
            typedef = match[2]
            items.append(f"pub type {typedef} = {rust_type(match[1])};")
        else:
            raise ValueError(f"{header.name}: cannot translate {statement!r}")


def generate() -> str:
    items: list[str] = []
    functions: list[str] = []
    for header in sorted(HEADERS.glob("*.h")):
        translate(header, items, functions)
    return "\n".join([PREAMBLE, *(f"{item}\n" for item in items), f"functions! {{\n{''.join(functions)}}}\n"])


if __name__ == "__main__":
    OUTPUT.write_text(generate())
