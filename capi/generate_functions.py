"""Writes the library's declarations and each language's functions from src/array/functions.toml.

generate_ops.py runs it. In a template below, `@` stands for a parameter's name.
"""

import re
import textwrap
import tomllib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

WIDTH = 110


@dataclass(frozen=True)
class Kind:
    """How each layer declares a parameter, and passes it on to the layer below."""

    library: str
    c: str
    from_c: str
    cpp: str
    from_cpp: str
    rust: str
    from_rust: str


def _plain(c: str, rust: str) -> Kind:
    return Kind(f"{c} @", f"{c} @", "@", f"{c} @", "@", rust, "@")


# fmt: off
KINDS = {
    "int": _plain("int64_t", "i64"),
    "word": _plain("uint64_t", "u64"),
    "axis": _plain("int32_t", "i32"),
    "real": _plain("double", "f64"),
    "flag": Kind("bool @", "int32_t @", "@ != 0", "bool @", "@ ? 1 : 0", "bool", "@.into()"),
    "reduction": Kind("cupola_reduction @", "cupola_reduction @", "@", "cupola_reduction @", "@",
                      "Reduction", "@ as i32"),
    "type": Kind("Type @", "cupola_type @", 'array::element_type("@", @)', "cupola_type @", "@",
                 "DType", "@.0"),
    "text": Kind("std::string_view @", "const char* @", 'require_text(@, "@")',
                 "const std::string& @", "@.c_str()", "&str", 'c_string("@", @)?.as_ptr()'),
    "array": Kind("const Operand& @", "cupola_array @", "in.read(@)", "const Array& @", "@.get()",
                  "&Self", "@.as_raw()"),
    "optional": Kind("const std::optional<Operand>& @", "cupola_array @", "in.read_if_given(@)",
                     "const Array& @", "@.get()", "Option<&Self>", "@.map_or(ptr::null_mut(), Self::as_raw)"),
    "arrays": Kind("std::span<const Operand> @", "const cupola_array* @, size_t @_count",
                   'in.read(require_array(@, @_count, "@"))', "const std::vector<Array>& @",
                   "internal::handles_of(@).data(), @.size()", "&[&Self]", "handles(@).as_ptr(), @.len()"),
    "ints": Kind("std::span<const int64_t> @", "const int64_t* @, size_t @_count",
                 'require_array(@, @_count, "@")', "const Dims& @", "@.data(), @.size()",
                 "&[usize]", "super::sizes(@)?.as_ptr(), @.len()"),
    "axes": Kind("const AxisList& @", "const int32_t* @, size_t @_count", "axis_list(@, @_count)",
                 "const Axes& @", "@.data(), @.size()", "Option<&[i32]>",
                 "@.map_or(ptr::null(), <[i32]>::as_ptr), @.map_or(0, <[i32]>::len)"),
}
# fmt: on


@dataclass(frozen=True)
class Function:
    name: str
    takes: str
    doc: str
    gives: list[str] = field(default_factory=list)
    runs: bool = False

    @property
    def parameters(self) -> list[tuple[str, str, str]]:
        """The name, the kind and the default of each."""
        return re.findall(r"(\w+): (\w+)( = [^,]+)?", self.takes)

    def spelled(self, layer: str) -> list[str]:
        return [getattr(KINDS[kind], layer).replace("@", name) for name, kind, _ in self.parameters]

    @property
    def source_of_stream(self) -> str | None:
        """The parameter whose stream the work goes to. Without one, the function takes a stream."""
        return next((name for name, kind, _ in self.parameters if kind in ("array", "arrays")), None)

    @property
    def c_signature(self) -> str:
        parts = ["cupola_stream stream", *self.spelled("c"), f"cupola_array* out{'s' if self.gives else ''}"]
        return f"cupola_status cupola_array_{self.name}({', '.join(parts)})"


def filled(text: str, first: str, later: str) -> list[str]:
    """Lines that break only after a comma, unless the text is prose."""
    is_code = text.endswith((";", "{", ")", "}"))
    glued = re.sub(r"(?<!,) ", "\0", text) if is_code else text
    lines = textwrap.wrap(
        glued,
        WIDTH,
        initial_indent=first,
        subsequent_indent=later,
        break_on_hyphens=False,
        break_long_words=False,
    )
    return [line.replace("\0", " ") for line in lines]


def library_declarations(function: Function) -> Iterator[str]:
    parts = [*["Invocation& invocation"] * function.runs, *function.spelled("library")]
    yield from filled(
        f"{'Results' if function.gives else 'Operand'} {function.name}({', '.join(parts)});", "", "    "
    )


def c_declarations(function: Function) -> Iterator[str]:
    results = f" It gives {len(function.gives)} arrays." if function.gives else ""
    optional = [f"`{name}`" for name, kind, _ in function.parameters if kind == "optional"]
    nulls = f" {' and '.join(optional)} may be null." if optional else ""
    yield from filled(f"{function.doc}{nulls}{results} */", "/* ", "   ")
    yield from filled(f"CUPOLA_API {function.c_signature};", "", "    ")
    yield ""


def c_definitions(function: Function) -> Iterator[str]:
    arguments = [*["in.invocation"] * function.runs, *function.spelled("from_c")]
    uses_in = any(each.startswith("in.") for each in arguments)
    outputs = f"outs, {len(function.gives)}" if function.gives else "out, 1"
    call = f"array::{function.name}({', '.join(arguments)})"
    yield from filled(f"{function.c_signature} {{", "", "    ")
    yield f"  return invoke(stream, {outputs}, [&](Inputs&{' in' * uses_in}) {{"
    yield from filled(
        f"return {call if function.gives else f'array::Results{{{call}}}'};", "    ", "        "
    )
    yield "  });\n}\n"


def cpp_functions(function: Function) -> Iterator[str]:
    source = function.source_of_stream
    stream = {None: "stream", "arrays": "internal::stream_of(arrays)"}.get(source, f"{source}.stream()")
    parts = [
        text + default
        for text, (_, _, default) in zip(function.spelled("cpp"), function.parameters, strict=True)
    ]
    parts = parts if source else ["const Stream& stream", *parts]
    arguments = ", ".join(function.spelled("from_cpp"))
    result = function.name.title().replace("_", "") + "Result" if function.gives else "Array"
    if function.gives:
        yield f"struct {result} {{\n  Array {', '.join(function.gives)};\n}};"
    yield from filled(function.doc, "// ", "// ")
    yield from filled(f"inline {result} {function.name}({', '.join(parts)}) {{", "", "    ")
    if function.gives:
        count = len(function.gives)
        yield from filled(
            f"std::vector<Array> all = internal::make_arrays({stream}, {count}, "
            f"cupola_array_{function.name}, {stream}.get(), {arguments});",
            "  ",
            "      ",
        )
        yield f"  return {{{', '.join(f'std::move(all[{index}])' for index in range(count))}}};"
    else:
        yield from filled(
            f"return internal::make_array(cupola_array_{function.name}, {stream}, {arguments});",
            "  ",
            "      ",
        )
    yield "}\n"


def rust_functions(function: Function) -> Iterator[str]:
    source = function.source_of_stream
    names = [{"array": "self", "type": "dtype"}.get(name, name) for name, _, _ in function.parameters]
    kinds = [KINDS[kind] for _, kind, _ in function.parameters]
    parts = [
        "&self" if name == "self" else f"{name}: {kind.rust}" for name, kind in zip(names, kinds, strict=True)
    ]
    arguments = [kind.from_rust.replace("@", name) for name, kind in zip(names, kinds, strict=True)]
    count = len(function.gives)
    result = f"({', '.join(['Self'] * count)})" if count else "Self"
    yield from filled(function.doc, "    /// ", "    /// ")
    parts = parts if source else ["stream: &Stream", *parts]
    yield from filled(
        f"pub fn {function.name}({', '.join(parts)}) -> Result<{result}> {{", "    ", "        "
    )
    if source:
        owner = "self" if source == "array" else f'first_of("{function.name}", {source})?'
        yield f"        let stream = {owner}.stream();"
    call = f"cupola_array_{function.name}(stream.as_raw(), {', '.join(arguments)}"
    if count:
        yield f"        let mut outs = [ptr::null_mut(); {count}];"
        yield from filled(f"unsafe {{ call!({call}, outs.as_mut_ptr())) }}?;", " " * 8, " " * 12)
        yield "        Self::adopt_each(stream, outs).map(Into::into)"
    else:
        yield from filled(f"Self::adopt(stream, unsafe {{ get!({call})) }}?)", " " * 8, " " * 12)
    yield "    }\n"


WRITERS: dict[str, Callable[[Function], Iterable[str]]] = {
    "src/array/functions/functions.h": library_declarations,
    "include/cupola/array_functions.h": c_declarations,
    "capi/array_functions.cpp": c_definitions,
    "include/cupola/cpp/array_functions.hpp": cpp_functions,
    "capi/bindings/rust/src/array/functions.rs": rust_functions,
}


def sections(table: str) -> dict[str, list[str]]:
    """The lines of each file's generated section."""
    functions = [Function(name, **row) for name, row in tomllib.loads(table).items()]
    return {name: [line for each in functions for line in write(each)] for name, write in WRITERS.items()}
