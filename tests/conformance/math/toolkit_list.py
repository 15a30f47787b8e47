"""Finds the functions of CUDA's Math API in a toolkit's headers."""

import re

# Each puts the Math API's functions in a Doxygen group, and may declare others.
GROUPED = [
    "crt/device_double_functions.h",
    "crt/device_fp128_functions.h",
    "crt/device_functions.h",
    "crt/math_functions.h",
    "crt/sm_100_rt.h",
    "cuda_bf16.h",
    "cuda_fp16.h",
    "cuda_fp4.h",
    "cuda_fp6.h",
    "cuda_fp8.h",
    "sm_20_intrinsics.h",
    "sm_32_intrinsics.h",
    "sm_61_intrinsics.h",
]

# Not a function's name: an attribute, or a member of a type.
CALLED = re.compile(r"\b(?!\w+__\b|operator|__half2?(?:_raw)?\b|__nv_bfloat162?(?:_raw)?\b)(\w+)\s*\(")


def functions(folder):
    names = set(re.findall(r"\b((?:make_)?cu\w+) ?\(", (folder / "cuComplex.h").read_text()))
    for header in GROUPED:
        text = (folder / header).read_text() if (folder / header).exists() else ""
        for after in re.findall(r"\\ingroup\s+CUDA_MATH.*?\*/(.*?)(?=[;{]|/\*\*|\Z)", text, re.DOTALL):
            declaration = re.sub(r"^\s*#.*|/\*.*?\*/|//.*", "", after, flags=re.MULTILINE)
            names.update(CALLED.findall(declaration)[:1])
    return names
