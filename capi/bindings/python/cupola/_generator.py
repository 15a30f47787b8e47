"""NumPy's generators of random numbers, over the library's draws."""

from __future__ import annotations

import math
import secrets
import weakref
from typing import Any, TypeAlias

import numpy as np

from cupola import _types
from cupola._creation import Shape, as_array, astype, type_id
from cupola._current import recording_stream
from cupola._defaults import Device, context_for
from cupola._errors import InvalidValueError, OutOfRangeError, TypeMismatchError
from cupola._indexing import take
from cupola._library import Array, ArrayLike, api, integer, one_or_many
from cupola._manipulation import broadcast_shapes, checked_axis, reshape
from cupola._results import scalar, stored, unless_recorded
from cupola._type_functions import finfo
from cupola._types import DTypeLike

Size: TypeAlias = Shape | None


def _shape_of(size: Size, *parameters: ArrayLike) -> tuple[int, ...]:
    own = broadcast_shapes(
        *(each.shape if isinstance(each, Array) else np.shape(each) for each in parameters)
    )
    shape = own if size is None else one_or_many(size)
    if own and broadcast_shapes(own, shape) != shape:
        raise InvalidValueError(f"parameters of shape {own} do not suit the size {shape}")
    return shape


def _require_spread(name: str, scale: ArrayLike) -> None:
    if not isinstance(scale, Array) and type(scale).__name__ != "Parameter" and np.any(np.less(scale, 0)):
        raise InvalidValueError(f"{name}: the scale cannot be negative")


class Generator:
    """Draws arrays, with the names and arguments of NumPy's. `default_rng` makes one.

    Its seed fixes the seed of each draw. Under jit or in a graph, each replay draws new numbers, unless the
    function itself seeds the generator.
    """

    def __init__(self, seed: Any = None, *, device: Device = None) -> None:
        self._device = device
        self._reseed(seed)

    def _reseed(self, seed: Any) -> None:
        try:
            self._seeds = None if seed is None else np.random.Philox(seed)
        except (TypeError, ValueError) as error:
            raise InvalidValueError(f"{seed!r} is not a seed: {error}") from None
        recording = recording_stream()
        self._seeded_in = None if recording is None or seed is None else weakref.ref(recording)

    def __getstate__(self) -> dict[str, Any]:
        return {"_device": None, "_seeds": self._seeds, "_seeded_in": None}

    def _next(self) -> tuple[int, bool]:
        """The seed of one draw, and whether each replay advances it."""
        recording = recording_stream()
        repeats = recording is not None and self._seeded_in is not None and self._seeded_in() is recording
        return secrets.randbits(64) if self._seeds is None else int(self._seeds.random_raw()), not repeats

    def _floats(self, distribution: str, size: Size, dtype: DTypeLike = None, out: ArrayLike = None) -> Array:
        shape = _shape_of(out.shape if size is None and out is not None else size)
        wanted = type_id(dtype, _types.float64)
        drawn = api.array_draw_floats(context_for(self._device), wanted, shape, distribution, *self._next())
        return stored(distribution, scalar(drawn), out)

    def random(self, size: Size = None, dtype: DTypeLike = None, out: ArrayLike = None) -> Array:
        """Floats from 0 up to but without 1."""
        return self._floats("uniform", size, dtype, out)

    def uniform(self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: Size = None) -> Array:
        """Floats from `low` up to `high`."""
        fractions = self.random(_shape_of(size, low, high))
        if isinstance(low, list | tuple) or isinstance(high, list | tuple):
            low, high = as_array(low, fractions), as_array(high, fractions)
        return fractions * (high - low) + low

    def standard_normal(self, size: Size = None, dtype: DTypeLike = None, out: ArrayLike = None) -> Array:
        """Normal floats with mean 0 and variance 1."""
        return self._floats("normal", size, dtype, out)

    def normal(self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None) -> Array:
        """Normal floats with mean `loc` and standard deviation `scale`."""
        _require_spread("normal", scale)
        return self.standard_normal(_shape_of(size, loc, scale)) * scale + loc

    def lognormal(self, mean: ArrayLike = 0.0, sigma: ArrayLike = 1.0, size: Size = None) -> Array:
        """Floats whose logarithms are normal."""
        return api.apply(api.OP_EXP, self.normal(mean, sigma, size))

    def exponential(self, scale: ArrayLike = 1.0, size: Size = None) -> Array:
        """Exponential floats with mean `scale`."""
        _require_spread("exponential", scale)
        return abs(api.apply(api.OP_LOG1P, -self.random(_shape_of(size, scale)))) * scale

    def integers(
        self,
        low: ArrayLike,
        high: ArrayLike = None,
        size: Size = None,
        dtype: DTypeLike = None,
        endpoint: bool = False,
    ) -> Array:
        """Integers from `low` up to `high`, which only an `endpoint` includes. One bound counts from 0."""
        first, end = (integer(each, "a bound") for each in ((0, low) if high is None else (low, high)))
        count, wanted = end + bool(endpoint) - first, _types.dtype(_types.int64 if dtype is None else dtype)
        if count <= 0:
            raise InvalidValueError(f"integers: there are none from {first} to {end}")
        if (
            wanted.kind in "iub"
            and not wanted._info.integer_min <= first <= wanted._info.integer_max - count + 1
        ):
            raise OutOfRangeError(f"integers: those from {first} to {end} do not fit {wanted}")
        words = first % 2**64, count % 2**64
        context = context_for(self._device)
        return scalar(api.array_draw_integers(context, wanted._id, _shape_of(size), *words, *self._next()))

    def choice(
        self,
        a: ArrayLike,
        size: Size = None,
        replace: bool = True,
        p: ArrayLike = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Array:
        """Positions along an axis of `a`, or integers below it, with the probabilities `p`."""
        options = None if np.ndim(a) == 0 else as_array(a)
        population = (
            integer(a, "a") if options is None else options.shape[checked_axis("choice", axis, options)]
        )
        shape, context = _shape_of(size), context_for(self._device) if options is None else options.device
        weights = None if p is None else as_array(p, options)
        if weights is not None and weights.size:
            _check_probabilities(weights, 0 if replace else math.prod(shape))
        drawn = api.array_draw_choices(
            context, population, math.prod(shape), bool(replace), weights, *self._next()
        )
        return scalar(
            reshape(drawn, shape) if options is None else take(options, reshape(drawn, shape), axis)
        )

    def permutation(self, x: ArrayLike, axis: int = 0) -> Array:
        """A copy in a random order along an axis, or the integers below `x` in one."""
        count = x if np.ndim(x) == 0 else np.shape(x)[axis]
        return self.choice(x, count, replace=False, axis=axis)

    def shuffle(self, x: ArrayLike, axis: int = 0) -> None:
        """Puts an array in a random order along an axis, in place. It takes a list too."""
        if isinstance(x, list):
            x[:] = [x[index] for index in self.permutation(len(x)).tolist()]
        elif isinstance(x, Array | np.ndarray):
            stored("shuffle", self.permutation(x, axis), x)
        else:
            raise TypeMismatchError(f"shuffle: it takes an array or a list, not {type(x).__name__}")


def _check_probabilities(weights: Array, distinct: int) -> None:
    shares = astype(weights, _types.float64)
    facts = unless_recorded(as_array([shares.sum(), shares.min(), (shares > 0).sum()]))
    slack = math.sqrt(finfo(weights if weights.dtype.kind == "f" else shares).eps)
    if facts is not None and not (abs(facts[0] - 1) <= slack and facts[1] >= 0):
        raise InvalidValueError("choice: the probabilities must add up to 1, and none may be negative")
    if facts is not None and facts[2] < distinct:
        raise InvalidValueError(f"choice: cannot take {distinct} of the {facts[2]:.0f} that are possible")


class RandomState(Generator):
    """A Generator with NumPy's older names too."""

    def seed(self, seed: Any = None) -> None:
        """Starts again from a seed. With None, each draw takes a fresh one from the operating system."""
        self._reseed(seed)

    def rand(self, *sizes: int) -> Array:
        """Floats from 0 up to but without 1."""
        return self.random(sizes)

    def randn(self, *sizes: int) -> Array:
        """Normal floats with mean 0 and variance 1."""
        return self.standard_normal(sizes)

    def randint(self, low: int, high: int | None = None, size: Size = None, dtype: DTypeLike = None) -> Array:
        """Integers from `low` up to but without `high`. One bound counts from 0."""
        return self.integers(low, high, size, dtype)

    random_sample = Generator.random
