"""Reductions and running sums. `axis` is one axis, a tuple of them, or None for all.

As in NumPy, only the elements `where` a mask holds count, and `initial` counts as one more.
"""

from cupola import _types
from cupola._creation import as_array, as_optional, astype, full
from cupola._errors import InvalidValueError
from cupola._library import Array, ArrayLike, Axes, Enumeration, api
from cupola._manipulation import along_one_axis, broadcast_to, reshape
from cupola._results import stored
from cupola._types import DTypeLike

# fmt: off
__all__ = [
    "all", "any", "argmax", "argmin", "count_nonzero", "cumprod", "cumsum", "cumulative_max",
    "cumulative_min", "cumulative_prod", "cumulative_sum", "diff", "max", "mean", "min", "prod", "std", "sum",
    "var",
]
# fmt: on

CODES = {name: code for code, name in Enumeration("REDUCE_").names.items()}
_STEPS = {"sum": api.OP_ADD, "prod": api.OP_MULTIPLY, "min": api.OP_MINIMUM, "max": api.OP_MAXIMUM}


def _reduce(
    name: str,
    x: ArrayLike,
    axis: Axes,
    keepdims: bool,
    out: ArrayLike = None,
    dtype: DTypeLike = None,
    correction: float = 0,
) -> Array:
    array = x if isinstance(x, Array) else as_array(x)
    options = axis, 1 if keepdims else 0, 0 if dtype is None else _types.dtype(dtype)._id, correction
    result: Array = api.array_reduce(array.device, CODES[name], array, options)
    result._is_result = True
    return result if out is None else stored(name, result, out)


def _masked(x: ArrayLike, where: ArrayLike, otherwise: ArrayLike) -> Array:
    array = as_array(x, where)
    if where is True:
        return array
    filler = full((), otherwise, array.dtype, device=array.device)
    return api.apply(api.OP_WHERE, broadcast_to(as_array(where, array), array.shape), array, filler)


def _fold(
    name: str,
    x: ArrayLike,
    axis: Axes,
    keepdims: bool,
    out: ArrayLike,
    dtype: DTypeLike,
    initial: ArrayLike,
    where: ArrayLike,
) -> Array:
    if initial is None and where is True:
        return _reduce(name, x, axis, keepdims, out, dtype)
    neutral = {"sum": 0, "prod": 1}.get(name, initial)
    if neutral is None:
        raise InvalidValueError(f"{name}: with `where` it needs an `initial` value")
    array = _masked(x, where, neutral)
    if array.size == 0 and name in ("min", "max"):
        shape = _reduce("sum", array, axis, keepdims).shape
        result = full(shape, initial, array.dtype, device=array.device)
    else:
        result = _reduce(name, array, axis, keepdims, None, dtype)
    if initial is not None:
        result = api.apply(_STEPS[name], result, full((), initial, result.dtype, device=array.device))
    return stored(name, result, out)


def sum(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: ArrayLike = None,
    keepdims: bool = False,
    initial: ArrayLike = None,
    where: ArrayLike = True,
) -> Array:
    """The sum. Integers add in 64 bits. A float sum is as accurate as a pairwise one, and repeatable."""
    return _fold("sum", x, axis, keepdims, out, dtype, initial, where)


def prod(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: ArrayLike = None,
    keepdims: bool = False,
    initial: ArrayLike = None,
    where: ArrayLike = True,
) -> Array:
    """The product. Integers multiply in 64 bits."""
    return _fold("prod", x, axis, keepdims, out, dtype, initial, where)


def min(
    x: ArrayLike,
    /,
    axis: Axes = None,
    out: ArrayLike = None,
    keepdims: bool = False,
    initial: ArrayLike = None,
    where: ArrayLike = True,
) -> Array:
    """The smallest element, or NaN if any is."""
    return _fold("min", x, axis, keepdims, out, None, initial, where)


def max(
    x: ArrayLike,
    /,
    axis: Axes = None,
    out: ArrayLike = None,
    keepdims: bool = False,
    initial: ArrayLike = None,
    where: ArrayLike = True,
) -> Array:
    """The largest element, or NaN if any is."""
    return _fold("max", x, axis, keepdims, out, None, initial, where)


def _average(terms: Array, where: ArrayLike, axis: Axes, keepdims: bool, correction: float = 0) -> Array:
    count = count_nonzero(broadcast_to(as_array(where, terms), terms.shape), axis, keepdims=keepdims)
    total = sum(terms * 1.0, axis, keepdims=keepdims, where=where)
    return total / astype(api.apply(api.OP_MAXIMUM, count - correction, 0), total.dtype)


def mean(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: ArrayLike = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Array:
    """The mean, which is float64 for integers."""
    if where is True:
        return _reduce("mean", x, axis, keepdims, out, dtype)
    return stored("mean", _average(as_type(x, dtype), where, axis, keepdims), out)


def as_type(x: ArrayLike, dtype: DTypeLike) -> Array:
    return as_array(x) if dtype is None else astype(x, dtype, copy=False)


def one_correction(name: str, ddof: float, correction: float) -> float:
    if ddof and correction:
        raise InvalidValueError(f"{name}: ddof and correction are one thing; give only one")
    return ddof or correction


def var(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: ArrayLike = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float = 0,
    where: ArrayLike = True,
) -> Array:
    """The variance. The squared deviations are divided by their count less `correction`, or `ddof`."""
    array, correction = as_type(x, dtype), one_correction("var", ddof, correction)
    if where is True:
        return _reduce("var", array, axis, keepdims, out, None, correction)
    squares = abs(array - _average(array, where, axis, True)) ** 2
    return stored("var", _average(squares, where, axis, keepdims, correction), out)


def std(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: ArrayLike = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float = 0,
    where: ArrayLike = True,
) -> Array:
    """The standard deviation: the square root of `var`."""
    correction = one_correction("std", ddof, correction)
    if where is True:
        return _reduce("std", as_type(x, dtype), axis, keepdims, out, None, correction)
    variance = var(x, axis, dtype, None, correction, keepdims, where=where)
    return stored("std", api.apply(api.OP_SQRT, variance), out)


def all(
    x: ArrayLike,
    /,
    axis: Axes = None,
    out: ArrayLike = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Array:
    """Whether no element is 0."""
    return _reduce("all", _masked(x, where, 1), axis, keepdims, out)


def any(
    x: ArrayLike,
    /,
    axis: Axes = None,
    out: ArrayLike = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Array:
    """Whether some element is not 0."""
    return _reduce("any", _masked(x, where, 0), axis, keepdims, out)


def argmin(x: ArrayLike, /, axis: Axes = None, out: ArrayLike = None, *, keepdims: bool = False) -> Array:
    """The position of the first NaN, or else of the first smallest element."""
    return _reduce("argmin", x, axis, keepdims, out)


def argmax(x: ArrayLike, /, axis: Axes = None, out: ArrayLike = None, *, keepdims: bool = False) -> Array:
    """The position of the first NaN, or else of the first largest element."""
    return _reduce("argmax", x, axis, keepdims, out)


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
    return api.array_accumulate(array.device, CODES[name], array, axis, wanted, bool(include_initial))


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


def cumsum(x: ArrayLike, /, axis: int | None = None, dtype: DTypeLike = None, out: ArrayLike = None) -> Array:
    """The running sum along an axis, or else in row-major order."""
    return stored("cumsum", _accumulate("sum", *along_one_axis(x, axis), dtype), out)


def cumprod(
    x: ArrayLike, /, axis: int | None = None, dtype: DTypeLike = None, out: ArrayLike = None
) -> Array:
    """The running product along an axis, or else in row-major order."""
    return stored("cumprod", _accumulate("prod", *along_one_axis(x, axis), dtype), out)


def diff(
    x: ArrayLike, /, n: int = 1, axis: int = -1, prepend: ArrayLike = None, append: ArrayLike = None
) -> Array:
    """Each element minus the one before it, `n` times over, after joining on `prepend` and `append`."""
    array = as_array(x)
    ends = as_optional(prepend, array), as_optional(append, array)
    return api.array_diff_with_ends(array.device, array, axis, n, *ends)
