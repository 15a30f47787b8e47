"""Holds the package's declarations to the C headers: each function, constant, struct size and offset."""

import ctypes
import re
import subprocess
import weakref
from pathlib import Path

import numpy as np
import pytest

import cupola
from cupola import _abi, _arguments, _dlpack, _errors, _handle, _indexing, _kernel
from cupola._loader import library

INCLUDE = Path(__file__).parents[2] / "include"
HEADERS = re.sub(
    r"/\*.*?\*/", "", "".join(path.read_text() for path in (INCLUDE / "cupola").glob("*.h")), flags=re.S
)
HANDLES = re.findall(r"typedef struct \w+\* cupola_(\w+);", HEADERS)
CODES = {"int32_t": "i", "uint32_t": "I", "int64_t": "q", "uint64_t": "Q", "size_t": "Q", "double": "d"}
CODES |= {name: CODES[base] for base, name in re.findall(r"typedef (u?int\d+_t) (\w+);", HEADERS)}
CODES |= {f"cupola_{name}": "p" for name in HANDLES + re.findall(r"typedef \w+ \(\*cupola_(\w+)\)", HEADERS)}
CODES["const char*"] = "s"
CONSTANTS = set(re.findall(r"CUPOLA_(\w+) = ", HEADERS) + re.findall(r"#define CUPOLA_(\w+) +\w", HEADERS))
CONSTANTS.remove("API")
# The fields of each struct, where a union is one field.
STRUCTS = {
    name: re.findall(r"(\w+)(?:\[\w+\])?;", re.sub(r"union \{.*?\}", "", body, flags=re.S))
    for name, body in re.findall(r"^typedef struct cupola_(\w+) \{(.*?)^\}", HEADERS, re.S | re.M)
}
ANY_FUNCTION = r"^CUPOLA_API ([\w *]+?)\s+cupola_(\w+)\(([^)]*)\)"


def compile_c(source, *flags):
    command = ["cc", "-Werror", "-I", INCLUDE, "-x", "c", "-", *flags]
    source = f"#include <cupola/cupola.h>\n#include <stdio.h>\n{source}"
    result = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr


def assert_in_c(facts):
    lines = [f'_Static_assert(({text}) == (int64_t){value % 2**64}ULL, "{text}");' for text, value in facts]
    compile_c("\n".join(lines), "-fsyntax-only")


def code_of(c_type):
    return "p" if c_type.endswith("*") and c_type not in CODES else CODES[c_type]


def test_each_function_is_declared_as_its_header_has_it():
    functions = re.findall(ANY_FUNCTION, HEADERS, re.M)
    assert len(functions) == len(re.findall(r"^CUPOLA_API", HEADERS, re.M))
    assert {each for each in functions if each[0] != "cupola_status"} == {
        ("const char*", "version", "void"),
        ("const char*", "last_error", "void"),
        ("int32_t", "abi_version", "void"),
        ("const char*", "finding_kind_name", "cupola_finding_kind kind"),
        ("const char*", "status_name", "cupola_status status"),  # which Python has no use for
    }
    declared = {name: params for result, name, params in functions if result == "cupola_status"}
    assert set(declared) == set(_abi.FUNCTIONS)
    for name, params in declared.items():
        types = [" ".join(param.split()[:-1]) for param in params.split(",") if param != "void"]
        inputs, _, outputs = _abi.FUNCTIONS[name].partition(">")
        assert "".join(map(code_of, types[: len(inputs)])) == inputs, name
        assert all(each.endswith("*") for each in types[len(inputs) :]), name
        pointees = [each[:-1] for each in types[len(inputs) :]]
        short = [each.removeprefix("cupola_") for each in pointees]
        found = [a if a in STRUCTS else code_of(b) for a, b in zip(short, pointees, strict=True)]
        assert ",".join(found) == outputs, name
        if outputs == "p":
            assert _handle.pointer_from(name) is _handle.HANDLES.get(short[0], ctypes.c_void_p), name
    assert set(_handle.HANDLES) == set(HANDLES)


def test_each_callback_has_the_parameters_that_python_gives_it():
    assert dict(re.findall(r"typedef (\w+ \(\*\w+\))\((.*?)\);", HEADERS)) == {
        "void (*cupola_finding_callback)": "const cupola_finding* finding, void* user",  # unused in Python
        "void (*cupola_stream_callback)": "void* user",
        "void (*cupola_release_callback)": "void* user",
        "void (*cupola_log_callback)": "cupola_log_level level, const char* message, void* user",
    }


def test_each_constant_is_known_and_has_its_value():
    known = {f"OP_{op.name}": op.value for op in _abi.Op}
    for name, value in vars(_abi).items():
        if name.isupper() and isinstance(value, int):
            known[name] = value
        elif name.isupper() and isinstance(value, tuple):
            members = {f"{name}_{member.upper()}": i for i, member in enumerate(value) if member}
            known |= {member: 1 << i if name == "USE" else i for member, i in members.items()}

    renamed = {"Limit": "LIMIT_EXCEEDED", "OperatingSystem": "SYSTEM"}
    for status, error in _errors.BY_STATUS.items():
        name = error.__name__.removesuffix("Error")
        known["ERROR_" + renamed.get(name, re.sub(r"\B(?=[A-Z])", "_", name).upper())] = status
    for dtype in (value for value in vars(cupola).values() if isinstance(value, cupola.DType)):
        known[dtype._info.name.decode().upper()] = dtype._id
    version = map(int, re.findall(r"\d+", cupola.__version__))
    known |= dict(zip(["VERSION_MAJOR", "VERSION_MINOR", "VERSION_PATCH"], version, strict=True))
    known |= {f"FINDING_{library.cupola_finding_kind_name(i).decode().upper()}": i for i in range(1, 8)}
    known |= {"OK": 0, "TYPE_NONE": 0}  # which Python tests for truth

    assert CONSTANTS ^ set(known) == {"BACKEND_HOST"}  # which is any back end but the other
    assert_in_c((f"CUPOLA_{name}", value) for name, value in known.items())


def c_type_of(kind):
    """None for a pointer, whose pointee ctypes need not know."""
    if issubclass(kind, ctypes.Array):
        return f"{c_type_of(kind._type_)}[{kind._length_}]"
    if issubclass(kind, ctypes.Structure):
        return f"cupola_{kind.__name__}"
    names = {"c": "char", "B": "uint8_t", "i": "int32_t", "I": "uint32_t", "l": "int64_t", "L": "uint64_t"}
    return (names | {"d": "double", "z": None, "P": None}).get(kind._type_)


def test_each_struct_has_the_headers_fields_at_the_compilers_offsets():
    pointer_class = "__builtin_classify_type((void*)0)"
    facts = {}
    for name, layout in _abi.STRUCTS.items():
        assert [field for field, _ in layout._fields_] == STRUCTS[name], name
        facts[f"sizeof(cupola_{name})"] = ctypes.sizeof(layout)
        facts[f"_Alignof(cupola_{name})"] = ctypes.alignment(layout)
        for field, kind in layout._fields_:
            member = f"((cupola_{name}*)0)->{field}"
            facts[f"offsetof(cupola_{name}, {field})"] = getattr(layout, field).offset
            facts[f"sizeof({member})"] = getattr(layout, field).size
            if (c_type := c_type_of(kind)) is None:
                facts[f"__builtin_classify_type({member}) == {pointer_class}"] = 1
            elif (name, field) != ("arg", "value"):
                facts[f"__builtin_types_compatible_p(__typeof__({member}), {c_type})"] = 1
    assert_in_c(facts.items())


@pytest.fixture
def packed_by_hand(context):
    """The short paths use no ctypes struct. These are their bytes, each by a C expression for the same."""

    def arg(value):
        return _arguments.Arguments((value,), None, None).entries[:64]

    def handle(owner):
        return f"(void*){owner._handle.value}ULL"

    buffer, array, pack = context.buffer("i16", 9), cupola.empty(1), cupola.ScalarPack()
    data = _arguments.Arguments((np.zeros((), "i4,")[()],), None, None, records_as_bytes=True)
    config = "(cupola_launch_config){.struct_size = sizeof(cupola_launch_config), .shared_bytes = 7"
    config += ", .grid = {1, 2, 3}, .block = {4, 5, 6}"
    part = f".buffer = {handle(buffer)}, .byte_offset = 4, .count = 3, .type = CUPOLA_I16, .flags = 1"
    return {
        "cupola_arg_int(-2)": arg(-2),
        "cupola_arg_uint(UINT64_MAX)": arg(2**64 - 1),
        "cupola_arg_real(1.5)": arg(1.5),
        "cupola_arg_i16(-3)": arg(np.int16(-3)),
        "cupola_arg_u8(3)": arg(cupola.uint8(3)),
        "cupola_arg_address(64)": arg(cupola.Address(64)),
        "cupola_arg_group(3)": arg((1, 2, 3)),
        f"cupola_arg_array({handle(array)})": arg(array),
        f"cupola_arg_pack({handle(pack)})": arg(pack),
        f"cupola_arg_slice((cupola_slice){{{part}}})": arg(buffer[2:5].read_only()),
        "(cupola_arg){CUPOLA_ARG_STRUCT, .value.members = (cupola_arg_members_value)"
        "{.count = 2, .alignment = 16}}": arg(cupola.struct(1, 2, alignment=16)),
        "(cupola_arg){CUPOLA_ARG_BYTES, .value.bytes = (cupola_arg_bytes_value)"
        f"{{.data = (void*){ctypes.addressof(data._kept[0])}ULL, .size = 4, .alignment = 1}}}}": data.entries,
        "(cupola_index){.kind = 1, .reserved = 0, .start = -2, .stop = 3, .step = 4}": _indexing._item(
            1, -2, 3, 4
        ),
        "(cupola_key_item){.index = {1, 0, 2, 3, 4}, .array = (void*)5, .values = (void*)6,"
        " .shape = (void*)7, .rank = 8, .type = 9, .reserved = 0}": _indexing._key_item(
            _indexing._item(1, 2, 3, 4), 5, 6, 7, 8, 9
        ),
        config + "}": _kernel._simple_config(_kernel._CONFIG_SIZE, 1, 2, 3, 4, 5, 6, 7),
        config + ", .cluster = {8, 9, 10}, .flags = CUPOLA_LAUNCH_COOPERATIVE}": _kernel._any_config(
            (1, 2, 3), (4, 5, 6), 7, (8, 9, 10), True
        ),
    } | {
        f"cupola_arg_{np.dtype(kind).kind}{8 * np.dtype(kind).itemsize}(5)": packer(kind(5))
        for kind, packer in _arguments.NUMPY_PACKERS.items()
    }


def test_what_is_packed_by_hand_has_the_compilers_bytes(packed_by_hand, tmp_path):
    lines = "".join(f"SHOW({expression})\n" for expression in packed_by_hand)
    source = f"""
#define SHOW(...) {{ __auto_type value = __VA_ARGS__; \\
  for (size_t i = 0; i < sizeof value; ++i) printf("%02x", ((unsigned char*)&value)[i]); \\
  puts(""); }}
int main(void) {{ {lines} }}"""
    compile_c(source, "-o", tmp_path / "show")
    shown = subprocess.run([tmp_path / "show"], capture_output=True, text=True, check=True).stdout.split()
    assert dict(zip(packed_by_hand, shown, strict=True)) == {
        expression: raw.hex() for expression, raw in packed_by_hand.items()
    }


def test_each_struct_of_the_headers_is_declared_or_is_packed_by_hand_in_full(packed_by_hand):
    for name in set(STRUCTS) - set(_abi.STRUCTS):
        uses = "".join(expression for expression in packed_by_hand if f"(cupola_{name})" in expression)
        assert [field for field in STRUCTS[name] if f".{field} =" not in uses] == [], f"cupola_{name}"


@pytest.mark.parametrize("format", [_dlpack._VERSIONED, _dlpack._UNVERSIONED], ids=["1.0", "older"])
def test_dlpacks_offsets_are_those_of_numpys_tensors(format):
    def export(values, **options):
        capsule = values.__dlpack__(max_version=(1, 0) if format is _dlpack._VERSIONED else None, **options)
        return capsule, _dlpack._capsule_pointer(capsule, format.name)

    def word(address):
        return ctypes.c_uint64.from_address(address).value

    values = np.arange(3)
    capsule, tensor = export(values)
    if format is _dlpack._VERSIONED:
        assert word(tensor + _dlpack._DATA_OFFSET) == values.ctypes.data
        _kept, copy = export(values, copy=True)
        assert [word(each + _dlpack._FLAGS_OFFSET) for each in (tensor, copy)] == [0, _dlpack._IS_COPIED]
    memory = weakref.ref(values)
    del values
    _dlpack._rename_capsule(capsule, format.used_name)
    assert memory() is not None
    format.delete(tensor)
    assert memory() is None
