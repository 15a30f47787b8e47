"""Kernels that store several results, and what fuses with a concat, a scan and a product."""

import threading

import numpy as np
import pytest
from support import assert_close, assert_same, counting, planned_for, run_python, summary

import cupola


def launches_to_read(*arrays):
    with counting() as counts:
        for array in arrays:
            array.numpy()
    return counts.launches


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("steps", [1, 2, 10])
def test_one_kernel_stores_both_variables_of_an_oscillator(steps, first):
    def run(xp):
        x, v = xp.asarray(np.linspace(0, 1, 99)), xp.asarray(np.ones(99))
        for _ in range(steps):
            v = v - 0.01 * xp.sin(x)
            x = x + 0.01 * v
        return x, v

    got = run(cupola)
    assert launches_to_read(got[first], got[1 - first]) == 1
    for each, want in zip(got, run(np), strict=True):
        assert_close(each, want, rtol=1e-12, atol=0)


def test_a_minimum_and_a_maximum_take_one_pass(rng):
    a = rng.normal(size=5000)
    x = cupola.asarray(a)
    least, most = cupola.min(x), cupola.max(x)
    assert summary(least).startswith("1 kernel\n1: f64 () and f64 () by ")
    assert launches_to_read(least, most) == 1
    assert (float(least), float(most)) == (a.min(), a.max())


def test_adam_is_one_kernel_that_stores_no_named_temporary(rng):
    start = rng.uniform(1, 2, (4, 300))
    results = {}
    for xp in np, cupola:
        p, m, v, g = map(xp.asarray, start)
        m = 0.9 * m + 0.1 * g
        v = 0.999 * v + 0.001 * g * g
        m_hat, v_hat = m / 0.1, v / 0.001
        p = p - 0.01 * m_hat / (xp.sqrt(v_hat) + 1e-8)
        results[xp] = p, m, v
    assert launches_to_read(*results[cupola]) == 1
    assert m_hat.is_pending and v_hat.is_pending
    for got, want in zip(results[cupola], results[np], strict=True):
        assert_same(got, want)


def test_a_named_temporary_is_not_stored():
    x = cupola.asarray(np.ones((5, 8)))
    e = cupola.exp(x - cupola.max(x, axis=1, keepdims=True))
    (e / cupola.sum(e, axis=1, keepdims=True)).eval()
    assert e.is_pending


def test_results_that_are_held_in_ever_new_mixes_stop_compiling(rng):
    x = cupola.asarray(np.arange(77, dtype=np.int16))
    others = [cupola.max, cupola.sum, cupola.prod, cupola.argmin, cupola.any]
    with counting() as counts:
        for _ in range(30):
            held = [others[i](x) for i in rng.permutation(5)[:3]]
            assert int(cupola.min(x)) == 0 and len(held) == 3
    assert counts.builds <= 3


def test_eval_takes_any_mix_of_arrays(context):
    x = cupola.asarray([1.0, 2.0])
    y = x * 2
    arrays = [y[::-1], x, cupola.sum(y), cupola.ones((0, 2)) + x, y, y + y[::-1], cupola.full(2, 7)]
    cupola.eval(*arrays, stream=context.stream())
    cupola.eval()
    assert not any(array.is_pending for array in arrays)
    assert [array.tolist() for array in arrays] == [[4, 2], [1, 2], 6, [], [2, 4], [6, 6], [7, 7]]
    with pytest.raises(TypeError, match="got list"):
        cupola.eval([x])


@pytest.mark.parametrize("replayed", [False, True])
def test_a_bad_index_spoils_only_the_results_that_depend_on_it(replayed, context):
    x, indices = cupola.asarray([1.0, 2.0]), cupola.asarray([0, 9])

    def work():
        good, bad = x * 2, x[indices] + x
        with counting() as counts:
            cupola.eval(good, bad)
        assert replayed or counts.launches == 1
        return good, bad

    if replayed:
        with context.stream().capture() as graph:
            good, bad = work()
        graph.replay()
    else:
        good, bad = work()
    assert good.tolist() == [2, 4]
    with pytest.raises(IndexError, match="index 9"):
        bad.numpy()


def test_a_bad_index_in_one_part_of_a_concat_outlives_the_later_parts():
    x = cupola.asarray(np.ones((2, 3)))
    joined = cupola.concat([x[0][cupola.asarray([7])], cupola.sum(x, axis=1), x[1]])
    with pytest.raises(IndexError, match="index 7"):
        joined.numpy()


def test_results_of_one_recorded_kernel_get_memory_of_their_own(context):
    x = cupola.asarray([1.0, 2.0])
    with context.stream().capture() as graph:
        (x * 5).eval()
        a, b = x + 1, x * 3
        cupola.eval(a, b)
    graph.replay()
    assert (a.tolist(), b.tolist()) == ([2, 3], [3, 6])


def test_a_result_that_would_come_for_free_gives_way_when_memory_is_short():
    with cupola.Context() as context:
        v = cupola.asarray(np.ones(100_000)) * 2
        x = v + 1
        context.set_memory_limit(context.stats().bytes_in_use + x.nbytes * 3 // 2)
        assert x.numpy()[0] == 3 and v.is_pending


@pytest.mark.parametrize("how", ["built_in", "custom"])
def test_a_costly_vector_is_computed_once_for_a_product(how, rng):
    f = cupola.exp if how == "built_in" else cupola.unary_op("own", "f32", "f32", "return expf(n);")
    a, v = rng.uniform(size=(2048, 2048)).astype("f4"), rng.uniform(size=2048).astype("f4")
    matrix, vector = cupola.asarray(a), cupola.asarray(v)
    assert summary(matrix @ f(vector)).startswith("2 kernels\n1: f32 (2048,) by ")
    assert summary(matrix @ (vector + 1)).startswith("1 kernel")
    assert summary(matrix[:16, :16] @ f(vector[:16])).startswith("1 kernel")
    assert_close(matrix @ f(vector), a.astype("f8") @ np.exp(v.astype("f8")))


@pytest.mark.parametrize("side", [64, 4200])
def test_a_random_matrix_is_stored_at_its_second_use(side):
    matrix, v = cupola.random.uniform((side, side), seed=1, dtype="f4"), cupola.ones(side, "f4").eval()
    first = (matrix @ v).numpy()
    assert matrix.is_pending
    assert_close(matrix @ v, first)
    assert not matrix.is_pending


def test_a_concat_fuses_with_what_comes_before_and_after_it():
    a, b = np.arange(5.0), np.arange(7)
    x, y = cupola.asarray(a), cupola.asarray(b)
    half = cupola.unary_op("half", "f64", "f64", "return n / 2;")
    joined = cupola.concat([half(x) + 1, y * 2]) - 1
    assert launches_to_read(joined) == 1
    assert_same(joined, np.concat([a / 2 + 1, b * 2]) - 1)


@pytest.mark.parametrize("pending", [False, True])
@pytest.mark.parametrize("count", [200, 700])
def test_a_stack_of_many_rows_takes_a_launch_for_each_32_at_most(count, pending):
    a = np.arange(count * 7.0).reshape(count, 7)
    rows = [cupola.asarray(row) * 1 if pending else cupola.asarray(row) for row in a]
    with counting() as counts:
        assert_same(cupola.stack(rows), a)
    assert counts.launches <= 1 + count // 32 and counts.builds <= 1


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize(
    "use",
    [lambda xp, a: a @ a, lambda xp, a: xp.cumulative_sum(a, axis=1), lambda xp, a: a - xp.sum(a, axis=0)],
    ids=["product", "scan", "sum"],
)
def test_a_concat_is_stored_for_what_cannot_be_cut_into_parts(use, axis):
    def run(xp):
        half = xp.asarray(np.arange(8).reshape((2, 4) if axis == 0 else (4, 2)))
        return use(xp, xp.concat([half, -half], axis=axis))

    assert_same(run(cupola), run(np))


def test_concats_of_ever_new_slices_settle_on_a_gpu(rng):
    a = np.arange(500, dtype=np.float32)
    with planned_for(2) as context, counting(context) as counts:
        x = cupola.asarray(a)
        for _ in range(40):
            parts = [
                slice(start, start + size) for start, size in rng.integers(1, 200, (rng.integers(2, 7), 2))
            ]
            assert_same(cupola.concat([x[part] for part in parts]), np.concat([a[part] for part in parts]))
    assert counts.builds <= 2


def test_a_concat_of_concats_takes_few_launches():
    x, a = cupola.asarray([0]), np.array([0])
    for _ in range(16):
        x, a = cupola.concat([x, x + 1]), np.concat([a, a + 1])
    assert launches_to_read(x) <= 16
    assert_same(x, a)


def test_a_concat_may_be_assigned_to_its_own_parts():
    x = cupola.asarray(np.arange(6000))
    x[...] = cupola.concat([x[2000:], x[:2000]])
    assert_same(x, np.roll(np.arange(6000), -2000))


def test_a_concat_holds_what_its_parts_held():
    x = cupola.asarray([1, 2])
    joined = cupola.concat([x, x])
    x += 5
    assert joined.tolist() == [1, 2, 1, 2]


@pytest.mark.parametrize("dtype", ["f2", "f4", "i1", "?"])
def test_a_scan_takes_any_reducer_and_an_epilogue(dtype, rng):
    a = rng.choice([-1, 1, 1, 0 if dtype == "?" else 1], (5, 40)).astype(dtype)
    x = cupola.asarray(a)
    total = cupola.cumulative_sum(x, axis=1) + 1
    assert launches_to_read(total) == 1
    assert_same(total, np.cumulative_sum(a, axis=1) + 1)
    assert_same(
        cupola.cumulative_prod(x, axis=1, include_initial=True),
        np.cumulative_prod(a, axis=1, include_initial=True),
    )
    assert_same(cupola.cumulative_min(x, axis=0), np.minimum.accumulate(a))


def test_a_running_maximum_keeps_a_nan():
    assert_same(cupola.cumulative_max([1, 3, 2, np.nan, 5]), np.maximum.accumulate([1, 3, 2, np.nan, 5]))


def test_a_generated_product_has_an_epilogue(rng):
    a, b, c = rng.integers(-4, 5, (3, 20, 20)).astype(np.float32)
    with planned_for(2) as context:
        x, w, out = map(cupola.asarray, (a, b, c))
        with counting(context) as counts:
            layer = cupola.maximum(x @ w + out[0], 0).eval()
            out[...] = 2 * (x @ w) + 0.5 * out
        assert counts.launches == 2
        x[...] = x @ w
        assert_same(layer, np.maximum(a @ b + c[0], 0))
        assert_same(out, 2 * (a @ b) + 0.5 * c)
        assert_same(x, a @ b)


def test_a_product_that_is_still_needed_is_never_computed_twice():
    x = cupola.asarray(np.ones((6, 6), np.int32))
    hidden = cupola.maximum(x @ x, 0)
    (hidden * 2).eval()
    assert "matmul" not in hidden.explain() and hidden.numpy().max() == 6


COMPILER = """#!/bin/sh
if [ -e "$0.closed" ]; then
  touch "$0.reached.$$"
  while [ -e "$0.closed" ]; do sleep 0.01; done
fi
exec c++ "$@"
"""

WHILE_COMPILING = """
import os, pathlib, threading, time, cupola
compiler = pathlib.Path(os.environ["CUPOLA_CXX"])
gate = compiler.with_suffix(".closed")
x = cupola.asarray([1.0, 2.0])
look = cupola.default_context().compile("__global__ void look(const double* x) {}").kernel("look")
(x + 1).eval()
results = cupola.sum(x * 3), cupola.exp(x)
gate.touch()
slow = threading.Thread(target=cupola.eval, args=results)
slow.start()
while len(list(compiler.parent.glob("*.reached.*"))) < 2:
    time.sleep(0.01)
look.launch(1, 1, x + 2)
print((x + 5).tolist(), results[1].shape, results[1].is_pending)
gate.unlink()
slow.join()
print(float(results[0]))
"""


def test_kernels_compile_side_by_side_and_no_other_thread_waits(host, tmp_path):
    compiler = tmp_path / "compiler"
    compiler.write_text(COMPILER)
    compiler.chmod(0o755)
    result = run_python(WHILE_COMPILING, CUPOLA_CXX=compiler, CUPOLA_THREADS=2)
    assert result.stdout == "[6.0, 7.0] (2,) True\n9.0\n", result.stderr


def test_threads_that_write_parts_of_one_array_lose_nothing_while_they_compile():
    x = cupola.zeros((4, 50), cupola.int64).eval()

    def work(row):
        for step in range(30):
            x[row] += [step, abs(x[row] * 0 - step), x[row] // 9999 + step, step - (x[row] & 0)][row]

    threads = [threading.Thread(target=work, args=(row,)) for row in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert_same(x, np.full((4, 50), sum(range(30))))
