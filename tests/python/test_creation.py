"""Making arrays, and getting their values back."""

import copy
import pickle

import ml_dtypes
import numpy as np
import pytest
from support import assert_same, planned_for

import cupola

MAKERS = [
    lambda xp: xp.zeros((2, 3)),
    lambda xp: xp.ones(3, dtype=xp.bool),
    lambda xp: xp.full((2,), 7),
    lambda xp: xp.full((), 2.5, dtype=xp.float16),
    lambda xp: xp.full((2, 2), xp.asarray([1, 2])),
    lambda xp: xp.full_like(xp.ones(2, dtype=xp.int8), 3.7),
    lambda xp: xp.zeros_like(xp.ones((2, 0)), dtype=xp.uint8),
    lambda xp: xp.ones_like(xp.empty_like(xp.empty((4,), dtype=xp.float32))),
    lambda xp: xp.arange(5),
    lambda xp: xp.arange(10, -7, -3, dtype=xp.int8),
    lambda xp: xp.arange(3, 1),
    lambda xp: xp.arange(2**62, 2**62 + 3),
    lambda xp: xp.arange(0.1, 2.05, 0.15),
    lambda xp: xp.arange(1, 2, 0.1, dtype=xp.float32),
    lambda xp: xp.linspace(-1, 0.7, 23),
    lambda xp: xp.linspace(0, 1, 7, endpoint=False, dtype=xp.float32),
    lambda xp: xp.linspace(-5, 5, 4, dtype=xp.int32),
    lambda xp: xp.linspace(3, 9, 1),
    lambda xp: xp.eye(3),
    lambda xp: xp.eye(3, 5, k=-1, dtype=xp.int16),
    lambda xp: xp.stack(xp.meshgrid(xp.arange(2), xp.arange(3), xp.arange(4))),
    lambda xp: xp.stack(xp.meshgrid(xp.arange(2), xp.arange(3), indexing="ij")),
]


@pytest.mark.parametrize("make", MAKERS, ids=range(len(MAKERS)))
def test_creation_follows_numpy(make):
    assert_same(make(cupola), make(np))


def test_asarray_takes_what_numpy_users_hold():
    a = np.arange(24, dtype=np.float32).reshape(4, 6)
    records = np.zeros(3, [("a", "u1"), ("b", "f8")])
    unaligned = np.frombuffer(bytes(range(17)), np.int32, 4, 1)
    for value in [
        3,
        2.5,
        True,
        [[1, 2]],
        (1.5, 2),
        [],
        range(3),
        np.uint16(4),
        a.T,
        a[::-1, ::2],
        a.astype(">f4"),
        np.broadcast_to(a, (2, 4, 6)),
        records["b"],
        unaligned,
        memoryview(b"ab"),
        a.astype(ml_dtypes.bfloat16),
    ]:
        assert_same(
            cupola.asarray(value), np.asarray(value).astype(np.asarray(value).dtype.newbyteorder("="))
        )
    assert cupola.asarray([1.5, 300], cupola.bfloat16).tolist() == [1.5, 300]
    assert cupola.asarray([cupola.ones(2), cupola.zeros(2)]).tolist() == [[1, 1], [0, 0]]
    x = cupola.asarray(a)
    a[0, 0] = 9
    assert float(x[0, 0]) == 0 and cupola.asarray(x) is x


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        (["a"], TypeError),
        ([np.datetime64(1, "s")], TypeError),
        (None, TypeError),
        ([[1], [1, 2]], ValueError),
        (np.ma.array([1]), TypeError),
        (np.zeros(2, "i4,i4"), TypeError),
    ],
    ids=str,
)
def test_asarray_refuses_the_rest(value, kind):
    with pytest.raises(kind) as raised:
        cupola.asarray(value)
    assert isinstance(raised.value, cupola.Error)


def philox(counter, key):
    """Philox4x32-10, in plain integers."""
    for _ in range(10):
        (high0, low0), (high1, low1) = (
            divmod(0xD2511F53 * counter[0], 2**32),
            divmod(0xCD9E8D57 * counter[2], 2**32),
        )
        counter = [high1 ^ counter[1] ^ key[0], low1, high0 ^ counter[3] ^ key[1], low0]
        key = [(key[0] + 0x9E3779B9) % 2**32, (key[1] + 0xBB67AE85) % 2**32]
    return counter


def test_uniform_values_are_philoxs_under_any_schedule(context):
    # Random123's known answer.
    assert philox([0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344], [0xA4093822, 0x299F31D0]) == [
        0xD16CFE09,
        0x94FDCCEB,
        0x5001E420,
        0x24126EA1,
    ]
    words = np.array([philox([block, 0, 0, 0], [5, 9]) for block in range(200)], np.uint32).ravel()
    for planner in context, planned_for(2):
        with planner:
            single = (words >> 8).astype(np.float32).reshape(20, 40) / 2**24
            for view in (lambda v: v), (lambda v: v.T), (lambda v: v[:, 2:]):
                assert_same(
                    view(cupola.random.uniform((20, 40), seed=9 << 32 | 5, dtype="f32")) + 0, view(single)
                )
            assert_same(
                cupola.random.uniform(399, seed=9 << 32 | 5), (words.view(np.uint64)[:399] >> 11) / 2**53
            )
            assert_same(
                cupola.random.uniform(800, seed=9 << 32 | 5, dtype="f16"),
                ((words >> 21) / 2**11).astype(np.float16),
            )
    far = cupola.random.uniform(2**40, seed=0, dtype="f32")[2**36 : 2**36 + 1]
    assert float(far) == (philox([0, 4, 0, 0], [0, 0])[0] >> 8) / 2**24


@pytest.mark.parametrize("dtype", ["f32", "f64"])
def test_normal_values_have_the_normal_distribution(dtype):
    values = cupola.random.normal(400_000, seed=1, dtype=dtype).numpy()
    for bound, below in (-3, 0.00135), (-1, 0.15866), (0, 0.5), (2, 0.97725):
        assert (values < bound).mean() == pytest.approx(
            below, abs=5 * (below * (1 - below) / values.size) ** 0.5
        )
    assert abs(np.corrcoef(values[1:], values[:-1])[0, 1]) < 0.01
    assert cupola.random.normal(4, dtype=dtype).tolist() != cupola.random.normal(4, dtype=dtype).tolist()


def test_an_array_behaves_as_a_python_value(context):
    x = cupola.asarray([[1, 2], [3, 4]], cupola.int32)
    assert (
        repr(x) == f"Array([[1, 2],\n       [3, 4]], shape=(2, 2), dtype=int32, device={context.device.id!r})"
    )
    assert str(cupola.arange(10**12)) == str(
        np.array([0, 1, 2, *[0] * 2000, 10**12 - 3, 10**12 - 2, 10**12 - 1])
    )
    assert (len(x), x.ndim, x.size, x.nbytes, x.device, f"{x[1, 0]:03}", "abcd"[x[0, 1]]) == (
        2,
        2,
        4,
        16,
        context,
        "003",
        "c",
    )
    assert (
        [row.tolist() for row in x]
        == pickle.loads(pickle.dumps(x)).tolist()
        == copy.deepcopy(x).tolist()
        == np.asarray(x).tolist()
    )
    assert isinstance(np.ones(2) + x, cupola.Array) and isinstance(np.float32(2) * x, cupola.Array)
    assert x.__array_namespace__() is cupola and x != None  # noqa: E711
    with pytest.raises(ValueError, match="ambiguous"):
        bool(x)


def test_type_limits_are_numpys():
    for name in "float16", "bfloat16", "float32", "float64", "float8_e4m3fn", "float4_e2m1fn":
        ours, theirs = cupola.finfo(getattr(cupola, name)), ml_dtypes.finfo(np.dtype(getattr(cupola, name)))
        assert (ours.bits, ours.eps, ours.max, ours.min, ours.smallest_normal) == (
            theirs.bits,
            theirs.eps,
            theirs.max,
            theirs.min,
            theirs.smallest_normal,
        )
    assert (cupola.iinfo(cupola.int64).min, cupola.iinfo(cupola.ones(1, "u64")).max) == (-(2**63), 2**64 - 1)
    assert cupola.isdtype(cupola.uint8, ("bool", "integral")) and not cupola.isdtype(cupola.bool, "numeric")
    with pytest.raises(ValueError, match="not a float"):
        cupola.finfo(cupola.int8)
