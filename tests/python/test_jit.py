"""cupola.jit gives what the function gives. NumPy, running the same function, says what that is."""

import dataclasses
import math
import threading
from collections import namedtuple

import numpy as np
import pytest
from support import assert_close, assert_same, counting, kernel_of, planned_for, quiet_output

import cupola


def counted(function):
    """The function under jit, with the number of times that its Python has run."""

    def wrapper(*args, **kwargs):
        jitted.runs += 1
        return function(*args, **kwargs)

    jitted = cupola.jit(wrapper)
    jitted.runs = 0
    return jitted


def smooth(a, b, steps, rate):
    for _ in range(steps):
        b[1:-1] = rate * (a[:-2] + a[1:-1] + a[2:])
        a[1:-1] += (rate / 2) * b[1:-1]
    return a.sum(), b[::2] + 1


@pytest.mark.parametrize("steps", [1, 40])
def test_each_call_takes_other_arrays_and_floats_and_earlier_results_stay(steps, rng):
    jitted, kept = counted(smooth), []
    for call in range(24):
        a, b = rng.random((2, 33))
        x, y = cupola.asarray(a), cupola.asarray(b)
        rate = 0.1 + 0.01 * (call // 5)
        kept.append((jitted(x, y, steps, rate), smooth(a, b, steps, rate), x, a))
        if call % 3 == 0:
            (total, rest), want, x, a = kept.pop()
            assert_same(x, a)
    for (total, rest), want, x, a in kept:
        assert_close(total, want[0], 1e-12)
        assert_same(rest, want[1])
        assert_same(x, a)
    assert jitted.runs == 1


def test_calls_with_the_same_arrays_follow_a_float_that_changes():
    jitted, (a, b) = counted(smooth), np.ones((2, 33))
    x, y = cupola.asarray(a), cupola.asarray(b)
    for rate in 0.25, 0.25, 0.25, 0.125, 0.125, 0.25:
        with counting() as counts:
            jitted(x, y, 3, rate)
        smooth(a, b, 3, rate)
        assert_same(x, a)
    assert (jitted.runs, counts.builds) == (1, 0) and counts.launches >= 6


def test_shapes_types_integers_and_other_values_select_a_recording():
    jitted = counted(lambda x, count, mode="add": x + count if mode == "add" else x * count)
    x = cupola.arange(4)
    for _ in range(2):
        assert jitted(x, 2).tolist() == [2, 3, 4, 5]
        assert jitted(x, 3).tolist() == [3, 4, 5, 6]
        assert jitted(x, 3, mode="times").tolist() == [0, 3, 6, 9]
        assert jitted(x[::2], 3).tolist() == [3, 5]
        assert jitted(x.astype("f4"), 2).dtype == "f4"
        assert jitted(x > 1, True).dtype == "bool"
        assert jitted(x[:0], 2).tolist() == []
    assert jitted.runs == 7


def test_the_number_of_recordings_is_bounded():
    context = cupola.Context()
    with context:
        jitted, x = (
            counted(lambda x, count: x + cupola.asarray(np.full(1000, count))),
            cupola.arange(1000).eval(),
        )
        for count in range(200):
            assert int(jitted(x, count)[1]) == count + 1
        assert context.stats().bytes_in_use < 70 * x.nbytes
        jitted(x, 199)
    assert jitted.runs == 200


def test_arguments_may_overlap_each_other_and_what_the_function_closes_over():
    def shift(into, source):
        into[...] = source + own[:4]
        return source * 2

    def both(make):
        nonlocal own
        own, other = make(np.arange(8)), make(np.arange(8) * 10)
        views = [
            (other[:4], other[4:]),
            (other[1:5], other[:4]),
            (other[:4], other[:4]),
            (own[2:6], other[:4]),
        ]
        results = [function(*pair) for pair in [*views, *views, (other[:4], own[:4])]]
        return [each.tolist() for each in (*results, own, other)]

    own, function = None, shift
    want = both(np.array)
    function = cupola.jit(shift)
    assert both(cupola.asarray) == want


def test_arrays_that_it_closes_over_are_read_and_written_in_place():
    weights, calls = cupola.asarray([1, 2]) * 1, cupola.zeros((), "i64")

    @cupola.jit
    def step(x):
        calls[...] += 1
        return x * weights, weights

    before = calls + 0
    first, _ = step(cupola.asarray([3, 3]))
    weights += 10
    second, same = step(cupola.asarray([1, 1]))
    same[0] = 0
    assert [each.tolist() for each in (first, second, weights, calls, before)] == [
        [3, 6],
        [11, 12],
        [0, 12],
        2,
        0,
    ]


def test_a_result_that_is_an_argument_or_a_view_shares_its_memory():
    @cupola.jit
    def views(x):
        doubled = x * 2
        return x, x[1:], doubled, doubled[::-1]

    for start in 0, 2:
        whole = cupola.arange(6)
        x = whole[start : start + 3]
        same, tail, doubled, reversed_ = views(x)
        tail[0], doubled[0] = -1, -2
        assert same is x and whole.tolist()[start + 1] == -1
        assert reversed_.tolist() == [2 * start + 4, 2 * start + 2, -2]


Pair = namedtuple("Pair", "low high")


@dataclasses.dataclass(frozen=True)
class Layer:
    weights: cupola.Array
    name: str


def test_arguments_and_results_may_be_nested_and_scalars_stay_scalars():
    @cupola.jit
    def bounds(layer, more, *, total):
        total += 1
        return {"bounds": Pair(layer.weights.min(), more[0].max()), "name": layer.name, "rest": [None, total]}

    x = cupola.arange(3)
    for _ in range(2):
        total = x.sum()
        got = bounds(Layer(x, "first"), [x + 1], total=total)
        low = kept = got["bounds"].low
        low += 5
        assert (int(kept), int(got["bounds"].high), got["name"]) == (0, 3, "first")
        assert (got["rest"][0], int(got["rest"][1]), int(total)) == (None, 4, 3)


def test_a_method_and_a_function_that_calls_another_work():
    inner = counted(lambda x, by: x * by)

    class Model:
        def __init__(self, bias):
            self.bias = cupola.asarray(bias)

        @cupola.jit
        def forward(self, x, by):
            """Its own words."""
            return inner(x, by) + self.bias

    x, models = cupola.ones(1), [Model(1.0), Model(2.0)]
    assert [model.forward(x, by).item() for by in (2.0, 3.0) for model in models] == [3, 4, 4, 5]
    assert inner.runs == 2 and Model.forward.__doc__ == "Its own words."


@pytest.mark.parametrize("kind", [float, np.float32, np.float64])
def test_a_float_keeps_its_type_and_its_arithmetic(kind):
    def formula(xp, x, dt, dx):
        assert isinstance(dt, kind)
        return x * (np.float32(2) * dt / dx**2 - abs(-dx)), x + dt, xp.full(2, 1 - dt), x if dt > 0 else -x

    jitted, values = counted(formula), np.array([1, 3], "f4")
    for dt, dx in (0.1, 0.3), (0.7, 1.1), (-0.2, 0.3):
        got = jitted(cupola, cupola.asarray(values), kind(dt), kind(dx))
        for ours, want in zip(got, formula(np, values, kind(dt), kind(dx)), strict=True):
            assert_same(ours, want)
    assert jitted.runs == 2


def test_a_float_that_is_read_selects_a_recording():
    jitted = counted(lambda x, a, b: (x * math.sqrt(a) + np.exp(a - a) / b, a / 2))
    for a, b in (4.0, 1.0), (4.0, 2.0), (9.0, 1.0), (4.0, 4.0):
        result, half = jitted(cupola.ones(1), a, b)
        assert (result.item(), half, type(half)) == (a**0.5 + 1 / b, a / 2, float)
    assert jitted.runs == 2
    divide = cupola.jit(lambda x, by: x * (1 / by))
    assert divide(cupola.ones(1), 2.0).item() == 0.5
    with pytest.raises(ZeroDivisionError):
        divide(cupola.ones(1), 0.0)


def test_unseeded_random_numbers_are_new_in_each_call():
    @cupola.jit
    def draw(out):
        noise = cupola.random.uniform(4)
        for row in range(3):
            out[row] = noise
        return cupola.random.uniform(4, seed=1)

    out, seen = cupola.zeros((3, 4)), set()
    for _ in range(5):
        assert_same(draw(out), cupola.random.uniform(4, seed=1).numpy())
        (row,) = {tuple(row) for row in out.tolist()}
        seen.add(row)
    assert len(seen) == 5


READS = {
    "a branch": lambda x: x if x[0] > 0 else -x,
    "float": lambda x: float(x.sum()),
    "numpy": lambda x: np.asarray(x),
    "a mask": lambda x: x[x > 0],
    "an export": lambda x: x.__dlpack__(),
}


@pytest.mark.parametrize("read", READS.values(), ids=READS)
def test_reading_a_value_is_an_error_that_names_the_line(read):
    with pytest.raises(
        cupola.InvalidStateError, match=rf"test_jit\.py:{read.__code__.co_firstlineno}: .*under jit"
    ):
        cupola.jit(read)(cupola.arange(3))
    assert cupola.arange(2).tolist() == [0, 1]


def test_side_effects_that_later_calls_would_lose_are_errors():
    x, kept = cupola.arange(3), []
    cupola.jit(lambda x, by: kept.extend([x, x + 1, (x * 2).eval(), by]))(x, 2.0)
    for leftover in kept[:3]:
        with pytest.raises(cupola.InvalidStateError, match="from inside a function under jit"):
            (leftover + 1).tolist()
    with pytest.raises(cupola.InvalidStateError, match="outside its function"):
        x * kept[3]
    with pytest.raises(cupola.InvalidStateError, match="changes a list"):
        cupola.jit(lambda state: state.update(x=state["x"] + 1))({"x": x})
    with pytest.raises(TypeError, match=r"ndarray as an argument; pass cupola\.asarray"):
        cupola.jit(abs)(np.ones(2))
    with pytest.raises(TypeError, match="returns a set"):
        cupola.jit(lambda x: {1})(x)
    with pytest.raises(ZeroDivisionError):
        cupola.jit(lambda x: (x.__iadd__(1), 1 / 0))(x)
    assert x.tolist() == [0, 1, 2]


def test_it_launches_the_users_kernels_on_arguments_temporaries_and_raw_addresses(context):
    kernel = kernel_of("""struct Span { int count; const float* data; };
        __global__ void add(float* to, Span from, float by) {
          if (threadIdx.x < from.count) to[threadIdx.x] += by * from.data[threadIdx.x];
        }""")

    @counted
    def twice(out, x, by):
        squares, scratch = x * x, context.buffer("f32", 3).fill(0)
        kernel.launch(1, 4, out, cupola.struct(np.int32(3), squares), by)
        raw = cupola.Address(x.as_slice().address + 4)
        kernel.launch(1, 4, scratch, cupola.struct(np.int32(2), raw), 1.0)
        return out + 1, cupola.asarray(scratch)

    calls = []
    for start in 1, 2, 3:
        x = cupola.asarray([start, start, 5], "f4")
        calls.append(twice(cupola.zeros(3, "f4"), x, 2.0))
    assert [[each.tolist() for each in call] for call in calls] == [
        [[2 * start**2 + 1] * 2 + [51], [start, 5, 0]] for start in (1, 2, 3)
    ]
    assert twice.runs == 1


def test_temporaries_of_any_size_share_memory():
    def shrink(x):
        for size in range(len(x), len(x) - 600, -1):
            x[:size] = x[:size][::-1] + 1

    context, values = cupola.Context(), np.zeros(4096)
    x = cupola.asarray(values, device=context)
    cupola.jit(shrink)(x)
    shrink(values)
    assert context.memory_stats().peak_in_use < 5 * x.nbytes
    assert_same(x, values)


def test_a_gpus_split_reductions_products_and_scans_replay(rng):
    def work(xp, x, m):
        return xp.sum(x) + xp.max(x), xp.cumsum(x) if xp is np else xp.cumulative_sum(x), (m @ m + m[0]) @ m

    with planned_for(4):
        jitted = cupola.jit(work)
        for _ in range(4):
            given = rng.integers(-3, 4, 70_000).astype("f4"), rng.integers(-3, 4, (9, 9)).astype("f4")
            for got, want in zip(jitted(cupola, *map(cupola.asarray, given)), work(np, *given), strict=True):
                assert_same(got, want)


def test_library_calls_replay_with_other_addresses(rng):
    jitted, kept = cupola.jit(lambda m: cupola.linalg.cholesky(m @ m.T + cupola.eye(9)) @ m + m[0]), []
    for call in range(8):
        m = rng.normal(size=(9, 9))
        kept.append(jitted(cupola.asarray(m)))
        assert_close(kept.pop() if call > 2 else kept[-1], np.linalg.cholesky(m @ m.T + np.eye(9)) @ m + m[0])


def test_a_bad_index_spoils_only_the_results_of_its_own_call():
    @cupola.jit
    def pick(x, indices):
        return x[indices] + x[indices[0]]

    x = cupola.arange(3)
    assert pick(x, cupola.asarray([1, 2])).tolist() == [2, 3]
    bad = pick(x, cupola.asarray([1, 7]))
    for spoiled in bad, cupola.jit(abs)(bad):
        with pytest.raises(IndexError, match="index 7 is out of range"):
            spoiled.tolist()
    assert pick(x, cupola.asarray([0, 2])).tolist() == [0, 2]


def test_in_a_capture_with_fusion_off_and_in_the_checking_mode_the_function_just_runs(context):
    jitted, unfused = counted(lambda x: x.__iadd__(1)), cupola.Context()
    unfused.fusion = False
    x = cupola.zeros(2).eval()
    with context.stream().capture() as graph:
        jitted(x)
    graph.replay()
    assert x.tolist() == [1, 1]
    for other in unfused, unfused, cupola.Context(check=True):
        assert jitted(cupola.zeros(2, device=other)).tolist() == [1, 1]
    assert jitted.runs == 4


def test_numpys_own_memory_is_up_to_date_when_a_call_returns(host):
    values, jitted = np.ones((2, 33)), cupola.jit(smooth)
    want = values.copy()
    for _ in range(3):
        jitted(*cupola.from_dlpack(values), 20, 0.25)
        smooth(*want, 20, 0.25)
        np.testing.assert_array_equal(values, want)


def test_threads_share_one_function_on_streams_of_their_own(context):
    jitted, results = cupola.jit(smooth), {}

    def work(number):
        with context.stream():
            x, y = cupola.full(33, float(number)), cupola.zeros(33)
            for _ in range(10):
                jitted(x, y, 40, 0.01)
            results[number] = x.numpy()

    threads = [threading.Thread(target=work, args=(number,)) for number in range(4)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    for number in range(4):
        want = np.full(33, float(number))
        smooth(want, np.zeros(33), 400, 0.01)
        np.testing.assert_array_equal(results[number], want)


def test_a_forked_child_records_anew(host):
    script = """
import os, warnings, cupola
warnings.simplefilter("ignore")
double = cupola.jit(lambda x: x * 2)
double(cupola.arange(2))
if os.fork() == 0:
    print(double(cupola.arange(2)).tolist())
else:
    os.wait()
"""
    assert quiet_output(script) == "[0, 2]\n"


def relax(u, between=lambda u: None):
    for _ in range(6):
        old = u.copy()
        u[1:-1, 2:-1] = 0.25 * (old[:-2, 2:-1] + u[2:, 2:-1] + u[1:-1, 1:-2] + u[1:-1, 3:])
        between(u)
    return u[3], old


def test_a_stencil_in_place_takes_one_launch_for_each_sweep(rng):
    jitted = cupola.jit(relax)
    for _ in range(3):
        a = rng.random((30, 40))
        x = cupola.asarray(a)
        with counting() as counts:
            row, old = jitted(x)
        for got, want in zip((row, old, x), (*relax(a), a), strict=True):
            assert_same(got, want)
        assert counts.launches == 6 + 2  # and the last `old`, and the copy back to the argument
        row[...] = 7
        assert (x.numpy()[3] == 7).all()


@pytest.mark.parametrize("is_saved", [False, True])
def test_a_kernel_between_sweeps_sees_the_argument_itself(is_saved, context, rng):
    module = context.compile("""
        __device__ double* saved;
        __global__ void save(double* x) { saved = x; }
        __global__ void bump_saved() { saved[45] += 1; }
        __global__ void bump(double* x) { x[45] += 1; }""")
    a = rng.random((30, 40))
    x = cupola.asarray(a)
    module.kernel("save").launch(1, 1, x)
    bump = module.kernel("bump_saved" if is_saved else "bump")
    cupola.jit(lambda u: relax(u, lambda v: bump.launch(1, 1, *([] if is_saved else [v]))))(x)
    relax(a, lambda v: np.add.at(v, (1, 5), 1))
    assert_same(x, a)
