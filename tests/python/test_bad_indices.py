"""An index on the device that is out of range: nothing that depends on it is read without the error."""

import numpy as np
import pytest
from support import assert_same, kernel_of

import cupola

COPY = "__global__ void copy(const long* from, long* to) { to[threadIdx.x] = from[threadIdx.x]; }"


def spoiled(x):
    return x[cupola.arange(x.size) + 1]


def assert_bad(array, times):
    for _ in range(times):
        with pytest.raises(IndexError, match="out of range"):
            array.numpy()


@pytest.mark.parametrize("bad", [5, -6, 2**40, -(2**63)])
def test_a_bad_index_on_the_device_fails_each_read_of_what_depends_on_it(bad):
    x = cupola.arange(5.0).eval()
    picked = x[cupola.asarray([1, bad])].eval()
    total = cupola.sum(picked).eval()
    assert x.tolist() == [0, 1, 2, 3, 4]
    for read in total.numpy, picked.numpy, picked.numpy, picked.__dlpack__:
        with pytest.raises(IndexError, match=f"take: index {bad} is out of range for axis 0 of size 5"):
            read()


def test_indices_are_checked_even_where_nothing_is_loaded():
    for source in cupola.zeros(3), cupola.asarray([1.0]), cupola.broadcast_to(cupola.asarray(1.0), (3,)):
        with pytest.raises(IndexError):
            cupola.take(source, cupola.asarray([0, 3])).numpy()


def test_a_bad_index_in_a_write_touches_nothing_and_fails_one_read():
    whole = cupola.zeros(9, cupola.int64)
    whole[3:6][cupola.asarray([1, 3, -4])] = cupola.asarray([7, 8, 9])
    with pytest.raises(IndexError, match="put: index"):
        whole.numpy()
    assert whole.tolist() == [0, 0, 0, 0, 7, 0, 0, 0, 0]


def test_a_bad_index_is_not_lost_among_many_good_ones():
    x, order = cupola.arange(4).eval(), cupola.asarray([1, 2, 3, 0])
    for step in range(300):
        x = x[order + (9 if step == 5 else 0)].eval()
    with pytest.raises(IndexError):
        x.numpy()


def test_a_graph_checks_its_indices_at_each_replay(context):
    x, indices = cupola.arange(4) * 10, cupola.asarray([1])
    with context.stream().capture() as graph:
        picked = x[indices]
    indices[0] = 4
    graph.replay()
    with pytest.raises(IndexError):
        picked.numpy()
    indices[0] = 3
    graph.replay()
    assert picked.tolist() == [30]


def test_a_bad_write_is_reported_once_however_its_target_is_read():
    x = cupola.arange(4).eval()
    x[cupola.arange(9, 10)] = 5
    assert_bad(x[::2], 1)
    assert (x[::2].tolist(), (x + 1).tolist(), x.tolist()) == ([0, 2], [1, 2, 3, 4], [0, 1, 2, 3])


def test_a_bad_index_spoils_a_result_until_all_of_it_is_assigned():
    x = cupola.arange(4).eval()
    assert_bad(cupola.concat([spoiled(x), x]), 2)
    y = spoiled(x)
    x[...] = y
    assert_bad(x, 2)
    assert_bad(y, 2)
    y[...] = 7
    assert y.tolist() == [7] * 4


def test_a_kernel_and_a_slice_do_not_get_a_spoiled_array(context):
    copy, x, out = kernel_of(COPY), cupola.arange(4).eval(), cupola.zeros(4, cupola.int64)
    for picked in spoiled(x), spoiled(x).eval(), (spoiled(x).eval() + 1)[:2]:
        for _ in range(2):
            with pytest.raises(IndexError, match="index 4 is out of range"):
                copy.launch(1, 2, picked, out)
            with pytest.raises(IndexError, match="index 4 is out of range"):
                picked.as_slice()
    assert out.tolist() == [0, 0, 0, 0]
    copy.launch(1, 4, x[3 - x], out)
    assert out.tolist() == [3, 2, 1, 0]


WRITES = {
    "assign": lambda target, bad: target.__setitem__(..., bad),
    "update": lambda target, bad: target.__iadd__(bad),
    "put": lambda target, bad: target.__setitem__([3, 2, 1, 0], bad),
    "index": lambda target, bad: target.__setitem__(bad, 7),
    "mask": lambda target, bad: target.__setitem__(bad > 1, 7),
}


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_a_spoiled_value_never_gets_into_memory_that_others_read(write, context):
    for buffer in context.buffer(cupola.int64, 4), context.buffer(cupola.int64, 4, memory="pinned"):
        with pytest.raises(IndexError, match="out of range"):
            write(cupola.asarray(buffer.fill(9)), spoiled(cupola.arange(4).eval()))
        assert buffer.numpy().tolist() == [9, 9, 9, 9]


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_a_spoiled_value_fails_each_read_of_what_it_was_written_to(write):
    target = cupola.arange(4).eval()
    write(target, spoiled(cupola.arange(4).eval()))
    assert_bad(target, 3)
    assert_bad(target + 1, 1)
    target[...] = 7
    assert target.tolist() == [7] * 4


def test_a_bad_index_into_shared_memory_fails_the_write_itself(host):
    a = np.zeros(3)
    with pytest.raises(IndexError, match="put: index 3"):
        cupola.from_dlpack(a)[cupola.asarray([0, 3])] = 1
    assert a.tolist() == [1, 0, 0]


def test_only_the_part_that_was_written_stays_spoiled():
    m = cupola.zeros((4, 4), cupola.int64).eval()
    m[1] = spoiled(cupola.arange(4).eval())
    assert_bad(m[1], 2)
    assert (m[0].tolist(), (m[2:] + 1).tolist()) == ([0] * 4, [[1] * 4] * 2)
    m[1, :2] = 5
    assert_bad(m, 1)
    m[1, 2:] = 6
    assert m[1].tolist() == [5, 5, 6, 6]

    m[:, 2] = spoiled(cupola.arange(4).eval())
    assert_bad(m[:, 2], 2)
    m[:, 2] = 1
    assert int(cupola.sum(m)) == 5 + 5 + 6 + 4


@pytest.mark.parametrize("index", [2**64 - 1, 2**63, 2**64 - 4])
def test_a_huge_u64_is_not_a_negative_index(index):
    x, indices = cupola.arange(4).eval(), cupola.asarray([index], cupola.uint64)
    with pytest.raises(IndexError, match=f"take: index {index} is out of range"):
        x[indices].numpy()
    x[indices] = 9
    with pytest.raises(IndexError, match=f"put: index {index} is out of range"):
        x.numpy()
    assert x.tolist() == [0, 1, 2, 3]


def test_each_result_of_a_bad_replay_fails_each_read_until_a_good_one(context):
    x, indices = cupola.arange(4) * 10, cupola.asarray([4])
    copy, out = kernel_of(COPY), context.buffer(cupola.int64, 1)
    with context.stream().capture() as graph:
        picked, unrelated = x[indices], x + 1
        joined = cupola.concat([picked + 1, x])
        copy.launch(1, 1, picked, out)
    graph.replay()
    kept = picked.copy().eval()
    for result in picked, joined, out, picked:
        assert_bad(result, 2)
    assert unrelated.tolist() == [1, 11, 21, 31]

    indices[0] = 3
    graph.replay()
    assert (picked.tolist(), joined.tolist(), out.numpy().tolist()) == ([30], [31, 0, 10, 20, 30], [30])
    assert_bad(kept, 1)


def test_a_graph_passes_on_the_bad_index_of_its_input(context):
    x = cupola.arange(4).eval()
    given = cupola.zeros(4, cupola.int64)
    with context.stream().capture() as graph:
        doubled = given * 2
    given[...] = spoiled(x)
    graph.replay()
    assert_bad(doubled, 2)
    given[...] = x
    graph.replay()
    assert doubled.tolist() == [0, 2, 4, 6]


def test_a_bad_index_in_one_of_many_unread_replays_is_not_lost(context):
    x, order = cupola.arange(4).eval(), cupola.asarray([1, 2, 3, 0])
    with context.stream().capture() as graph:
        x[...] = x[order]
    for step in range(300):
        order[0] = 9 if step == 5 else 1
        graph.replay()
    assert_bad(x, 2)


def test_a_bad_index_wins_over_no_good_one_in_a_large_array():
    x = cupola.zeros(1 << 20, cupola.uint8)
    x[cupola.asarray([5, 5 + (1 << 20), 0, -(1 << 21)])] = cupola.asarray([1, 2, 3, 4], cupola.uint8)
    assert_bad(x, 1)
    assert_same(x[:6], np.array([3, 0, 0, 0, 0, 1], np.uint8))
