"""What a capture records, what it leaves to run, and what its results hold before a replay."""

import asyncio
import gc
import threading
import weakref

import numpy as np
import pytest
from support import kernel_of

import cupola

READ = "__global__ void read(const double* x) {}"


@pytest.mark.parametrize("draw", [cupola.random.uniform, cupola.random.normal])
def test_each_replay_draws_new_numbers_unless_there_is_a_seed(draw, context):
    a, seeded = cupola.zeros(2), cupola.zeros(2)
    with context.stream().capture() as graph:
        fresh = draw(2)
        a[:], seeded[:] = fresh, draw(2, seed=5)
        twice = 2 * fresh
    seen = set()
    for _ in range(20):
        graph.replay()
        seen.update(a.tolist())
        assert (a.tolist(), (2 * a).tolist()) == (fresh.tolist(), twice.tolist())
        assert seeded.tolist() == draw(2, seed=5).tolist()
    assert len(seen) == 40


def test_replays_that_are_queued_together_draw_new_numbers(context):
    drawn = cupola.zeros(50)
    with context.stream().capture() as graph:
        drawn[...] = cupola.concat([cupola.random.uniform(1), drawn[:-1]])
    for _ in range(50):
        graph.replay()
    assert len(set(drawn.tolist())) == 50


def assert_has_no_value(result):
    read = kernel_of(READ)
    for use in (
        result.numpy,
        result.__dlpack__,
        lambda: result + 1,
        lambda: result.as_slice().numpy(),
        lambda: read.launch(1, 1, result),
    ):
        with pytest.raises(cupola.InvalidStateError, match="has no value"):
            use()


def test_a_result_has_no_value_before_the_first_replay(context):
    x, stream = cupola.ones(3), context.stream()
    with stream.capture() as graph:
        results = x + 1, cupola.concat([x, x]), cupola.asarray([1.0, 2.0])
    with stream.capture() as later:
        total = cupola.sum(results[0])
    for result in results:
        assert_has_no_value(result)
    with pytest.raises(cupola.InvalidStateError, match="has no value"):
        later.replay()
    graph.replay()
    later.replay()
    assert [each.tolist() for each in (*results, total)] == [[2] * 3, [1] * 6, [1, 2], 6]


def test_a_result_of_a_capture_that_an_exception_ended_has_no_value(context):
    x = cupola.ones(3)
    with pytest.raises(ZeroDivisionError), context.stream().capture():
        stored, pending = (x + 1).eval(), x + 2
        raise ZeroDivisionError
    assert_has_no_value(stored)
    assert_has_no_value(pending)
    assert x.tolist() == [1, 1, 1]


def test_a_result_of_a_capture_whose_stream_was_closed_has_no_value(context):
    x, stream = cupola.ones(3), context.stream()
    stream.begin_capture()
    with stream:
        pending = x + 2
    stream.close()
    assert_has_no_value(pending)


@pytest.fixture(params=["its own", "the default", "an inherited"])
def captured_stream(request, context):
    stream = context.default_stream if request.param == "the default" else context.stream()
    with stream if request.param == "an inherited" else context:
        yield stream


def test_another_task_runs_during_a_capture(captured_stream):
    a, c = cupola.zeros(1).eval(), cupola.zeros(1).eval()

    async def capture():
        with captured_stream.capture() as graph:
            await asyncio.sleep(0)
            a[...] += 1
            await asyncio.sleep(0)
        return graph

    async def other():
        c[...] += 10
        return c.item()

    async def both():
        return await asyncio.gather(capture(), other())

    graph, seen = asyncio.run(both())
    assert (seen, a.item(), c.item()) == (10, 0, 10)
    graph.replay()
    assert (a.item(), c.item()) == (1, 10)


def test_another_thread_runs_during_a_capture(captured_stream, context):
    a, c, buffer = cupola.zeros(1).eval(), cupola.zeros(1).eval(), context.buffer(cupola.int32, 1)

    def other():
        c[...] += 10
        buffer.fill(7)

    with captured_stream.capture() as graph:
        thread = threading.Thread(target=other)
        thread.start()
        thread.join()
        a += 1
    assert (a.item(), c.item(), buffer.numpy(captured_stream).item()) == (0, 10, 7)
    graph.replay()
    assert (a.item(), c.item()) == (1, 10)


def test_the_current_stream_follows_the_task(context):
    async def stay_on(stream):
        with stream:
            await asyncio.sleep(0)
            return cupola.current_stream() == stream

    async def both():
        return await asyncio.gather(stay_on(context.stream()), stay_on(context.stream()))

    assert asyncio.run(both()) == [True, True]
    assert cupola.current_stream() == context.default_stream


def test_the_fusion_scope_follows_the_task(host):
    a = np.ones(3)
    x = cupola.from_dlpack(a)

    async def fusing():
        with cupola.fuse():
            y = x + 1
            await asyncio.sleep(0)
            z = y * 2
            assert y.is_pending and z.is_pending
        assert not z.is_pending

    async def other():
        assert not (x + 1).is_pending
        with cupola.fuse():
            y = x + 1
        assert not y.is_pending

    async def both():
        await asyncio.gather(fusing(), other())

    asyncio.run(both())


def test_numpy_sees_what_a_replay_wrote_to_shared_memory(host):
    a = np.zeros(1_000_000)
    x = cupola.from_dlpack(a)
    with host.stream().capture() as graph:
        for _ in range(5):
            x += 1
    for total in 5, 10, 15:
        graph.replay()
        assert a[-1] == total


class Simulation:
    def __init__(self, stream, calls):
        self.calls = calls
        with stream.capture() as self.graph:
            stream.add_callback(self.step)

    def step(self):
        self.calls.append(1)


def test_an_object_whose_graph_calls_it_back_is_collected_after_its_replays(context):
    stream, calls, gate = context.stream(), [], threading.Event()
    simulation = Simulation(stream, calls)
    alive = weakref.ref(simulation)
    stream.add_callback(gate.wait)
    simulation.graph.replay(stream)
    del simulation
    gc.collect()
    gate.set()
    stream.synchronize()
    gc.collect()
    assert (calls, alive()) == ([1], None)
