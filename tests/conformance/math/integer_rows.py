"""The rows for the integer, SIMD and DPX intrinsics. Their references are plain arithmetic."""

from row import Row, function

JOINED = "(uint64_t{y} << 32 | x)"


def scalar():
    for suffix, signed, unsigned, bits in ("", "i", "I", 32), ("ll", "q", "Q", 64):
        yield function("__popc" + suffix, unsigned, "std::popcount(x)")
        yield function("__clz" + suffix, signed, f"std::countl_zero(uint{bits}_t(x))")
        yield function("__ffs" + suffix, signed, "x == 0 ? 0 : 1 + std::countr_zero(uint64_t(x))")
        yield function(
            "__brev" + suffix,
            unsigned,
            f"sum_over({bits}, [&](int i) {{ return (x >> i & 1) << ({bits - 1} - i); }})",
        )
    for operand, count in ("S", 2), ("I", 4), ("Q", 8):
        reference = (
            f"sum_over({count}, [&](int i) {{ return (x >> 8 * i & 0xffULL) << 8 * ({count - 1} - i); }})"
        )
        yield function(f"__nv_bswap{8 * count}", operand, reference)
    yield Row("IIn", "__fns(x, y % 32, z)", "nth_set_bit(x, y % 32, z)")
    yield function(
        "__byte_perm",
        "III",
        f"sum_over(4, [&](int i) {{ return uint64_t(uint8_t({JOINED} >> (z >> 4 * i) % 8 * 8)) << 8 * i; }})",
    )
    for suffix, shift in ("", "z % 32"), ("c", "std::min(z, 32U)"):
        yield function("__funnelshift_l" + suffix, "III", f"{JOINED} >> (32 - {shift})")
        yield function("__funnelshift_r" + suffix, "III", f"{JOINED} >> {shift}")

    for prefix, word, wide in ("", "i", "q"), ("u", "I", "Q"):
        yield function(f"__{prefix}mulhi", word * 2, "__int128(x) * y >> 32")
        yield function(f"__{prefix}mul64hi", wide * 2, "(unsigned __int128)(x) * y >> 64")
        yield function(f"__{prefix}mul24", word * 2, "int64_t(x << 8 >> 8) * (y << 8 >> 8)")
        yield function(f"__{prefix}hadd", word * 2, "int64_t(floorl((0.0L + x + y) / 2))")
        yield function(f"__{prefix}rhadd", word * 2, "int64_t(ceill((0.0L + x + y) / 2))")
        yield function(f"__{prefix}sad", word * 2 + "I", "std::abs(int64_t(x) - y) + z")
        for name, bits, first, vector in (
            ("__dp4a", 8, 0, "char4"),
            ("__dp2a_lo", 16, 0, "short2"),
            ("__dp2a_hi", 16, 2, "short2"),
        ):
            product = f"field<{prefix}int{bits}_t>(x, i) * field<{prefix}int8_t>(y, i + {first})"
            reference = f"z + sum_over({32 // bits}, [&](int i) {{ return {product}; }})"
            yield function(name, word * 3, reference)
            yield Row(
                word * 3, f"{name}(low_bytes<{prefix}{vector}>(x), low_bytes<{prefix}char4>(y), z)", reference
            )

    for name in "min", "max":
        for signed in "ilq":
            unsigned = signed.upper()
            for operands in signed * 2, unsigned * 2, signed + unsigned, unsigned + signed:
                yield function(name, operands, f"std::{name}<decltype(x + y)>(x, y)")
        for prefix, operand in ("u", "I"), ("ll", "q"), ("ull", "Q"):
            yield function(prefix + name, operand * 2, f"std::{name}(x, y)")
    for name, operand in ("abs", "i"), ("abs", "l"), ("abs", "q"), ("labs", "l"), ("llabs", "q"):
        yield function(name, operand, "uint64_t(fabsl(x))")


def on_fields(name, count, field, text):
    """`text` is a function of the fields a, b and c, whose type is Field."""
    words = ", ".join(["x", "y", "z"][:count] + ["0"] * (3 - count))
    text = text.replace("Field", field)
    reference = f"each<{field}>({words}, [](int64_t a, int64_t b, int64_t c) {{ return {text}; }})"
    return function(name, ("i" if field == "int32_t" else "I") * count, reference)


def simd():
    for count in 2, 4:
        signed, unsigned = f"int{32 // count}_t", f"uint{32 // count}_t"
        for name, text in ("abs", "std::abs(a)"), ("neg", "-a"):
            yield on_fields(f"__v{name}{count}", 1, signed, text)
            yield on_fields(f"__v{name}ss{count}", 1, signed, f"clamped<Field>({text})")
        for name, text in ("add", "a + b"), ("sub", "a - b"), ("haddu", "(a + b) / 2"):
            yield on_fields(f"__v{name}{count}", 2, unsigned, text)

        comparisons = [("eq", unsigned, "=="), ("ne", unsigned, "!=")]
        for sign, field in ("s", signed), ("u", unsigned):
            comparisons += [
                (name + sign, field, test)
                for name, test in [("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">=")]
            ]
            for name, text in {
                f"add{sign}s": "clamped<Field>(a + b)",
                f"sub{sign}s": "clamped<Field>(a - b)",
                f"absdiff{sign}": "std::abs(a - b)",
                f"avg{sign}": "llround((a + b) / 2.0)",
                f"min{sign}": "std::min(a, b)",
                f"max{sign}": "std::max(a, b)",
            }.items():
                yield on_fields(f"__v{name}{count}", 2, field, text)
            distance = f"std::abs(field<{field}>(x, i) - field<{field}>(y, i))"
            yield function(
                f"__vsad{sign}{count}", "II", f"sum_over({count}, [&](int i) {{ return {distance}; }})"
            )
        for name, field, test in comparisons:
            yield on_fields(f"__vcmp{name}{count}", 2, field, f"a {test} b ? -1 : 0")
            yield on_fields(f"__vset{name}{count}", 2, field, f"a {test} b")


def dpx():
    for pick, test in ("min", "<="), ("max", ">="):
        for suffix, field in (
            ("s32", "int32_t"),
            ("u32", "uint32_t"),
            ("s16x2", "int16_t"),
            ("u16x2", "uint16_t"),
        ):
            chains = {
                f"{pick}3": f"std::{pick}({{a, b, c}})",
                f"add{pick}": f"std::{pick}<int64_t>(Field(a + b), c)",
            }
            for name, text in chains.items():
                yield on_fields(f"__vi{name}_{suffix}", 3, field, text)
            if suffix.startswith("s"):
                for name, text in {pick: f"std::{pick}(a, b)", **chains}.items():
                    yield on_fields(
                        f"__vi{name}_{suffix}_relu",
                        2 if name == pick else 3,
                        field,
                        f"std::max<int64_t>({text}, 0)",
                    )

            chosen = on_fields("", 2, field, f"std::{pick}(a, b)")
            is_pair = suffix.endswith("x2")
            call = f"__vib{pick}_{suffix}(x, y, {'&q, &p' if is_pair else '&p'})"
            holds = [f"field<{field}>(x, {i}) {test} field<{field}>(y, {i})" for i in range(1 + is_pair)]
            yield Row(chosen.operands, call, chosen.reference)
            yield Row(
                chosen.operands,
                f"({call}, both(p, {'q' if is_pair else 'p'}))",
                f"both({holds[0]}, {holds[-1]})",
            )


def integers():
    yield from scalar()
    yield from simd()
    yield from dpx()
