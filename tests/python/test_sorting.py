"""Sorting, masks and tallies at the sizes that reach each of a GPU's kernels, which the host can run too."""

import numpy as np
import pytest
from support import TYPES, assert_same, edge_values, planned_for

import cupola


@pytest.fixture(params=["own plans", "a small GPU's plans"])
def device(request, context):
    return context if request.param == "own plans" else planned_for(1)


def drawn(rng, shape, dtype):
    """With many ties, and each special value."""
    dtype = np.dtype(dtype)
    common = (rng.normal(size=shape) * 300).astype("i4").astype(dtype)
    return np.where(rng.random(shape) < 0.2, rng.choice(edge_values(dtype), shape), common)


def check_sorts(values, device):
    x = cupola.asarray(values, device=device)
    assert_same(cupola.sort(x), np.sort(values))
    assert_same(cupola.argsort(x), np.argsort(values, kind="stable"))
    falling = values.shape[-1] - 1 - np.argsort(values[..., ::-1], kind="stable")[..., ::-1]
    assert_same(cupola.argsort(x, descending=True), falling)


@pytest.mark.parametrize(("shape", "dtype"), [((9, 37), "f2"), ((11, 300), "i2"), ((2, 6500), "f4")])
def test_a_sort_is_stable_in_both_directions(shape, dtype, device, rng):
    check_sorts(drawn(rng, shape, dtype), device)


@pytest.mark.parametrize("dtype", TYPES)
def test_each_type_sorts_at_each_length(dtype, gpu, rng):
    check_sorts(rng.integers(0, 100, (2, 9000)).astype(dtype), gpu)
    for shape in (1,), (700, 64), (3, 65), (5000, 130), (7, 4096), (4097,), (3, 70_001), (3_000_017,):
        check_sorts(drawn(rng, shape, dtype), gpu)


@pytest.mark.parametrize("largest", [True, False])
def test_top_k_is_the_start_of_a_stable_sort(largest, context, rng):
    for shape, k in [((2, 9001), 5), *[((300, 50_257), 50), ((10**6 + 3,), 1000)] * context.device.is_gpu]:
        values = drawn(rng, shape, "f4")
        order = np.argsort(values[..., ::-1] if largest else values, kind="stable")
        order = (shape[-1] - 1 - order[..., ::-1] if largest else order)[..., :k]
        best = cupola.top_k(values, k, largest=largest)
        assert_same(best.indices, order)
        assert_same(best.values, np.take_along_axis(values, order, -1))


@pytest.mark.parametrize("share", [0, 0.01, 0.6, 1])
def test_a_mask_keeps_its_elements_in_order(share, device, rng):
    values = rng.integers(0, 2**15, 9_000_001 if device.device.is_gpu else 9001).astype("i2")
    x, limit = cupola.asarray(values, device=device), share * 2**15
    assert_same(x[x < limit], values[values < limit])
    assert_same(cupola.flatnonzero(x[1:] < limit), np.flatnonzero(values[1:] < limit))


def test_searching_agrees_with_numpy(device, rng):
    values, others = drawn(rng, 500, "f4"), drawn(rng, 100, "f4")
    x = cupola.asarray(values, device=device)
    assert_same(
        cupola.searchsorted(cupola.sort(x), others, "right"),
        np.searchsorted(np.sort(values), others, "right"),
    )
    assert_same(cupola.isin(x, others), np.isin(values, others))


def test_a_shape_that_depends_on_values_cannot_be_recorded():
    with pytest.raises(cupola.InvalidStateError, match="depends on the values"):
        cupola.jit(lambda x: x[x > 0])(cupola.ones(3))


@pytest.mark.parametrize("targets", [7, 5 * 10**6])
def test_a_scatter_add_of_floats_is_accurate_and_the_same_in_any_order(targets, device, rng):
    count = 3_000_000 if device.device.is_gpu and targets == 7 else 3000
    places, values = (
        rng.integers(0, min(targets, 500), count),
        rng.normal(size=count) * 10.0 ** rng.integers(-9, 9, count),
    )
    sums = []
    for order in np.arange(count), rng.permutation(count):
        sums.append(cupola.ones(targets, device=device))
        cupola.add.at(sums[-1], cupola.asarray(places[order], device=device), values[order])
    want = np.ones(targets, np.longdouble)
    np.add.at(want, places, values)
    assert_same(sums[1], sums[0].numpy())
    np.testing.assert_allclose(sums[0].numpy(), want.astype(float), rtol=1e-12)


def test_a_scatter_add_keeps_infinities_and_nan_to_their_own_targets():
    places, values = (
        [0, 0, 1, 1, 2, 2, 3, 4, 4],
        np.array([np.inf, 1, np.inf, -np.inf, np.nan, 1, -np.inf, 1, 2], "f4"),
    )
    got, want = cupola.zeros(6, "f4"), np.zeros(6, "f4")
    cupola.add.at(got, places, values)
    np.add.at(want, places, values)
    assert_same(got, want)


@pytest.mark.parametrize("bins", [10, 20_000])
def test_a_histogram_puts_values_near_an_edge_where_numpy_does(bins, device, rng):
    edges = np.linspace(-0.3, 0.7, bins + 1, dtype="f4")
    values = np.concatenate([edges, np.nextafter(edges, 9), np.nextafter(edges, -9), rng.random(9000, "f4")])
    counts, _ = cupola.histogram(cupola.asarray(values, device=device), bins, (-0.3, 0.7))
    assert_same(counts, np.histogram(values, bins, (-0.3, 0.7))[0])


def test_sorts_and_masks_reach_past_2_to_the_31_elements(gpu):
    count = 2**31 + 2**20
    if gpu.device.total_memory < 64 << 30:
        pytest.skip("it needs 64 GiB on the GPU")
    x = (cupola.arange(count) * 37 % 256).astype(cupola.uint8).eval()
    places = cupola.arange(count)
    assert cupola.array_equal(cupola.sort(x), places // (count // 256))
    # 173 * 37 is 1, modulo 256.
    assert cupola.array_equal(
        cupola.argsort(x), places // (count // 256) * 173 % 256 + places % (count // 256) * 256
    )
    assert cupola.array_equal(cupola.flatnonzero(x == 37), cupola.arange(1, count, 256))
    kept = x[cupola.arange(count) >= 3]
    assert kept.size == count - 3 and cupola.array_equal(kept, x[3:])
