"""Compiling with no GPU, what Cupola depends on, and the kernel cache."""

import os
import shutil
from pathlib import Path

import pytest
from support import quiet_output, target_of

import cupola

SOURCE = """
template <class U> __global__ void scale(U* x, T factor) { x[0] *= factor; }
extern "C" __global__ void reverse(int* x) {
  __shared__ int tile[N];
  int unused;
  tile[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = tile[N - 1 - threadIdx.x];
}
"""
OPTIONS = {"options": ["-DN=4"], "instantiate": ["scale<float>"], "types": {"T": "f64"}}


@pytest.fixture
def nvrtc():
    try:
        return cupola.dependency_info("nvrtc")
    except cupola.MissingDependencyError:
        pytest.skip("NVRTC is not installed")


def test_a_binary_describes_its_kernels(nvrtc):
    assert nvrtc.path.is_file() and "nvrtc" in nvrtc.path.name
    with cupola.Binary.compile("sm_80", SOURCE, **OPTIONS) as binary:
        signature = binary.kernel_signature("scale<float>")
        with pytest.raises(cupola.NotFoundError, match='no kernel "scale"; it has: reverse, scale<float>'):
            binary.kernel_info("scale")
    assert binary.image.startswith(b"\x7fELF") and "unused" in binary.log
    assert binary.kernel_names == ["reverse", "scale<float>"]
    assert [param.dtype for param in signature.params] == [cupola.float32, cupola.float64]
    info = binary.kernel_info("reverse")
    assert (info.name, info.static_shared_bytes) == ("reverse", 16) and info.registers > 0


@pytest.mark.usefixtures("nvrtc")
def test_a_binary_comes_from_a_file_too_and_bad_input_is_refused(tmp_path):
    (path := tmp_path / "kernels.cu").write_text(SOURCE)
    assert cupola.Binary.compile_file("sm_80", path, **OPTIONS).kernel_names == ["reverse", "scale<float>"]
    with pytest.raises(cupola.CompileError, match=r"kernels\.cu"):
        cupola.Binary.compile_file("sm_80", path)
    with pytest.raises(FileNotFoundError):
        cupola.Binary.compile_file("sm_80", tmp_path / "none.cu")
    with pytest.raises(TypeError, match="use compile_file"):
        cupola.Binary.compile("sm_80", path)
    with pytest.raises(ValueError, match="hopper"):
        cupola.Binary.compile("hopper", "")


@pytest.mark.usefixtures("nvrtc")
def test_a_binary_runs_on_its_gpu(gpu):
    architecture = target_of(gpu.device)
    module, x = (
        gpu.load(cupola.Binary.compile(architecture, SOURCE, **OPTIONS).image),
        cupola.arange(4, dtype="i32"),
    )
    module.kernel("reverse", "i32*").launch(1, 4, x)
    assert x.tolist() == [3, 2, 1, 0]


def test_a_dependency_is_found_or_says_what_to_install(tmp_path):
    compiler = Path(shutil.which("c++"))
    script = """
import cupola
print(cupola.dependency_info("host_compiler").path.resolve())
try: cupola.dependency_info("nvrtc")
except cupola.MissingDependencyError as error: print(error)
"""
    found, _, missing = quiet_output(script, CUPOLA_CXX=compiler, CUPOLA_NVRTC=tmp_path).partition("\n")
    assert found == str(compiler.resolve()) and "pip install" in missing and str(tmp_path) in missing
    with pytest.raises(
        ValueError,
        match="one of driver, nvrtc, cublaslt, host_compiler, nvcc, cusolver, lapack, cufft, fftw, "
        "nvjitlink, nccl, not 'gdb'",
    ):
        cupola.dependency_info("gdb")


def test_the_cache_shows_its_entries_and_clears_them(tmp_path):
    folder = tmp_path / os.fsdecode(b"caf\xe9")
    script = """
import os, cupola
context = cupola.default_context()
context.compile("")
info = cupola.cache_info()
assert info.path.is_relative_to(os.environ["CUPOLA_CACHE_DIR"]) and info.size > 0
print(info.problem, info.entry_count, info.limit)
cupola.clear_cache()
print(cupola.cache_info().entry_count)
context.compile("")
print(context.stats().compiles)
"""
    assert (
        quiet_output(script, CUPOLA_CACHE_DIR=folder, CUPOLA_CACHE_SIZE="3M") == f"None 1 {3 << 20}\n0\n2\n"
    )
