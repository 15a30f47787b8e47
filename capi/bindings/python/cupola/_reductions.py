"""Reductions, running sums and matrix products. `axis` is one axis, a tuple of them, or None for all."""

import struct
from ctypes import byref

from cupola import _abi, _types
from cupola._array import Array, ArrayLike, Axes, as_array, as_result, call, call_bare
from cupola._errors import InvalidValueError
from cupola._library import api, bare, int32, real
from cupola._manipulation import axes_of, reshape
from cupola._types import DTypeLike

_reduce_function, _cumulative_sum, _matmul = map(
    bare, ["array_reduce", "array_cumulative_sum", "array_matmul"]
)
_CODES = {name: code for code, name in enumerate(_abi.REDUCE)}
_OPTIONS_SIZE = struct.calcsize("QPQiid")


def _reduce(
    name: str, x: ArrayLike, axis: Axes, keepdims: bool, dtype: DTypeLike = None, correction: float = 0
) -> Array:
    array = as_array(x)
    wanted = 0 if dtype is None else _types.dtype(dtype)._id
    options = _abi.ReduceOptions(
        _OPTIONS_SIZE,
        *axes_of(axis),
        bool(keepdims),
        wanted,
        correction if type(correction) is int else real(correction, "correction"),
    )
    return as_result(call_bare(_reduce_function, array._context, _CODES[name], array._handle, byref(options)))


def sum(x: ArrayLike, /, axis: Axes = None, *, dtype: DTypeLike = None, keepdims: bool = False) -> Array:
    """The sum. Integers add in 64 bits. A float sum is as accurate as a pairwise one, and repeatable."""
    return _reduce("sum", x, axis, keepdims, dtype)


def prod(x: ArrayLike, /, axis: Axes = None, *, dtype: DTypeLike = None, keepdims: bool = False) -> Array:
    """The product. Integers multiply in 64 bits."""
    return _reduce("prod", x, axis, keepdims, dtype)


def min(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """The smallest element, or NaN if any is."""
    return _reduce("min", x, axis, keepdims)


def max(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """The largest element, or NaN if any is."""
    return _reduce("max", x, axis, keepdims)


def mean(x: ArrayLike, /, axis: Axes = None, *, dtype: DTypeLike = None, keepdims: bool = False) -> Array:
    """The mean, which is float64 for integers."""
    return _reduce("mean", x, axis, keepdims, dtype)


def var(x: ArrayLike, /, axis: Axes = None, *, correction: float = 0, keepdims: bool = False) -> Array:
    """The variance. The squared deviations are divided by their count less `correction`."""
    return _reduce("var", x, axis, keepdims, None, correction)


def std(x: ArrayLike, /, axis: Axes = None, *, correction: float = 0, keepdims: bool = False) -> Array:
    """The standard deviation: the square root of `var`."""
    return _reduce("std", x, axis, keepdims, None, correction)


def all(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """Whether no element is 0."""
    return _reduce("all", x, axis, keepdims)


def any(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """Whether some element is not 0."""
    return _reduce("any", x, axis, keepdims)


def argmin(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """The position of the first NaN, or else of the first smallest element."""
    return _reduce("argmin", x, axis, keepdims)


def argmax(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """The position of the first NaN, or else of the first largest element."""
    return _reduce("argmax", x, axis, keepdims)


def count_nonzero(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """The number of elements that are not 0."""
    return _reduce("count_nonzero", x, axis, keepdims)


def _accumulate(
    name: str, x: ArrayLike, axis: int | None, dtype: DTypeLike = None, include_initial: bool = False
) -> Array:
    array = as_array(x)
    if axis is None:
        if array.ndim > 1:
            raise InvalidValueError(f"cumulative_{name}: shape {array.shape} needs an axis")
        array, axis = array if array.ndim else reshape(array, (1,)), 0
    args = (
        array._handle,
        int32(axis, "an axis"),
        0 if dtype is None else _types.dtype(dtype)._id,
        bool(include_initial),
    )
    # Its own function has one parameter fewer, and so takes the short path.
    if name == "sum":
        return call_bare(_cumulative_sum, array._context, *args)
    return call(api.array_accumulate, array._context, _CODES[name], *args)


def cumulative_sum(
    x: ArrayLike, /, axis: int | None = None, *, dtype: DTypeLike = None, include_initial: bool = False
) -> Array:
    """The running sum along an axis, which only a vector need not name."""
    return _accumulate("sum", x, axis, dtype, include_initial)


def cumulative_prod(
    x: ArrayLike, /, axis: int | None = None, *, dtype: DTypeLike = None, include_initial: bool = False
) -> Array:
    """The running product along an axis."""
    return _accumulate("prod", x, axis, dtype, include_initial)


def cumulative_min(x: ArrayLike, /, axis: int | None = None) -> Array:
    """The smallest element so far along an axis, as NumPy's `minimum.accumulate`."""
    return _accumulate("min", x, axis)


def cumulative_max(x: ArrayLike, /, axis: int | None = None) -> Array:
    """The largest element so far along an axis, as NumPy's `maximum.accumulate`."""
    return _accumulate("max", x, axis)


def diff(
    x: ArrayLike, /, *, axis: int = -1, n: int = 1, prepend: ArrayLike = None, append: ArrayLike = None
) -> Array:
    """Each element minus the one before it, `n` times over, after joining on `prepend` and `append`."""
    array = as_array(x)
    ends = [None if end is None else as_array(end, array) for end in (prepend, append)]
    handles = (None if end is None else end._handle for end in ends)
    return call(api.array_diff_with_ends, array._context, array._handle, axis, n, *handles)


def matmul(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 @ x2. The last two axes are matrices, and the others broadcast."""
    lhs, rhs = as_array(x1, x2), as_array(x2, x1)
    return as_result(call_bare(_matmul, lhs._context, lhs._handle, rhs._handle))


def vecdot(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Array:
    """The dot products along an axis. The other axes broadcast."""
    lhs, rhs = as_array(x1, x2), as_array(x2, x1)
    return as_result(call(api.array_vecdot, lhs._context, lhs._handle, rhs._handle, axis))
