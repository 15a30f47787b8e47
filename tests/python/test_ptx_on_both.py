"""Runs the host's table of PTX arithmetic on a GPU too, and compares the two over seeded random operands.

Each row gives a few of its spellings. The rows for memory, warps and tensor cores check themselves on both
back ends, in tests/conformance/language.
"""

import itertools
import random
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from support import target_of

import cupola

TABLE = (Path(__file__).parents[2] / "src/backend/host/ptx/instructions.cpp").read_text()
GROUPS = dict(re.findall(r'\{"([A-Z]+)", "([^"]+)"\}', TABLE))
ARITHMETIC = TABLE[TABLE.index("// Moves and choices") : TABLE.index("// Memory")]
# A carry means nothing outside its chain.
ROWS = [
    row
    for row in re.findall(r'^    \{"([^"]*)", "([^"]*)", "([^"]*)"', ARITHMETIC, re.M)
    if "cc?" not in row[0]
]
REGISTERS = {16: ("h", "unsigned short"), 32: ("r", "unsigned"), 64: ("l", "u64")}
SPELLINGS, SAMPLES = 8, 4096
# Relative to the result, or to 1 if that is more. The PTX manual's bounds are all tighter.
APPROXIMATE = {"f64": 2.0**-19, "f32": 2.0**-19, "f16": 2.0**-9, "bf16": 2.0**-6, "tanh": 2.0**-10}


class Case(NamedTuple):
    name: str
    result: str
    sources: list[str]


def choices(pattern):
    for word in pattern.split():
        names = [name for part in word.rstrip("?").split("|") for name in GROUPS.get(part, part).split("|")]
        yield names + [""] * word.endswith("?")


def spellings_of(syntax, types, operands):
    result, _, sources = operands.partition("=")
    for modifiers, kinds in itertools.product(
        *(itertools.product(*choices(each)) for each in (syntax, types))
    ):
        by_letter = {"T": kinds[0], "K": kinds[0], "U": kinds[-1] if len(kinds) < 2 else kinds[1]}
        by_letter |= {"W": f"u{2 * bits_of(kinds[0])}", "r": "u32", "l": "u64", "f": "f32", "p": "pred"}
        name = ".".join(filter(None, modifiers + kinds))
        yield Case(name, by_letter[result[0]], [by_letter[letter] for letter in sources])


def bits_of(kind):
    """Of the register that holds it."""
    return (
        32
        if kind in ("pred", "f16x2", "bf16x2", "tf32")
        else next((n for n in (64, 32) if str(n) in kind), 16)
    )


def statement(case, index):
    """Each operand is the low bits of a word. A predicate is the lowest one."""
    text, operands = "{ .reg .pred p<5>;", []
    for number, kind in enumerate([case.result, *case.sources]):
        if kind == "pred":
            operands.append(f"p{number}")
            text += f" setp.ne.b32 p{number}, %{number}, 0;" * (number > 0)
        else:
            operands.append("0xb4" if case.name.startswith("lop3") and number == 4 else f"%{number}")
    text += (
        f" {case.name} {', '.join(operands)};" + " selp.b32 %0, 1, 0, p0;" * (case.result == "pred") + " }"
    )
    inputs = ", ".join(
        '"{}"(({})(in[{}][i] & {}))'.format(*REGISTERS[bits_of(kind)], at, 1 if kind == "pred" else "~0ULL")
        for at, kind in enumerate(case.sources, 4 * index)
    )
    letter, c_type = REGISTERS[bits_of(case.result)]
    # It is stored at its own width. Widened in this kernel, the 1.0 of `set.f32` came out as 1 on CUDA 13.0.
    return f'{{ {c_type} r; asm("{text}" : "={letter}"(r) : {inputs}); *({c_type}*)&out[{index}][i] = r; }}'


def source_of(cases):
    body = "\n".join(statement(case, index) for index, case in enumerate(cases))
    return f"""typedef unsigned long long u64; typedef u64 Row[{SAMPLES}];
        __global__ void run(void* to, const void* from) {{
          Row* out = (Row*)to; const Row* in = (const Row*)from;
          const int i = blockIdx.x * blockDim.x + threadIdx.x;\n{body} }}"""


def floats_in(words, kind):
    """The values of the one or two floats in each word, or None for any other type."""
    element = {
        "f64": cupola.float64,
        "f32": cupola.float32,
        "tf32": cupola.float32,
        "f16": cupola.float16,
        "bf16": cupola.bfloat16,
        "e4m3": cupola.float8_e4m3fn,
        "e5m2": cupola.float8_e5m2,
    }.get(kind.removesuffix("x2"))
    return (
        None
        if element is None
        else words.view(element.dtype).reshape(len(words), -1)[:, : 1 + kind.endswith("x2")]
    )


def operands_for(case, rng):
    words = rng.integers(0, 2**64, (4, SAMPLES), np.uint64)
    edges = np.array([0, 1, 2, 31, 32, 64, 2**15, 2**31, 2**32 - 1, 2**63, 2**64 - 1], np.uint64)
    words = np.where(rng.random(words.shape) < 0.25, rng.choice(edges, words.shape), words)
    opcode = case.name.partition(".")[0]
    for row, kind in zip(words, case.sources, strict=False):
        if (values := floats_in(row, kind)) is not None:
            # The approximate instructions have their bounds for ordinary numbers alone.
            count = SAMPLES if is_approximate(case) else SAMPLES // 2
            values[:count] = rng.uniform(0.1, 3, values[:count].shape) * rng.choice([-1, 1], (count, 1))
            if count < SAMPLES:
                values[:256] = rng.choice(
                    [0.0, -0.0, 0.5, 1, 1.5, np.inf, -np.inf, np.nan], values[:256].shape
                )
    if opcode in ("div", "rem") and floats_in(words[1], case.result) is None:
        words[1] = words[1] & ~np.uint64(1) | np.uint64(2)  # neither 0 nor -1
    if opcode == "fns":
        words[1], words[2] = words[1] % 32, (words[2] % 65).astype(np.int64) - 32
    return words


def is_approximate(case):
    return ".approx" in case.name or ".full" in case.name


def agree(case, ours, theirs):
    if (values := floats_in(ours, case.result)) is None:
        return np.array_equal(ours, theirs)
    got, want = values.astype(float), floats_in(theirs, case.result).astype(float)
    if is_approximate(case):
        bound = max(
            APPROXIMATE.get(key, 0) for key in (case.result.removesuffix("x2"), case.name.partition(".")[0])
        )
        return np.allclose(got, want, rtol=bound, atol=bound, equal_nan=True)
    # The bits of a NaN are not promised.
    return np.array_equal(got, want, equal_nan=True) and np.all(
        (np.signbit(got) == np.signbit(want)) | np.isnan(got)
    )


def valid_spellings(row, architecture):
    """The host takes more than the assembler does."""
    spellings = list(spellings_of(*row))
    random.Random(1).shuffle(spellings)

    def assembles(case):
        try:
            return bool(cupola.Binary.compile(architecture, source_of([case])))
        except cupola.CompileError:
            return False

    return list(itertools.islice(filter(assembles, spellings[: 8 * SPELLINGS]), SPELLINGS))


def results_on(context, cases, operands):
    with context:
        out = cupola.zeros((len(cases), SAMPLES), cupola.uint64)
        context.compile(source_of(cases)).kernel("run").launch(
            SAMPLES // 128, 128, out, cupola.asarray(operands)
        )
        return out.numpy()


def test_the_host_computes_what_a_gpu_does(gpu, rng):
    if gpu.device.compute_major < 9:
        pytest.skip("some rows need sm_90")
    architecture = target_of(gpu.device)
    with ThreadPoolExecutor() as pool:
        by_row = list(pool.map(lambda row: valid_spellings(row, architecture), ROWS))
    assert len(ROWS) > 60 and [row for row, found in zip(ROWS, by_row, strict=True) if not found] == []
    cases = list(itertools.chain(*by_row))
    operands = np.concatenate([operands_for(case, rng) for case in cases])
    ours, theirs = (results_on(context, cases, operands) for context in (cupola.Context("host"), gpu))
    wrong = [case.name for case, *both in zip(cases, ours, theirs, strict=True) if not agree(case, *both)]
    assert not wrong, ", ".join(wrong)
