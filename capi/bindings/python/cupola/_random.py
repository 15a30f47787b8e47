"""The functions of cupola.random."""

from typing import Any

from cupola import _types
from cupola._creation import sizes_of, type_id
from cupola._defaults import Device, context_for
from cupola._errors import TypeMismatchError
from cupola._generator import Generator, RandomState
from cupola._library import Array, api

# fmt: off
__all__ = [
    "Generator", "RandomState", "choice", "default_rng", "exponential", "lognormal", "normal", "permutation",
    "rand", "randint", "randn", "random", "random_sample", "seed", "shuffle", "standard_normal", "uniform",
]
# fmt: on

_shared = RandomState()
seed, rand, randn, randint = _shared.seed, _shared.rand, _shared.randn, _shared.randint
random, random_sample, standard_normal = _shared.random, _shared.random_sample, _shared.standard_normal
choice, permutation, shuffle = _shared.choice, _shared.permutation, _shared.shuffle
exponential, lognormal = _shared.exponential, _shared.lognormal


def default_rng(seed: Any = None, *, device: Device = None) -> Generator:
    """A generator, which draws on `device`. A seed is anything that NumPy takes as one."""
    return seed if isinstance(seed, Generator) else Generator(seed, device=device)


def _is_shape(value: Any) -> bool:
    """A float cannot be one, and so is NumPy's first argument."""
    return not isinstance(value, float) and getattr(getattr(value, "dtype", None), "kind", "i") in "iu"


def _draw(
    name: str,
    arguments: tuple[Any, ...],
    options: dict[str, Any],
    seed: int | None,
    dtype: Any,
    device: Device,
) -> Array:
    if options.keys() == {"shape"} and not arguments:
        shape = options["shape"]
    elif not options and len(arguments) == 1 and _is_shape(arguments[0]):
        shape = arguments[0]
    elif seed is None and dtype is None and device is None:
        return getattr(_shared, name)(*arguments, **options)
    else:
        raise TypeMismatchError(f"{name}: with a seed, a type or a device, it takes only a shape")
    context, wanted = context_for(device), type_id(dtype, _types.float64)
    seeding = _shared._next() if seed is None else (seed, False)
    return api.array_draw_floats(context, wanted, sizes_of(shape), name, *seeding)


def uniform(
    *arguments: Any,
    seed: int | None = None,
    dtype: _types.DTypeLike = None,
    device: Device = None,
    **options: Any,
) -> Array:
    """`uniform(shape)` gives floats from 0 up to but without 1, of float64 by default.

    With no seed, each replay draws new ones. It also has NumPy's form, `uniform(low, high, size)`.
    """
    return _draw("uniform", arguments, options, seed, dtype, device)


def normal(
    *arguments: Any,
    seed: int | None = None,
    dtype: _types.DTypeLike = None,
    device: Device = None,
    **options: Any,
) -> Array:
    """`normal(shape)` gives floats with mean 0 and variance 1. The seed and the type are as for `uniform`.

    It also has NumPy's form, `normal(loc, scale, size)`.
    """
    return _draw("normal", arguments, options, seed, dtype, device)
