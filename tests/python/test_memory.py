"""What fits in memory when each operation runs at once fits when it is pending too."""

import numpy as np
import pytest

import cupola

MEBIBYTE = 1 << 20


@pytest.fixture
def own():
    """A context with nothing in use."""
    with cupola.Context() as context:
        yield context


def test_a_list_of_sums_keeps_no_batches_under_a_limit(own):
    own.set_memory_limit(50 * MEBIBYTE)
    sums = [cupola.sum(cupola.asarray(np.full(MEBIBYTE, batch, np.float32))) for batch in range(100)]
    assert [float(each) for each in sums] == [batch * MEBIBYTE for batch in range(100)]


def test_it_keeps_none_where_other_arrays_have_taken_nearly_all(own):
    own.set_memory_limit(3200 * MEBIBYTE)
    others = own.buffer(cupola.uint8, 3190 * MEBIBYTE)
    sums = [cupola.sum(cupola.asarray(np.full(MEBIBYTE, batch, np.float32))) for batch in range(20)]
    assert [float(each) for each in sums] == [batch * MEBIBYTE for batch in range(20)]
    others.close()


@pytest.mark.parametrize(
    "allocate",
    [
        lambda context, size: context.buffer(cupola.uint8, size),
        lambda context, size: cupola.empty(size, cupola.uint8),
        lambda context, size: cupola.ones(size, cupola.uint8).eval(),
    ],
    ids=["buffer", "empty", "result"],
)
def test_any_allocation_has_pending_work_give_back_its_inputs(allocate, own):
    total = cupola.sum(cupola.asarray(np.ones(MEBIBYTE, np.float32)))
    own.set_memory_limit(1000 * MEBIBYTE)
    others = own.buffer(cupola.uint8, 994 * MEBIBYTE)
    assert total.is_pending
    allocate(own, 5 * MEBIBYTE)
    assert float(total) == MEBIBYTE
    others.close()


def test_a_result_fits_where_its_dropped_input_leaves_no_room_beside_it(own):
    own.set_memory_limit(1000 * MEBIBYTE)
    doubled = cupola.asarray(np.arange(MEBIBYTE, dtype=np.int32)) * 2
    others = own.buffer(cupola.uint8, 995 * MEBIBYTE)
    assert doubled.is_pending
    np.testing.assert_array_equal(doubled.numpy(), np.arange(MEBIBYTE) * 2)
    others.close()


def test_an_assignment_to_a_few_elements_takes_little_memory(own):
    x = cupola.empty(2048 * MEBIBYTE, cupola.uint8)
    own.set_memory_limit(2052 * MEBIBYTE)
    x[[1, 2, -1, 2]] = [7, 8, 9, 10]
    assert (x[1:3].tolist(), int(x[-1])) == ([7, 10], 9)
