"""Counting elements in bins."""

import functools
from typing import Any

import numpy as np

from cupola import _types
from cupola._creation import as_array, as_optional, as_pair, asarray, linspace
from cupola._errors import InvalidValueError, UnsupportedError
from cupola._library import Array, ArrayLike, api, integer
from cupola._manipulation import reshape, stack
from cupola._numpy.shapes import ndim
from cupola._parameter import value_of
from cupola._reductions import diff
from cupola._results import unless_recorded
from cupola._searching import searchsorted

# fmt: off
__all__ = [
    "bincount", "histogram", "histogram2d", "histogram_bin_edges",
]
# fmt: on


def bincount(x: ArrayLike, /, weights: ArrayLike = None, minlength: int = 0) -> Array:
    """How often each integer from 0 comes in a vector, or the sum of its weights in float64."""
    array = as_array(x, weights)
    shares = None if weights is None else asarray(weights, _types.float64, device=array.device)
    return api.array_bincount(array.device, array, shares, minlength)


@functools.lru_cache(maxsize=16, typed=True)
def _even_edges(dtype: _types.DType, count: int, low: Any, high: Any) -> "np.ndarray[Any, Any]":
    """NumPy's own, to the last bit. They take it longer than a small histogram takes a GPU."""
    try:
        return np.histogram_bin_edges(np.empty(0, dtype) * 1, count, (low, high))
    except ValueError as error:
        raise InvalidValueError(f"histogram: {error}") from None


def _spanning_edges(count: int, ends: Array) -> Array:
    """What NumPy would make of the smallest and the largest element, without reading them."""
    ends = ends * 1.0
    margin = (ends[0] == ends[1]).astype(ends.dtype) / 2
    return linspace(ends[0] - margin, ends[1] + margin, count + 1)


def histogram_bin_edges(
    a: ArrayLike, bins: Any = 10, range: tuple[float, float] | None = None, weights: ArrayLike = None
) -> Array:
    """The edges that `histogram` would use."""
    array = as_array(a, bins)
    if isinstance(bins, str):
        raise UnsupportedError(f"histogram: it cannot choose bins by the rule {bins!r}; give their number")
    if ndim(bins):
        known = unless_recorded(bins) if isinstance(bins, Array) else np.asarray(bins)
        if known is not None and (known.ndim != 1 or np.any(known[1:] < known[:-1])):
            raise InvalidValueError("histogram: the edges must be a vector that rises")
        return as_array(bins, array)
    if range is None and array.size:
        ends = stack([array.min(), array.max()])
        if (range := unless_recorded(ends)) is None:
            return _spanning_edges(integer(bins, "bins"), ends)
    low, high = (
        (0, 1)
        if range is None
        else (np.asarray(end)[()] if isinstance(end, Array) else value_of(end) for end in range)
    )
    return as_array(_even_edges(array.dtype, integer(bins, "bins"), low, high), array)


def histogram(
    a: ArrayLike,
    bins: Any = 10,
    range: tuple[float, float] | None = None,
    density: bool | None = None,
    weights: ArrayLike = None,
) -> tuple[Array, Array]:
    """The count or the weight in each bin, and the edges. `bins` is those, or a number of even bins."""
    array = as_array(a, bins)
    edges = histogram_bin_edges(array, bins, range)
    counts = api.array_histogram(array.device, array, edges, as_optional(weights, array), not ndim(bins))
    return (counts / diff(edges).astype(float) / counts.sum() if density else counts), edges


def histogram2d(
    x: ArrayLike,
    y: ArrayLike,
    bins: Any = 10,
    range: Any = None,
    density: bool | None = None,
    weights: ArrayLike = None,
) -> tuple[Array, Array, Array]:
    """`histogram` of points in the plane, in float64, and the edges along each axis."""
    pair = bins if isinstance(bins, list | tuple) and len(bins) == 2 else (bins, bins)
    cells: Any = 0
    all_edges = []
    for values, own, span in zip(as_pair(x, y), pair, (None, None) if range is None else range, strict=True):
        edges = histogram_bin_edges(values, own, span)
        # The first and the last along each axis are for the points outside.
        cells = cells * (len(edges) + 1) + searchsorted(edges, values, "right") - (values == edges[-1])
        all_edges.append(edges)
    shape = [len(edges) + 1 for edges in all_edges]
    counts = reshape(bincount(cells, weights, shape[0] * shape[1]), shape)[1:-1, 1:-1].astype(float)
    if density:
        counts = counts / diff(all_edges[0])[:, None] / diff(all_edges[1]) / counts.sum()
    return counts, all_edges[0], all_edges[1]
