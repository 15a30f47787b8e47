"""Ctrl-C. Python raises KeyboardInterrupt when the call that was running returns."""

import gc
import itertools
import os
import shutil
import signal
import sys
import threading
import time
import weakref

import numpy as np
import pytest
from support import quiet_output

import cupola
from cupola._loader import api

INCREMENT = "__global__ void increment(int* x) { x[threadIdx.x] += 1; }"


@pytest.fixture
def default_handler():
    """A shell ignores SIGINT in its background jobs."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


WAITS = {
    "synchronize": lambda stream, x: stream.synchronize(),
    "an event": lambda stream, x: stream.record().synchronize(),
    "a download": lambda stream, x: x.numpy(),
    "trim": lambda stream, x: stream.context.trim(),
}


@pytest.mark.usefixtures("default_handler")
@pytest.mark.parametrize("wait", WAITS)
def test_an_interrupt_during_a_wait_arrives_and_leaves_all_usable(wait):
    context, is_waiting = cupola.Context(), threading.Event()

    def interrupt():
        is_waiting.wait(60)
        time.sleep(0.05)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        time.sleep(0.05)

    with context.stream() as stream:
        x, values = cupola.asarray([1, 2, 3]), np.zeros(4, np.int32)
        lent, buffer = weakref.ref(values), context.register(values)
        stream.add_callback(interrupt)
        buffer.fill(1)
        del values, buffer  # so that the interrupted call gives the memory back
        with pytest.raises(KeyboardInterrupt):
            is_waiting.set()
            WAITS[wait](stream, x)
        stream.synchronize()
        assert x.tolist() == [1, 2, 3] and lent() is None
    del x
    gc.collect()
    assert context.stats().bytes_in_use == 0


def test_an_interrupt_that_also_ends_the_compiler_spoils_nothing(host, tmp_path):
    # As a terminal does, it signals the whole process group.
    compiler, order = tmp_path / "c++", tmp_path / "interrupt"
    compiler.write_text(f"""#!/bin/sh
if rm "$ORDER" 2>/dev/null; then kill -INT 0; fi
exec {shutil.which(os.environ.get("CUPOLA_CXX", "c++"))} "$@"
""")
    compiler.chmod(0o755)
    script = f"""
import os, pathlib, signal, cupola
signal.signal(signal.SIGINT, signal.default_int_handler)
context = cupola.default_context()
context.compile("")
x = cupola.asarray([1, 2], "i32") * 3
for step in x.eval, lambda: context.compile({INCREMENT!r}).kernel("increment").launch(1, 2, x):
    pathlib.Path(os.environ["ORDER"]).touch()
    try:
        step()
    except KeyboardInterrupt:
        print("interrupted")
    step()
print(x.tolist())
"""
    output = quiet_output(script, CUPOLA_CXX=compiler, CUPOLA_CACHE_DIR=tmp_path / "cache", ORDER=order)
    assert output == "interrupted\ninterrupted\n[4, 7]\n"


def interrupt_after(calls):
    """Raises KeyboardInterrupt as that call of the compiled module returns."""
    counter = itertools.count(1)

    def profile(_frame, event, function):
        if event == "c_return" and getattr(function, "__self__", None) is api and next(counter) == calls:
            raise KeyboardInterrupt

    sys.setprofile(profile)


def use_everything(context, stream, lent):
    kernel = context.compile(INCREMENT).kernel("increment")
    kernel.signature.pack(None)
    cupola.ScalarPack().push(1, "i32")
    cupola.unary_op("same", "i32", "i32", "return n;")
    cupola.Context().stream().record()
    with stream:
        x = cupola.asarray([[1, 2], [3, 4]], "i32")
        kernel.launch(1, 4, x)
        context.register(lent).fill(2)
        stream.add_callback(lent.sum)
        cupola.meshgrid(*cupola.unstack(cupola.permute_dims(x.T, (1, 0))))
        with cupola.fuse():
            y = cupola.abs(x[0] + 1).copy()
        cupola.asarray(Foreign(y), copy=False)
        if not context.device.is_gpu:
            cupola.from_dlpack(lent)
    with stream.capture() as graph:
        stream.add_callback(lent.sum)
    graph.replay(stream)
    return y.tolist()


class Foreign:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def test_an_interrupt_after_any_call_leaks_nothing():
    context = cupola.Context()
    stream = context.stream()
    for position in itertools.count(0):
        lent = np.zeros(4, np.int32)
        memory = weakref.ref(lent)
        try:
            interrupt_after(position)
            result = use_everything(context, stream, lent)
        except KeyboardInterrupt:
            result = None
        finally:
            sys.setprofile(None)
        del lent
        gc.collect(1)
        stream.synchronize()
        context.trim()
        assert (context.stats().bytes_in_use, memory()) == (0, None), position
        assert cupola.current_stream() != stream
        with pytest.raises(cupola.InvalidStateError):  # since no fusion scope was left open
            api.fusion_end()
        if result and position:
            break
    assert result == [3, 4] and position > 40
