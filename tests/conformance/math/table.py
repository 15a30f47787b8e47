"""Writes the C++ for table.h: each function of CUDA's Math API, as a kernel's code and as a reference.

usage: table.py MATH_CONSTANTS_H OUTPUT [TOOLKIT_INCLUDE_FOLDER]
"""

import json
import re
import sys
from pathlib import Path

import integer_rows
import narrow_rows
import real_rows
import toolkit_list
from row import OPERANDS, type_of


def families(constants_header):
    """The name, the headers and the rows of each."""
    return [
        ("Standard", [], real_rows.standard()),
        ("Rounded", [], real_rows.rounded()),
        ("Integer", [], integer_rows.integers()),
        ("Half", ["cuda_bf16.h"], narrow_rows.sixteen_bits("h", "half")),
        ("Bfloat16", ["cuda_bf16.h"], narrow_rows.sixteen_bits("b", "bfloat16")),
        ("Tiny", ["cuda_fp4.h"], [*narrow_rows.tiny_types(), *narrow_rows.tiny_functions()]),
        (
            "ComplexAndConstants",
            ["cuComplex.h", "math_constants.h"],
            [*real_rows.complex_numbers(), *real_rows.constants(constants_header)],
        ),
    ]


def body(row, result):
    loads = [
        f"[[maybe_unused]] const auto {name} = low_bytes<{type_of(letter)}>(in.{name});"
        for name, letter in zip("xyz", row.operands, strict=False)
    ]
    outputs = [
        f"[[maybe_unused]] {each};" for each in ("int n", "bool p, q", f"{type_of(row.operands[0])} r, s")
    ]
    return f"{{ {' '.join(loads + outputs)} return {result}; }}"


def kernel_source(headers, rows):
    lines = [f"#include <{header}>" for header in headers]
    lines.append(Path(__file__).with_name("values.cuh").read_text().replace("#pragma once", ""))
    cases = []
    for index, row in enumerate(rows):
        code = f"__device__ __noinline__ Result row{index}(Operands in) "
        code += body(row, f"result_of({row.expression})")
        case = f"case {index}: results[i] = row{index}(operands[i]); break;"
        for texts, text in (lines, code), (cases, case):
            texts.append(text if row.runs_on_gpu else f"#ifdef __CUPOLA_HOST__\n{text}\n#endif")
    lines += [
        "__global__ void evaluate(int row, const Operands* operands, Result* results) {",
        "const int i = blockIdx.x * blockDim.x + threadIdx.x;",
        "switch (row) {",
        *cases,
        "}}",
    ]
    return "\n".join(lines)


def bound(row):
    domains = [f"({row.domain}) && ({narrower})" for narrower in (row.reference_domain, row.gpu_domain)]
    limits = f"Bound{{double({row.ulps}), double({row.absolute}), {', '.join(domains)}}}"
    if not re.search(r"\b[xyz]\b", limits):
        return f"{{ return {limits}; }}"
    if any(letter in "hHbB" for letter in row.operands):  # these types are the toolkit's
        return f"{{\n#ifdef CUPOLA_TEST_HAS_TOOLKIT\n{body(row, limits)}\n#endif\nreturn {{}}; }}"
    return body(row, limits)


def main(constants_header, output, toolkit=None):
    unused = toolkit_list.functions(Path(toolkit)) if toolkit else set()
    bounds = {}  # rows share them
    table = []
    for name, headers, rows in families(Path(constants_header).read_text()):
        rows = list(rows)
        table.append(f'{{"{name}", R"cuda({kernel_source(headers, rows)})cuda", {{')
        for row in rows:
            unused -= set(re.findall(r"\w+", row.expression))
            kinds = ", ".join(f"Kind::{OPERANDS[letter][1]}" for letter in row.operands)
            reference = f"[](const Operands& in) {body(row, f'result_of({row.reference or row.expression})')}"
            if row.needs_toolkit or row.reference is None:
                reference = f"WITH_TOOLKIT({reference})"
            label = json.dumps(f"{row.expression} [{row.operands}]")
            index = bounds.setdefault(bound(row), len(bounds))
            on_gpu = json.dumps(row.runs_on_gpu)
            table.append(
                f"{{{label}, {len(row.operands)}, {{{kinds}}}, {on_gpu}, bound{index}, {reference}}},"
            )
        table.append("}},")
    unused_names = ", ".join(map(json.dumps, sorted(unused)))
    lines = [
        '#include "conformance/math/reference.h"',
        "namespace cupola::test {",
        *(f"static Bound bound{index}(const Operands& in) {code}" for code, index in bounds.items()),
        "static const Family kFamilies[] = {",
        *table,
        "};",
        "std::span<const Family> families() { return kFamilies; }",
        f"std::vector<std::string> functions_without_a_row() {{ return {{{unused_names}}}; }}",
        "}",
    ]
    Path(output).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
