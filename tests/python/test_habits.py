"""What people write by habit from NumPy and from Python."""

import collections

import numpy as np
import pytest
from support import TYPES, assert_same, kernel_of

import cupola


def test_an_element_is_a_value_and_with_an_ellipsis_a_view():
    x = cupola.arange(4).eval()
    x[0], x[3] = x[3], x[0]
    value, view = x[1], x[1, ...]
    x += 10
    assert (x.tolist(), int(value), int(view)) == ([13, 11, 12, 10], 1, 11)


def test_the_lowest_integer_is_a_bound_like_any_other():
    assert_same(cupola.arange(4)[: -(2**63)], np.arange(4)[: -(2**63)])


def test_a_named_tuple_indexes_as_a_tuple():
    assert int(cupola.arange(6).reshape(2, 3)[collections.namedtuple("Place", "row column")(1, 2)]) == 5


def test_an_operator_leaves_an_unknown_type_to_its_own_method():
    class Unit:
        def __rmul__(self, other):
            return "scaled"

    x = cupola.arange(3)
    assert x * Unit() == "scaled"
    assert (x == object()) is False


@pytest.mark.parametrize(
    "function",
    [
        np.sum,
        np.mean,
        np.max,
        np.argmin,
        np.any,
        lambda x: np.std(x, ddof=1),
        lambda x: x.sum(dtype="float32"),
        lambda x: x.mean(0, dtype="float32"),
        lambda x: divmod(7, x)[1],
    ],
)
def test_numpys_calls_and_keywords_work(function):
    values = np.array([4.0, 2.0, 6.0])
    assert_same(function(cupola.asarray(values)), function(values))


def test_builtins_work():
    x = cupola.asarray([[1.26, 2.0]])
    assert (2.0 in x, 3.0 in x, "a" in x, round(x[0, 0]), round(x[0, 0], 1)) == (True, False, False, 1, 1.3)


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        (lambda x: x.__setitem__(0, float("nan")), cupola.OutOfRangeError),
        (lambda x: x[[[0], [1, 2]]], IndexError),
        (float, TypeError),
        (lambda x: int(x[0] / 0), cupola.OutOfRangeError),
        (lambda x: x.sum(out=x), ValueError),
        (lambda x: x.astype("i8"), TypeError),
        (lambda x: x.to_device("host", stream=3), TypeError),
        (lambda x: x + np.ma.masked_array([1, 2, 3], [0, 1, 0]), TypeError),
    ],
)
def test_a_slip_gives_one_of_cupolas_errors(call, kind):
    with pytest.raises(kind) as caught:
        call(cupola.arange(3))
    assert isinstance(caught.value, cupola.Error)


@pytest.mark.parametrize("dtype", TYPES)
def test_a_types_kind_is_numpys(dtype):
    assert cupola.zeros(1, dtype).dtype.kind == dtype.kind


def test_any_byte_for_true_reaches_a_kernel_as_1(context):
    odd = np.array([0, 1, 3, 255], np.uint8).view(bool)
    widen = kernel_of("__global__ void widen(const bool* x, int* out) { out[threadIdx.x] = x[threadIdx.x]; }")
    for bools in cupola.asarray(odd), context.buffer(cupola.bool, 4).upload(odd):
        out = cupola.zeros(4, cupola.int32)
        widen.launch(1, 4, bools, out)
        assert out.tolist() == [0, 1, 1, 1]
    assert cupola.asarray(odd, cupola.int32).tolist() == [0, 1, 1, 1]
    assert int(cupola.sum(cupola.from_dlpack(np.tile(odd, 100)))) == 300
