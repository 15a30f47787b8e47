"""What a row of the Math API's table holds."""

from dataclasses import dataclass

# The letters that name a row's operands: the type, and the Kind of values that it is tried with.
OPERANDS = {
    "f": ("float", "f32"),
    "d": ("double", "f64"),
    "h": ("__half", "f16"),
    "H": ("__half2", "f16x2"),
    "b": ("__nv_bfloat16", "bf16"),
    "B": ("__nv_bfloat162", "bf16x2"),
    "s": ("short", "integer"),
    "S": ("unsigned short", "integer"),
    "i": ("int", "integer"),
    "I": ("unsigned", "integer"),
    "l": ("long", "integer"),
    "L": ("unsigned long", "integer"),
    "q": ("long long", "integer"),
    "Q": ("unsigned long long", "integer"),
    "n": ("int", "order"),
}

# A suffix: its mode in <cfenv>, the function that rounds so to a whole number, and its cudaRoundMode.
ROUNDINGS = {
    "rn": ("FE_TONEAREST", "rintl", "cudaRoundNearest"),
    "rz": ("FE_TOWARDZERO", "truncl", "cudaRoundZero"),
    "ru": ("FE_UPWARD", "ceill", "cudaRoundPosInf"),
    "rd": ("FE_DOWNWARD", "floorl", "cudaRoundMinInf"),
}

# The words in conversions' names, and their operands.
INTEGERS = {"int": "i", "uint": "I", "ll": "q", "ull": "Q"}


@dataclass
class Row:
    """Each text is a C++ expression of the operands x, y and z.

    For out-parameters, `expression` may use the int n, the bools p and q, and r and s of x's type.
    """

    operands: str
    expression: str
    reference: str | None = None  # None for the same expression, run by the toolkit's host code
    ulps: float | str = 0
    absolute: float | str = 0
    domain: str = "true"
    reference_domain: str = "true"  # where the reference holds, if not on all of the domain
    gpu_domain: str = "true"  # where a GPU agrees, if not on all of the domain
    needs_toolkit: bool = False
    runs_on_gpu: bool = True


def type_of(letter):
    return OPERANDS[letter][0]


def call(name, operands):
    return f"{name}({', '.join('xyz'[: len(operands)])})"


def in_mode(mode, text):
    return f"with_rounding({mode}, [&] {{ return {text}; }})"


def function(name, operands, reference=None, **details):
    return Row(operands, call(name, operands), reference, **details)
