"""Reaches each of a GPU's schedules, on any device, and runs the same cases by the device's own plans."""

import numpy as np
import pytest
from support import assert_same, counting, planned_for, summary

import cupola


def softmax(xp, x, axis=-1):
    e = xp.exp(x - xp.max(x, axis=axis, keepdims=True))
    return e / xp.sum(e, axis=axis, keepdims=True)


def layer_norm(xp, x, gain):
    centred = x - xp.mean(x, axis=-1, keepdims=True)
    return centred / xp.sqrt(xp.mean(centred * centred, axis=-1, keepdims=True) + 1e-5) * gain


def nearest(xp, points, centres):
    return xp.argmin(xp.sum((points[:, None] - centres[None]) ** 2, axis=2), axis=1)


def stencil(xp, u):
    return (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) * 0.25


def running_max(xp, a):
    return np.maximum.accumulate(a) if xp is np else xp.cumulative_max(a)


def wrapped(xp, a, axis):
    first, rest = (a[:1], a[1:]) if axis == 0 else (a[:, :1], a[:, 1:])
    return xp.concat([rest, first], axis=axis)


def case(expected, function, *shapes, dtype="f4"):
    return pytest.param(
        expected, function, shapes, np.dtype(dtype), id=f"{expected[0]}-{dtype}-{shapes}".replace(" ", "")
    )


# What the plan must say, the expression, and its operands' shapes.
# fmt: off
CASES = [
    case(["by map", "4 lanes"], lambda xp, a, b: a * b + a, (4099,), (4099,)),
    case(["by map", "16 lanes"], lambda xp, a: a + 1, (5003,), dtype="u1"),
    case(["by map", "8 lanes"], lambda xp, a, b: a[1:] + b[:-1], (2051,), (2051,), dtype="f2"),
    case(["by map", "2 lanes"], lambda xp, a, b: a + b, (37, 6), (6,)),
    case(["by map", "1 lane"], lambda xp, a, b: a[::-1, :, ::2] * b, (5, 7, 9), (7, 1)),
    case(["by map", "1 lane"], stencil, (35, 71)),
    case(["by map"], lambda xp, a, b: xp.reshape(a.T + b, (-1,))[3:] * 2, (7, 9), (7,)),
    case(["by map", "4 lanes"], lambda xp, a: a[[4, -1, 0, 4]] + 1, (9, 64)),
    case(["by map"], lambda xp, a: xp.roll(a, (3, -70), axis=(0, 1)), (9, 64)),
    case(["by tiles"], lambda xp, a: a.T + 0, (70, 131)),
    case(["by tiles"], lambda xp, a, b: xp.permute_dims(a, (0, 2, 3, 1)) + b, (3, 20, 5, 9), (20,),
         dtype="u1"),
    case(["by tiles"], lambda xp, a, b: a.T * b.T + a[::-1], (67, 67), (67, 67), dtype="f8"),
    case(["by tiles", "8 items"], lambda xp, a: a.T + 0, (1100, 3)),
    case(["by tiles", "2 items"], lambda xp, a, b: a.mT - b.mT, (2, 300, 9), (300, 9), dtype="i8"),
    case(["by tiles", "16 items"], lambda xp, a: a.T + 0, (128, 64), dtype="f2"),
    case(["by rows", "1 x 256"], lambda xp, a: xp.sum(a, axis=1), (1000, 3)),
    case(["by rows", "4 lanes"], lambda xp, a: xp.sum(a * a, axis=1), (77, 100)),
    case(["by rows", "64 x 4"], lambda xp, a: xp.argmax(a, axis=1), (21, 401)),
    case(["by rows", "256 x 1"], lambda xp, a: xp.max(a, axis=1) - xp.min(a, axis=1), (17, 9001), dtype="i2"),
    case(["by rows", "split"], lambda xp, a, b: xp.sum((a - b) ** 2), (70001,), (70001,)),
    case(["by rows", "split"], lambda xp, a: xp.argmin(a, axis=1), (2, 30011), dtype="f8"),
    case(["by rows", "split"], lambda xp, a: xp.sum(a, axis=(0, 2)), (40, 2, 900), dtype="i1"),
    case(["by rows"], lambda xp, a: xp.argmax(a.T), (50, 60), dtype="f2"),
    case(["by rows"], lambda xp, a: xp.any(a > 3, axis=1) ^ xp.all(a > -4, axis=1), (50, 12)),
    case(["by rows", "2 passes", "in registers"], softmax, (37, 100)),
    case(["by rows", "2 passes", "3 items of 1 lane"], softmax, (300, 3)),
    case(["by rows", "2 passes", "1 item of 4 lanes"], layer_norm, (300, 4), (4,)),
    case(["2 kernels", "loops (90, 7)"], nearest, (90, 40), (7, 40)),
    case(["by rows", "in registers", "512 x 1"], layer_norm, (3, 4100), (4100,)),
    case(["by rows", "in registers", "2 items of 1 lane", "4 x 64"], softmax, (9500, 7)),
    case(["by rows", "in registers", "6 items of 4 lanes"], layer_norm, (90, 768), (768,)),
    case(["by rows", "in registers", "12 items of 2 lanes"], softmax, (13, 5350)),
    case(["by rows", "8 items of 1 lane", "32 x 8"], lambda xp, a: xp.sum(a, axis=1), (70, 525)),
    case(["by rows", "2 passes", "1024 x 1"], softmax, (2, 9001)),
    case(["by rows", "2 passes"], lambda xp, a: xp.std(a, axis=1, correction=1), (9, 333), dtype="f8"),
    case(["by rows", "in registers"], lambda xp, a: a - xp.mean(a), (1003,)),
    case(["by columns", "4 lanes"], lambda xp, a: xp.sum(a, axis=0), (50, 1000)),
    case(["by columns", "split"], lambda xp, a: xp.argmax(a, axis=0), (9001, 3)),
    case(["by columns", "split", "4 lanes"], lambda xp, a: a.mean(axis=0) + a.max(axis=0), (3000, 72)),
    case(["by columns", "256 x 1"], lambda xp, a: xp.prod(a, axis=1), (50, 3, 401), dtype="i4"),
    case(["by columns", "16 lanes"], lambda xp, a: xp.min(a, axis=0), (70, 64), dtype="u1"),
    case(["by columns", "unrolled"], nearest, (300, 16), (64, 16)),
    case(["by columns", "unrolled"], nearest, (9001, 3), (7, 3)),
    case(["by rows", "unrolled"], lambda xp, a: xp.sum(xp.max(a, axis=1)), (500, 6)),
    case(["by columns", "3 kernels"], lambda xp, a: softmax(xp, a, axis=0), (300, 40)),
    case(["by scan_lines"], lambda xp, a: xp.cumulative_sum(a, axis=1), (500, 7)),
    case(["by scan_lines"], lambda xp, a: xp.cumulative_sum(a * 2, axis=0), (45, 300), dtype="i2"),
    case(["by scan_tiles"], lambda xp, a: xp.cumulative_sum(a, axis=1), (9, 700), dtype="f2"),
    case(["by scan_tiles"], lambda xp, a: xp.cumulative_sum(a), (140_003,)),
    case(["by scan_tiles"], lambda xp, a: xp.cumulative_sum(a, axis=0), (5000, 3), dtype="i8"),
    case(["by scan_tiles"], lambda xp, a: xp.cumulative_sum(a), (2_200_001,), dtype="f8"),
    case(["by scan_tiles"], lambda xp, a, b: xp.cumulative_sum(a) * 2 + b, (70_003,), (70_003,)),
    case(["by scan_lines"], lambda xp, a: xp.cumulative_sum(a, axis=1) > a, (300, 9)),
    case(["by scan_tiles"], lambda xp, a: xp.cumulative_prod(xp.sign(a + 0.5)), (9_001,), dtype="f8"),
    case(["by scan_tiles"], lambda xp, a: running_max(xp, a + xp.arange(9000) // 99), (9000,), dtype="i1"),
    case(["by scan_tiles"], lambda xp, a: running_max(xp, a), (20_001,), dtype="i1"),
    case(["2 of its 2 parts"], lambda xp, a, b: xp.concat([a + 1, b * 2]) - 1, (1027,), (3000,)),
    case(["3 of its 3 parts"], lambda xp, a: xp.stack([a, -a, a[::-1]], axis=-1), (33, 5), dtype="f2"),
    case(["2 of its 2 parts"], lambda xp, a: xp.concat([a, a[1:] * 2]), (66_001,)),
    case(["4 of its 4 parts"], lambda xp, a: wrapped(xp, a, 0) + wrapped(xp, a, 1), (9, 40)),
    case(["2 kernels", "of its 200 parts"], lambda xp, a: xp.stack([row * 2 for row in a]), (200, 8)),
    case(["by matmul_tiles"], lambda xp, a, b: xp.maximum(a @ b + b[0], 0), (70, 33), (33, 67), dtype="i4"),
    case(["by matmul_tiles"], lambda xp, a, b: a @ b, (70, 33), (33, 131)),
    case(["by matmul_tiles"], lambda xp, a, b: a @ (b.mT + 1), (2, 1, 5, 19), (3, 66, 19), dtype="i4"),
    case(["by matmul_tiles"], lambda xp, a, b: a[::2] @ b, (9, 20), (20, 3), dtype="f2"),
]
# fmt: on


@pytest.mark.parametrize("own_plan", [False, True], ids=["gpu", "own"])
@pytest.mark.parametrize(("expected", "function", "shapes", "dtype"), CASES)
def test_schedule(expected, function, shapes, dtype, own_plan, context, rng):
    # Small whole numbers, whose sums are exact in any order.
    operands = [rng.integers(-4, 5, shape).astype(dtype) for shape in shapes]
    want = function(np, *operands)
    with context if own_plan else planned_for(2):
        got = function(cupola, *map(cupola.asarray, operands))
        plan = summary(got)
        assert own_plan or all(phrase in plan for phrase in expected), plan
        assert own_plan or plan.startswith("1 kernel") or "kernels" in str(expected) or "matmul" in plan, plan
        assert (got.shape, got.dtype) == (want.shape, want.dtype)
        if np.array_equal(want, np.round(want)):
            assert_same(got, want)
        else:
            np.testing.assert_allclose(got.numpy(), want, rtol=1e-5, atol=1e-6)


# fmt: off
SEVERAL = [
    case(["by map"], lambda xp, a, b: [a + b, a * b > 0, (a - b).astype("f2")], (4099,), (4099,)),
    case(["by tiles"], lambda xp, a: [a.T + 1, a.T * 2], (70, 131)),
    case(["by rows"], lambda xp, a: [xp.min(a), xp.argmax(a), xp.sum(a)], (70001,)),
    case(["by rows"], lambda xp, a: [xp.mean(a, axis=1), xp.var(a, axis=1)], (37, 64)),
    case(["by rows"], lambda xp, a: [a * 2, a - xp.max(a, axis=1, keepdims=True)], (300, 4)),
    case(["by columns"], lambda xp, a: [xp.min(a, axis=0), xp.max(a, axis=0)], (3000, 136)),
    case(["by scan_tiles"], lambda xp, a: [a * 2, xp.cumulative_sum(a * 2) + 1], (9001,)),
    case(["by matmul_tiles"], lambda xp, a: [z := a @ a, xp.maximum(z, 0)], (66, 66), dtype="i4"),
]
# fmt: on


@pytest.mark.parametrize("own_plan", [False, True], ids=["gpu", "own"])
@pytest.mark.parametrize(("expected", "function", "shapes", "dtype"), SEVERAL)
def test_a_schedule_stores_several_results(expected, function, shapes, dtype, own_plan, context, rng):
    operands = [rng.integers(-4, 5, shape).astype(dtype) for shape in shapes]
    with context if own_plan else planned_for(2) as chosen:
        results = function(cupola, *map(cupola.asarray, operands))
        assert own_plan or expected[0] in summary(results[-1])
        with counting(chosen) as counts:
            cupola.eval(*results)
        assert counts.launches == 1
        for got, want in zip(results, function(np, *operands), strict=True):
            assert_same(got, want)


@pytest.mark.parametrize("start", range(5))
def test_the_vector_width_follows_the_real_alignment(start):
    values = np.arange(1030, dtype=np.float32)
    with planned_for(2) as context:
        part = cupola.asarray(context.buffer("f32", 1030).upload(values)[start:])
        assert f"of {[4, 1, 2, 1, 4][start]} lane" in summary(cupola.sum(part))
        assert float(cupola.sum(part)) == values[start:].sum()
        part *= 2
        assert_same(part, values[start:] * 2)


@pytest.mark.parametrize("count", [2**31 + 5, 2**32 + 5])
def test_indices_are_right_past_32_bits(count):
    # Only the pages that are written are ever touched.
    x = cupola.empty(count, cupola.uint8)
    with planned_for(2):
        x[:: 2**28] = cupola.arange(count // 2**28 + 1)
        x[cupola.asarray([count - 1, -2])] = cupola.asarray([77, 78])
        spread = x[:: 2**28] + 0
        assert "64-bit" in summary(spread)
        assert spread.tolist() == list(range(count // 2**28 + 1))
        assert x[[-1, count - 2, 2**31]].tolist() == [77, 78, 8]
        assert cupola.arange(count)[-2:].tolist() == [count - 2, count - 1]


@pytest.mark.parametrize("count", [2**31 + 5, 2**32 + 5])
def test_whole_arrays_past_32_bits(count, gpu):
    x = (cupola.arange(count) % 251).astype(cupola.uint8).eval()
    assert int(cupola.sum(x)) == count // 251 * sum(range(251)) + sum(range(count % 251))
    x[-2] = 255
    assert int(cupola.argmax(x)) == count - 2
    assert int(cupola.cumulative_sum(x[::-1], dtype=cupola.uint8)[-1]) == int(cupola.sum(x)) % 256


def test_a_reduction_counts_past_32_bits():
    row = cupola.asarray(np.arange(2**16) % 2, cupola.uint8)
    assert int(cupola.sum(cupola.broadcast_to(row, (2**16 + 1, 2**16)))) == 2**31 + 2**15
