"""Kernels, buffers, streams and graphs, through the Python package."""

import ctypes
import os
import struct
import threading
import weakref
from pathlib import Path

import numpy as np
import pytest
from support import run_python

import cupola

ROOT = Path(__file__).parents[2]
SOURCE = """
extern "C" __global__ void saxpy(float a, const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}
struct Item { char tag; double weight; int* counts; short pair[2]; };
__global__ void describe(Item item, const void* nothing, bool flag, unsigned long long big, double* out) {
  out[0] = item.tag; out[1] = item.weight; out[2] = item.counts ? item.counts[1] : -1; out[3] = item.pair[1];
  out[4] = nothing == nullptr; out[5] = flag; out[6] = big;
}
__global__ void shape(int* out) { *out = gridDim.y * 100 + blockDim.z; }
template <class U> __global__ void scale(U* x) { x[threadIdx.x] *= FACTOR; }
__constant__ int table[3];
"""


@pytest.fixture
def module(context):
    return context.compile(SOURCE, options=["-DFACTOR=4"], instantiate=["scale<float>"], types={"T": "f16"})


def test_a_launch_takes_buffers_arrays_and_numbers(module, context):
    saxpy = module.kernel("saxpy")
    x, y = cupola.arange(5, dtype="f32") + 1, context.buffer(cupola.float32, 5).fill(0)
    saxpy.launch(1, 32, 2.0, x, y, 5)
    saxpy.launch((1,), [32, 1], np.float32(1), x[3:], y[3:], np.int32(2))
    saxpy.launch(np.int64(1), 32, (cupola.float32(10), [y.read_only(), ()]), x, 1)
    module.kernel("scale<float>").launch(1, 2, y)
    assert (x.tolist(), y.numpy().tolist()) == ([21, 2, 3, 4, 5], [8, 16, 6, 12, 15])
    out = cupola.empty((), "i32")
    module.kernel("shape").launch((1, 3), (1, 1, 2), out)
    assert int(out) == 302


def test_a_wrong_launch_raises_what_python_users_expect(module, context):
    saxpy, x = module.kernel("saxpy"), cupola.ones(8, "f32")
    wrong = {
        "argument 1 is a scalar of f64": (np.float64(1), x, x, 8),
        r"argument 2 is an array of f64, but the parameter is const float\*": (1, cupola.ones(8), x, 8),
        "argument 2: the array is not contiguous": (1, x[::2], x, 4),
        "argument 3 is a read-only array": (1, x, cupola.broadcast_to(x, (8,)), 8),
        "argument 4 is the real 8": (1, x, x, 8.0),
        "takes 4 arguments, but got 5": (1, x, x, 8, 8),
        "argument 1: a kernel cannot take a str": ("1", x, x, 8),
    }
    for message, args in wrong.items():
        with pytest.raises(TypeError, match=message) as raised:
            saxpy.launch(1, 8, *args)
        assert isinstance(raised.value, cupola.Error)
    for n in 2**31, 2**64:
        with pytest.raises(OverflowError, match="argument 4"):
            saxpy.launch(1, 8, 1, x, x, n)
    for grid, block in (-1, 8), (1, 2048), ((1, 1, 1, 1), 8), (2**64, 8), (2**32 + 1, 8):
        with pytest.raises(ValueError):
            saxpy.launch(grid, block, 1, x, x, 8)
    with pytest.raises(TypeError, match="grid must be an integer, not float"):
        saxpy.launch(8 / 8, 8, 1, x, x, 8)
    endless = []
    endless.append(endless)
    with pytest.raises(ValueError, match="nests deeper"):
        saxpy.launch(1, 8, endless)
    assert x.tolist() == [1] * 8


def test_a_struct_may_be_built_or_be_bytes_a_record_or_ctypes(module):
    class Item(ctypes.Structure):
        _fields_ = (
            ("tag", ctypes.c_int8),
            ("weight", ctypes.c_double),
            ("counts", ctypes.c_uint64),
            ("pair", ctypes.c_short * 2),
        )

    plain = Item(7, 2.5, 0, (3, 4))
    built = cupola.struct(
        np.int8(7), cupola.float64(2.5), cupola.asarray([0, 9], "i32"), (np.int16(3), np.int16(4))
    )
    for item, count in (
        (built, 9),
        (plain, -1),
        (bytes(plain), -1),
        (np.frombuffer(plain, np.dtype(Item))[0], -1),
    ):
        out = cupola.empty(7)
        module.kernel("describe").launch(1, 1, item, None, True, 2**63, out)
        assert out.tolist() == [7, 2.5, count, 4, 1, 1, 2**63]


def test_a_module_describes_itself(module, context):
    assert module.kernel_names == ["describe", "saxpy", "scale<float>", "shape"]
    assert module.resolve_type("T") == cupola.float16
    kernel = module.kernel("saxpy")
    assert str(kernel.signature) == "saxpy(float, const float*, float*, int)"
    assert kernel.signature.params[1] == cupola.Param(
        "const float*", 8, 8, 8, "pointer", cupola.float32, True
    )
    assert kernel.info.name == "saxpy" and kernel.occupancy(kernel.suggest_block_size()) >= 1
    module.set_variable("table", [1, 2, 3])
    assert module.variable("table").numpy().tolist() == [1, 2, 3]
    with pytest.raises(cupola.NotFoundError, match="it has: describe"):
        module.kernel("saxpi")
    with pytest.raises(cupola.CompileError, match=r"mine\.cu[:(]2"):
        context.compile("\nnonsense", name="mine.cu")
    with pytest.raises(ValueError, match="zero byte"):
        context.compile("// hidden\0 text")
    with pytest.raises(TypeError, match="must be a list"):
        context.compile("", options="-DN=4")


def test_a_file_compiles_with_its_headers(context, tmp_path):
    (tmp_path / "naïve one.cu").write_text(
        '#include "seven.h"\n__global__ void k(int* out) { *out = SEVEN; }'
    )
    out = cupola.empty(1, "i32")
    context.compile_file(tmp_path / "naïve one.cu", headers={"seven.h": "#define SEVEN 7"}).kernel(
        "k"
    ).launch(1, 1, out)
    assert out.tolist() == [7]


def test_packing_needs_no_kernel():
    assert cupola.Signature("i8, const f32*, f64").pack(-1, cupola.Address(64), 2) == struct.pack(
        "bQd", -1, 64, 2
    )
    pack = cupola.ScalarPack()
    pack.push(7, cupola.uint8)
    pack.push(1.5, cupola.float32)
    pack.push(np.float32(2))
    pack.push_bytes(b"\x08", "uint8")
    assert len(pack) == 2 and "f32[2]" in pack.declaration("Scalars")
    assert (pack.finish(), pack.finish()) == (struct.pack("ffBB6x", 1.5, 2, 7, 8), b"")
    with pytest.raises(OverflowError):
        pack.push(256, cupola.uint8)


def test_slices_and_chunks_are_views_that_keep_their_buffer(context):
    chunks = context.buffer(cupola.int32, 10).upload(np.arange(10, dtype=np.int32))[1:].chunks(4)
    assert [chunk.numpy().tolist() for chunk in chunks] == [[1, 2, 3, 4], [5, 6, 7, 8], [9]]
    assert [len(chunk) for chunk in reversed(chunks)] == [1, 4, 4] and len(chunks) == 3
    head, tail = chunks[-2].split(2)
    assert head.copy_from(tail).reinterpret("uint8").numpy().tolist() == [7, 0, 0, 0, 8, 0, 0, 0]
    assert tail.address == chunks[0].address + 24
    with pytest.raises(IndexError):
        chunks[3]
    with pytest.raises(TypeError, match="the values are float32, but the slice is of int32"):
        head.upload(np.ones(2, np.float32))
    with pytest.raises(ValueError, match="12 bytes"):
        head.upload([1, 2, 3])
    with pytest.raises(TypeError, match="read-only"):
        head.read_only().fill(0)
    with pytest.raises(ValueError, match="negative"):
        context.buffer("f32", -1)


def test_a_buffer_holds_records_and_any_byte_order(context):
    points = np.array([(1, 2.5), (3, 4.5)], np.dtype([("id", "i4"), ("x", "f8")], align=True))
    assert context.buffer(points.dtype, 2).upload(points).numpy()["x"].tolist() == [2.5, 4.5]
    assert context.buffer("i16", 2).upload(np.array([1, 0, 2], ">i2")[::2]).numpy().tolist() == [1, 2]


def test_pinned_and_registered_memory(context):
    with context.buffer("f32", 4, memory="pinned") as pinned:
        view = pinned.host_view()
        view[:] = [1, 2, 3, 4]
        own = np.zeros(4, np.float32)
        owner, registered = weakref.ref(own), context.register(own)
        registered.copy_from(context.buffer("f32", 4).copy_from(pinned))
        context.synchronize()
    assert own.tolist() == view.tolist() == [1, 2, 3, 4]
    with pytest.raises(cupola.InvalidHandleError, match="released"):
        pinned.numpy()
    del own, registered
    context.synchronize()
    assert owner() is None


def test_streams_events_and_callbacks(context):
    first, second = context.stream(), context.stream(priority=-1)
    gate, order = threading.Event(), []
    start = first.record()
    first.add_callback(lambda: (gate.wait(60), order.append(1)))
    second.wait(end := first.record())
    second.add_callback(lambda: order.append(2))
    assert not second.query() and not end.query()
    gate.set()
    second.synchronize()
    assert order == [1, 2] and start.elapsed_ms(end) >= 0
    with first:
        with second:
            assert cupola.current_stream() == second
        assert cupola.current_stream() == first
    assert cupola.current_stream() == context.default_stream


def test_a_graph_replays_with_new_arguments(module, context):
    x, y, calls = cupola.ones(4, "f32"), cupola.zeros(4, "f32"), []
    with (stream := context.stream()).capture() as graph:
        y += 1
        module.kernel("saxpy").launch(1, 4, 2, x, y, 4)
        stream.add_callback(lambda: calls.append(1))
    graph.replay()
    graph.set_args(0, 10, x * 2, y, 2)
    graph.replay()
    assert (y.tolist(), graph.launch_count, calls) == ([24, 24, 4, 4], 1, [1, 1])
    with pytest.raises(ZeroDivisionError), stream.capture():
        1 / 0  # noqa: B018
    assert stream.query()


def test_the_log_may_call_back_into_arrays():
    x, messages = cupola.asarray([1.0]), []
    cupola.set_log_level("debug")
    cupola.set_log_callback(lambda level, message: messages.append((level, message, x.is_pending)))
    try:
        cupola.unary_op("logged", "f64", "f64", f"return n + {os.getpid()};")(x).eval()
    finally:
        cupola.set_log_callback(None)
        cupola.set_log_level("off")
    assert any(level == "debug" and "compiled fused.cu" in message for level, message, _ in messages)


def test_the_example_converges():
    result = run_python((ROOT / "docs/examples/kmeans.py").read_text())
    assert result.returncode == 0 and "converged" in result.stdout, result.stderr
