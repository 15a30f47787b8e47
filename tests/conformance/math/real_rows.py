"""The rows for functions of float and double.

A bound is the error that the CUDA programming guide gives for the GPU, plus HOST_ULPS.
"""

import re

from row import INTEGERS, ROUNDINGS, Row, call, function, in_mode, type_of

HOST_ULPS = 2

EXACT = {
    1: "sqrt ceil floor trunc round rint nearbyint fabs logb",
    2: "fdim fmod remainder copysign nextafter",
    3: "fma",
}

# The GPU's errors in float and in double.
APPROXIMATE = {
    "sin": (2, 2), "cos": (2, 2), "tan": (4, 2), "asin": (2, 2), "acos": (2, 2), "atan": (2, 2),
    "sinh": (3, 2), "cosh": (2, 1), "tanh": (2, 1), "asinh": (3, 3), "acosh": (4, 3), "atanh": (3, 2),
    "exp": (2, 1), "exp2": (2, 1), "exp10": (2, 1), "expm1": (1, 1),
    "log": (1, 1), "log2": (1, 1), "log10": (2, 1), "log1p": (1, 1),
    "cbrt": (1, 1), "erf": (2, 2), "erfc": (4, 5), "tgamma": (5, 10),
    "atan2": (3, 2), "pow": (4, 2), "hypot": (3, 2),
}  # fmt: skip

# Those that the C library lacks: the errors, a reference, and where that holds.
OWN = {
    "rsqrt": (2, 1, "1 / sqrtl(x)", "true"),
    "rcbrt": (1, 1, "1 / cbrtl(x)", "true"),
    "sinpi": (1, 2, "sinl(kPi * fmodl(x, 2))", "fabsl(remainderl(x, 1)) > 1e-3 || fabsl(x) < 0.5"),
    "cospi": (1, 2, "cosl(kPi * fmodl(x, 2))", "fabsl(remainderl(x, 1)) < 0.499"),
    "erfinv": (2, 5, "solve(erfl, x)", "x != 0 && fabsl(x) < 0.999"),
    "erfcinv": (
        4,
        6,
        "solve([](auto t) { return -erfcl(t); }, -x)",
        "x > 0 && x < 1.999 && fabsl(x - 1) > 1e-3",
    ),
    "erfcx": (4, 4, "expl(1.0L * x * x) * erfcl(x)", "x < 64"),
    "normcdf": (5, 5, "erfcl(-x / sqrtl(2)) / 2", "true"),
    "normcdfinv": (
        5,
        8,
        "solve([](auto t) { return erfcl(-t / sqrtl(2)) / 2; }, x)",
        "x > 0 && x < 0.999 && fabsl(x - 0.5) > 1e-3",
    ),
    "cyl_bessel_i0": (6, 6, "std::cyl_bessel_il(0, fabsl(x))", "fabsl(x) < 750"),
    "cyl_bessel_i1": (6, 6, "copysignl(std::cyl_bessel_il(1, fabsl(x)), x)", "fabsl(x) < 750"),
}


def from_libm(t, suffix):
    real = type_of(t)
    for count, names in EXACT.items():
        for name in names.split():
            yield function(name + suffix, t * count, call(f"std::{name}", t * count))
    for name, errors in APPROXIMATE.items():
        operands = t * (2 if name in ("atan2", "pow", "hypot") else 1)
        reference = f"{real}({call(name + 'l', operands)})"
        yield function(name + suffix, operands, reference, ulps=errors[t == "d"] + HOST_ULPS)
    for name, sign in ("fmin", "<"), ("fmax", ">"):
        yield function(
            name + suffix,
            t + t,
            f"x == y ? (std::signbit(y) {sign} std::signbit(x) ? x : y) : std::{name}(x, y)",
        )
    for name, exponent in ("ldexp", "i"), ("scalbn", "i"), ("scalbln", "l"):
        yield function(name + suffix, t + exponent, f"std::{name}(x, y)")
    for name in "lrint", "llrint", "lround", "llround":
        whole = "rintl" if "rint" in name else "roundl"
        yield function(name + suffix, t, f"x != x ? INT64_MIN : clamped<int64_t>({whole}(x))")
    yield function("ilogb" + suffix, t, "x != x || x == 0 ? INT32_MIN : std::ilogb(x)")
    yield function(
        "lgamma" + suffix,
        t,
        f"{real}(lgammal(x))",
        ulps=6 + HOST_ULPS,
        domain="!(x > -23.0001 && x < -2.2637)",
    )

    # The guide bounds these by an absolute error too, since they have zeros.
    error = 2.2e-6 if t == "f" else 5e-12
    for name in "j0", "j1", "y0", "y1":
        yield function(name + suffix, t, f"{real}({name}l(x))", ulps=9 + HOST_ULPS, absolute=error)
    for name in "jn", "yn":
        reference = f"{real}(x < 0 ? NAN : {name}l(x, y))"
        yield function(
            name + suffix,
            "n" + t,
            reference,
            ulps=f"2 + 2.5 * x + 9 + {HOST_ULPS}",
            absolute=error,
            # Near zero a GPU's recurrence overflows to NaN, and at -0 its yn has the other sign.
            gpu_domain="!(std::fabs(y) < 1e-3)" if name == "jn" else "y != 0",
        )

    # Results that come back through pointers.
    for operands, text, details in [
        (t, "frexp{}(x, &n)", {}),
        (t, "(frexp{}(x, &n), n)", {"domain": "std::isfinite(x)"}),
        (t, "(s = modf{}(x, &r), both(r, s))", {}),
        (t + t, "remquo{}(x, y, &n)", {}),
        (t + t, "(remquo{}(x, y, &n), n % 8)", {"domain": "std::isfinite(x) && y == y && y != 0"}),
    ]:
        yield Row(operands, text.format(suffix), text.format("f" if t == "f" else ""), **details)
    yield Row(
        t, f"(sincos{suffix}(x, &r, &s), both(r, s))", f"both<{real}>(sinl(x), cosl(x))", ulps=2 + HOST_ULPS
    )


def beyond_libm(t, suffix):
    real = type_of(t)
    for name, (*errors, reference, holds) in OWN.items():
        ulps = errors[t == "d"] + HOST_ULPS
        yield function(name + suffix, t, f"{real}({reference})", ulps=ulps, reference_domain=holds)
    yield Row(
        t,
        f"(sincospi{suffix}(x, &r, &s), both(r, s))",
        f"both<{real}>({OWN['sinpi'][2]}, {OWN['cospi'][2]})",
        ulps=2 + HOST_ULPS,
        reference_domain=f"({OWN['sinpi'][3]}) && {OWN['cospi'][3]}",
    )


def lengths(t, suffix):
    real = type_of(t)
    ulps = 3 + HOST_ULPS
    yield function("rhypot" + suffix, t + t, f"{real}(1 / hypotl(x, y))", ulps=ulps)
    for prefix, numerator in ("", ""), ("r", "1 / "):
        three = f"{real}({numerator}hypotl(hypotl(x, y), z))"
        yield function(f"{prefix}norm3d{suffix}", t * 3, three, ulps=ulps)
        yield Row(
            t * 3,
            f"{prefix}norm4d{suffix}(x, y, z, x)",
            f"{real}({numerator}hypotl(hypotl(x, y), hypotl(z, x)))",
            ulps=ulps,
        )
        yield Row(
            t * 3,
            f"[=] {{ const {real} all[] = {{x, y, z}}; return {prefix}norm{suffix}(3, all); }}()",
            three,
            ulps=ulps,
        )


def standard():
    for t, suffix in ("f", "f"), ("f", ""), ("d", ""):
        yield from from_libm(t, suffix)
        yield from beyond_libm(t, suffix)
    for t, suffix in ("f", "f"), ("d", ""):
        yield from lengths(t, suffix)
        yield Row(t, f'nan{suffix}("")', f"{type_of(t)}(NAN)")
        yield function("abs", t, "std::fabs(x)")
        # A GPU multiplies, and rounds each time.
        yield function(
            "pow",
            t + "n",
            f"{type_of(t)}(powl(x, y))",
            ulps="4 + std::abs(y)",
            domain="y >= 0 || std::isnormal(x * x)",
        )
        for name, old_name in (
            ("isnan", "isnan"),
            ("isinf", "isinf"),
            ("isfinite", "finite"),
            ("signbit", "signbit"),
        ):
            for spelling in name, f"__{old_name}{suffix}":
                yield Row(t, f"{spelling}(x) != 0", f"std::{name}(x)")
    for operands in "fd", "df":
        yield function("copysign", operands, "std::copysign(x, y)")
    for operands in "ff", "fd", "df", "dd":
        for name in "min", "max":
            yield function(name, operands, f"std::f{name}(x, y)", reference_domain="x != y")
    yield from fast()


def fast():
    """A GPU's approximations hold on these domains only."""
    turn = "fabsl(x) <= kPi"
    yield function("__sinf", "f", "float(sinl(x))", absolute=2**-20.9, domain=turn)
    yield function("__cosf", "f", "float(cosl(x))", absolute=2**-20.9, domain=turn)
    yield Row(
        "f",
        "(__sincosf(x, &r, &s), both(r, s))",
        "both<float>(sinl(x), cosl(x))",
        absolute=2**-20.9,
        domain=turn,
    )
    yield function("__tanf", "f", "float(tanl(x))", absolute=2**-18, domain="fabsl(x) <= 1")
    yield function("__tanhf", "f", "float(tanhl(x))", ulps=2**13)
    yield function("__expf", "f", "float(expl(x))", ulps=f"2 + fmin(fabs(1.173 * x), 200) + {HOST_ULPS}")
    yield function("__exp10f", "f", "float(exp10l(x))", ulps=f"2 + fmin(fabs(2.97 * x), 200) + {HOST_ULPS}")
    for name, ulps, error in ("log", 3, -21.41), ("log2", 2, -22), ("log10", 3, -24):
        yield function(
            f"__{name}f", "f", f"float({name}l(x))", ulps=ulps + HOST_ULPS, absolute=2 ** (error + 0.5)
        )
    yield function(
        "__powf",
        "ff",
        "float(exp2l(y * log2l(x)))",
        ulps="8 + 4 * fabs(y) * (1 + fabs(log2(fabs(x))))",
        domain="std::isnormal(x) && fabs(y) < 64",
    )
    yield function("__fdividef", "ff", "x / y", ulps=2, domain="fabs(y) >= 0x1p-126 && fabs(y) <= 0x1p126")
    yield function("fdividef", "ff", "x / y")
    yield function("fdivide", "dd", "x / y")
    yield function("__saturatef", "f", "x != x ? 0 : std::clamp(x, 0.0F, 1.0F) + 0.0F")


def rounded():
    arithmetic = {
        "add": "x + y",
        "sub": "x - y",
        "mul": "x * y",
        "div": "x / y",
        "rcp": "1 / x",
        "sqrt": "std::sqrt(x)",
    }
    for suffix, (mode, whole, enumerator) in ROUNDINGS.items():
        fused = in_mode(mode, "std::fma(x, y, z)")
        for name, text in arithmetic.items():
            for t in "fd":
                yield function(f"__{t}{name}_{suffix}", t * (2 if "y" in text else 1), in_mode(mode, text))
        for name, operands in ("__fmaf", "fff"), ("__fmaf_ieee", "fff"), ("__fma", "ddd"):
            yield function(f"{name}_{suffix}", operands, fused)
        yield Row("ddd", f"fma(x, y, z, {enumerator})", fused)
        for name in "add", "sub", "mul":
            yield Row("dd", f"d{name}(x, y, {enumerator})", in_mode(mode, arithmetic[name]))

        # These need compute capability 10.0.
        for name, more, first, second in [
            ("add", "", "x + y", "y + z"),
            ("mul", "", "x * y", "y * z"),
            ("fma", ", {z, x}", "std::fma(x, y, z)", "std::fma(y, z, x)"),
        ]:
            yield Row(
                "fff",
                f"pair(__f{name}2_{suffix}({{x, y}}, {{y, z}}{more}))",
                f"both({in_mode(mode, first)}, {in_mode(mode, second)})",
                runs_on_gpu=False,
            )

        yield function(f"__double2float_{suffix}", "d", in_mode(mode, "float(x)"))
        for word, letter in INTEGERS.items():
            for t in "fd":
                real = type_of(t)
                of_nan = "1ULL << 63" if letter in "qQ" else "1U << 31" if t == "d" else "0"
                reference = f"x != x ? {of_nan} : clamped<{type_of(letter)}>({whole}(x))"
                yield function(f"__{real}2{word}_{suffix}", t, reference)
                if t == "f" or letter in "qQ" or suffix == "rn":
                    yield function(f"__{word}2{real}_{suffix}", letter, in_mode(mode, f"{real}(1.0L * x)"))
            yield Row("d", f"double2{word}(x, {enumerator})", reference)
            yield Row(letter, f"{word}2double(x, {enumerator})", in_mode(mode, "double(1.0L * x)"))

    yield function("float2double", "f", "double(x)")
    yield function("__frsqrt_rn", "f", "float(1 / sqrtl(x))")
    for t in "fd":
        product = in_mode("FE_TONEAREST", "x * y")
        yield Row(t * 3, f"__{t}mul_rn(x, y) + z", f"{product} + z")
        yield Row(t * 3, f"__{t}add_rn(x * y, z)", f"{product} + z")
    for name, operand, result in [
        ("__float_as_int", "f", "i"), ("__float_as_uint", "f", "I"), ("__double_as_longlong", "d", "q"),
        ("__int_as_float", "i", "f"), ("__uint_as_float", "I", "f"), ("__longlong_as_double", "q", "d"),
    ]:  # fmt: skip
        yield function(name, operand, f"std::bit_cast<{type_of(result)}>(x)")
    yield function("__double2hiint", "d", "std::bit_cast<std::array<int, 2>>(x)[1]")
    yield function("__double2loint", "d", "std::bit_cast<std::array<int, 2>>(x)[0]")
    yield function("__hiloint2double", "ii", "std::bit_cast<double>(std::array{y, x})")


def constants(header):
    """Each that `header`, the host's math_constants.h, defines."""
    for name in re.findall(r"#define (CUDART_\w+)", header):
        yield Row("i", name)


def complex_numbers():
    for t, suffix, make in ("f", "f", "make_cuFloatComplex"), ("d", "", "make_cuDoubleComplex"):
        u, v = f"{make}(x, y)", f"{make}(z, x)"
        for name in "cuCreal", "cuCimag":
            yield Row(t + t, f"{name}{suffix}({u})")
        yield Row(t + t, f"pair(cuConj{suffix}({u}))")
        for name in "cuCadd", "cuCsub":
            yield Row(t * 3, f"pair({name}{suffix}({u}, {v}))")

        # The parts may cancel, so the error is relative to the modulus.
        domain = " && ".join(f"fabs({part}) > 1e-9 && fabs({part}) < 1e9" for part in "xyz")
        error = 2**-21 if t == "f" else 2**-50
        yield Row(t * 3, f"cuCabs{suffix}({u})", ulps=4, domain=domain)
        for name, more, modulus in [
            ("cuCmul", "", "hypot(x, y) * hypot(z, x)"),
            ("cuCfma", f", {u}", "hypot(x, y) * (hypot(z, x) + 1)"),
            ("cuCdiv", "", "hypot(x, y) / hypot(z, x)"),
        ]:
            yield Row(
                t * 3, f"pair({name}{suffix}({u}, {v}{more}))", absolute=f"{error} * {modulus}", domain=domain
            )
    yield Row("ff", "pair(cuComplexFloatToDouble(make_cuComplex(x, y)))")
    yield Row("dd", "pair(cuComplexDoubleToFloat(make_cuDoubleComplex(x, y)))")
