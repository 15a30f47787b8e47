"""When objects go: by the garbage collector, at exit, and after a fork."""

import gc
import threading
import weakref

import numpy as np
import pytest
from support import quiet_output

import cupola

INCREMENT = "__global__ void increment(int* x) { x[threadIdx.x] += 1; }"


class Counter:
    def __init__(self, calls):
        self.calls = calls

    def __call__(self):
        self.calls.append(1)


def add_counter(stream, calls):
    counter = Counter(calls)
    stream.add_callback(counter)
    return weakref.ref(counter)


@pytest.fixture
def no_automatic_collection():
    gc.collect()
    gc.disable()
    yield
    gc.enable()


def make_garbage(context):
    """One object of each kind, in a cycle that only the collector frees. Gives the memory that is lent."""
    stream, lent = context.stream(), np.zeros(4, np.int32)
    module = context.compile(INCREMENT)
    kernel, buffer = module.kernel("increment"), context.buffer("i32", 4, stream=stream)
    with stream.capture() as graph:
        kernel.launch(1, 4, buffer)
    graph.replay(stream)
    x = cupola.empty(4, "i32", device=context)
    cycle = [cupola.Context(), stream, stream.record(), module, kernel, kernel.signature, buffer, graph]
    cycle += [context.register(lent), x, x + 1, x.__dlpack__(), cupola.ScalarPack(), cycle]
    return weakref.ref(lent)


def settle(context):
    gc.collect()
    context.trim()
    return context.stats().bytes_in_use


def test_a_callback_is_freed_once_it_has_run(context):
    stream, calls = context.stream(), []
    counter = add_counter(stream, calls)
    stream.synchronize()
    assert (calls, counter()) == ([1], None)


def test_a_captured_callback_lives_as_long_as_its_graph_and_the_queued_replays(context):
    stream, gate, calls = context.stream(), threading.Event(), []
    with stream.capture() as graph:
        counter = add_counter(stream, calls)
    graph.replay(stream)
    stream.synchronize()
    stream.add_callback(lambda: gate.wait(60))
    graph.replay(stream)
    del graph
    assert not stream.query() and counter() is not None
    gate.set()
    stream.synchronize()
    assert (calls, counter()) == ([1, 1], None)


def test_a_callback_on_a_stream_that_joined_a_capture_goes_with_the_graph(context):
    first, second, calls = context.stream(), context.stream(), []
    with first.capture() as graph:
        second.wait(first)
        counter = add_counter(second, calls)
        first.wait(second)
    graph.replay(first)
    first.synchronize()
    assert calls == [1] and counter() is not None
    graph.close()
    first.synchronize()
    assert counter() is None


def test_a_callback_that_can_never_run_is_freed(context):
    stream, calls = context.stream(), []
    with pytest.raises(ZeroDivisionError), stream.capture():
        abandoned = add_counter(stream, calls)
        raise ZeroDivisionError
    stream.close()
    counter = Counter(calls)
    refused = weakref.ref(counter)
    with pytest.raises(cupola.InvalidHandleError):
        stream.add_callback(counter)
    del counter
    settle(context)
    assert (calls, abandoned(), refused()) == ([], None, None)


def test_the_streams_of_a_closed_context_go_on_working():
    context, calls = cupola.Context(), []
    first, second = context.stream(), context.stream()
    context.close()
    add_counter(first, calls)
    second.wait(first)
    second.record().synchronize()
    assert calls == [1]
    with pytest.raises(cupola.InvalidHandleError):
        context.stream()


def test_an_object_that_is_closed_twice_and_collected_is_released_once(context):
    messages = []
    cupola.set_log_level("debug")  # which logs each refused call
    cupola.set_log_callback(lambda level, message: messages.append(message))
    try:
        event = context.event()
        event.close()
        event.close()
        with pytest.raises(cupola.InvalidHandleError):
            event.query()
        del event
        gc.collect()
    finally:
        cupola.set_log_callback(None)
        cupola.set_log_level("off")
    assert len(messages) == 1 and "released" in messages[0]


@pytest.mark.usefixtures("no_automatic_collection")
class TestTheCollectorMayRelease:
    def test_inside_a_streams_callback(self):
        context, found = cupola.Context(), []
        lent = make_garbage(context)
        assert context.stats().bytes_in_use > 0
        context.default_stream.add_callback(lambda: found.append(gc.collect()))
        context.synchronize()
        assert found[0] > 0 and settle(context) == 0 and lent() is None

    def test_inside_the_logs_callback(self):
        context, found = cupola.Context(), []
        lent = make_garbage(context)
        cupola.set_log_level("debug")
        cupola.set_log_callback(lambda level, message: found.append(gc.collect()))
        try:
            with pytest.raises(ValueError, match="do not broadcast"):
                cupola.zeros(2) + cupola.zeros(3)
        finally:
            cupola.set_log_callback(None)
            cupola.set_log_level("off")
        assert found[0] > 0 and settle(context) == 0 and lent() is None

    def test_inside_the_release_of_what_was_lent(self):
        context, found = cupola.Context(), []
        lent, other = make_garbage(context), np.zeros(4)
        weakref.finalize(other, lambda: found.append(gc.collect()))
        buffer = context.register(other).fill(1)
        del other, buffer
        context.synchronize()
        assert found[0] > 0 and settle(context) == 0 and lent() is None

    def test_inside_a_capture_what_the_capture_uses(self):
        context = cupola.Context()
        stream, out = context.stream(), context.buffer("i32", 4)
        lent = make_garbage(context)
        cycle = [context.compile(INCREMENT).kernel("increment"), context.buffer("i32", 4).fill(6)]
        cycle.append(cycle)
        context.synchronize()
        with stream.capture() as graph:
            cycle[0].launch(1, 4, cycle[1])
            out.copy_from(cycle[1])
            del cycle
            assert gc.collect() > 0
        graph.replay(stream)
        graph.replay(stream)
        assert out.numpy(stream).tolist() == [8] * 4
        del graph, out
        assert settle(context) == 0 and lent() is None


def test_exit_is_quiet_with_work_and_exports_left():
    script = """
import time, cupola
x = cupola.arange(10**6) * 2
capsule, pending, context = x.__dlpack__(), x + 1, cupola.default_context()
borrowed = context.wrap_buffer(x.as_slice().address, "i64", 4, owner=x)
context.default_stream.add_callback(lambda: (time.sleep(0.2), print("called")))
"""
    assert quiet_output(script) == "called\n"


ENDINGS = {
    "a closed stream's callbacks": "[stream.add_callback(pause) for _ in range(5)]; stream.close()",
    "a released graph's callbacks": """
with stream.capture() as graph: stream.add_callback(pause)
[graph.replay() for _ in range(5)]; del graph, stream
""",
    "a capture": "stream.begin_capture(); stream.add_callback(pause)",
    "a fusion scope": "scope = cupola.fuse(); scope.__enter__(); x = cupola.empty(3) + 1",
    "a log callback": """
cupola.set_log_level("debug"); cupola.set_log_callback(lambda level, message: None)
class Late:
    def __del__(self, event=context.event(), error=cupola.Error):
        event.close()
        try: event.query()
        except error: pass
late = Late()
""",
    "work on lent memory": """
lent = context.register(np.zeros(1 << 24, np.uint8))
[lent.fill(1, stream) for _ in range(100)]
""",
    "a daemon thread with callbacks": "forever(lambda: (stream.add_callback(int), stream.synchronize()))",
    "a daemon thread that computes": "forever(lambda: (cupola.arange(1 << 16) * 2).numpy())",
    "a daemon thread that lends": "forever(lambda: context.register(np.zeros(64)).fill(1).numpy())",
    "a daemon thread that logs": """
cupola.set_log_level("debug"); cupola.set_log_callback(lambda level, message: time.sleep(0.001))
forever(lambda: cupola.float32 == "no such type")
""",
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_exit_is_quiet_with(ending):
    start = """
import threading, time, numpy as np, cupola
context = cupola.default_context()
stream = context.stream()
def pause(): time.sleep(0.05)
def forever(step):
    started = threading.Event()
    def work():
        while True: step(); started.set()
    threading.Thread(target=work, daemon=True).start()
    assert started.wait(200)
"""
    assert quiet_output(f"{start}{ENDINGS[ending]}\nprint('end')") == "end\n"


def test_exit_does_not_wait_for_a_kernel_that_never_ends(host):
    script = """
import cupola
context = cupola.default_context()
spin = context.compile("__global__ void spin(volatile int* go) { while (!*go) {} }").kernel("spin")
spin.launch(1, 1, context.buffer("i32", 1).fill(0))
print("end")
"""
    assert quiet_output(script) == "end\n"


def test_arrays_work_in_an_exit_handler_that_runs_after_cupolas():
    script = """
import atexit
atexit.register(lambda: print((x * 2).tolist()))
import cupola
x = cupola.arange(3)
"""
    assert quiet_output(script) == "[0, 2, 4]\n"


def test_a_forked_child_gets_errors_for_what_it_inherits_and_can_start_anew(host):
    script = """
import os, sys, threading, warnings, numpy as np, cupola
warnings.simplefilter("ignore")
context, gate = cupola.default_context(), threading.Event()
x = cupola.arange(3).eval()
shared, capsule, lent = np.from_dlpack(x), x.__dlpack__(), context.register(np.zeros(4))
(busy := context.stream()).add_callback(gate.wait)
with context.stream():
    with context.stream():
        child = os.fork()
    fresh = cupola.arange(2)
if child == 0:
    try:
        x + 1
    except cupola.ForkedError:
        print(fresh.tolist(), shared.tolist())
    del x, shared, capsule, lent, busy
    cupola.current_stream().add_callback(lambda: print("child"))
    sys.exit(0)
assert os.waitpid(child, 0)[1] == 0
gate.set()
print((x * 2).tolist())
"""
    assert quiet_output(script) == "[0, 1] [0, 1, 2]\nchild\n[0, 2, 4]\n"


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_pool_of_processes_passes_arrays_and_errors(method, context, tmp_path):
    if method == "fork" and context.device.is_gpu:
        pytest.skip("a GPU's driver cannot be used after a fork")
    script = tmp_path / "pool.py"
    script.write_text(f"""
import multiprocessing, warnings, cupola
def double(x): return x * 2
def fail(x): return x + cupola.zeros(2)
if __name__ == "__main__":
    warnings.simplefilter("ignore")
    x = cupola.arange(3).eval()
    with multiprocessing.get_context({method!r}).Pool(2) as pool:
        print([each.tolist() for each in pool.map(double, [x, x[::-1]])])
        try:
            pool.apply(fail, [x])
        except cupola.InvalidValueError as error:
            print(error)
""")
    assert quiet_output(script) == "[[0, 2, 4], [4, 2, 0]]\nadd: shapes (3,) and (2,) do not broadcast\n"
