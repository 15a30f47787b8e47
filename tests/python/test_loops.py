"""Loops settle on a few kernels, with no `eval` placed by hand."""

import itertools
import random

import numpy as np
import pytest
from support import assert_close, assert_same, counting, summary

import cupola


@pytest.mark.parametrize("order", ["forward", "backward", "stacked"])
def test_a_loop_that_logs_a_sum_compiles_at_most_five_kernels(order):
    # A type for each order, so that each finds none of another's kernels.
    dtype = {"forward": np.float64, "backward": np.float32, "stacked": np.int64}[order]

    def run(xp):
        x, log = xp.asarray(np.arange(1000, dtype=dtype)), []
        for _ in range(300):
            x = x * 3 + 1 if order == "stacked" else x * 0.99 + 0.01
            log.append(xp.sum(x))
        if order == "stacked":
            return xp.stack(log).tolist()
        return [float(each) for each in (log if order == "forward" else reversed(log))]

    with counting() as counts:
        np.testing.assert_allclose(run(cupola), run(np), rtol=1e-5)
    assert counts.builds <= 5


def lorenz(x, y, z):
    return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z


def runge_kutta(xp, steps, h=0.001):
    state = [xp.asarray(np.linspace(1, 2, 500) + i) for i in range(3)]
    for _ in range(steps):
        k1 = lorenz(*state)
        k2 = lorenz(*(s + h / 2 * k for s, k in zip(state, k1, strict=True)))
        k3 = lorenz(*(s + h / 2 * k for s, k in zip(state, k2, strict=True)))
        k4 = lorenz(*(s + h * k for s, k in zip(state, k3, strict=True)))
        state = [
            s + h / 6 * (a + 2 * b + 2 * c + d) for s, a, b, c, d in zip(state, k1, k2, k3, k4, strict=True)
        ]
    return [np.asarray(each) for each in state]


def test_runge_kutta_takes_a_launch_for_each_step_and_another_count_adds_at_most_a_kernel():
    with counting() as counts:
        np.testing.assert_array_equal(runge_kutta(cupola, 200), runge_kutta(np, 200))
    assert counts.builds <= 6 and counts.launches <= 210
    for steps in 3, 57, 131, 1000:
        with counting() as counts:
            np.testing.assert_array_equal(runge_kutta(cupola, steps), runge_kutta(np, steps))
        assert counts.builds <= 1, steps


def builds_of_passes(steps, passes, dtype):
    def run(xp, seed):
        coin, x = random.Random(seed), xp.asarray(np.arange(50, dtype=dtype))
        for _ in range(steps):
            x = x * 3 + 1 if coin.random() < 0.5 else abs(x - 7) ^ 5
        return x

    builds = []
    for seed in range(passes):
        with counting() as counts:
            assert_same(run(cupola, seed), run(np, seed))
        builds.append(counts.builds)
    return builds


def test_a_loop_with_a_branch_compiles_nothing_after_its_first_pass():
    first, *later = builds_of_passes(2000, 6, np.int32)
    assert first <= 6 and later == [0] * 5


def test_short_loops_with_a_branch_settle_too():
    builds = builds_of_passes(30, 40, np.int16)
    assert sum(builds) <= 12 and builds[20:] == [0] * 20


def test_a_count_of_steps_that_keeps_changing_stops_compiling():
    with counting() as counts:
        for steps in range(5, 45):
            x, a = cupola.asarray(np.ones(7, np.uint32)), np.ones(7, np.uint32)
            for _ in range(steps):
                x, a = x * 5 - 2, a * 5 - 2
            assert_same(x, a)
    assert counts.builds <= 6


def test_a_body_that_is_longer_than_a_kernel_is_cut_alike_in_each_round():
    names = random.Random(1).choices(["add", "subtract", "bitwise_xor", "multiply"], k=170)

    def run(xp, steps):
        x = xp.asarray(np.arange(9, dtype=np.uint64))
        for _, (number, name) in itertools.product(range(steps), enumerate(names)):
            x = getattr(xp, name)(x, 2 * number + 1)
        return x

    with counting() as counts:
        assert_same(run(cupola, 40), run(np, 40))
    assert counts.builds <= 3 and counts.launches <= 2 * 40 + 1


def test_a_long_formula_takes_few_launches():
    def run(xp):
        x = y = xp.asarray(np.arange(11, dtype=np.uint16))
        for name in random.Random(2).choices(["add", "subtract", "bitwise_xor", "multiply"], k=200):
            y = getattr(xp, name)(y, x)
        return y

    with counting() as counts:
        assert_same(run(cupola), run(np))
    assert counts.launches == 2


def test_the_oldest_steps_run_before_anything_is_read():
    x = cupola.asarray(np.zeros(3))
    with counting() as counts:
        for _ in range(5000):
            x = cupola.cos(x)
    assert counts.launches > 0 and summary(x).count("\n") < 520
    assert_close(x, np.full(3, 0.7390851332))


def test_explain_counts_the_launches_of_a_long_loop():
    x = cupola.asarray(np.ones((4, 4)))
    for _ in range(20):
        x = x / cupola.sum(x, axis=0) + cupola.roll(x, 1, axis=1) * 0
    stated = int(x.explain().split()[0])
    with counting() as counts:
        assert_same(x, np.full((4, 4), 0.25))
    assert counts.launches == stated >= 20


def test_a_named_table_of_distances_in_a_loop_is_never_stored(context):
    x = cupola.asarray(np.arange(4000.0))
    context.synchronize()
    before = context.memory_stats().peak_in_use
    for _ in range(14):
        gaps = abs(x[:, None] - x)
        x = x + cupola.min(gaps, axis=1)
    assert_same(x, np.arange(4000.0))
    assert context.memory_stats().peak_in_use <= max(before, gaps.nbytes // 2)


def test_a_loop_in_a_capture_is_recorded_whole(context):
    x = cupola.zeros(5, cupola.int64).eval()
    with context.stream().capture() as graph:
        a, b = x, x + 1
        for _ in range(400):
            a, b = a + b, b * 1
        x[...] = a
    for _ in range(2):
        graph.replay()
    assert (x.tolist(), b.tolist()) == ([400 + 400 * 401] * 5, [401] * 5)


@pytest.mark.parametrize("rounds", [30, 200])
def test_a_loop_of_many_variables_fits_where_it_would_with_fusion_off(rounds):
    want = np.arange(6, dtype=np.uint32)
    with cupola.Context() as context:
        context.set_memory_limit(15 * 2**17)  # seven and a half of the arrays
        xs = [cupola.full(2**16, i, dtype=cupola.uint32) for i in range(6)]
        for _, i in itertools.product(range(rounds), range(6)):
            xs[i] = xs[i] + xs[i - 1]
            want[i] += want[i - 1]
        assert [int(x[0]) for x in xs] == want.tolist()


def test_short_work_on_a_table_of_distances_is_never_cut():
    def sums(degrees):
        gaps = a[:, None] - a
        totals = [gaps] * len(degrees)
        for step, (i, degree) in itertools.product(range(max(degrees)), enumerate(degrees)):
            totals[i] = totals[i] * gaps + 1 if step < degree else totals[i]
        return [cupola.sum(total) for total in totals]

    with cupola.Context() as context:
        a = cupola.asarray(np.zeros(3000))
        for degrees in [[20] * 4, *([degree] for degree in range(21, 27))]:
            assert [float(each) for each in sums(degrees)] == [3000**2] * len(degrees)
        assert context.memory_stats().peak_in_use < 2**20


@pytest.mark.parametrize("dtype", [np.int8, np.float32, np.float64])
def test_a_statement_that_moves_over_an_array_takes_one_launch_in_each_place(dtype):
    def run(xp, m):
        for i in range(1, 40):
            m[i, 3:] += 2 * m[i - 1, :-3]
        for j in range(35, 0, -1):
            m[:, j] = m[:, j + 1] - m[:, j - 1]
        return m

    start = (np.arange(40 * 37) % 5).reshape(40, 37).astype(dtype)
    m = cupola.asarray(start)
    with counting() as counts:
        run(cupola, m)
    assert counts.launches == 39 + 35
    assert_same(m, run(np, start))


def test_a_source_that_stays_pending_through_a_write_keeps_its_value():
    m = cupola.asarray(np.arange(12).reshape(3, 4))
    doubled = 2 * m[1]
    m[0] += doubled
    m[1] = 0
    assert (doubled.tolist(), m[0].tolist()) == ([8, 10, 12, 14], [8, 11, 14, 17])


def test_random_boxes_of_one_array_are_written_from_each_other_as_in_numpy():
    generator = random.Random(3)
    want = np.arange(6 * 7 * 8).reshape(6, 7, 8)
    got = cupola.asarray(want)

    def box(shape):
        steps = [generator.choice([1, 2, -1]) for _ in shape]
        spans = [(size - 1) * abs(step) + 1 for size, step in zip(shape, steps, strict=True)]
        starts = [generator.randint(0, whole - span) for whole, span in zip(want.shape, spans, strict=True)]
        outer = tuple(slice(start, start + span) for start, span in zip(starts, spans, strict=True))
        return lambda array: array[outer][tuple(slice(None, None, step) for step in steps)]

    for _ in range(150):
        shape = generator.choice([(3, 3, 3), (3, 1, 4), (3, 4, 1)])
        target, source = box(shape), box(shape)
        for array in got, want:
            target(array)[...] += source(array) + 1
        assert_same(got, want)
