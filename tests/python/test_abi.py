"""Holds the package's declarations to the C headers, and checks its own surface."""

import ctypes
import inspect
import re
import subprocess
from pathlib import Path

import cupola
from cupola import _abi, _errors, _library

INCLUDE = Path(__file__).parents[2] / "include"
HEADERS = re.sub(
    r"/\*.*?\*/", "", "".join(path.read_text() for path in (INCLUDE / "cupola").glob("*.h")), flags=re.S
)
CODES = {
    "size_t": "Q",
    "uint64_t": "Q",
    "int64_t": "q",
    "uint32_t": "I",
    "double": "d",
    "const char*": "s",
    "int32_t": "i",
}
CODES |= dict.fromkeys(re.findall(r"typedef int32_t (\w+);", HEADERS), "i") | dict.fromkeys(
    re.findall(r"typedef uint32_t (\w+);", HEADERS), "I"
)


def test_each_function_is_declared_as_its_header_has_it():
    declared = dict(re.findall(r"CUPOLA_API cupola_status\s+cupola_(\w+)\(([^)]*)\)", HEADERS))
    assert set(declared) == set(_abi.FUNCTIONS)
    for name, params in declared.items():
        types = [" ".join(param.split()[:-1]) for param in params.split(",") if param != "void"]
        inputs, _, outputs = _abi.FUNCTIONS[name].partition(">")
        assert "".join(CODES.get(each, "p") for each in types[: len(inputs)]) == inputs, name
        pointees = [each.removesuffix("*") for each in types[len(inputs) :]]
        found = [
            CODES.get(each, short if (short := each.removeprefix("cupola_")) in _abi.STRUCTS else "p")
            for each in pointees
        ]
        assert ",".join(found) == outputs, name


def test_each_struct_and_constant_is_as_the_compiler_sees_it(tmp_path):
    facts = {f"CUPOLA_OP_{op.name}": op.value for op in _abi.Op}
    assert set(facts) == set(re.findall(r"CUPOLA_OP_\w+(?= =)", HEADERS))
    for name, value in vars(_abi).items():
        if name.isupper() and isinstance(value, int):
            facts[f"CUPOLA_{name}"] = value
        elif name.isupper() and isinstance(value, tuple):
            facts |= {
                f"CUPOLA_{name}_{member.upper()}": 1 << i if name == "USE" else i
                for i, member in enumerate(value)
                if member
            }
    for name, layout in _abi.STRUCTS.items():
        facts[f"sizeof(cupola_{name})"] = ctypes.sizeof(layout)
        for field, _ in layout._fields_:
            facts[f"offsetof(cupola_{name}, {field})"] = getattr(layout, field).offset
            facts[f"sizeof(((cupola_{name}*)0)->{field})"] = getattr(layout, field).size
    facts["sizeof(cupola_launch_config)"] = cupola._kernel._CONFIG_SIZE
    source = tmp_path / "facts.c"
    source.write_text(
        "#include <cupola/cupola.h>\n"
        + "".join(
            f'_Static_assert({text} == (int64_t){value % 2**64}ULL, "{text}");\n'
            for text, value in facts.items()
        )
    )
    result = subprocess.run(
        ["cc", "-fsyntax-only", "-I", INCLUDE, source], capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stderr


def test_each_status_has_an_exception():
    assert set(_errors.BY_STATUS) == {
        int(value) for value in re.findall(r"CUPOLA_ERROR_\w+ = (\d+)", HEADERS)
    }
    assert _library.bare("abi_version")() == _abi.ABI_VERSION


def test_everything_public_has_a_docstring():
    for name in cupola.__all__:
        value = getattr(cupola, name)
        members = (
            [member for key, member in vars(value).items() if key[0] != "_"] if inspect.isclass(value) else []
        )
        for each in value, *members:
            assert (
                not (inspect.isclass(each) or inspect.isfunction(each) or isinstance(each, property))
                or each.__doc__
            ), (name, each)
