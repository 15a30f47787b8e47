"""Reductions, running sums and matrix products. `axis` is one axis, a tuple of them, or None for all."""

from cupola import _types
from cupola._creation import as_array
from cupola._errors import InvalidValueError
from cupola._library import Array, ArrayLike, Axes, Enumeration, api
from cupola._manipulation import reshape
from cupola._types import DTypeLike

_CODES = {name: code for code, name in Enumeration("REDUCE_").names.items()}


def _reduce(
    name: str, x: ArrayLike, axis: Axes, keepdims: bool, dtype: DTypeLike = None, correction: float = 0
) -> Array:
    array = x if isinstance(x, Array) else as_array(x)
    options = axis, 1 if keepdims else 0, 0 if dtype is None else _types.dtype(dtype)._id, correction
    result: Array = api.array_reduce(array.device, _CODES[name], array, options)
    result._is_result = True
    return result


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
    wanted = 0 if dtype is None else _types.dtype(dtype)._id
    return api.array_accumulate(array.device, _CODES[name], array, axis, wanted, bool(include_initial))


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
    return api.array_diff_with_ends(array.device, array, axis, n, *ends)


def matmul(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 @ x2. The last two axes are matrices, and the others broadcast."""
    return as_array(x1, x2) @ as_array(x2, x1)


def vecdot(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Array:
    """The dot products along an axis. The other axes broadcast."""
    lhs, rhs = as_array(x1, x2), as_array(x2, x1)
    products: Array = api.array_vecdot(lhs.device, lhs, rhs, axis)
    products._is_result = True
    return products
