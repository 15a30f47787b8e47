"""Sets, and other uses of sorting."""

import itertools
from collections.abc import Iterable
from typing import Any

from cupola._creation import as_array, as_arrays, as_pair, empty, ones
from cupola._errors import InvalidValueError
from cupola._indexing import take, take_along_axis
from cupola._library import Array, ArrayLike, api
from cupola._manipulation import concat, moveaxis, reshape
from cupola._reductions import cumulative_sum
from cupola._results import several, unless_recorded
from cupola._searching import argsort, isin, searchsorted, sort
from cupola._type_functions import result_type

# fmt: off
__all__ = [
    "argpartition", "digitize", "intersect1d", "lexsort", "partition", "setdiff1d", "setxor1d", "union1d",
    "unique",
]
# fmt: on


def lexsort(keys: Iterable[ArrayLike], axis: int = -1) -> Array:
    """The positions that sort by the last key, and where that ties by the one before it, and so on."""
    first, *others = as_arrays(keys)
    order = argsort(first, axis)
    for key in others:
        order = take_along_axis(order, argsort(take_along_axis(key, order, axis), axis), axis)
    return order


def partition(a: ArrayLike, kth: Any, axis: int | None = -1) -> Array:
    """With element `kth` in its sorted place, and none larger before it. It sorts them all."""
    return sort(a, axis)


def argpartition(a: ArrayLike, kth: Any, axis: int | None = -1) -> Array:
    """The positions that `partition` would take."""
    return argsort(a, axis)


def _ranks(lines: Array) -> Array:
    """For each line, how many distinct ones sort before it."""
    rows = reshape(lines, (len(lines), lines.size // max(len(lines), 1)))
    if not rows.size:
        return ones(len(rows), device=rows.device)
    order = lexsort(rows.T[::-1])
    ranks, ordered = empty(len(rows), int, device=rows.device), rows[order]
    ranks[order] = cumulative_sum((ordered[1:] != ordered[:-1]).any(1), include_initial=True)
    return ranks


def unique(
    ar: ArrayLike,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """The distinct elements or lines along an axis in rising order, and what else is asked of them."""
    array = as_array(ar)
    if axis is None and not (return_index or return_inverse):
        if return_counts:
            return several(api.array_unique_counts, 2, array, bool(equal_nan))
        return api.array_unique_values(array.device, array, bool(equal_nan))
    keys = array if axis is None else _ranks(moveaxis(array, axis, 0))
    values, *others = several(api.array_unique_all, 4, keys, bool(equal_nan))
    values = values if axis is None else take(array, others[0], axis)
    asked = list(itertools.compress(others, (return_index, return_inverse, return_counts)))
    return (values, *asked) if asked else values


def union1d(ar1: ArrayLike, ar2: ArrayLike) -> Array:
    """The distinct elements of either, in rising order."""
    return unique(concat((ar1, ar2), None))


def intersect1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> Array:
    """The distinct elements of both, in rising order."""
    first, second = as_pair(ar1, ar2)
    values = unique(first.astype(result_type(first, second), copy=False))
    return values[isin(values, second)]


def setdiff1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> Array:
    """The distinct elements of the first that the second lacks."""
    values = reshape(as_array(ar1, ar2), -1) if assume_unique else unique(as_array(ar1, ar2))
    return values[isin(values, ar2, invert=True)]


def setxor1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> Array:
    """The distinct elements of exactly one, in rising order."""
    return sort(concat((setdiff1d(ar1, ar2), setdiff1d(ar2, ar1))))


def digitize(x: ArrayLike, bins: ArrayLike, right: bool = False) -> Array:
    """The bin of each element, between edges that rise or fall. A bin has its `right` edge or its left."""
    values, edges = as_pair(x, bins)
    if unless_recorded((edges[1:] < edges[:-1]).any() & (edges[1:] > edges[:-1]).any()):
        raise InvalidValueError("digitize: the edges must rise or fall")
    side, are_falling = "left" if right else "right", (edges[:1] > edges[-1:]).any()
    found = searchsorted(api.apply(api.OP_WHERE, are_falling, edges[::-1], edges), values, side)
    return api.apply(api.OP_WHERE, are_falling, len(edges) - found, found)
