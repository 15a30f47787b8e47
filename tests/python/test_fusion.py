"""What fuses, what is compiled, and that laziness never shows."""

import threading
import time

import numpy as np
import pytest
from support import assert_close, assert_same, counting, summary

import cupola


def test_a_chain_over_views_and_broadcasts_is_one_launch_and_so_is_its_row_sum(rng):
    a, b = rng.normal(size=(40, 60)), rng.normal(size=20)
    x, y = cupola.asarray(a), cupola.asarray(b)

    def chain(xp, m, row):
        return xp.tanh((m * 2).T[::-1, ::2] + row[None])[1:] * 0.5 - m[3, 4]

    for finish in (lambda xp, z: z), (lambda xp, z: xp.sum(z, axis=1)), (lambda xp, z: xp.mean(z, axis=0)):
        with counting() as counts:
            got = finish(cupola, chain(cupola, x, y)).eval()
        assert counts.launches == 1
        assert_close(got, finish(np, chain(np, a, b)))


def test_a_new_scalar_or_size_compiles_nothing():
    def run(size, scalar):
        x, m = (
            cupola.asarray(np.ones(size, np.float32)),
            cupola.asarray(np.ones((size, 4 * size), np.float32)),
        )
        assert_same(x * scalar + 1, np.full(size, scalar + 1, np.float32))
        assert_same(cupola.sum(m * scalar, axis=1), np.full(size, 4 * size * scalar, np.float32))

    run(100, 2)
    with counting() as counts:
        for size, scalar in (7, 3), (1000, 0.5), (1001, -1), (64, 0):
            run(size, scalar)
        assert (cupola.asarray(np.ones(1, np.float32)) * 5 + 1).tolist() == [6]
    assert counts.builds == 0


def test_with_fusion_off_each_operation_runs_at_once(monkeypatch):
    monkeypatch.setenv("CUPOLA_FUSION", "0")
    with cupola.Context() as context, counting(context) as counts:
        assert not context.fusion
        y = cupola.asarray([1.0, 2.0]) * 2 + 1
        assert not y.is_pending
    assert (counts.launches, y.tolist()) == (2, [3, 5])
    monkeypatch.setenv("CUPOLA_FUSION", "off")
    with pytest.raises(ValueError, match="CUPOLA_FUSION"):
        cupola.Context()


def test_explain_gives_the_plan_and_the_source_and_runs_nothing():
    y = cupola.sum(cupola.tanh(cupola.asarray(np.ones((3, 77))) * 1234.5), axis=1)
    with counting() as counts:
        text = y.explain()
    assert text.startswith("1 kernel\n1: f64 (3,) by ")
    source = text.partition("\n\n")[2]
    assert "tanh" in source and "77" not in source and "1234" not in source
    assert (counts.launches, counts.builds, y.eval().explain()) == (0, 0, "0 kernels\n")


@pytest.mark.parametrize("evaluated", [False, True])
def test_a_write_does_not_reach_what_was_computed_before_it(evaluated):
    x = cupola.arange(6.0) * 1
    if evaluated:
        x.eval()
    before, total, view = x + 1, cupola.sum(x[::2] * 2), x[1:]
    x += 10
    view[0] = -1
    assert (before.tolist(), float(total)) == ([1, 2, 3, 4, 5, 6], 12)
    assert x.tolist() == [10, -1, 12, 13, 14, 15]


def test_a_kernel_an_upload_and_a_fill_do_not_reach_it_either(context):
    clear = context.compile("__global__ void clear(double* x) { x[threadIdx.x] = 0; }").kernel("clear")
    buffer = context.buffer("f64", 3).upload([1, 2, 3])
    x = cupola.asarray(buffer)
    results = []
    for write in (
        (lambda: buffer.upload([4, 5, 6])),
        (lambda: buffer[1:].fill(7)),
        (lambda: clear.launch(1, 3, x)),
    ):
        results.append(x * 2)
        assert results[-1].is_pending
        write()
    assert [each.tolist() for each in [*results, x]] == [[2, 4, 6], [8, 10, 12], [8, 14, 14], [0, 0, 0]]


def test_an_assignment_that_overlaps_gives_numpys_result(context):
    a = np.arange(90_000.0).reshape(300, 300)
    x = cupola.asarray(a)
    for each in a, x:
        each[1:] = each[:-1]
        each[...] = each.T
        each[:, :-1] += each[:, 1:]
        each -= each[0]
        each[::2] = each[1::2] * 2
    assert_same(x, a)
    buffer = context.buffer("i64", 5000).upload(np.arange(5000))
    cupola.asarray(buffer[1:])[...] = cupola.asarray(buffer[:-1])
    assert buffer.numpy().tolist() == [0, *range(4999)]


def test_an_update_in_place_is_one_launch_and_needs_no_memory(context):
    x = cupola.asarray(np.ones((8, 8)))
    in_use = context.stats().bytes_in_use
    with counting() as counts:
        x[...] = kept = x * 2 + 1
        x[1:] += 1
        x[:4] = x[4:]
    assert counts.launches == 4  # `kept` is stored before the second write
    assert context.stats().bytes_in_use == in_use + x.nbytes
    assert (kept.numpy() == 3).all() and (x.numpy() == 4).all()


def test_a_large_update_from_shifted_views_stores_nothing_in_between(context):
    a = np.arange(3 * 1000 * 1100, dtype=np.float32).reshape(3, 1000, 1100) % 17
    x, exposed = cupola.asarray(a), cupola.asarray(a)
    view, address = x[::-1], exposed.as_slice().address
    changes = []
    for u in a, x, exposed:
        change = u[:, :-2, 3:] - u[:, 2:, :-3]
        u[:, 1:-1, 1:-2] += change
        assert getattr(change, "is_pending", False) == (u is x)
        u[:, 1:] = u[:, :-1] * 2
        changes.append(change)
    assert_same(changes[1], changes[0])
    assert_same(changes[2], changes[0])
    assert_same(view, a[::-1])
    assert_same(exposed, a)
    assert exposed.as_slice().address == address


def test_a_loop_of_100000_steps_takes_a_handful_of_kernels(context):
    x = cupola.asarray(np.arange(1000))
    in_use = context.stats().bytes_in_use
    with counting() as counts:
        for step in range(100_000):
            x = x * -1 + step
        assert_same(x, np.arange(1000) + 50_000)
    assert counts.builds <= 3 and counts.launches < 2000
    assert context.stats().bytes_in_use == in_use


def test_an_expression_that_reuses_its_result_200_times_takes_a_handful_of_kernels():
    x, a = cupola.asarray([0.1, 0.2]), np.array([0.1, 0.2])
    with counting() as counts:
        for _ in range(200):
            x, a = x * x - x * 0.5 + 0.25, a * a - a * 0.5 + 0.25
        assert_same(x, a)
    assert counts.builds <= 3


LOOPS = {
    "two_variables": lambda xp, a, b: (b, (a + b) % 1000),
    "normalized": lambda xp, a, b: (a / xp.sum(a) + b, b),
    "shifted": lambda xp, a, b: ((xp.roll(a, 1) + xp.roll(a, -1) + a) / 3, b),
    "read_each_time": lambda xp, a, b: (a + 1, b) if float(xp.sum(a)) > 0 else None,
}


@pytest.mark.parametrize("step", LOOPS.values(), ids=LOOPS)
def test_other_loops_settle_on_a_few_kernels(step):
    want = np.arange(1.0, 5001.0), np.ones(5000)
    got = tuple(map(cupola.asarray, want))
    with counting() as counts:
        for _ in range(400):
            want, got = step(np, *want), step(cupola, *got)
        assert_close(got[0], want[0])
    assert counts.builds <= 10


def test_a_value_that_shifted_views_read_is_stored_once_it_costs_enough():
    x = cupola.asarray(np.ones(50))
    assert summary(cupola.diff(x + x)).startswith("1 kernel")
    costly = cupola.exp(cupola.sin(x) * 2 + 1) / cupola.cos(x)
    assert summary(costly[2:] + costly[1:-1] + costly[:-2]).startswith("2 kernels")


def test_a_costly_value_is_stored_at_its_second_use():
    centred = (x := cupola.asarray(np.ones((4, 9)))) - cupola.mean(x, axis=1, keepdims=True)
    (centred + 1).eval()
    assert centred.is_pending
    (centred + 2).eval()
    assert not centred.is_pending


def test_an_empty_result_launches_nothing():
    with counting() as counts:
        empty = cupola.ones((0, 3)) * 2
        empty[...] = 1
        assert cupola.sum(empty, axis=1).numpy().shape == (0,)
        assert (empty @ cupola.ones((3, 4))).numpy().shape == (0, 4)
    assert counts.launches == 0


def test_running_out_of_memory_loses_nothing():
    with cupola.Context() as context:
        x = cupola.asarray(np.ones(1000))
        y = x[:, None] * x
        context.set_memory_limit(100_000)
        with pytest.raises(MemoryError, match="8000000"):
            y.eval()
        with pytest.raises(MemoryError):
            x[0] = 5  # which would have to store y first
        context.set_memory_limit(None)
        assert float(cupola.sum(y)) == 10**6 and float(x[0]) == 1
        with pytest.raises(MemoryError):
            cupola.zeros(2**55).eval()


SLOW = """__global__ void slow_fill(float* x, float value, long long cycles) {
  for (long long start = clock64(); clock64() - start < cycles;) {}
  x[threadIdx.x] = value;
}
__global__ void slow_copy(float* to, const float* from, long long cycles) {
  for (long long start = clock64(); clock64() - start < cycles;) {}
  to[threadIdx.x] = from[threadIdx.x];
}"""


def test_arrays_are_ordered_across_streams(context):
    module = context.compile(SLOW)
    first, second = context.stream(), context.stream()
    x, copy = cupola.zeros(1, "f32").eval(), cupola.zeros(1, "f32").eval()
    for value in 1.0, 2.0:  # the second round has nothing to compile
        module.kernel("slow_fill").launch(1, 1, x, value, 30_000_000, stream=first)
        with second:
            assert (x + 1).tolist() == [value + 1]
        module.kernel("slow_copy").launch(1, 1, copy, x, 30_000_000, stream=first)
        with second:
            x[...] = -1
        assert (copy.tolist(), x.tolist()) == ([value], [-1])


def test_threads_share_arrays_and_have_their_own_current_stream(context):
    shared = cupola.arange(1000) * 2
    totals, streams = {}, {}

    def work(number):
        streams[number] = cupola.current_stream()
        with context.stream():
            own = cupola.zeros(1000, cupola.int64).eval()
            for _ in range(200):
                own += shared + number
            totals[number] = int(cupola.sum(own))

    threads = [threading.Thread(target=work, args=(number,)) for number in range(4)]
    with context.stream():
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert totals == {number: 200 * (999_000 + 1000 * number) for number in range(4)}
    assert set(streams.values()) == {context.default_stream}


def test_a_graph_captures_array_work(context, rng):
    a = rng.integers(-3, 4, (64, 64)).astype(np.float32)
    x, steps = cupola.asarray(a) + 0, cupola.zeros((), cupola.int32)
    earlier = x * 3
    with context.stream().capture() as graph:
        steps += 1
        y = x @ x.T + cupola.sum(cupola.broadcast_to(x, (40, 64, 64))) + cupola.cumulative_sum(x, axis=1)
        x[1:] = x[:-1]
        with pytest.raises(cupola.InvalidStateError, match="captur"):
            y.numpy()
    assert int(steps) == 0
    first, later = a.copy(), x * 5
    for replay in 1, 2, 3:
        graph.replay()
        assert_same(y, a @ a.T + 40 * a.sum() + a.cumsum(1))
        a[1:] = a[:-1].copy()
        assert int(steps) == replay
    assert_same(earlier, first * 3)
    assert_same(later, first * 5)


def test_a_long_capture_reuses_its_temporaries(context):
    u = cupola.asarray(np.arange(1000.0))
    in_use = context.stats().bytes_in_use
    with context.default_stream.capture() as graph:
        for _ in range(100):
            u[1:] = u[:-1] + 1
    assert context.stats().bytes_in_use <= in_use + 2 * u.nbytes
    graph.replay()
    assert u.tolist() == list(range(1000))


def test_streams_in_one_capture_are_ordered_by_their_arrays(context):
    slow_fill = context.compile(SLOW).kernel("slow_fill")
    first, second = context.stream(), context.stream()
    x = cupola.zeros(1, "f32")
    with first.capture() as graph:
        second.wait(first)
        slow_fill.launch(1, 1, x, 5.0, 30_000_000, stream=second)
        y = x + 1
        with pytest.raises(cupola.InvalidStateError, match="capture that the stream is not part of"):
            y.eval(context.default_stream)
    graph.replay()
    assert y.tolist() == [6]


def test_pending_results_between_them_keep_a_bounded_part_of_memory(context):
    limit = context.device.total_memory // 32
    count = limit // 4 // 8
    before = context.memory_stats().in_use
    sums = [cupola.max(cupola.full(count, step, dtype=cupola.float32).eval()) for step in range(32)]
    context.synchronize()
    assert context.memory_stats().in_use - before < 2.5 * limit
    assert [float(each) for each in sums] == list(range(32))


def test_each_replay_starts_from_host_data_that_the_capture_took(context):
    with context.stream().capture() as graph:
        x = cupola.asarray([1.0, 2.0])
        x += 1
    for _ in range(3):
        graph.replay()
    assert x.tolist() == [2, 3]


def test_a_fusion_scope_waits_for_work_that_a_launch_evaluated(host):
    kernel = host.compile("__global__ void look(const double* x) {}").kernel("look")
    values = np.zeros(4)
    with host.stream() as stream:
        with cupola.fuse():
            y = cupola.from_dlpack(values) + 1
            stream.add_callback(lambda: time.sleep(0.2))
            kernel.launch(1, 1, y)
        values[:] = 100
        assert y.tolist() == [1] * 4


SAVED_POINTER = """
__device__ double* saved;
__global__ void save(double* x) { saved = x; }
__global__ void bump() { *saved += 10; }
"""


@pytest.mark.parametrize("how", ["array", "slice", "graph"])
def test_a_write_through_a_saved_pointer_does_not_reach_what_was_computed_before_it(how, context):
    module, x = context.compile(SAVED_POINTER), cupola.ones(1).eval()
    module.kernel("save").launch(1, 1, x.as_slice() if how == "slice" else x)
    with context.stream().capture() as graph:
        module.kernel("bump").launch(1, 1)
    doubled = []
    for _ in range(3):
        doubled.append(x * 2)
        graph.replay() if how == "graph" else module.kernel("bump").launch(1, 1)
    assert [each.item() for each in doubled] == [2, 22, 42]


def test_within_a_capture_it_does_not_either(context):
    module, x = context.compile(SAVED_POINTER), cupola.ones(1).eval()
    module.kernel("save").launch(1, 1, x)
    context.synchronize()
    with context.stream().capture() as graph:
        y = x * 2
        module.kernel("bump").launch(1, 1)
    graph.replay()
    assert (y.item(), x.item()) == (2, 11)


@pytest.mark.parametrize("replayed", [False, True])
def test_an_array_over_a_variable_is_ordered_with_its_modules_launches(replayed, context):
    module = context.compile("""
        __device__ int v;
        __global__ void late() {
          for (long long start = clock64(); clock64() - start < 50000000;) {}
          v += 1;
        }""")
    late, stream = module.kernel("late"), context.stream()
    with stream.capture() as graph:
        late.launch(1, 1)
    v = cupola.asarray(module.variable("v"))
    for count in 1, 2:
        graph.replay(stream) if replayed else late.launch(1, 1, stream=stream)
        assert v.item() == count
