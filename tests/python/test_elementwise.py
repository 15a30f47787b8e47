"""Each element operation on each type, over edge values, against NumPy."""

import itertools
import operator

import ml_dtypes
import numpy as np
import pytest
from support import FLOATS, TYPES, assert_same, counting, edge_values

import cupola

EXACT_UNARY = """abs negative positive sign square sqrt floor ceil round trunc isnan isinf isfinite
    signbit logical_not bitwise_invert"""
ROUNDED_UNARY = "exp expm1 log log1p log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh"
EXACT_BINARY = """add subtract multiply divide floor_divide remainder minimum maximum equal not_equal less
    less_equal greater greater_equal logical_and logical_or logical_xor bitwise_and bitwise_or bitwise_xor
    bitwise_left_shift bitwise_right_shift copysign"""
ROUNDED_BINARY = "pow atan2 hypot logaddexp"
ULPS = 4
BFLOAT16 = np.dtype(ml_dtypes.bfloat16)


def evaluate_together(results):
    """Those of one type share a kernel, which spares a compile for each."""
    values = {}
    for dtype in {result.dtype for result in results.values()}:
        names = [name for name, result in results.items() if result.dtype == dtype]
        merged = results[names[0]][None]
        which = cupola.arange(len(names)).reshape(-1, *[1] * (merged.ndim - 1))
        for number, name in enumerate(names[1:], 1):
            merged = cupola.where(which == number, results[name], merged)
        values |= zip(names, merged.numpy(), strict=True)
    return values


def compare(exact, rounded, *operands):
    arrays = [cupola.asarray(operand) for operand in operands]
    results, wanted = {}, {}
    for name in [*exact.split(), *rounded.split()]:
        given = list(operands)
        if name == "pow" and given[1].dtype.kind == "i":
            given[1] = np.maximum(given[1], 0)  # NumPy refuses the others
        try:
            wanted[name] = getattr(np, name)(*given)
        except TypeError:
            with pytest.raises(TypeError, match=name):
                getattr(cupola, name)(*arrays)
            continue
        results[name] = getattr(cupola, name)(*(arrays if name != "pow" else map(cupola.asarray, given)))
        if name == "round" and operands[0].dtype == bool:
            wanted[name] = operands[0]  # the standard keeps the type
        assert results[name].dtype == wanted[name].dtype, name
        if name in rounded.split() and wanted[name].dtype.kind == "f":
            wanted[name] = getattr(np, name)(
                *(each.astype(wanted[name].dtype).astype(np.longdouble) for each in given)
            ).astype(wanted[name].dtype)

    for name, got in evaluate_together(results).items():
        if name in rounded.split() and got.dtype.kind == "f":
            info = np.finfo(got.dtype)
            if name == "hypot":  # within an ulp of the largest value, a GPU may overflow
                got, wanted[name] = np.minimum(got, info.max), np.minimum(wanted[name], info.max)
            floor = info.eps if name == "logaddexp" else info.smallest_subnormal  # its terms may cancel
            np.testing.assert_allclose(
                got, wanted[name], ULPS * float(info.eps), ULPS * float(floor), err_msg=name
            )
            continue
        np.testing.assert_array_equal(got, wanted[name], err_msg=name)
        if got.dtype.kind == "f" and name not in ("minimum", "maximum"):
            assert (np.signbit(got) == np.signbit(wanted[name]))[~np.isnan(got)].all(), name


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_one_operand(dtype):
    compare(EXACT_UNARY, ROUNDED_UNARY, edge_values(dtype))


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_two_operands(dtype):
    compare(EXACT_BINARY, ROUNDED_BINARY, edge_values(dtype)[:, None], edge_values(dtype))


def test_bfloat16_computes_in_float32_and_rounds_each_result(rng):
    a, b = rng.normal(size=(2, 500)).astype(BFLOAT16)
    x, y = cupola.asarray(a), cupola.asarray(b)
    assert_same(cupola.sqrt(abs(x * y + x)) / y, np.sqrt(abs(a * b + a)) / b)


@pytest.mark.parametrize(("name", "low", "high"), [("exp", -104, 89), ("tanh", -10, 10), ("log", 0, 4)])
def test_the_commonest_functions_are_accurate_throughout(name, low, high, rng):
    every_size = rng.integers(0, 2**32, 200_000, np.uint32).view(np.float32)
    values = np.concatenate([np.linspace(low, high, 200_001, dtype=np.float32), every_size])
    want = getattr(np, name)(values.astype(np.float64))
    got = getattr(cupola, name)(values).numpy()
    finite = np.isfinite(want.astype(np.float32))
    np.testing.assert_array_equal(got[~finite], want.astype(np.float32)[~finite])
    assert (abs(got - want) / np.spacing(abs(want).astype(np.float32)))[finite].max() <= 3


def test_types_promote_as_in_numpy():
    for a, b in itertools.product(TYPES, TYPES):
        x, y = cupola.ones(1, a), cupola.ones(1, b)
        for name in "add", "divide", "atan2", "floor_divide", "less":
            assert (
                getattr(cupola, name)(x, y).dtype == getattr(np, name)(np.ones(1, a), np.ones(1, b)).dtype
            ), (name, a, b)
        assert cupola.result_type(a, b) == np.result_type(a, b) == (x * b.type(1)).dtype
        assert cupola.can_cast(a, b) == np.can_cast(a, b)
    for dtype, number in itertools.product(TYPES, [True, 2, 2.5]):
        for op in operator.add, operator.truediv, operator.mul:
            assert op(number, cupola.ones(1, dtype)).dtype == op(number, np.ones(1, dtype)).dtype
        assert cupola.result_type(dtype, number) == np.result_type(dtype, number)
    assert cupola.result_type(cupola.float16, cupola.bfloat16) == cupola.float32
    assert cupola.result_type(cupola.int8, cupola.bfloat16) == cupola.bfloat16


def test_integers_compare_by_their_true_values():
    signed, unsigned = edge_values(np.dtype("i8"))[:, None], edge_values(np.dtype("u8"))
    compare("less equal greater_equal", "", signed, unsigned)
    compare("less not_equal", "", unsigned, signed)
    small = np.array([0, 200, 255], np.uint8)
    assert_same(cupola.asarray(small) > -1, small > -1)
    assert_same(cupola.asarray(small) == 456, small == 456)


def test_a_number_that_does_not_fit_is_refused_unless_the_result_is_a_float():
    x = cupola.ones(2, cupola.uint8)
    for number in 256, -1, 2**70:
        with pytest.raises(OverflowError, match="does not fit"):
            x + number
    assert_same(x / 256, np.ones(2) / 256)
    assert_same(cupola.ones(2) * 10**20, np.ones(2) * 10**20)
    assert_same(cupola.ones(2, cupola.float16) * 70000, np.full(2, np.inf, np.float16))


@pytest.mark.parametrize("power", [3, 4.0])
def test_a_small_power_is_multiplied_out(power):
    x = np.concatenate([np.linspace(-9, 9, 1001), [-0.0, np.inf, -np.inf, np.nan, 1e30, 1e-30]])
    for given in x.astype(np.float32), x, np.arange(-99, 99):
        result = cupola.asarray(given) ** power
        assert "power(" not in result.explain()
        with np.errstate(over="ignore"):
            np.testing.assert_allclose(result, given**power, rtol=3e-7)


def test_integer_powers_below_zero():
    with pytest.raises(ValueError, match="negative power"):
        cupola.arange(3) ** -1
    assert (cupola.asarray([1, -1, -1, 2, 0]) ** cupola.asarray([-5, -2, -3, -1, -1])).tolist() == [
        1,
        1,
        -1,
        0,
        0,
    ]


def test_where_clip_and_log_take_scalars_anywhere():
    a = np.array([-3, 0.5, np.nan, 8], np.float32)
    x = cupola.asarray(a)
    assert_same(cupola.where(x > 0, x, 2), np.where(a > 0, a, 2))
    assert_same(cupola.where(x, 1, 2.5), np.where(a, 1, 2.5))
    assert_same(cupola.where(False, x, -x), -a)
    for bounds in (0, 1), (None, 1), (0, None), (None, None), (2, 1):
        assert_same(cupola.clip(x, *bounds), np.clip(a, *bounds))
    assert cupola.clip(cupola.asarray([0, 255], cupola.uint8), -5, 300).tolist() == [0, 255]
    np.testing.assert_allclose(cupola.log(x, 2).numpy(), np.log2(a), rtol=1e-6)
    assert_same(cupola.add(1, 2.5), np.float64(3.5))


@pytest.mark.parametrize("source", [*TYPES, BFLOAT16], ids=str)
def test_casts(source):
    values = edge_values(np.dtype("f4")).astype(source) if source == BFLOAT16 else edge_values(source)
    got = evaluate_together(
        {
            target: cupola.asarray(values).astype(target)
            for target in map(np.dtype, ["?", "i1", "u4", "i8", "f2", "f4"])
        }
    )
    for target, result in got.items():
        if source.kind in "fV" and target.kind in "iu":
            info = np.iinfo(target)
            want = [
                0 if value != value else int(min(max(value, info.min), info.max))
                for value in map(float, values)
            ]
            assert result.tolist() == want
        else:
            np.testing.assert_array_equal(
                result, values.astype(np.float32 if source == BFLOAT16 else source).astype(target)
            )


@pytest.mark.parametrize("name", ["float8_e4m3fn", "float8_e5m2", "float6_e2m3fn", "float4_e2m1fn"])
def test_the_narrowest_floats_are_stored_and_cast_only(name):
    dtype = getattr(ml_dtypes, name)
    largest = float(ml_dtypes.finfo(dtype).max)
    values = np.linspace(-largest, largest, 999, dtype=np.float32)
    narrow = cupola.asarray(values).astype(dtype)
    assert_same(narrow[::-1].astype(cupola.float32), values[::-1].astype(dtype).astype(np.float32))
    assert narrow.numpy().tobytes() == values.astype(dtype).tobytes()
    with pytest.raises(TypeError, match=r"add: cannot take e\dm\d \(999,\).*astype"):
        narrow + 1


def test_tf32_keeps_ten_bits():
    assert cupola.asarray([1 + 2**-10, 1 + 2**-12]).astype(cupola.tf32).tolist() == [1 + 2**-10, 1]


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_fusing_changes_no_bit(dtype, rng):
    a, b, c = rng.normal(size=(3, 1001)).astype(dtype)
    x, y, z = map(cupola.asarray, (a, b, c))
    assert_same(x * y + z, a * b + c)
    fused = cupola.log(cupola.exp(cupola.tanh(x * y + z)) + 1)
    stepwise = cupola.log((cupola.exp(cupola.tanh((x * y + z).eval()).eval()).eval() + 1).eval())
    assert fused.numpy().tobytes() == stepwise.numpy().tobytes()


def test_shapes_and_types_fail_at_the_call_by_name():
    with pytest.raises(ValueError, match=r"^add: shapes \(3, 4\) and \(5,\) do not broadcast$"):
        cupola.ones((3, 4)) + cupola.ones(5)
    with pytest.raises(
        TypeError, match=r"^bitwise_and: cannot take f64 \(3,\) and 1: it is not defined for f64$"
    ):
        cupola.ones(3) & 1
    with pytest.raises(TypeError, match=r"floor: .*c128"):
        cupola.floor(cupola.ones(3) * 1j)


def test_an_operation_of_the_users_own_fuses(rng):
    softplus = cupola.unary_op("softplus", cupola.float32, cupola.float32, "return log1pf(expf(n));")
    gap = cupola.binary_op("gap", cupola.float32, cupola.float32, "return fabsf(lhs - rhs); // no newline")
    a = rng.normal(size=(5, 70)).astype(np.float32)
    x = cupola.asarray(a)
    with counting() as counts:
        got = cupola.sum(gap(softplus(x * 2), 1), axis=1).numpy()
    np.testing.assert_allclose(got, abs(np.logaddexp(0, a * 2) - 1).sum(1), rtol=1e-5)
    assert counts.launches == 1
    with pytest.raises(TypeError, match=r"softplus: cannot take f64 \(2,\): it takes f32"):
        softplus(cupola.ones(2))
    with pytest.raises(TypeError, match="gap: takes 2 operands, but got 1"):
        gap(x)


def test_operations_of_one_name_stay_distinct_and_a_name_is_never_code():
    name = 'f"\n#error */ int x; \\'
    first, second = (cupola.unary_op(name, "i32", "f16", f"return n * {factor};") for factor in (2, 3))
    x = cupola.arange(3, dtype=cupola.int8)
    assert (first(x).tolist(), second(x).tolist(), (first(x) + second(x)).tolist()) == (
        [0, 2, 4],
        [0, 3, 6],
        [0, 5, 10],
    )


def test_an_error_in_a_body_shows_its_line():
    broken = cupola.unary_op("broken", "f32", "f32", "float twice = 2 * n;\nreturn twice + oops;")
    with pytest.raises(cupola.CompileError, match=r"broken\.body[:(]2[^\0]*return twice \+ oops;"):
        broken(cupola.ones(2, "f32"))
    with pytest.raises(cupola.CompileError, match="return"):
        cupola.unary_op("silent", "f32", "f32", "n += 1;")(cupola.ones(2, "f32"))


def test_several_operands_promote_as_in_numpy():
    arrays = [np.ones(2, dtype) for dtype in ("i1", "u1", "f2")]
    on_device = [cupola.asarray(each) for each in arrays]
    assert cupola.result_type(*on_device) == np.result_type(*arrays) == np.float16
    assert_same(cupola.clip(*on_device), np.clip(*arrays))
    assert_same(cupola.concat(on_device), np.concat(arrays))
