"""Tensor maps and the fields that tune a launch. The rules are those of cuTensorMapEncodeTiled in cuda.h."""

import numpy as np
import pytest

import cupola

SOURCE = """#include <cuda.h>
struct Tiles { int count; CUtensorMap map; };
struct Words { unsigned long long words[16]; };
__global__ void plain(const __grid_constant__ CUtensorMap map, float* out) { *out = 1; }
__global__ void nested(const __grid_constant__ Tiles tiles, float* out) { *out = tiles.count; }
__global__ void other(Words words, float* out) {}
__global__ void add_one(float* x) {
  cudaGridDependencySynchronize();
  x[threadIdx.x] += 1;
}"""


@pytest.fixture
def hopper(context):
    if context.device.is_gpu and context.device.compute_major < 9:
        pytest.skip("tensor maps and dependent launches need sm_90")
    return context


def matrix(columns=64, dtype=cupola.float32):
    return cupola.zeros((16, columns), dtype)


@pytest.mark.parametrize(
    ("source", "box", "options", "rule"),
    [
        (lambda: matrix()[:, 1:], (8, 8), {}, "aligned to 16 bytes, but is 4 bytes past"),
        (lambda: matrix(63), (8, 8), {}, "a multiple of 16 bytes, but axis 0 has 252"),
        (lambda: matrix().T, (8, 8), {}, "last axis must be contiguous, but has a stride of 64"),
        (lambda: matrix()[::-1], (8, 8), {}, "cannot be negative"),
        (lambda: matrix()[:0], (8, 8), {}, r"from 1 to 2\^32, but axis 0 has 0"),
        (lambda: matrix().reshape(2, 2, 2, 2, 2, 32), (1, 1, 1, 1, 1, 8), {}, "1 to 5 axes, not 6"),
        (lambda: matrix(dtype=cupola.complex128), (8, 8), {}, "1, 2, 4 or 8 bytes"),
        (matrix, (8,), {}, "a size for each of 2 axes"),
        (matrix, (257, 8), {}, "from 1 to 256, but axis 0 has 257"),
        (matrix, (8, 6), {}, "row of the box must be a multiple of 16 bytes, but has 24"),
        (matrix, (256, 256), {}, "shared memory, but has 262144"),
        (matrix, (8, 16), {"swizzle_bytes": 32}, "fit the swizzle's 32 bytes, but has 64"),
        (matrix, (8, 8), {"swizzle_bytes": 96}, "32, 64 or 128 bytes, not 96"),
        (matrix, (8, 8), {"l2_promotion_bytes": 32}, "64, 128 or 256 bytes, not 32"),
        (matrix, (8, 8), {"steps": (9, 1)}, "axis 0 has 9"),
        (matrix, (8, 8), {"steps": (1, 2)}, "1 for the last axis, but axis 1 has 2"),
        (matrix, (8, 8), {"steps": (1,)}, "a step for each of 2 axes"),
        (lambda: matrix(dtype=cupola.int32), (8, 8), {"nan_fill": True}, "filled with NaN, and not i32"),
    ],
)
def test_a_broken_rule_is_named(source, box, options, rule):
    with pytest.raises(cupola.InvalidValueError, match=f"tensor map: .*{rule}"):
        cupola.TensorMap(source(), box, **options)


def test_a_map_stays_within_its_slice(hopper):
    buffer = hopper.buffer(cupola.float32, 3 * 16 + 8)
    cupola.TensorMap(buffer, (2, 8), shape=(4, 8), strides=(16, 1))
    with pytest.raises(cupola.OutOfRangeError, match="past the slice's 56 elements"):
        cupola.TensorMap(buffer, (2, 8), shape=(4, 9), strides=(16, 1))


def test_only_a_tensor_maps_parameter_takes_one(hopper):
    module, out = hopper.compile(SOURCE), cupola.zeros(1, cupola.float32)
    tiles = cupola.TensorMap(matrix()[2:, 4:35], (8, 8))
    module.kernel("plain").launch(1, 1, tiles, out)
    assert float(out[0]) == 1
    module.kernel("nested").launch(1, 1, cupola.struct(np.int32(7), tiles), out)
    assert float(out[0]) == 7
    with pytest.raises(
        cupola.TypeMismatchError, match="argument 1 is a tensor map, but the parameter is Words"
    ):
        module.kernel("other").launch(1, 1, tiles, out)
    with pytest.raises(
        cupola.TypeMismatchError, match=r"argument 2 is a tensor map, but the parameter is float\*"
    ):
        module.kernel("plain").launch(1, 1, tiles, tiles)
    tiles.close()
    with pytest.raises(cupola.InvalidHandleError, match="tensor map"):
        module.kernel("plain").launch(1, 1, tiles, out)


def test_two_streams_that_may_store_through_one_map_are_a_race(hopper):
    with cupola.Context(hopper.device.id, check=True) as checking:
        kernel, streams = checking.compile(SOURCE).kernel("plain"), [checking.stream(), checking.stream()]
        x = checking.buffer(cupola.float32, 64)
        checking.synchronize()

        def use_on_both(tiles):
            for stream in streams:
                kernel.launch(1, 1, tiles, checking.buffer(cupola.float32, 1, stream=stream), stream=stream)

        use_on_both(cupola.TensorMap(x, (8,), read_only=True))
        with pytest.raises(cupola.CheckFailedError, match="argument 1"):
            use_on_both(cupola.TensorMap(x, (8,)))


def test_jit_refuses_a_map_of_an_array_that_moves(hopper):
    with pytest.raises(cupola.UnsupportedError, match="outside the function"):
        cupola.jit(lambda x: cupola.TensorMap(x, (8, 8)))(matrix())


def test_dependent_and_tuned_launches_keep_their_order_in_a_stream_a_graph_and_jit(hopper):
    add_one, x = hopper.compile(SOURCE).kernel("add_one"), cupola.zeros(32, cupola.float32).eval()

    def step(y):
        hints = cupola.LaunchHints(priority=-1, shared_carveout_percent=25, l2_window=y, l2_hit_percent=50)
        add_one.launch(1, 32, y, dependent=True)
        add_one.launch(1, 32, y, dependent=True, hints=hints)

    step(x)
    with (stream := hopper.stream()), stream.capture() as graph:
        step(x)
    hopper.synchronize()
    graph.replay()
    stream.synchronize()
    replayed = cupola.jit(step)
    for _ in range(3):
        replayed(x)
    assert x.numpy().tolist() == [10] * 32


def test_tuning_is_checked_on_every_device(context):
    kernel = context.compile("__global__ void idle() {}").kernel("idle")
    with pytest.raises(cupola.InvalidValueError, match="carve-out is at most 100 percent, not 101"):
        kernel.launch(1, 1, hints=cupola.LaunchHints(shared_carveout_percent=101))
    window = context.buffer(cupola.uint8, 64)
    hints = cupola.LaunchHints(l2_window=window)
    kernel.launch(1, 1, hints=hints)
    window.close()
    with pytest.raises(cupola.InvalidHandleError):
        kernel.launch(1, 1, hints=hints)
