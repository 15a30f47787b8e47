"""More ways to make an array."""

import itertools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from cupola._creation import arange, as_array, asarray, eye, is_by_columns, linspace, ones
from cupola._defaults import Device
from cupola._errors import InvalidValueError
from cupola._library import Array, ArrayLike, api
from cupola._manipulation import diagonal, reshape, tril
from cupola._numpy.grids import indices
from cupola._numpy.shapes import atleast_1d
from cupola._types import DTypeLike

# fmt: off
__all__ = [
    "array", "ascontiguousarray", "asfortranarray", "bartlett", "blackman", "copy", "diag", "diagflat",
    "frombuffer", "fromfunction", "fromiter", "geomspace", "hamming", "hanning", "identity", "kaiser",
    "loadtxt", "logspace", "tri", "vander",
]
# fmt: on


def array(
    object: ArrayLike,
    dtype: DTypeLike = None,
    *,
    copy: bool | None = True,
    order: str | None = "K",
    ndmin: int = 0,
    device: Device = None,
) -> Array:
    """As `asarray`, but a copy by default, with at least `ndmin` axes."""
    made = asarray(object, dtype, device=device, copy=copy)
    if is_by_columns(order) and not made.T.is_contiguous:
        made = made.T.copy().T
    return made if made.ndim >= ndmin else made[(None,) * (ndmin - made.ndim)]


def copy(a: ArrayLike, order: str = "K") -> Array:
    """A contiguous copy."""
    return array(a, order=order)


def ascontiguousarray(a: ArrayLike, dtype: DTypeLike = None) -> Array:
    """The array if it is contiguous, and else a copy. It has at least one axis."""
    given: Array = atleast_1d(asarray(a, dtype))
    return given if given.is_contiguous else given.copy()


def asfortranarray(a: ArrayLike, dtype: DTypeLike = None) -> Array:
    """The same for column-major order."""
    return ascontiguousarray(asarray(a, dtype).T).T


def fromiter(iter: Iterable[Any], dtype: DTypeLike, count: int = -1) -> Array:
    """A vector of an iterable's numbers, or of its first `count`."""
    return asarray(list(iter if count < 0 else itertools.islice(iter, count)), dtype)


def fromfunction(
    function: Callable[..., Any], shape: Iterable[int], *, dtype: DTypeLike = float, **options: Any
) -> Any:
    """What the function gives for an array of coordinates along each axis."""
    return function(*indices(shape, dtype), **options)


def identity(n: int, dtype: DTypeLike = None, *, device: Device = None) -> Array:
    """The identity matrix."""
    return eye(n, dtype=dtype, device=device)


def tri(N: int, M: int | None = None, k: int = 0, dtype: DTypeLike = None) -> Array:
    """A matrix with ones on diagonal `k` and below it."""
    return tril(ones((N, N if M is None else M), dtype), k)


def diag(v: ArrayLike, k: int = 0) -> Array:
    """Diagonal `k` of a matrix, or the matrix that has a vector there."""
    given = as_array(v)
    if given.ndim not in (1, 2):
        raise InvalidValueError(f"diag: it takes a vector or a matrix, but got shape {given.shape}")
    return diagonal(given, k) if given.ndim == 2 else diagflat(given, k)


def diagflat(v: ArrayLike, k: int = 0) -> Array:
    """The matrix that has the elements on diagonal `k`."""
    values = reshape(v, -1)
    row = api.array_pad(values.device, values, (max(k, 0), max(-k, 0)), "constant", None)
    return api.apply(api.OP_WHERE, eye(row.size, k=k, dtype=bool, device=row.device), row, row.dtype(0))


def vander(x: ArrayLike, N: int | None = None, increasing: bool = False) -> Array:
    """The matrix whose columns are the first `N` powers of a vector, with the highest first by default."""
    values = as_array(x)
    powers = arange(len(values) if N is None else N, device=values.device)
    return values[:, None] ** (powers if increasing else powers[::-1])


def logspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    base: float = 10.0,
    dtype: DTypeLike = None,
) -> Array:
    """`base` to the powers of `linspace`."""
    return asarray(base ** linspace(start, stop, num, endpoint), dtype)


def geomspace(
    start: float, stop: float, num: int = 50, endpoint: bool = True, dtype: DTypeLike = None
) -> Array:
    """`num` values in a geometric progression from `start` to `stop`."""
    if not start or not stop:
        raise InvalidValueError("geomspace: a geometric progression cannot hold 0")
    parts = linspace(0, 1, num, endpoint)
    return asarray(api.apply(api.OP_WHERE, parts == 1, stop, start * (stop / start) ** parts), dtype)


def _from_numpy(function: Callable[..., Any], doc: str) -> Callable[..., Array]:
    def made(*arguments: Any, **options: Any) -> Array:
        return asarray(function(*arguments, **options))

    made.__name__ = made.__qualname__ = function.__name__
    made.__doc__ = f"{doc} NumPy makes it on the host."
    return made


frombuffer = _from_numpy(np.frombuffer, "A copy of some bytes as a vector.")
loadtxt = _from_numpy(np.loadtxt, "The numbers in a text file.")
hanning = _from_numpy(np.hanning, "The Hann window of so many points.")
hamming = _from_numpy(np.hamming, "The Hamming window of so many points.")
blackman = _from_numpy(np.blackman, "The Blackman window of so many points.")
bartlett = _from_numpy(np.bartlett, "The triangular window of so many points.")
kaiser = _from_numpy(np.kaiser, "The Kaiser window of so many points, and of some shape.")
