"""Views, index lists, assignment and joining."""

import itertools

import numpy as np
import pytest
from support import assert_same, counting, planned_for

import cupola

A = np.arange(120).reshape(2, 3, 4, 5)
KEYS = [
    np.s_[1],
    np.s_[-1, ..., ::-2],
    np.s_[None, :, 1:100, None, -100:2],
    np.s_[1, 2, 3, 4, ...],
    np.s_[:, 5:1],
    np.s_[:, -(10**30) : 10**30, :: -(10**30)],
    np.s_[np.int8(1), np.uint64(2) :],
    np.s_[[1, 0, 1]],
    np.s_[:, :, [[0, -1], [2, 2]]],
    np.s_[..., []],
    np.s_[:, [0, 2], [1, 3]],
    np.s_[[0, 1], :, [[1], [3]]],
    np.s_[0, :, [1, 3]],
    np.s_[:, 0, [1, 3], None],
    np.s_[:, [True, False, True], 1:],
    np.s_[A % 7 == 0],
    np.s_[:, True],
    np.s_[np.array(False)],
    np.s_[A[..., 0] > 50],
]


@pytest.mark.parametrize("key", KEYS, ids=range(len(KEYS)))
def test_reading_and_writing_follow_numpy(key):
    a, x = A.copy(), cupola.asarray(A)
    assert_same(x[key], a[key])
    values = -np.arange(a[key].size).reshape(a[key].shape)
    x[key], a[key] = values, values
    assert_same(x, a)
    x[key] += 1000
    a[key] += 1000
    assert_same(x, a)


@pytest.mark.parametrize(
    "key",
    [
        2,
        -3,
        2**70,
        (0, 0, 0, 0, 0),
        (..., ...),
        [0, 2],
        1.5,
        "a",
        [0.5],
        np.ones(3, bool),
        ([0, 1], [0, 1, 2]),
    ],
    ids=str,
)
def test_a_bad_index_is_an_index_error(key):
    with pytest.raises(IndexError) as raised:
        cupola.asarray(A)[key]
    assert isinstance(raised.value, cupola.Error)


def test_views_copy_nothing_and_share_writes():
    a, x = A.copy(), cupola.asarray(A)

    def views(xp, v):
        moved = xp.moveaxis(xp.squeeze(xp.expand_dims(v, axis=(0, -1)), axis=0), 0, 2)
        return [
            xp.flip(v, axis=(0, 2)),
            xp.reshape(v[:, :, ::2], (6, 2, 5)),
            moved,
            v.mT,
            *xp.unstack(v, axis=1),
        ]

    with counting() as counts:
        pairs = list(zip(views(cupola, x), views(np, a), strict=True))
    assert counts.launches == 0
    for number, (got, want) in enumerate(pairs):
        assert got.shape == want.shape
        got[0, 1], want[0, 1] = -number, -number
    assert_same(x, a)


def test_reshape_copies_exactly_where_numpy_does():
    x = cupola.asarray(A)
    for key, order in itertools.product(
        [np.s_[:], np.s_[:, :1], np.s_[..., ::2, :], np.s_[::-1], np.s_[..., :4]],
        [(0, 1, 2, 3), (2, 3, 0, 1), (1, 0, 2, 3)],
    ):
        want, got = A[key].transpose(order), cupola.permute_dims(x[key], order)
        for shape in (-1,), (2, -1), (-1, 2, 1, 2), (want.shape[0] * want.shape[1], -1):
            if np.shares_memory(view := want.reshape(shape), A):
                strides = cupola.reshape(got, shape, copy=False).strides
                assert all(
                    ours == theirs
                    for ours, theirs, size in zip(strides, view.strides, view.shape, strict=True)
                    if size > 1
                )
            else:
                with pytest.raises(ValueError, match="without a copy"):
                    cupola.reshape(got, shape, copy=False)
    with pytest.raises(ValueError, match=r"reshape: shape \(2, 3, 4, 5\) cannot become \(7, -1\)"):
        x.reshape(7, -1)


def test_broadcasts_and_diagonals_are_read_only():
    x = cupola.asarray(A)
    for offset in -9, -1, 0, 2:
        assert_same(cupola.diagonal(x, offset, 3, 1), np.diagonal(A, offset, 3, 1))
    for view in cupola.diagonal(x), cupola.broadcast_to(x, (2, *A.shape))[0]:
        with pytest.raises(ValueError, match="read-only"):
            view[...] = 0


def test_sizes_past_a_limit_are_refused():
    with pytest.raises(ValueError, match="rank of 17 is past the limit of 16"):
        cupola.ones([1] * 16)[None]
    for make in (
        (lambda: cupola.zeros((2**32, 2**32))),
        (lambda: cupola.ones((2**40, 1)) + cupola.ones(2**40)),
        (lambda: cupola.arange(-(2**63), 2**63 - 1)),
    ):
        with pytest.raises(ValueError, match=r"past the limit of 2\^59 elements"):
            make()
    with pytest.raises(ValueError, match="negative"):
        cupola.zeros((2, -1))


@pytest.mark.parametrize("own_plan", [False, True])
def test_the_last_value_for_an_index_stays(own_plan, context, rng):
    indices, values = rng.integers(-50, 50, 50_000), rng.random((50_000, 4))
    a = np.zeros((50, 4))
    a[indices] = values
    with context if own_plan else planned_for(2):
        x = cupola.zeros((50, 4))
        x[cupola.asarray(indices)] = values
        assert_same(x, a)


def test_an_array_may_index_and_feed_its_own_assignment(rng):
    a = rng.permutation(50_000)
    x = cupola.asarray(a)
    x[x], a[a.copy()] = x[::-1], a[::-1].copy()
    x[...], a[...] = x[x], a[a]
    assert_same(x, a)


def test_a_scalar_goes_through_a_mask_in_one_launch():
    a, x = A.astype(np.float32), cupola.asarray(A, cupola.float32)
    with counting() as counts:
        x[x % 3 == 0] = np.nan
    a[a % 3 == 0] = np.nan
    x[x[:, :, 0, 1] > 50], a[a[:, :, 0, 1] > 50] = -1, -1
    assert counts.launches <= 2  # the mask is stored if it is still held
    assert_same(x, a)


def test_a_refused_write_changes_nothing():
    x = cupola.arange(4, dtype=cupola.int8)
    with pytest.raises(TypeError, match=r"add: a result of f64 \(4,\) cannot be stored in place in i8"):
        x += 0.5
    with pytest.raises(ValueError, match=r"shape \(2, 4\) cannot be stored in place"):
        x += cupola.ones((2, 4), cupola.int8)
    with pytest.raises(ValueError, match=r"assign: shape \(3,\) does not broadcast to \(4,\)"):
        x[:] = [1, 2, 3]
    with pytest.raises(OverflowError):
        x[0] = 128
    x[3] = 7.9
    assert x.tolist() == [0, 1, 2, 7]


MOVES = {
    "concat": lambda xp, v: xp.concat([v[0], xp.astype(v[1, :, :0], np.float32), v[1] * 2], axis=-2),
    "concat_flat": lambda xp, v: xp.concat([v, v[0].T], axis=None),
    "stack": lambda xp, v: xp.stack([v[0], v[1], v[0] > 5], axis=-1),
    "roll_flat": lambda xp, v: xp.roll(v.T, -7),
    "roll_twice": lambda xp, v: xp.roll(v, (1, 2, 103), axis=(3, 1, -1)),
    "diff": lambda xp, v: xp.diff(xp.reshape(v * v * v, (2, 60)) % 11, n=9),
    "diff_all": lambda xp, v: xp.diff(v, n=7, axis=1),
    "diff_ends": lambda xp, v: xp.diff(v > 9, axis=2, prepend=True, append=v[:, :, :2] > 50),
    "take_flat": lambda xp, v: xp.take(v.T, [[7, -1]]),
    "take_along": lambda xp, v: xp.take_along_axis(v, xp.argmax(v % 7, axis=2, keepdims=True), axis=2),
    "triangles": lambda xp, v: xp.tril(v, k=1) - xp.triu(v, k=-1),
    "vecdot": lambda xp, v: xp.vecdot(v, v[0], axis=-2) + xp.count_nonzero(v),
}


@pytest.mark.parametrize("move", MOVES.values(), ids=MOVES)
def test_moving_elements(move):
    assert_same(move(cupola, cupola.asarray(A)), move(np, A))


def test_joining_refuses_by_shape():
    with pytest.raises(ValueError, match=r"concat: shapes \(2, 3\) and \(2, 4\) differ outside axis 0"):
        cupola.concat([cupola.ones((2, 3)), cupola.ones((2, 4))])
    with pytest.raises(ValueError, match=r"stack: shapes \(2,\) and \(3,\) differ"):
        cupola.stack([cupola.ones(2), cupola.ones(3)])
    with pytest.raises(ValueError, match="at least one"):
        cupola.concat([])


@pytest.mark.parametrize(("shape", "count"), [((1 << 24,), 7), ((1 << 24,), 40_000), ((3000, 5000), 30_000)])
def test_the_last_value_stays_in_an_array_far_larger_than_its_indices(shape, count, rng):
    # Multiples of a power of two agree in their low digits, and so are told apart last.
    places = rng.choice(np.arange(0, np.prod(shape), 1 << 14) + rng.integers(0, 2), count)
    key = tuple(
        each - size * rng.integers(0, 2, count)
        for each, size in zip(np.unravel_index(places, shape), shape, strict=True)
    )
    a, x, values = (
        np.zeros(shape, np.uint8),
        cupola.zeros(shape, cupola.uint8),
        rng.integers(1, 256, count, np.uint8),
    )
    a[key], x[key] = values, values
    assert_same(x, a)
