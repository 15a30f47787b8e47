"""Statistics beyond the standard's reductions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cupola import _types
from cupola._creation import as_array, as_optional, full
from cupola._elementwise import clip, isnan, real, sqrt, where
from cupola._errors import InvalidValueError
from cupola._library import Array, ArrayLike, Axes, api, one_or_many
from cupola._manipulation import broadcast_to, concat, diagonal, moveaxis, squeeze
from cupola._numpy.shapes import atleast_2d
from cupola._reductions import CODES, as_type, cumprod, cumsum
from cupola._results import scalar, stored, unless_recorded
from cupola._type_functions import result_type
from cupola._types import DTypeLike

# fmt: off
__all__ = [
    "average", "corrcoef", "cov", "median", "nanargmax", "nanargmin", "nancumprod", "nancumsum", "nanmax",
    "nanmean", "nanmedian", "nanmin", "nanpercentile", "nanprod", "nanquantile", "nanstd", "nansum", "nanvar",
    "percentile", "ptp", "quantile",
]
# fmt: on


def _without_nan(
    name: str, a: ArrayLike, axis: Axes, keepdims: bool, out: ArrayLike, ddof: float = 0
) -> Array:
    array = as_array(a)
    result = api.array_nan_reduce(array.device, array, CODES[name], axis, bool(keepdims), ddof)
    return stored("nan" + name, scalar(result), out)


def nansum(
    a: ArrayLike, axis: Axes = None, dtype: DTypeLike = None, out: ArrayLike = None, keepdims: bool = False
) -> Array:
    """The sum of the elements that are not NaN."""
    return _without_nan("sum", as_type(a, dtype), axis, keepdims, out)


def nanprod(
    a: ArrayLike, axis: Axes = None, dtype: DTypeLike = None, out: ArrayLike = None, keepdims: bool = False
) -> Array:
    """The product of the elements that are not NaN."""
    return _without_nan("prod", as_type(a, dtype), axis, keepdims, out)


def nanmean(
    a: ArrayLike, axis: Axes = None, dtype: DTypeLike = None, out: ArrayLike = None, keepdims: bool = False
) -> Array:
    """The mean of the elements that are not NaN."""
    return _without_nan("mean", as_type(a, dtype), axis, keepdims, out)


def nanvar(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: ArrayLike = None,
    ddof: float = 0,
    keepdims: bool = False,
) -> Array:
    """The variance of the elements that are not NaN."""
    return _without_nan("var", as_type(a, dtype), axis, keepdims, out, ddof)


def nanstd(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: ArrayLike = None,
    ddof: float = 0,
    keepdims: bool = False,
) -> Array:
    """The standard deviation of the elements that are not NaN."""
    return _without_nan("std", as_type(a, dtype), axis, keepdims, out, ddof)


def nanmin(a: ArrayLike, axis: Axes = None, out: ArrayLike = None, keepdims: bool = False) -> Array:
    """The smallest of the elements that are not NaN."""
    return _without_nan("min", a, axis, keepdims, out)


def nanmax(a: ArrayLike, axis: Axes = None, out: ArrayLike = None, keepdims: bool = False) -> Array:
    """The largest of the elements that are not NaN."""
    return _without_nan("max", a, axis, keepdims, out)


def nanargmin(a: ArrayLike, axis: Axes = None, out: ArrayLike = None, keepdims: bool = False) -> Array:
    """The position of the first smallest of the elements that are not NaN."""
    return _without_nan("argmin", a, axis, keepdims, out)


def nanargmax(a: ArrayLike, axis: Axes = None, out: ArrayLike = None, keepdims: bool = False) -> Array:
    """The position of the first largest of the elements that are not NaN."""
    return _without_nan("argmax", a, axis, keepdims, out)


def nancumsum(a: ArrayLike, axis: int | None = None, dtype: DTypeLike = None) -> Array:
    """`cumsum`, with 0 for NaN."""
    return cumsum(where(isnan(a), False, a), axis, dtype)


def nancumprod(a: ArrayLike, axis: int | None = None, dtype: DTypeLike = None) -> Array:
    """`cumprod`, with 1 for NaN."""
    return cumprod(where(isnan(a), True, a), axis, dtype)


def _quantile_function(name: str, whole: int, doc: str) -> Callable[..., Array]:
    def function(
        a: ArrayLike,
        q: ArrayLike,
        axis: Axes = None,
        out: ArrayLike = None,
        overwrite_input: bool = False,
        method: str = "linear",
        keepdims: bool = False,
    ) -> Array:
        array = as_array(a, q)
        given = unless_recorded(q) if isinstance(q, Array) else np.asarray(q)
        if given is not None and not np.all((given >= 0) & (given <= whole)):
            raise InvalidValueError(f"{name}: q must be from 0 to {whole}")
        fractions = (q if given is None else given) / whole
        options = axis, bool(keepdims), method, name.startswith("nan")
        return stored(
            name, scalar(api.array_quantile(array.device, array, as_array(fractions, array), *options)), out
        )

    function.__name__ = function.__qualname__ = name
    function.__doc__ = doc
    return function


quantile = _quantile_function(
    "quantile",
    1,
    """For each fraction in `q`, the value that far through the sorted elements. Its axes come first.

    Between two elements the method is "linear", "midpoint", "lower", "higher" or "nearest".
    """,
)
percentile = _quantile_function("percentile", 100, "`quantile`, in percent.")
nanquantile = _quantile_function("nanquantile", 1, "`quantile` of the elements that are not NaN.")
nanpercentile = _quantile_function("nanpercentile", 100, "`percentile` of the elements that are not NaN.")


def median(
    a: ArrayLike,
    axis: Axes = None,
    out: ArrayLike = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> Array:
    """The middle element, or the mean of the middle two."""
    return quantile(a, 0.5, axis, out, method="midpoint", keepdims=keepdims)


def nanmedian(
    a: ArrayLike,
    axis: Axes = None,
    out: ArrayLike = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> Array:
    """`median` of the elements that are not NaN."""
    return nanquantile(a, 0.5, axis, out, method="midpoint", keepdims=keepdims)


def ptp(a: ArrayLike, axis: Axes = None, out: ArrayLike = None, keepdims: bool = False) -> Array:
    """The largest element less the smallest."""
    array = as_array(a)
    return stored("ptp", array.max(axis, keepdims=keepdims) - array.min(axis, keepdims=keepdims), out)


def average(
    a: ArrayLike,
    axis: Axes = None,
    weights: ArrayLike = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
) -> Any:
    """The weighted mean, and if `returned` the sum of the weights, which have the shape of `a` or `axis`."""
    array = as_array(a, weights)
    if weights is None:
        mean = array.mean(axis, keepdims=keepdims)
        total = full(mean.shape, array.size / max(mean.size, 1), mean.dtype, device=mean.device)
    else:
        each = as_array(weights, array)
        if each.shape != array.shape:
            axes = () if axis is None else one_or_many(axis)
            if not axes or each.shape != tuple(array.shape[own] for own in axes):
                raise InvalidValueError(f"average: weights of shape {each.shape} do not suit {array.shape}")
            each = moveaxis(each[(...,) + (None,) * (array.ndim - each.ndim)], tuple(range(each.ndim)), axes)
        each = broadcast_to(each.astype(result_type(array, each, 1.0)), array.shape)
        total = each.sum(axis, keepdims=keepdims)
        mean = (array * each).sum(axis, keepdims=keepdims) / total
    return (mean, scalar(total)) if returned else mean


def cov(
    m: ArrayLike,
    y: ArrayLike = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: ArrayLike = None,
    aweights: ArrayLike = None,
    *,
    dtype: DTypeLike = None,
) -> Array:
    """The covariances of the rows of `m` and `y`, or without `rowvar` of their columns, in float64."""
    first = as_array(m, y)
    parts = [first] if y is None else [first, as_array(y, first)]
    rows = concat([atleast_2d(part if rowvar else part.T) for part in parts])
    rows = rows.astype(result_type(rows, _types.float64) if dtype is None else dtype, copy=False)
    weights = as_optional(fweights, rows), as_optional(aweights, rows)
    return squeeze(api.array_cov(rows.device, rows, (0 if bias else 1) if ddof is None else ddof, *weights))


def corrcoef(x: ArrayLike, y: ArrayLike = None, rowvar: bool = True, *, dtype: DTypeLike = None) -> Array:
    """The correlation coefficients of the variables that `cov` would take."""
    matrix = cov(x, y, rowvar, dtype=dtype)
    if not matrix.ndim:
        return matrix / matrix
    spreads = sqrt(real(diagonal(matrix)))
    ratios = matrix / spreads[:, None] / spreads
    return ratios if ratios.dtype.kind == "c" else clip(ratios, -1, 1)
