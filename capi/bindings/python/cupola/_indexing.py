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
from cupola._errors import InvalidIndexError, InvalidStateError, InvalidValueError, OutOfRangeError
from cupola._library import Array, ArrayLike, api, integer
from cupola._manipulation import along_one_axis, broadcast_to, checked_axis
from cupola._results import stored

__all__ = ["take", "take_along_axis"]


def _as_list(part: Any) -> Any:
    """An integer, or an array of integers or bools that stays where it is."""
    if not isinstance(part, Array | np.ndarray | list | tuple | range) and is_tensor(part):
        part = asarray(part)
    if isinstance(part, Array):
        if part.dtype.kind in "iub":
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


def update_at(op: int, array: Array, key: Any, value: ArrayLike) -> None:
    parts = _parts_of(key if type(key) is tuple else (key,))
    api.array_update_items(array.device, op, array, map(_key_item, parts), operand(value, array))


def within(name: str, indices: ArrayLike, size: int, mode: str, beside: Array) -> ArrayLike:
    """The indices as NumPy's `mode` leaves them."""
    if mode == "raise":
        return indices
    if mode not in ("wrap", "clip"):
        raise InvalidValueError(f'{name}: mode must be "raise", "wrap" or "clip", not {mode!r}')
    given = as_array(indices, beside)
    return given % size if mode == "wrap" else api.apply(api.OP_CLIP, given, 0, size - 1)


def take(
    x: ArrayLike, /, indices: ArrayLike, axis: int | None = None, out: ArrayLike = None, mode: str = "raise"
) -> Array:
    """The elements at `indices` along an axis, or else in row-major order.

    An index in an Array that is out of range raises an IndexError when a result is next read, unless the mode
    is to "wrap" or to "clip" it.
    """
    array, axis = along_one_axis(as_array(x, indices), axis)
    if mode != "raise":
        indices = within("take", indices, array.shape[checked_axis("take", axis, array)], mode, array)
    return stored("take", _take(array, indices, axis), out)


def _take(array: Array, indices: ArrayLike, axis: int) -> Array:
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


def take_along_axis(x: ArrayLike, /, indices: ArrayLike, axis: int | None = -1) -> Array:
    """For each position along the other axes, the elements at its own `indices` along `axis`."""
    array, axis = along_one_axis(as_array(x, indices), axis)
    picked = _as_list(indices)
    if not isinstance(picked, Array) and -array.ndim <= integer(axis, "axis") < array.ndim:
        # To take them from the axis's own positions checks them at once.
        positions = api.array_arange(array.device, _types.int64._id, 0, array.shape[axis], 1)
        picked = take(positions, picked)
    return api.array_take_along_axis(array.device, array, as_array(picked, array), axis)
