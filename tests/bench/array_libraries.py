"""One set of names over Cupola and its peers. Operands and results pass through PyTorch's tensors."""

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
    to_torch = torch.from_dlpack
    _generator = cupy.random.default_rng(1)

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
