"""Arrays that pass to and from other libraries."""

import contextlib
import gc
import sys
import weakref
from types import SimpleNamespace

import numpy as np
import pytest
from support import assert_same, counting, quiet_output

import cupola

SLOW = """__global__ void slow(float* x) {
  for (long long start = clock64(); clock64() - start < 100000000;) {}
  x[0] += 1;
}"""


class Old:
    """A tensor of a library from before DLPack 1.0."""

    def __init__(self, tensor):
        self.tensor = tensor

    def __dlpack__(self, stream=None):
        return self.tensor.__dlpack__(stream=stream)

    def __dlpack_device__(self):
        return self.tensor.__dlpack_device__()


@pytest.mark.parametrize("wrap", [lambda tensor: tensor, Old], ids=["versioned", "unversioned"])
def test_numpy_shares_memory_both_ways(wrap, host):
    a = np.arange(12.0).reshape(3, 4)
    x = cupola.from_dlpack(wrap(a[::-1, 1::2]))
    x += 100
    assert a[0].tolist() == [0, 101, 2, 103]
    y = x * 2
    view = np.from_dlpack(wrap(y.T))
    y[0] = 0
    assert view.tolist() == [[0, 210, 202], [0, 214, 206]]


def test_operations_on_shared_memory_run_at_once(host):
    a = np.ones(500_000)
    x = cupola.from_dlpack(a)
    total = cupola.sum(x)
    a[:] = 2
    assert float(total) == 500_000

    y = cupola.ones(3).eval()
    before = y + 1
    view = np.from_dlpack(y)
    during = y + 1
    view[:] = 5
    assert (before.tolist(), during.tolist()) == ([2, 2, 2], [2, 2, 2])
    del view
    assert (y + 1).is_pending


def test_a_fusion_scope_fuses_over_it_and_evaluates_on_leaving(host):
    a = np.ones(4)
    x, alias = cupola.from_dlpack(a), cupola.from_dlpack(a)
    with counting() as counts, cupola.fuse():
        with cupola.fuse():
            y = (x * 2 + 1) * x
        assert y.is_pending
    a[:] = 7
    assert (counts.launches, y.tolist()) == (1, [3] * 4)
    with cupola.fuse():
        z = x + 1
        alias[...] = 0
    assert z.tolist() == [8] * 4


def test_each_side_keeps_the_others_memory_alive_and_no_longer(host):
    a = np.ones(1000)
    owner, x = weakref.ref(a), cupola.from_dlpack(a)
    del a
    assert float(cupola.sum(x)) == 1000
    del x
    host.synchronize()
    assert owner() is None

    in_use = host.stats().bytes_in_use
    view, unclaimed = np.from_dlpack(cupola.ones(1000)), cupola.ones(1000).__dlpack__()
    gc.collect()
    assert (view.sum(), host.stats().bytes_in_use) == (1000, in_use + 16_000)
    del view, unclaimed
    assert host.stats().bytes_in_use == in_use


def test_read_only_memory_stays_so(host):
    a = np.ones(3)
    a.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        cupola.from_dlpack(a)[0] = 2
    wide = cupola.broadcast_to(cupola.ones(3), (2, 3))
    assert not np.from_dlpack(wide).flags.writeable
    with pytest.raises(BufferError):
        wide.__dlpack__()


def test_copy_says_whether_memory_is_shared(host):
    a = np.zeros(2)
    arrays = [cupola.asarray(a), cupola.asarray(a, copy=False), cupola.from_dlpack(a, copy=True)]
    a[0] = 1
    assert [float(x[0]) for x in arrays] == [0, 1, 0]
    with pytest.raises(ValueError, match="needs a copy"):
        cupola.asarray(a, cupola.float32, copy=False)


def test_a_launch_takes_a_numpy_array_on_the_host(host):
    a = np.zeros(64, np.int32)
    kernel = host.compile("__global__ void count(int* x) { x[threadIdx.x] = threadIdx.x; }").kernel("count")
    kernel.launch(1, 64, a)
    assert a.tolist() == list(range(64))
    with pytest.raises(TypeError, match=r"argument 1: the array is not contiguous"):
        kernel.launch(1, 32, a[::2])


@pytest.fixture
def torch(gpu):
    return pytest.importorskip("torch", reason="PyTorch is not installed")


@pytest.fixture
def cupy(gpu):
    return pytest.importorskip("cupy", reason="CuPy is not installed")


def test_arrays_move_between_a_gpu_and_the_host(gpu):
    x = cupola.arange(6).reshape(2, 3).T
    assert (
        np.from_dlpack(x, device="cpu").tolist()
        == x.to_device("host").to_device(gpu).tolist()
        == [[0, 3], [1, 4], [2, 5]]
    )
    with pytest.raises(ValueError, match="the array is on host, but the stream is on cuda:0"):
        x + cupola.ones(2, device="host")
    with pytest.raises(ValueError, match="cannot be 0"):
        x.__dlpack__(stream=0)


@pytest.mark.parametrize("wraps", [False, True], ids=["own_stream", "wrapped_stream"])
def test_a_tensor_goes_from_pytorch_and_back_on_a_side_stream(wraps, torch, gpu):
    side = torch.cuda.Stream()
    slow = gpu.compile(SLOW).kernel("slow")
    for value in 1.0, 2.0:  # the second round has nothing to compile
        with torch.cuda.stream(side), gpu.wrap_stream(side.cuda_stream) if wraps else gpu.stream():
            tensor = torch.zeros(1 << 20, device="cuda")
            torch.cuda._sleep(40_000_000)
            tensor += value
            x = cupola.from_dlpack(tensor)
            with cupola.fuse():
                y = x * 2 + 1
            slow.launch(1, 1, y)
            result = torch.from_dlpack(y)
            assert (x.as_slice().address, result.data_ptr()) == (tensor.data_ptr(), y.as_slice().address)
            assert result[:2].tolist() == [2 * value + 2, 2 * value + 1]


def test_each_type_passes_to_pytorch_and_back(torch):
    for name in "bool", "uint8", "int64", "float16", "bfloat16", "float64", "float8_e4m3fn":
        tensor = torch.arange(6, device="cuda").reshape(2, 3).to(getattr(torch, name)).T
        x = cupola.asarray(tensor)
        assert x.dtype.name == name and torch.from_dlpack(x).dtype == tensor.dtype
        assert x.astype("f32").tolist() == tensor.float().tolist()
    assert cupola.asarray(torch.ones(2, dtype=torch.bfloat16)).device.device.is_gpu


def test_an_autograd_function_on_two_kernels_passes_gradcheck(torch, gpu):
    module = gpu.compile("""
        __global__ void forward(const double* x, double* y) {
          y[threadIdx.x] = x[threadIdx.x] * sin(x[threadIdx.x]);
        }
        __global__ void backward(const double* x, const double* dy, double* dx) {
          const int i = threadIdx.x;
          dx[i] = dy[i] * (sin(x[i]) + x[i] * cos(x[i]));
        }""")

    def run(name, *inputs):
        out = torch.empty_like(inputs[0])
        with gpu.wrap_stream(torch.cuda.current_stream().cuda_stream):
            module.kernel(name).launch(1, out.numel(), *(each.contiguous() for each in inputs), out)
        return out

    class Wave(torch.autograd.Function):
        @staticmethod
        def forward(saved, x):
            saved.save_for_backward(x)
            return run("forward", x)

        @staticmethod
        def backward(saved, dy):
            return run("backward", *saved.saved_tensors, dy)

    assert torch.autograd.gradcheck(
        Wave.apply, torch.randn(9, dtype=torch.float64, device="cuda", requires_grad=True)
    )


def test_a_launch_holds_a_tensor_until_its_work_is_done(torch, gpu):
    slow = gpu.compile(SLOW).kernel("slow")
    gc.collect()
    gpu.trim()  # gives back the tensors of earlier tests
    before = torch.cuda.memory_allocated()
    with gpu.stream() as stream:
        slow.launch(1, 1, torch.empty(1 << 20, device="cuda"))
        assert torch.cuda.memory_allocated() == before + (4 << 20)
        stream.synchronize()
    assert torch.cuda.memory_allocated() == before


def test_a_pytorch_graph_records_a_launch_and_outlives_refused_array_work(torch, gpu):
    bump = gpu.compile("__global__ void bump(float* x) { x[threadIdx.x] += 1; }").kernel("bump")
    side, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    with torch.cuda.stream(side), gpu.wrap_stream(side.cuda_stream):
        tensor = torch.zeros(4, device="cuda")
        x = cupola.from_dlpack(tensor)
        with torch.cuda.graph(graph, stream=side):
            tensor *= 2
            bump.launch(1, 4, x)
            bump.launch(1, 2, tensor)
            with pytest.raises(cupola.Error, match="owner is capturing it"):
                (x + 1).eval()
        for _ in range(3):
            graph.replay()
        assert (x + 1).tolist() == [15, 15, 8, 8]


@pytest.mark.usefixtures("cupy")
def test_cupy_drops_an_export_while_a_callback_waits_for_python():
    script = """
import faulthandler, time, cupola, cupy
faulthandler.dump_traceback_later(30, exit=True)
context = cupola.default_context()
theirs = cupy.from_dlpack(cupola.asarray(context.buffer("i32", 4, memory="plain")))
context.synchronize()
stream = context.stream()
stream.add_callback(lambda: print(time.sleep(0.2) or "called"))
del theirs
stream.synchronize()
print(context.stats().bytes_in_use)
"""
    assert quiet_output(script) == "called\n0\n"


def test_cupy_shares_by_both_protocols(cupy, gpu):
    class OnlyInterface:
        def __init__(self, array):
            self.array, self.__cuda_array_interface__ = array, array.__cuda_array_interface__

    with cupy.cuda.Stream(non_blocking=True), gpu.stream():
        theirs = cupy.arange(12.0).reshape(3, 4)[::-1, 1:]
        for x in cupola.from_dlpack(theirs), cupola.asarray(OnlyInterface(theirs)):
            assert_same(x * 2, theirs.get() * 2)
        for take in cupy.from_dlpack, lambda array: cupy.asarray(OnlyInterface(array)):
            y = (cupola.arange(6.0) + 1).reshape(2, 3).T
            shared = take(y)
            assert shared.data.ptr == y.T.as_slice().address
            assert shared.tolist() == [[1, 4], [2, 5], [3, 6]]


class Producer:
    """A tensor on a device that Cupola does not know, which can give a copy on the host."""

    def __init__(self):
        self.requests = []

    def __dlpack_device__(self):
        return 10, 0

    def __dlpack__(self, *, stream=None, max_version=None, dl_device=None, copy=None):
        self.requests.append((dl_device, copy))
        if dl_device != (1, 0) or copy is False:
            raise BufferError("it needs a copy")
        return np.arange(3).__dlpack__(max_version=max_version)


def test_the_producer_is_asked_for_the_device_and_the_copy():
    tensor = Producer()
    assert cupola.from_dlpack(tensor, device="host").tolist() == [0, 1, 2]
    assert cupola.from_dlpack(tensor, device="host", copy=True).tolist() == [0, 1, 2]
    with pytest.raises(BufferError):
        cupola.from_dlpack(tensor, device="host", copy=False)
    assert tensor.requests == [((1, 0), None), ((1, 0), True), ((1, 0), False)]


def test_a_producer_that_cannot_copy_is_copied_here(host):
    a = np.arange(3)
    x = cupola.from_dlpack(Old(a), device="host", copy=True)
    a[0] = 9
    assert x.tolist() == [0, 1, 2]


def test_what_cannot_be_exchanged_is_a_buffer_error(context):
    x = cupola.zeros(2)
    for exchange in (
        lambda: cupola.zeros(2, cupola.float4_e2m1fn).__dlpack__(),
        lambda: x.__dlpack__(dl_device=(2, 99), max_version=(1, 0)),
        lambda: x.__dlpack__(dl_device=(10, 0), max_version=(1, 0)),
        lambda: cupola.from_dlpack(np.zeros(2, "M8[s]")),
    ):
        with pytest.raises(BufferError):
            exchange()


def test_a_move_that_may_not_copy_is_a_buffer_error(gpu):
    with pytest.raises(BufferError, match="needs a copy"):
        cupola.from_dlpack(np.zeros(2), device=gpu, copy=False)


def test_pytorch_is_asked_for_a_tensor_while_its_gpu_is_current(monkeypatch, host):
    current = []

    class Tensor(Old):
        is_cuda, device = True, "cuda:1"

        def __dlpack__(self, **options):
            assert current == ["cuda:1"]
            return self.tensor.__dlpack__(**options)

    @contextlib.contextmanager
    def device(name):
        current.append(name)
        yield
        current.pop()

    monkeypatch.setitem(
        sys.modules, "torch", SimpleNamespace(Tensor=Tensor, cuda=SimpleNamespace(device=device))
    )
    assert (cupola.from_dlpack(Tensor(np.arange(2))).tolist(), current) == ([0, 1], [])


@pytest.mark.usefixtures("cupy", "gpu")
def test_a_consumers_stream_may_be_destroyed_right_after_the_exchange():
    script = """if True:
        import gc, cupola, cupy
        for step in range(20):
            x = cupola.arange(4) + step
            with cupy.cuda.Stream() as stream:
                y = cupy.from_dlpack(x)
                interface = {"__cuda_array_interface__": y.__cuda_array_interface__}
                z = cupola.from_dlpack(type("Old", (), interface)())
                stream.synchronize()
            del stream
            gc.collect()
            x += 1
        print(y.tolist(), z.tolist())"""
    assert quiet_output(script) == "[20, 21, 22, 23] [20, 21, 22, 23]\n"


@pytest.mark.usefixtures("torch", "gpu")
def test_pytorch_can_be_imported_after_a_matrix_product():
    script = """if True:
        import cupola
        a = cupola.ones((64, 64), cupola.float32)
        first = float((a @ a)[0, 0])
        import torch
        b = torch.ones(64, 64, device="cuda")
        print(first, float((b @ b)[0, 0]))"""
    assert quiet_output(script) == "64.0 64.0\n"
