"""Reductions, running sums and matrix products."""

import itertools
import math

import ml_dtypes
import numpy as np
import pytest
from support import TYPES, assert_close, assert_same, planned_for, summary

import cupola

NAMES = ["sum", "prod", "min", "max", "mean", "var", "std", "all", "any", "argmin", "argmax"]


def test_results_have_numpys_types_and_shapes():
    for dtype, name, keepdims in itertools.product(TYPES, NAMES, [False, True]):
        for axis in [None, 1, -3] + ([] if name.startswith("arg") else [(), (2, 0)]):
            want = getattr(np, name)(np.ones((2, 1, 3), dtype), axis=axis, keepdims=keepdims)
            got = getattr(cupola, name)(cupola.ones((2, 1, 3), dtype), axis=axis, keepdims=keepdims)
            assert (got.shape, got.dtype) == (want.shape, want.dtype), (name, dtype, axis)
        assert cupola.cumulative_sum(cupola.ones(2, dtype)).dtype == np.cumsum(np.ones(2, dtype)).dtype


@pytest.mark.parametrize("name", NAMES)
def test_values(name, rng):
    a = rng.normal(1, 0.5, (5, 6, 7))
    for axis in None, 1:
        assert_close(getattr(cupola.asarray(a), name)(axis), getattr(a, name)(axis), 1e-12, 0)


def test_over_no_elements():
    empty = cupola.ones((0, 2))
    assert [getattr(cupola, name)(empty, axis=0).tolist() for name in ("sum", "prod", "all", "any")] == [
        [0, 0],
        [1, 1],
        [True, True],
        [False, False],
    ]
    assert math.isnan(cupola.mean(empty)) and math.isnan(cupola.var(cupola.ones(1), correction=1))
    for name in "max", "min", "argmax", "argmin":
        with pytest.raises(ValueError, match=rf"{name}: shape \(0, 2\) has no elements"):
            getattr(cupola, name)(empty, axis=0)
    assert cupola.max(empty, axis=1).shape == (0,)


@pytest.fixture(params=["own", "gpu"])
def plans(request, context):
    with context if request.param == "own" else planned_for(2):
        yield


def test_argmax_gives_the_first_nan_or_else_the_first_of_a_tie(plans):
    a = np.zeros((4, 40_000), np.float32)
    a[0, [39_000, 700, 701]] = 5
    a[1, [30_001, 20_002]], a[1, 5] = np.nan, np.inf
    a[2] = -np.inf
    a[3, 0] = -0.0
    for values, axis in (a, 1), (a.T.copy(), 0):
        for name in "argmax", "argmin", "max":
            assert_same(getattr(cupola, name)(values, axis=axis), getattr(np, name)(values, axis=axis))


def test_float_sums_keep_pairwise_accuracy_and_repeat(plans, rng):
    a = (rng.random(2**21) + 0.1).astype(np.float32)
    x, exact = cupola.asarray(a), a.astype(np.float64)
    for function in (
        lambda xp, v: xp.sum(v),
        lambda xp, v: xp.sum(v.reshape(-1, 2), axis=0),
        lambda xp, v: xp.cumulative_sum(v[: 2**19]),
        lambda xp, v: xp.cumulative_sum(v.reshape(-1, 64), axis=0),
    ):
        first = function(cupola, x).numpy()
        np.testing.assert_allclose(first, function(np, exact), rtol=4e-7)
        assert function(cupola, x).numpy().tobytes() == first.tobytes()


def test_infinities_pass_through_a_compensated_sum(plans):
    a = np.ones((3, 5000), np.float32)
    a[0, 7], a[1, [7, 4000]], a[2, :2] = np.inf, [np.inf, -np.inf], 3e38
    assert_same(cupola.sum(a, axis=1), a.sum(1))
    assert_same(cupola.cumulative_sum(a.T, axis=0), a.T.cumsum(0))


def test_16_bit_floats_add_in_float32():
    assert float(cupola.sum(cupola.ones(5000, cupola.float16))) == 5000
    assert float(cupola.mean(cupola.full(100_000, 100, cupola.float16))) == 100
    assert float(cupola.sum(cupola.ones(1024, cupola.bfloat16))) == 1024


def test_variance_survives_a_large_mean(rng):
    a = (rng.normal(size=100_000) + 1e4).astype(np.float32)
    assert float(cupola.var(a, correction=1)) == pytest.approx(a.astype(np.float64).var(ddof=1), rel=1e-5)


def test_a_chosen_type_and_an_initial_zero():
    a = np.full((2, 200), 3, np.uint8)
    assert_same(cupola.sum(a, axis=1, dtype=cupola.uint8), a.sum(1, np.uint8))
    assert_same(
        cupola.cumulative_sum(a, axis=1, dtype="f32", include_initial=True),
        np.cumulative_sum(a, axis=1, dtype="f4", include_initial=True),
    )
    assert cupola.cumulative_sum(cupola.ones(0), include_initial=True).tolist() == [0]


def test_a_bad_axis_names_the_operation_and_the_shape():
    x = cupola.ones((2, 3))
    for kind in IndexError, ValueError:
        with pytest.raises(kind, match=r"^sum: axis 2 is out of range for shape \(2, 3\)$"):
            cupola.sum(x, axis=2)
    with pytest.raises(ValueError, match="mean: axis -1 is listed twice"):
        cupola.mean(x, axis=(1, -1))
    with pytest.raises(IndexError, match="out of range"):
        cupola.sum(x, axis=2**32)
    with pytest.raises(TypeError, match="expected an integer, but got float"):
        cupola.sum(x, axis=1.0)


SHAPES = [
    ((5,), (5,)),
    ((4, 5), (5,)),
    ((5,), (2, 5, 3)),
    ((4, 1), (1, 3)),
    ((4, 0), (0, 3)),
    ((2, 3, 4, 5), (5, 6)),
    ((2, 1, 4, 5), (3, 5, 6)),
    ((4, 5), (3, 5, 6)),
]


@pytest.mark.parametrize(("left", "right"), SHAPES, ids=str)
def test_matmul_with_vectors_batches_and_broadcasts(left, right, rng):
    a, b = rng.integers(-4, 5, left).astype(np.float32), rng.integers(-4, 5, right).astype(np.float32)
    assert_same(cupola.asarray(a) @ b, a @ b)


@pytest.mark.parametrize(
    "dtype",
    [bool, np.int8, np.float16, ml_dtypes.bfloat16, np.float32, np.float64],
    ids=lambda each: np.dtype(each).name,
)
def test_matmul_takes_any_view(dtype, rng, context):
    a = rng.integers(-2, 3, (40, 40)).astype(dtype)
    x = cupola.asarray(a)
    for left, right in [
        (np.s_[:, :], np.s_[:, :]),
        (np.s_[1:, 3:], np.s_[3:, 1:-2]),
        (np.s_[::-1, ::2], np.s_[:20]),
    ]:
        assert_same(x[left] @ x[right], (a[left] @ a[right]).astype(dtype))
        assert_same(x.T[left] @ x.T[right], (a.T[left] @ a.T[right]).astype(dtype))
    assert ("by library" in summary(x @ x)) == (context.device.is_gpu and dtype not in (bool, np.int8))


def test_matmul_refuses_by_shape():
    with pytest.raises(ValueError, match=r"matmul: shapes \(2, 3\) and \(2, 3\) differ"):
        cupola.ones((2, 3)) @ cupola.ones((2, 3))
    with pytest.raises(ValueError, match="batches that do not broadcast"):
        cupola.ones((2, 3, 3)) @ cupola.ones((4, 3, 3))
    with pytest.raises(ValueError, match="must each have an axis"):
        cupola.ones(3) @ 2


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("own_plan", [False, True])
def test_a_product_overflows_only_where_its_result_does(dtype, own_plan, context):
    tiny, huge = np.finfo(dtype).smallest_subnormal, np.finfo(dtype).max
    with context if own_plan else planned_for(2):
        for count in 200, 100_000:
            factors = np.tile(np.array([4, 0.25], dtype), count)
            assert_same(cupola.prod(cupola.asarray(factors)), dtype(1))
            assert_same(
                cupola.prod(cupola.asarray(np.stack([factors, -factors], 1)), axis=0), np.ones(2, dtype)
            )
        rows = [
            [tiny, 2, 4],
            [tiny, 0.25, 1],
            [huge, 2, -1],
            [0, np.inf, 1],
            [-0.0, 3, 1],
            [np.nan, 0, 1],
            [3, -5, 7],
        ]
        assert_same(
            cupola.prod(cupola.asarray(np.array(rows, dtype)), axis=1), np.prod(np.array(rows, dtype), axis=1)
        )
