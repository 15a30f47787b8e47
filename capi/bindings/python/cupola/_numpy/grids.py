"""Arrays of coordinates and indices."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from cupola._creation import Shape, arange, as_array, as_arrays, asarray, empty, linspace, meshgrid
from cupola._errors import InvalidValueError, OutOfRangeError, TypeMismatchError
from cupola._indexing import within
from cupola._library import Array, ArrayLike, api, one_or_many
from cupola._manipulation import concat, stack
from cupola._numpy.joining import column_stack
from cupola._numpy.shapes import atleast_1d
from cupola._results import scalar, unless_recorded
from cupola._searching import flatnonzero
from cupola._type_functions import result_type
from cupola._types import DTypeLike

# fmt: off
__all__ = [
    "c_", "diag_indices", "indices", "ix_", "mgrid", "ogrid", "r_", "ravel_multi_index", "tril_indices",
    "triu_indices", "unravel_index",
]
# fmt: on


def _span(part: slice) -> Array:
    """An imaginary step is a count of points, of which the last is the stop."""
    start = 0 if part.start is None else part.start
    if isinstance(part.step, complex):
        return linspace(start, part.stop, int(abs(part.step)))
    return arange(start, part.stop, part.step)


class _Indexed:
    """A function that is called with square brackets, so that its arguments can be slices."""

    def __init__(self, function: Callable[[Any], Any], doc: str) -> None:
        self._function, self.__doc__ = function, doc

    def __getitem__(self, key: Any) -> Any:
        return self._function(key)


def _grid(key: Any, *, sparse: bool) -> Any:
    if isinstance(key, slice):
        return _span(key)
    spans = [_span(part) for part in key]
    common = result_type(*spans)
    grids = meshgrid(*(span.astype(common) for span in spans), indexing="ij", sparse=sparse)
    return grids if sparse else stack(grids)


def _pieces(key: Any) -> list[Array]:
    parts = [
        _span(part) if isinstance(part, slice) else part for part in (key if type(key) is tuple else (key,))
    ]
    if any(isinstance(part, str) for part in parts):
        raise TypeMismatchError("r_ and c_ take no directives; use concatenate")
    arrays = as_arrays(parts)
    common = result_type(
        *(part if np.isscalar(part) else array for part, array in zip(parts, arrays, strict=True))
    )
    return [atleast_1d(array.astype(common, copy=False)) for array in arrays]


mgrid = _Indexed(lambda key: _grid(key, sparse=False), "mgrid[0:2, 0:1:5j] stacks the coordinates of a grid.")
ogrid = _Indexed(lambda key: _grid(key, sparse=True), "As mgrid, with vectors that broadcast to the grid.")
r_ = _Indexed(lambda key: concat(_pieces(key)), "r_[a, 0, 1:4] joins arrays, numbers and ranges end to end.")
c_ = _Indexed(lambda key: column_stack(_pieces(key)), "c_[a, b] joins them as columns.")


def indices(dimensions: Iterable[int], dtype: DTypeLike = int, sparse: bool = False) -> Any:
    """For each axis of a shape, each element's position along it."""
    grids = meshgrid(*(arange(size, dtype=dtype) for size in dimensions), indexing="ij", sparse=sparse)
    return grids if sparse else stack(grids) if grids else empty(0, dtype)


def ix_(*args: ArrayLike) -> tuple[Array, ...]:
    """A key that picks each combination of some lists of indices or masks."""
    lists = [
        flatnonzero(each) if each.dtype.kind == "b" or not each.size else each for each in as_arrays(args)
    ]
    return meshgrid(*lists, indexing="ij", sparse=True)


def diag_indices(n: int, ndim: int = 2) -> tuple[Array, ...]:
    """A key that picks the main diagonal."""
    return (arange(n),) * ndim


def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Array, ...]:
    """A key that picks diagonal `k` of an n by m matrix, and what is above it."""
    return tuple(map(asarray, np.triu_indices(n, k, m)))


def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Array, ...]:
    """A key that picks diagonal `k` of an n by m matrix, and what is below it."""
    return tuple(map(asarray, np.tril_indices(n, k, m)))


def _require_inside(name: str, positions: Array, size: int) -> None:
    if unless_recorded(((positions < 0) | (positions >= size)).any()):
        raise OutOfRangeError(f"{name}: an index is out of range for a size of {size}")


def unravel_index(indices: ArrayLike, shape: Shape) -> tuple[Array, ...]:
    """The coordinates of row-major positions in a shape."""
    positions, sizes = as_array(indices), one_or_many(shape)
    _require_inside("unravel_index", positions, math.prod(sizes))
    return tuple(
        scalar(api.array_unravel_index(positions.device, positions, sizes, axis))
        for axis in range(len(sizes))
    )


def ravel_multi_index(multi_index: Iterable[ArrayLike], dims: Shape, mode: str = "raise") -> Array:
    """The row-major positions of coordinates in a shape. The mode may be to "wrap" or to "clip" them."""
    coordinates, sizes = as_arrays(multi_index), one_or_many(dims)
    if len(coordinates) != len(sizes) or not sizes:
        raise InvalidValueError(f"ravel_multi_index: shape {sizes} needs coordinates for each axis")
    positions: Any = np.int64(0)
    for each, size in zip(coordinates, sizes, strict=True):
        if mode == "raise":
            _require_inside("ravel_multi_index", each, size)
        positions = within("ravel_multi_index", each, size, mode, each) + positions * size
    return positions
