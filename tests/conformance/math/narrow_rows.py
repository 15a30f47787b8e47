"""The rows for the floats of 16 bits and fewer. Their references need the toolkit."""

from row import INTEGERS, ROUNDINGS, Row, call, function, in_mode, type_of

CASTS = ["float", "bool", "char", "signed char", "unsigned char", *map(type_of, "sSiIlLqQ")]


def cast(type_name, text):
    return f"static_cast<{type_name}>({text})"


def conversions(t, word):
    one, two = type_of(t), t.upper()
    for suffix, (mode, whole, _) in ROUNDINGS.items():
        yield function(f"__float2{word}_{suffix}", "f")
        for name, letter in {"short": "s", "ushort": "S", **INTEGERS}.items():
            # The toolkit's host code lacks most modes. Two roundings in one direction are like one.
            twice = f"__float2{word}_{suffix}({in_mode(mode, 'float(1.0L * x)')})"
            yield function(
                f"__{name}2{word}_{suffix}", letter, None if suffix == "rn" else twice, needs_toolkit=True
            )
            truncated = f"__{word}2{name}_rz(__float2{word}({whole}(float(x))))"
            yield function(f"__{word}2{name}_{suffix}", t, truncated, needs_toolkit=True)
    for name, operand in {
        "__float2{}": "f", "__double2{}": "d", "__short_as_{}": "s", "__ushort_as_{}": "S",
        "__{}2float": t, "__{}2char_rz": t, "__{}2uchar_rz": t, "__{}_as_short": t, "__{}_as_ushort": t,
        "__low2{}": two, "__high2{}": two, "__low2float": two, "__high2float": two,
    }.items():  # fmt: skip
        yield function(name.format(word), operand)
    for name, operands in {
        "make_{0}2": t + t, "__halves2{0}2": t + t, "__{0}2{0}2": t, "__float2{0}2_rn": "f",
        "__low2{0}2": two, "__high2{0}2": two, "__lows2{0}2": two + two, "__highs2{0}2": two + two,
        "__lowhigh2highlow": two, "__{0}22float2": two, "__floats2{0}2_rn": "ff",
    }.items():  # fmt: skip
        yield Row(operands, f"pair({call(name.format(word), operands)})")
    yield Row("ff", f"pair(__float22{word}2_rn(make_float2(x, y)))")
    for operand in "fdsSiIlLqQ" + ("b" if t == "h" else "h"):
        yield Row(operand, f"{one}(x)")
    for target in CASTS:
        yield Row(t, cast(target, "x"))
    # The toolkit defines these for nvcc, and not for NVRTC.
    for name in "ZERO", "NEG_ZERO", "MIN_DENORM", "ONE", "MAX_NORMAL", "INF", "NAN":
        yield Row(t, f"CUDART_{name}_{'FP16' if t == 'h' else 'BF16'}", runs_on_gpu=False)


def with_twin(t, name, twin, count, reference=None, **details):
    """A function of `count` values, and its twin for pairs."""
    yield function(name, t * count, reference and reference.format(""), needs_toolkit=True, **details)
    of_pairs = reference and f"both({reference.format('.x')}, {reference.format('.y')})"
    yield Row(t.upper() * count, f"pair({call(twin, t * count)})", of_pairs, needs_toolkit=True, **details)


def arithmetic(t, word):
    two = t.upper()
    for name in "__hadd", "__hsub", "__hmul":
        for suffix in "", "_rn", "_sat":
            yield from with_twin(t, name + suffix, f"{name}2{suffix}", 2)
    for name in "__hmin", "__hmax":
        yield from with_twin(t, name, name + "2", 2)
        # The toolkit's host code for these does not order the zeros, though its device code does.
        reference = "__hisnan(x{0}) ? x{0} : __hisnan(y{0}) ? y{0} : " + name + "(x{0}, y{0})"
        yield from with_twin(t, name + "_nan", name + "2_nan", 2, reference)
    yield from with_twin(t, "__hdiv", "__h2div", 2)
    for name in "__hneg", "__habs", "__hisnan":
        yield from with_twin(t, name, name + "2", 1)
    yield function("__hisinf", t)

    # The toolkit has no host code for the rest.
    def fma(x, y, z):
        return f"__double2{word}(odd_fma(float({x}), float({y}), float({z})))"

    fused, zero = fma("x{0}", "y{0}", "z{0}"), f"__float2{word}(0)"
    for suffix, reference in [
        ("", fused),
        ("_sat", f"__hmin(__hmax({fused}, {zero}), __float2{word}(1))"),
        ("_relu", f"__hisnan({fused}) ? {fused} : __hmax({fused}, {zero})"),
    ]:
        yield from with_twin(t, "__hfma" + suffix, "__hfma2" + suffix, 3, reference)
    real, imaginary = (
        fma("-x.y", "y.y", fma("x.x", "y.x", "z.x")),
        fma("x.y", "y.x", fma("x.x", "y.y", "z.y")),
    )
    yield Row(two * 3, "pair(__hcmadd(x, y, z))", f"both({real}, {imaginary})", needs_toolkit=True)

    functions = {name: (name, 0) for name in ["ceil", "floor", "trunc", "rint"]}
    functions |= {name + base: (name + base, 1) for name in ("exp", "log") for base in ("", "2", "10")}
    functions |= {name: (name, 1) for name in ("sin", "cos", "tanh", "sqrt")}
    functions |= {"rsqrt": ("1 / sqrt", 1), "rcp": ("1 / ", 1), "tanh_approx": ("tanh", 4)}
    for name, (exact, ulps) in functions.items():
        reference = f"__double2{word}({exact}(double(float(x{{0}}))))"
        yield from with_twin(t, "h" + name, "h2" + name, 1, reference, ulps=ulps)


def comparisons(t):
    for relation in "eq", "ne", "lt", "le", "gt", "ge":
        for name in relation, relation + "u":
            yield from with_twin(t, f"__h{name}", f"__h{name}2", 2)
            yield function(f"__h{name}2_mask", t.upper() * 2)
            yield function(f"__hb{name}2", t.upper() * 2)


def operators(t):
    for operand, result in (t, "result_of"), (t.upper(), "pair"):
        for sign in "+-*/":
            yield Row(operand * 2, f"{result}(x {sign} y)")
            yield Row(operand * 2, f"(r = x, {result}(r {sign}= y))")
        for text in "+r", "-r", "++r", "--r", "r++", "(r--, r)":
            yield Row(operand, f"(r = x, {result}({text}))")
        for sign in "==", "!=", "<", "<=", ">", ">=":
            yield Row(operand * 2, f"x {sign} y")


def sixteen_bits(t, word):
    yield from conversions(t, word)
    yield from arithmetic(t, word)
    yield from comparisons(t)
    yield from operators(t)


def tiny_types():
    """Codes are compared by their values, since NaN has several."""
    for bits, formats in (8, "e4m3 e5m2 e8m0"), (6, "e2m3 e3m2"), (4, "e2m1"):
        for name in formats.split():
            one, two, four = (f"__nv_fp{bits}{count}_{name}" for count in ("", "x2", "x4"))
            # The types share their code, so one of them takes every conversion.
            is_thorough = name == "e4m3"
            for operand in "fdhbsSiIlLqQ" if is_thorough else "fdq":
                yield Row(operand, f"float({one}(x))")
            for target in (
                [*CASTS, "double", "__half", "__nv_bfloat16"] if is_thorough else ["float", "int", "__half"]
            ):
                yield Row("i", cast(target, f"low_bytes<{one}>(x & {2**bits - 1})"))
            pairs = [("ff", "make_float2(x, y)"), ("dd", "make_double2(x, y)"), ("H", "x"), ("B", "x")]
            for operands, text in pairs if is_thorough else pairs[:1]:
                yield Row(operands, f"pair({cast('float2', f'{two}({text})')})")
            yield Row("ff", f"pair({cast('__half2', f'{two}(make_float2(x, y))')})")
            fours = [("fff", "make_float4(x, y, y, z)"), ("HH", "x, y"), ("BB", "x, y")]
            for operands, text in fours if is_thorough else fours[:1]:
                yield Row(operands, f"ends({cast('float4', f'{four}({text})')})")
            yield Row("fff", f"{four}(make_float4(x, y, z, x)).__x", domain="x == x && y == y && z == z")


def tiny_functions():
    sources = {
        "float": ("f", "float2", "ff", "make_float2(x, y)"),
        "double": ("d", "double2", "dd", "make_double2(x, y)"),
        "halfraw": ("h", "halfraw2", "H", "x"),
        "bfloat16raw": ("b", "bfloat16raw2", "B", "x"),
    }
    saturations = "__NV_NOSAT", "__NV_SATFINITE"
    modes = [mode for _, _, mode in ROUNDINGS.values()]
    targets = [("fp8", f"{how}, {kind}", kind) for kind in ("__NV_E4M3", "__NV_E5M2") for how in saturations]
    targets += [
        (target, f"{kind}, {mode}", kind)
        for target, kind in [("fp6", "__NV_E2M3"), ("fp6", "__NV_E3M2"), ("fp4", "__NV_E2M1")]
        for mode in modes[:2]
    ]
    for source, (operand, twin, operands, text) in sources.items():
        for target, how, kind in targets:
            yield Row(
                operand,
                f"__half(__nv_cvt_{target}_to_halfraw(__nv_cvt_{source}_to_{target}(x, {how}), {kind}))",
            )
        for target, how, kind in {target[0]: target for target in targets}.values():
            code = f"__nv_cvt_{twin}_to_{target}x2({text}, {how})"
            yield Row(operands, f"pair(__half2(__nv_cvt_{target}x2_to_halfraw2({code}, {kind})))")
        if source == "halfraw":
            continue
        for how in (f"{saturation}, {mode}" for saturation in saturations for mode in modes[1:3]):
            yield Row(operand, f"__nv_cvt_{source}_to_e8m0(x, {how})")
        yield Row(operands, f"__nv_cvt_{twin.replace('16raw2', '162raw')}_to_e8m0x2({text}, {how})")
    yield Row("i", "__nv_bfloat16(__nv_cvt_e8m0_to_bf16raw(x))")
    yield Row("i", "pair(__nv_bfloat162(__nv_cvt_e8m0x2_to_bf162raw(x)))")
