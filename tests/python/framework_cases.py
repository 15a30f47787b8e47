"""Kernels, and the functions that plan them, for both PyTorch and JAX."""

import runpy
from pathlib import Path

import cupola

SOURCE = """
template <class T> __global__ void scale(T* y, const T* x, float factor, int n) {
  if (threadIdx.x < n) y[threadIdx.x] = x[threadIdx.x] * factor;
}
__global__ void count(int* total, int* odd, const int* x) {
  atomicAdd(total, x[threadIdx.x]);
  if (x[threadIdx.x] % 2) atomicAdd(odd, 1);
}
__global__ void racy(float* y, const float* x) { y[0] = x[threadIdx.x]; }"""


def example(name):
    return runpy.run_path(
        str(Path(__file__).parents[2] / "docs/examples/rms_norm" / name), run_name="example"
    )


def scale(x, factor=2.0):
    kernel = "scale<int>" if "int32" in str(x.dtype) else None
    return cupola.Launch(1, 64, kernel=kernel, y=cupola.Output(x.shape, x.dtype), n=x.shape[0])


def count(total, x):
    return cupola.Launch(1, x.shape[0], odd=cupola.Output((1,), x.dtype, zeroed=True))


def racy(x):
    return cupola.Launch(1, x.shape[0], y=cupola.Output((1,), x.dtype))


SCALE, COUNT, RACY = "scale<float>(y, x, factor, n)", "count(total, odd, x)", "racy(y, x)"
