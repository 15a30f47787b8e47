"""Modules of several sources. Those for a GPU are also linked with none at hand."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from support import quiet_output

import cupola

MAIN = """struct Scale { float by; int offset; };
extern __device__ int calls;
extern __constant__ float weights[2];
__device__ float block_sum(float value);
static __device__ int own = 1;
extern "C" __global__ void total(float* out, Scale scale) {
  const float sum = block_sum(threadIdx.x * weights[1]);
  if (threadIdx.x == 5) out[blockIdx.x] = sum * scale.by + scale.offset + own + __isConstant(weights);
}
template <class T> __global__ void count(T* out) { *out = calls + own++; }"""
HELPER = """__device__ int calls;
__constant__ float weights[2] = {1, 2};
static __device__ int own = 100;
__device__ float block_sum(float value) {
  __shared__ float parts[64];
  parts[threadIdx.x] = value;
  __syncthreads();
  float sum = 0;
  for (unsigned i = 0; i < blockDim.x; ++i) sum += parts[i];
  if (threadIdx.x == 0) atomicAdd(&calls, own);
  return sum;
}
__global__ void reset(int to) { calls = own = to; }"""
# It has the lanes of a warp move together on the host.
VOLATILE = HELPER.replace("__shared__ float", "volatile __shared__ float")
WHOLE_FILE = f"#include <iostream>\n{HELPER}\nint main() {{ reset<<<1, 1>>>(1); std::cout << 1; }}"


def check_module(module):
    assert module.kernel_names == ["count<long>", "reset", "total"]
    assert str(module.kernel("total").signature) == "total(float*, Scale)"
    out, count = cupola.empty(3, cupola.float32), cupola.empty(1, cupola.int64)
    module.kernel("total").launch(3, 64, out, cupola.struct(np.float32(0.5), np.int32(7)))
    module.kernel("count<long>").launch(1, 1, count)
    assert out.numpy().tolist() == [sum(range(64)) + 7 + 1 + 1] * 3 and int(count[0]) == 301
    assert module.variable("weights").numpy().tolist() == [1, 2]
    with pytest.raises(cupola.NotFoundError, match="several of the linked sources"):
        module.variable("own")


@pytest.mark.parametrize("helper", [HELPER, VOLATILE, WHOLE_FILE], ids=["plain", "volatile", "whole file"])
@pytest.mark.parametrize("check", [False, True], ids=["", "checking"])
def test_sources_share_functions_variables_and_barriers(context, helper, check):
    with cupola.Context(context.device.id, check=check) as own:
        check_module(own.compile(MAIN, instantiate=["count<long>"], link={"helper.cu": helper}))


def test_a_link_that_optimizes_gives_the_same(context):
    check_module(context.compile(MAIN, ["-dlto", "-rdc=true"], ["count<long>"], link={"helper.cu": HELPER}))


def test_clang_links_too(host):
    if not (clang := shutil.which("clang++-19") or shutil.which("clang++")):
        pytest.skip("clang is not installed")
    script = f"""
import sys
sys.path.append({str(Path(__file__).parent)!r})
import cupola, test_linking as t
for check, helper in (False, t.HELPER), (True, t.VOLATILE):
    with cupola.Context("host", check=check) as own:
        t.check_module(own.compile(t.MAIN, instantiate=["count<long>"], link={{"helper.cu": helper}}))
print("right")"""
    assert quiet_output(script, CUPOLA_CXX=clang).strip() == "right"


def test_a_file_finds_its_own_headers_and_is_linked_again_after_an_edit(context, tmp_path):
    (tmp_path / "lib").mkdir()
    (helper := tmp_path / "lib/helper.cu").write_text(
        '#include "n.h"\n__device__ T answer() { return N + M; }'
    )
    (main := tmp_path / "main.cu").write_text(
        "__device__ T answer(); __global__ void get(T* x) { *x = answer(); }"
    )
    out = cupola.empty(1, cupola.int16)
    for number, compiles in (1, 1), (1, 0), (2, 1):
        (tmp_path / "lib/n.h").write_text(f"#define N {number}")
        before = context.stats().compiles
        module = context.compile_file(main, ["-DM=40"], types={"T": cupola.int16}, link=[helper])
        module.kernel("get").launch(1, 1, out)
        assert (int(out[0]), context.stats().compiles - before) == (40 + number, compiles)


def test_a_race_in_a_linked_source_has_its_line(host):
    with cupola.Context("host", check=True) as checking:
        module = checking.compile(MAIN, link={"helper.cu": HELPER.replace("__syncthreads();", "")})
        with pytest.raises(cupola.CheckFailedError, match=r"helper\.cu:6: +parts\[threadIdx\.x\] = value"):
            module.kernel("total").launch(1, 64, cupola.empty(1, cupola.float32), bytes(8))


def test_what_the_host_lacks_refuses_only_the_kernels_that_reach_it(host):
    module = host.compile(
        "__device__ void outer(); __global__ void needs() { outer(); } __global__ void free_of_it() {}",
        link={
            "middle.cu": "__device__ void inner(); __device__ void outer() { inner(); }",
            "inner.cu": '\n__device__ void inner() { asm volatile("wgmma.fence.sync.aligned;"); }',
        },
    )
    module.kernel("free_of_it").launch(1, 1)
    with pytest.raises(cupola.UnsupportedError, match=r"inner\.cu:2: the PTX instruction wgmma"):
        module.kernel("needs")


@pytest.fixture
def for_a_gpu(host):
    try:
        cupola.dependency_info("nvrtc"), cupola.dependency_info("nvjitlink")
    except cupola.MissingDependencyError:
        pytest.skip("NVRTC or nvJitLink is not installed")
    return lambda *arguments, **options: cupola.Binary.compile("sm_90", *arguments, **options)


@pytest.mark.parametrize("flags", [[], ["-dlto"]])
def test_a_cubin_keeps_full_signatures_and_counts_what_a_kernel_calls(for_a_gpu, flags):
    helper = HELPER.replace("return sum;", "volatile float kept[50]; kept[calls] = sum; return kept[own];")
    binary = for_a_gpu(MAIN, flags, ["count<long>"], link={"helper.cu": helper})
    assert binary.kernel_names == ["count<long>", "reset", "total"] and binary.log == ""
    assert str(binary.kernel_signature("total")) == "total(float*, Scale)"
    assert binary.kernel_info("total").local_bytes >= 200
    assert binary.kernel_info("total").static_shared_bytes == 256


def test_a_cubin_has_the_static_kernels_of_a_file_with_host_code(for_a_gpu):
    try:
        binary = for_a_gpu(
            MAIN, ["-dlto"], link={"helper.cu": WHOLE_FILE.replace("__global__", "static __global__")}
        )
    except cupola.MissingDependencyError:
        pytest.skip("nvcc is not installed")
    assert str(binary.kernel_signature("reset")) == "reset(int)"


BROKEN = [
    ("__device__ int calls;", r"does not link:\n(?s:.*)[Uu]ndefined reference to .block_sum\(float\)"),
    (
        HELPER + '\nextern "C" __global__ void total() {}',
        "kernel.cu and helper.cu do not link: both define total",
    ),
    ("oops", r"helper\.cu does not compile"),
]


@pytest.mark.parametrize(("helper", "message"), BROKEN, ids=["missing", "twice", "wrong"])
@pytest.mark.parametrize("target", ["context", "for_a_gpu"])
def test_a_link_that_fails_says_why(request, target, helper, message):
    found = request.getfixturevalue(target)
    with pytest.raises(cupola.CompileError, match=message):
        getattr(found, "compile", found)(MAIN, link={"helper.cu": helper})


@pytest.mark.parametrize("twin", ["__device__ int twin;", "static __global__ void twin() {}"])
@pytest.mark.parametrize("target", ["context", "for_a_gpu"])
def test_a_variable_or_a_static_kernel_in_two_sources_is_refused(request, target, twin):
    found = request.getfixturevalue(target)
    with pytest.raises(cupola.CompileError, match="both define twin"):
        getattr(found, "compile", found)(twin, link={"other.cu": twin})


def test_a_missing_file_is_named(context, tmp_path):
    with pytest.raises(cupola.NoSuchFileError, match=r"absent\.cu"):
        context.compile(MAIN, link=[tmp_path / "absent.cu"])
