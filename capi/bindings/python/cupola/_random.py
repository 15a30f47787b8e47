"""The functions of cupola.random."""

from cupola import _types
from cupola._creation import Shape, sizes_of, type_id
from cupola._defaults import Device, context_for
from cupola._library import Array, api


def _draw(name: str, shape: Shape, seed: int | None, dtype: _types.DTypeLike, device: Device) -> Array:
    args = context_for(device), type_id(dtype, _types.float64), sizes_of(shape)
    if seed is None:
        return getattr(api, f"array_{name}_unseeded")(*args)
    return getattr(api, f"array_{name}")(*args, seed)


def uniform(
    shape: Shape, *, seed: int | None = None, dtype: _types.DTypeLike = None, device: Device = None
) -> Array:
    """Floats from 0 up to but without 1, of float64 by default. With no seed, each replay draws new ones."""
    return _draw("uniform", shape, seed, dtype, device)


def normal(
    shape: Shape, *, seed: int | None = None, dtype: _types.DTypeLike = None, device: Device = None
) -> Array:
    """Floats with mean 0 and variance 1, of float64 by default. The seed is as for `uniform`."""
    return _draw("normal", shape, seed, dtype, device)
