"""Sorting, searching and sets. Where a result's shape depends on the values, the host waits for a count."""

from typing import NamedTuple

from cupola._creation import as_array, as_pair
from cupola._errors import InvalidValueError
from cupola._indexing import take
from cupola._library import Array, ArrayLike, api
from cupola._manipulation import along_one_axis
from cupola._results import scalar, several

# fmt: off
__all__ = [
    "argsort", "flatnonzero", "isin", "nonzero", "searchsorted", "sort", "top_k", "unique_all",
    "unique_counts", "unique_inverse", "unique_values",
]
# fmt: on


class TopK(NamedTuple):
    values: Array
    indices: Array


class UniqueAll(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCounts(NamedTuple):
    values: Array
    counts: Array


class UniqueInverse(NamedTuple):
    values: Array
    inverse_indices: Array


def sort(
    x: ArrayLike,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> Array:
    """Each line along an axis in order, with NaN as the largest. The sort is stable, whatever is asked."""
    array, axis = along_one_axis(x, axis)
    return api.array_sort(array.device, array, axis, bool(descending))


def argsort(
    x: ArrayLike,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> Array:
    """The positions along an axis that would sort each line, stably."""
    array, axis = along_one_axis(x, axis)
    return api.array_argsort(array.device, array, axis, bool(descending))


def top_k(x: ArrayLike, k: int, /, axis: int | None = -1, *, largest: bool = True) -> TopK:
    """The `k` largest `values` of each line in falling order, or the smallest, and their `indices`."""
    array, axis = along_one_axis(x, axis)
    return TopK(*several(api.array_top_k, 2, array, k, axis, bool(largest)))


def searchsorted(x1: ArrayLike, x2: ArrayLike, /, side: str = "left", sorter: ArrayLike = None) -> Array:
    """Where each of x2 would go in the sorted vector x1: on the "left" or the "right" of equal elements."""
    if side not in ("left", "right"):
        raise InvalidValueError(f'searchsorted: side must be "left" or "right", not {side!r}')
    array, values = as_pair(x1, x2)
    ordered = array if sorter is None else take(array, sorter)
    return scalar(api.array_searchsorted(array.device, ordered, values, side == "right"))


def isin(x1: ArrayLike, x2: ArrayLike, /, assume_unique: bool = False, invert: bool = False) -> Array:
    """Whether each element of x1 equals one of x2, or with `invert` none."""
    array, candidates = as_pair(x1, x2)
    found: Array = api.array_isin(array.device, array, candidates)
    return ~found if invert else found


def flatnonzero(x: ArrayLike, /) -> Array:
    """The row-major positions of the elements that are not 0."""
    array = as_array(x)
    return api.array_flatnonzero(array.device, array)


def nonzero(x: ArrayLike, /) -> tuple[Array, ...]:
    """For each axis, the coordinates of the elements that are not 0, in row-major order."""
    array = as_array(x)
    if not array.ndim:
        raise InvalidValueError("nonzero: an array of no axes has no coordinates")
    positions = flatnonzero(array)
    if array.ndim == 1:
        return (positions,)
    return tuple(
        api.array_unravel_index(array.device, positions, array.shape, axis) for axis in range(array.ndim)
    )


def unique_values(x: ArrayLike, /) -> Array:
    """Each distinct element, in rising order. NaNs are distinct."""
    array = as_array(x)
    return api.array_unique_values(array.device, array, False)


def unique_counts(x: ArrayLike, /) -> UniqueCounts:
    """The distinct `values`, and their `counts`."""
    return UniqueCounts(*several(api.array_unique_counts, 2, as_array(x), False))


def unique_all(x: ArrayLike, /) -> UniqueAll:
    """The distinct `values`, the `indices` of the first of each, the `inverse_indices` and the `counts`."""
    return UniqueAll(*several(api.array_unique_all, 4, as_array(x), False))


def unique_inverse(x: ArrayLike, /) -> UniqueInverse:
    """The distinct `values`, and as `inverse_indices` which of them each element is."""
    found = unique_all(x)
    return UniqueInverse(found.values, found.inverse_indices)
