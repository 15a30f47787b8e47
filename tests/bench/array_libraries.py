"""One set of names over Cupola and its peers. Operands and results pass through PyTorch's tensors."""

import os

import cupy
import torch

import cupola


class Cupola:
    name = "Cupola"
    exp, tanh, sqrt, sum, mean, max = (
        cupola.exp,
        cupola.tanh,
        cupola.sqrt,
        cupola.sum,
        cupola.mean,
        cupola.max,
    )
    argmax, argmin, roll, permute, cumsum = (
        cupola.argmax,
        cupola.argmin,
        cupola.roll,
        cupola.permute_dims,
        cupola.cumulative_sum,
    )
    copy, finish, to_torch = cupola.Array.copy, cupola.Array.eval, torch.from_dlpack
    where, from_numpy, finish_all = cupola.where, cupola.asarray, cupola.eval

    def normal(count):
        return cupola.random.normal((count,), dtype=cupola.float32)

    def take(m, picks):
        return cupola.take(m, picks, axis=0)

    def uniform(shape):
        return cupola.random.uniform(shape, seed=1, dtype=cupola.float32)

    def from_torch(tensor):
        return cupola.from_dlpack(tensor, copy=True)

    def prepare(function):
        return function


class PyTorch:
    name = "PyTorch"
    exp, tanh, sqrt, sum, mean, max = torch.exp, torch.tanh, torch.sqrt, torch.sum, torch.mean, torch.amax
    argmax, argmin, roll, permute, from_torch = (
        torch.argmax,
        torch.argmin,
        torch.roll,
        torch.permute,
        torch.clone,
    )

    where = torch.where

    def from_numpy(array):
        return torch.tensor(array, device="cuda")

    def normal(count):
        return torch.randn(count, device="cuda")

    def cumsum(a):
        return torch.cumsum(a, 0)

    def copy(a):
        return a.clone(memory_format=torch.contiguous_format)

    def take(m, picks):
        return m[picks]

    def uniform(shape):
        return torch.rand(shape, device="cuda")

    def finish(result):
        return result

    def finish_all(*results):
        pass

    to_torch = prepare = finish


class Compiled(PyTorch):
    name = "torch.compile"

    def prepare(function):
        torch.compiler.reset()
        return torch.compile(function, dynamic=False)


class CuPy:
    name = "CuPy"
    exp, tanh, sqrt, sum, mean, max = cupy.exp, cupy.tanh, cupy.sqrt, cupy.sum, cupy.mean, cupy.max
    argmax, argmin, roll, permute, cumsum = cupy.argmax, cupy.argmin, cupy.roll, cupy.transpose, cupy.cumsum
    to_torch, from_numpy, finish_all = torch.from_dlpack, cupy.array, PyTorch.finish_all
    _generator = cupy.random.default_rng(1)

    def where(condition, a, b):
        return cupy.where(condition, a, a.dtype.type(b))

    def normal(count):
        return CuPy._generator.standard_normal(count, cupy.float32)

    def copy(a):
        return a.copy(order="C")

    def take(m, picks):
        return cupy.take(m, picks, axis=0)

    def uniform(shape):
        return CuPy._generator.random(shape, cupy.float32)

    def from_torch(tensor):
        return cupy.from_dlpack(tensor).copy()

    def finish(result):
        return result

    prepare = finish


PEERS = [PyTorch, CuPy, Compiled]


def release_memory():
    torch.cuda.empty_cache()
    cupy.get_default_memory_pool().free_all_blocks()
    cupola.default_context().trim()


def with_caches_in(folder):
    """The environment of a process in which no library has compiled anything but what is in the folder."""
    names = [
        "CUPOLA_CACHE_DIR",
        "CUPY_CACHE_DIR",
        "TORCHINDUCTOR_CACHE_DIR",
        "TRITON_CACHE_DIR",
        "CUDA_CACHE_PATH",
    ]
    return os.environ | {name: f"{folder}/{name}" for name in names}
