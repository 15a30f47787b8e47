"""Stacking, splitting and padding."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from cupola._creation import as_array, as_arrays, asarray, ones
from cupola._errors import InvalidValueError
from cupola._indexing import take
from cupola._library import Array, ArrayLike, api, integer
from cupola._manipulation import along_one_axis, broadcast_to, checked_axis, concat, moveaxis, reshape
from cupola._numpy.shapes import atleast_1d, atleast_2d, atleast_3d, ndim
from cupola._types import DTypeLike

# fmt: off
__all__ = [
    "append", "array_split", "block", "column_stack", "delete", "dsplit", "dstack", "hsplit", "hstack",
    "insert", "pad", "split", "vsplit", "vstack",
]
# fmt: on


def vstack(tup: Iterable[ArrayLike], *, dtype: DTypeLike = None) -> Array:
    """Joins along the first axis. A vector is a row."""
    return concat(map(atleast_2d, as_arrays(tup)), 0, dtype=dtype)


def hstack(tup: Iterable[ArrayLike], *, dtype: DTypeLike = None) -> Array:
    """Joins along the second axis, or vectors end to end."""
    arrays = [atleast_1d(each) for each in as_arrays(tup)]
    return concat(arrays, 1 if arrays and arrays[0].ndim > 1 else 0, dtype=dtype)


def dstack(tup: Iterable[ArrayLike]) -> Array:
    """Joins along the third axis."""
    return concat(map(atleast_3d, as_arrays(tup)), 2)


def column_stack(tup: Iterable[ArrayLike]) -> Array:
    """Joins along the second axis. A vector is a column."""
    return concat([each if each.ndim > 1 else reshape(each, (each.size, 1)) for each in as_arrays(tup)], 1)


def _blocks(nested: Any) -> tuple[Array, int]:
    """Their array, and how deep the lists are."""
    if not isinstance(nested, list):
        return as_array(nested), 0
    parts = [_blocks(each) for each in nested]
    depths = {depth + 1 for _, depth in parts}
    if len(depths) != 1:
        raise InvalidValueError("block: the lists must be equally deep, and none may be empty")
    (depth,) = depths
    rank = max(depth, *(part.ndim for part, _ in parts))
    return concat([part[(None,) * (rank - part.ndim) + (...,)] for part, _ in parts], -depth), depth


def block(arrays: Any) -> Array:
    """Joins nested lists of blocks: the innermost along the last axis, the next along the one before."""
    return _blocks(arrays)[0].copy()


def append(arr: ArrayLike, values: ArrayLike, axis: int | None = None) -> Array:
    """`concat` of the two."""
    return concat((arr, values), axis)


def delete(arr: ArrayLike, obj: Any, axis: int | None = None) -> Array:
    """A copy without the positions that an index, a slice, a list or a mask names."""
    array, axis = along_one_axis(arr, axis)
    size = array.shape[checked_axis("delete", axis, array)]
    is_kept = ones(size, bool, device=array.device)
    is_kept[obj] = False
    return array[(slice(None),) * (axis % array.ndim) + (is_kept,)]


def insert(arr: ArrayLike, obj: Any, values: ArrayLike, axis: int | None = None) -> Array:
    """A copy with `values` before the positions in `obj`, which the host reads."""
    array, axis = along_one_axis(arr, axis)
    lines = moveaxis(array, axis, 0)
    places = np.arange(len(lines))[obj] if isinstance(obj, slice) else np.asarray(obj)
    new = asarray(values, array.dtype, device=array.device)
    new = new[(None,) * max(array.ndim - new.ndim, 0) + (...,)]
    new = moveaxis(new, axis, 0) if places.ndim else new
    count = len(new) if places.size == 1 else places.size
    # NumPy says where each line goes, by inserting their numbers.
    order = np.insert(np.arange(len(lines)), places, len(lines) + np.arange(count))
    return moveaxis(take(concat([lines, broadcast_to(new, (count, *lines.shape[1:]))]), order, 0), 0, axis)


def array_split(ary: ArrayLike, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    """Views of so many parts, of which the first may be longer by one, or of the parts between positions."""
    array = as_array(ary)
    size = array.shape[checked_axis("split", axis, array)]
    if ndim(indices_or_sections):
        edges = [0, *np.asarray(indices_or_sections).tolist(), size]
    elif (count := integer(indices_or_sections, "the number of parts")) > 0:
        edges = [part * (size // count) + min(part, size % count) for part in range(count + 1)]
    else:
        raise InvalidValueError(f"split: there cannot be {count} parts")
    others = (slice(None),) * (axis % array.ndim)
    return [array[(*others, slice(start, stop))] for start, stop in itertools.pairwise(edges)]


def split(ary: ArrayLike, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    """As `array_split`, but a number of parts must divide the axis."""
    parts = array_split(ary, indices_or_sections, axis)
    if not ndim(indices_or_sections) and parts[0].shape != parts[-1].shape:
        raise InvalidValueError(f"split: the axis does not divide into {indices_or_sections} equal parts")
    return parts


def vsplit(ary: ArrayLike, indices_or_sections: Any) -> list[Array]:
    """`split` along the first axis."""
    return split(ary, indices_or_sections, 0)


def hsplit(ary: ArrayLike, indices_or_sections: Any) -> list[Array]:
    """`split` along the second axis, or along a vector."""
    return split(ary, indices_or_sections, 1 if ndim(ary) > 1 else 0)


def dsplit(ary: ArrayLike, indices_or_sections: Any) -> list[Array]:
    """`split` along the third axis."""
    return split(ary, indices_or_sections, 2)


def pad(
    array: ArrayLike, pad_width: Any, mode: str = "constant", *, constant_values: ArrayLike = None
) -> Array:
    """With more elements before and after each axis: "constant", "edge", "reflect", "symmetric" or "wrap".

    The widths and the constants are one number, one pair, or a pair for each axis.
    """
    given = as_array(array)
    try:
        widths = np.broadcast_to(np.asarray(pad_width), (given.ndim, 2))
    except ValueError:
        raise InvalidValueError(f"pad: the widths {pad_width} do not suit shape {given.shape}") from None
    fills = None if constant_values is None else asarray(constant_values, given.dtype, device=given.device)
    return api.array_pad(given.device, given, widths.ravel().tolist(), mode, fills)
