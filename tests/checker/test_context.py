"""The checker from a program that uses the library."""

import numpy as np
import pytest

import cupola

BLUR = """__global__ void blur(const float* in, float* out) {
  __shared__ float tile[64];
  const int x = threadIdx.x, y = threadIdx.y, i = y * 32 + x;
  tile[y * 32 + x] = in[i];
  if (i == 32) out[0] = tile[y * 32 + x + 1];
}
"""
COPY = "__global__ void copy(const int* from, int* to, long at) { to[threadIdx.x] = from[threadIdx.x + at]; }"


@pytest.fixture
def context():
    with cupola.Context("host", check=True) as made:
        yield made


def failure_of(kernel, *arguments):
    with pytest.raises(cupola.CheckFailedError) as caught:
        kernel.launch(*arguments)
    return str(caught.value)


def ints(context, count):
    buffer = context.buffer(cupola.int32, count)
    buffer.upload(np.arange(count, dtype=np.int32))
    return buffer


def test_a_race_is_reported_as_text_and_as_data_and_the_context_carries_on(context):
    blur = context.compile(BLUR, name="blur.cu").kernel("blur")
    arguments = cupola.ones(64, dtype=cupola.float32), context.buffer(cupola.float32, 1)
    for _ in range(2):
        assert failure_of(blur, 1, (32, 2), *arguments).endswith(
            "blur(const float*, float*): data race on shared `tile[33]`\n"
            "  write by thread (1,1,0) of block (0,0,0) at blur.cu:4:   tile[y * 32 + x] = in[i];\n"
            "  read  by thread (0,1,0) of block (0,0,0) at blur.cu:5:   "
            "if (i == 32) out[0] = tile[y * 32 + x + 1];\n"
            "  nothing orders them: is a __syncthreads() missing?"
        )
    (race,) = [finding for finding in context.findings() if finding.kind == "data_race"]
    assert (race.memory, race.is_warning) == ("shared `tile[33]`", False)
    assert race.places[0] == cupola.FindingPlace(
        "write", "blur.cu", 4, "tile[y * 32 + x] = in[i];", (1, 1, 0), (0, 0, 0)
    )
    assert int(cupola.sum(cupola.arange(5))) == 10


def test_an_access_must_stay_in_its_slice(context):
    copy = context.compile(COPY).kernel("copy")
    source, target, other = ints(context, 100), ints(context, 8), ints(context, 8)
    assert "read of element 8 of argument 1" in failure_of(copy, 1, 8, source[10:18], target, 1)
    assert "read of element -1 of argument 1" in failure_of(copy, 1, 8, source[10:18], target, -1)
    assert "in another buffer" in failure_of(
        copy, 1, 8, source, target, (other.address - source.address) // 4
    )
    copy.launch(1, 8, source[10:18], target, 0)
    assert list(target.numpy()) == list(range(10, 18))


def test_a_raw_address_may_reach_its_buffer_until_that_is_released(context):
    copy = context.compile(COPY).kernel("copy")
    source, target = ints(context, 100), ints(context, 8)
    address = cupola.Address(source.address)
    copy.launch(1, 8, address, target, 92)
    assert "element 100 of argument 1" in failure_of(copy, 1, 8, address, target, 93)
    source.close()
    successor = ints(context, 100)
    assert "has been released" in failure_of(copy, 1, 8, address, target, 0)
    assert successor.numpy()[3] == 3


def test_what_counts_as_written(context):
    copy = context.compile(COPY).kernel("copy")
    half, target, second = (context.buffer(cupola.int32, 16) for _ in range(3))
    half[:8].upload(np.full(8, -1, np.int32))
    second.copy_from(half)
    for source in half, second:
        copy.launch(1, 8, source, target, 0)
        assert "uninitialized read of element 8 of argument 1" in failure_of(copy, 1, 8, source, target, 1)
    copy.launch(1, 8, target, second, 0)
    copy.launch(1, 8, cupola.full(8, -1, dtype=cupola.int32), target, 0)
    assert "uninitialized" in failure_of(copy, 1, 8, cupola.empty(8, dtype=cupola.int32), target, 0)


def test_a_launch_that_is_found_out_late_has_run_once(context):
    source = """__global__ void add(int* x) {
      x[blockIdx.x * 64 + threadIdx.x] += 1;
      atomicAdd(&x[64000], 1);
      if (blockIdx.x == 999 && threadIdx.x == 0) x[64001] = x[0];
    }"""
    values = ints(context, 64002)
    assert "data race on element 0" in failure_of(context.compile(source).kernel("add"), 1000, 64, values)
    assert list(values.numpy()) == [*range(1, 64001), 128000, 1]


def test_a_replay_is_checked(context):
    copy = context.compile(COPY).kernel("copy")
    source, target, stream = ints(context, 8), ints(context, 8), context.stream()
    with stream, stream.capture() as graph:
        copy.launch(1, 8, source, target, 1)
    with pytest.raises(cupola.CheckFailedError, match="element 8 of argument 1"):
        graph.replay()


def test_a_line_in_a_header_is_named(context):
    header = "\r\n__device__ int ratio(int a, int b) { return a / b; }\r\n"
    source = '#include "lib/ratio.h"\n__global__ void k(int* x) { *x = ratio(1, *x); }'
    kernel = context.compile(source, headers={"lib/ratio.h": header}).kernel("k")
    assert failure_of(kernel, 1, 1, ints(context, 1)).endswith("at lib/ratio.h:2:   " + header.strip())


@pytest.mark.parametrize(
    ("declaration", "fits", "too_much", "shared_bytes", "words"),
    [
        ("__shared__", 49152, 49153, 0, "49153 bytes of static shared memory"),
        ("__shared__", 1024, 1025, 226 * 1024, "232449 bytes of shared memory"),
        ("__constant__", 65536, 65537, 0, "65537 bytes of constant memory"),
    ],
)
def test_a_gpus_limits_hold(context, declaration, fits, too_much, shared_bytes, words):
    def launch(size):
        write = "bytes[*x] = 1; __syncthreads();" if declaration == "__shared__" else ""
        source = f"{declaration} char bytes[{size}]; __global__ void k(int* x) {{ {write} *x = bytes[*x]; }}"
        context.compile(source).kernel("k").launch(1, 1, ints(context, 1), shared_bytes=shared_bytes)

    launch(fits)
    with pytest.raises(cupola.CheckFailedError, match=words):
        launch(too_much)


def test_a_warning_is_printed_once_and_fails_nothing(context, capfd):
    kernel = context.compile("__global__ void k(int* x) { *x = 7; }").kernel("k")
    for _ in range(2):
        kernel.launch(8, 32, ints(context, 1))
    assert capfd.readouterr().err.count("warning: several threads store the same value") == 1
    assert [finding.is_warning for finding in context.findings()] == [True]


def test_other_contexts_are_not_checked_and_cannot_be_mixed_in(context):
    plain = cupola.Context("host")
    assert context.is_checking and not plain.is_checking
    with pytest.raises(cupola.InvalidValueError, match="from a context in the checking mode"):
        context.compile(COPY).kernel("copy").launch(1, 1, ints(plain, 1), ints(context, 1), 0)


def test_a_launch_that_ends_inside_an_atomic_leaves_no_scope_behind(context):
    source = "__global__ void k(int* x, int at) { at ? atomicAdd_block(x + at, 1) : atomicAdd(x, 1); }"
    kernel, counter = context.compile(source).kernel("k"), ints(context, 1)
    for _ in range(4):
        assert "out-of-bounds atomic" in failure_of(kernel, 1, 1, counter, 1)
        kernel.launch(2, 1, counter, 0)
    assert counter.numpy()[0] == 8
