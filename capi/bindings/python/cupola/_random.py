"""The functions of cupola.random."""

import os

from cupola import _types
from cupola._array import Array, call
from cupola._creation import Device, Shape, sizes_of, type_id
from cupola._current import context_for
from cupola._library import api


def _arguments(shape: Shape, seed: int | None, dtype: _types.DTypeLike) -> tuple[object, ...]:
    return (
        type_id(dtype, _types.float64),
        *sizes_of(shape),
        int.from_bytes(os.urandom(8)) if seed is None else seed,
    )


def uniform(
    shape: Shape, *, seed: int | None = None, dtype: _types.DTypeLike = None, device: Device = None
) -> Array:
    """Floats from 0 up to but without 1, of float64 by default."""
    return call(api.array_uniform, context_for(device), *_arguments(shape, seed, dtype))


def normal(
    shape: Shape, *, seed: int | None = None, dtype: _types.DTypeLike = None, device: Device = None
) -> Array:
    """Floats with mean 0 and variance 1, of float64 by default."""
    return call(api.array_normal, context_for(device), *_arguments(shape, seed, dtype))
