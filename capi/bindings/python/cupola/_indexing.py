"""Keys that hold lists or masks, in the library's terms. The compiled module takes any other key itself."""

import contextlib
import math
import operator
import struct
from typing import Any

import numpy as np

from cupola import _types
from cupola._borrow import is_tensor
from cupola._creation import as_array, asarray, operand
from cupola._errors import InvalidIndexError, InvalidStateError, OutOfRangeError
from cupola._library import Array, ArrayLike, api, integer
from cupola._manipulation import broadcast_to, reshape


def _as_list(part: Any) -> Any:
    """An integer, or an array of integers or bools that stays where it is."""
    if not isinstance(part, Array | np.ndarray | list | tuple | range) and is_tensor(part):
        part = asarray(part)
    if isinstance(part, Array):
        if part.dtype.kind != "f":
            return part
    elif isinstance(part, np.ndarray | list | tuple | range | bool | np.bool_):
        try:
            values = np.asarray(part)
        except ValueError as error:
            raise InvalidIndexError(f"the list cannot be an index: {error}") from None
        if not values.size and not isinstance(part, np.ndarray):
            values = values.astype(np.int64)
        if values.dtype.kind in "iub":
            return _types.contiguous(values)
    elif hasattr(part, "__index__"):
        return operator.index(part)
    what = f"an array of {part.dtype}" if hasattr(part, "dtype") else f"this {type(part).__name__}"
    raise InvalidIndexError(
        f"an index is an integer, a slice, None, ..., or a list of integers or bools, not {what}"
    )


def _is_list(part: Any) -> bool:
    return isinstance(part, Array | np.ndarray)


def _parts_of(key: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(
        part if part is None or part is Ellipsis or type(part) is slice else _as_list(part) for part in key
    )


def _key_item(part: Any) -> Any:
    """It points into a NumPy array, which the caller keeps."""
    if not isinstance(part, np.ndarray):
        return part
    shape = struct.pack(f"{part.ndim}q", *part.shape)
    return part.__array_interface__["data"][0], shape, _types.dtype(part.dtype)._id


def _is_integer_array(part: Any) -> bool:
    return _is_list(part) and not part.shape and part.dtype.kind in "iu"


def _is_one_element(array: Array, key: tuple[Any, ...]) -> bool:
    return len(key) == array.ndim and not any(
        part is None or part is Ellipsis or type(part) is slice for part in key
    )


def _gather(array: Array, parts: tuple[Any, ...]) -> Array:
    picked: Array = api.array_get_items(array.device, array, map(_key_item, parts))
    picked._is_result = True
    return picked


def pick(array: Array, key: tuple[Any, ...]) -> Array:
    parts = _parts_of(key)
    # An integer in an array of no axes gives a view, as NumPy's scalar does, and so has to be fetched.
    wants_view = all(map(_is_integer_array, filter(_is_list, parts))) and not _is_one_element(array, parts)
    if wants_view or not any(map(_is_list, parts)):
        with contextlib.suppress(InvalidStateError):
            return array[tuple(int(part) if _is_list(part) else part for part in parts)]
    picked = _gather(array, parts)
    if not wants_view:
        return picked
    # A capture cannot fetch it. So this is a copy that passes `+=` on to the array, and refuses other writes.
    stand_in = broadcast_to(picked, picked.shape)
    stand_in._picked_from = array, tuple(part.copy() if _is_list(part) else part for part in parts)
    return stand_in


def update_original(stand_in: Array, op: int, value: ArrayLike) -> Array:
    """`+=` and the like, for a copy that `pick` gave in place of a view."""
    array, key = stand_in._picked_from
    updated = stand_in.copy()
    api.array_update(array.device, op, updated, operand(value, array))
    array[key] = updated
    return array[key]


def assign(array: Array, key: tuple[Any, ...], value: ArrayLike) -> None:
    if isinstance(value, list | tuple | range):
        value = asarray(value, dtype=array.dtype, device=array.device)
    elif isinstance(value, float) and array.dtype.kind in "iu" and not math.isfinite(value):
        raise OutOfRangeError(f"assign: {value} does not fit {array.dtype}")
    parts = _parts_of(key)
    api.array_set_items(array.device, array, map(_key_item, parts), operand(value, array))


def take(x: ArrayLike, indices: ArrayLike, /, axis: int | None = None) -> Array:
    """The elements at `indices` along an axis, or else in row-major order.

    An index in an Array that is out of range raises an IndexError when a result is next read.
    """
    array = as_array(x, indices)
    if axis is None:
        array, axis = reshape(array, (-1,)), 0
    picked = indices if isinstance(indices, Array) else _as_list(indices)
    picked = np.asarray(picked) if isinstance(picked, int) else picked
    # As a key, a list on the host is checked at once. But there one of bools would be a mask.
    if (
        isinstance(picked, np.ndarray)
        and picked.dtype.kind != "b"
        and -array.ndim <= integer(axis, "axis") < array.ndim
    ):
        return _gather(array, (*[slice(None)] * (axis % array.ndim), picked))
    taken: Array = api.array_take(array.device, array, axis, (as_array(picked, array),))
    taken._is_result = True
    return taken


def take_along_axis(x: ArrayLike, indices: ArrayLike, /, axis: int = -1) -> Array:
    """For each position along the other axes, the elements at its own `indices` along `axis`."""
    array = as_array(x, indices)
    picked = _as_list(indices)
    if not isinstance(picked, Array) and -array.ndim <= integer(axis, "axis") < array.ndim:
        # To take them from the axis's own positions checks them at once.
        positions = api.array_arange(array.device, _types.int64._id, 0, array.shape[axis], 1)
        picked = take(positions, picked)
    return api.array_take_along_axis(array.device, array, as_array(picked, array), axis)
