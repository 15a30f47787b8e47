"""array[key]: puts a Python key into the library's terms."""

import contextlib
import math
import operator
import struct
from ctypes import byref
from typing import Any

import numpy as np

import cupola
from cupola._abi import INDEX_ELLIPSIS, INDEX_NEW_AXIS, INDEX_OPEN, INDEX_POINT, INDEX_RANGE
from cupola._array import Array, ArrayLike, adopt, as_array, as_result, call, call_bare, operand
from cupola._current import stream_of
from cupola._errors import InvalidIndexError, InvalidStateError, OutOfRangeError
from cupola._handle import ArrayHandle
from cupola._library import api, bare, error_for, int32, integer
from cupola._types import dtype

_item = struct.Struct("i4x3q").pack
_key_item = struct.Struct("32s4Qi4x").pack
_NEW_AXIS, _ELLIPSIS = _item(INDEX_NEW_AXIS, 0, 0, 0), _item(INDEX_ELLIPSIS, 0, 0, 0)
_index, _assign, _take = bare("array_index"), bare("array_assign"), bare("array_take")
_get_items, _set_items = bare("array_get_items"), bare("array_set_items")
_FARTHEST = 2**62


def _bound(value: Any) -> int:
    return max(-_FARTHEST, min(integer(value, "a slice's bound"), _FARTHEST))


def _view(array: Array, key: tuple[Any, ...]) -> Array | None:
    """None if the key holds a list or an array."""
    items = b""
    for part in key:
        kind = type(part)
        if kind is slice:
            start, stop, step = part.start, part.stop, part.step
            # An ordinary int skips _bound, since a stencil makes many slices for each launch.
            if start is None:
                start = INDEX_OPEN
            elif type(start) is not int or abs(start) >= _FARTHEST:
                start = _bound(start)
            if stop is None:
                stop = INDEX_OPEN
            elif type(stop) is not int or abs(stop) >= _FARTHEST:
                stop = _bound(stop)
            items += _item(INDEX_RANGE, start, stop, 1 if step is None else _bound(step))
        elif kind is int or isinstance(part, np.integer):
            items += _item(INDEX_POINT, _bound(part), 0, 0)
        elif part is None:
            items += _NEW_AXIS
        elif part is Ellipsis:
            items += _ELLIPSIS
        else:
            return None
    out = ArrayHandle()
    if status := _index(array._handle, items, len(key), byref(out)):
        raise error_for(status)
    return adopt(out, array._context)


def _as_list(part: Any) -> Any:
    """An integer, or an array of integers or bools that stays where it is."""
    if (
        type(part) is not Array
        and not isinstance(part, np.ndarray | list | tuple | range)
        and cupola._dlpack.is_tensor(part)
    ):
        part = cupola.asarray(part)
    if type(part) is Array:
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
            return values
    elif hasattr(part, "__index__"):
        return operator.index(part)
    what = f"an array of {part.dtype}" if hasattr(part, "dtype") else f"this {type(part).__name__}"
    raise InvalidIndexError(
        f"an index is an integer, a slice, None, ..., or a list of integers or bools, not {what}"
    )


def _is_list(part: Any) -> bool:
    return isinstance(part, Array | np.ndarray)


def _checked_indices(indices: Any, array: Array, axis: int) -> Array:
    """Indices that are on the host are checked before they go to the device."""
    part = _as_list(indices)
    part = np.asarray(part) if isinstance(part, int) else part
    if isinstance(part, np.ndarray) and part.size and -array.ndim <= axis < array.ndim:
        for index in int(part.min()), int(part.max()):
            if not -array.shape[axis] <= index < array.shape[axis]:
                raise OutOfRangeError(f"index {index} is out of range for axis {axis} of shape {array.shape}")
    return as_array(part, array)


def _plain_item(part: Any) -> bytes:
    if type(part) is slice:
        start, stop = (INDEX_OPEN if bound is None else _bound(bound) for bound in (part.start, part.stop))
        return _item(INDEX_RANGE, start, stop, 1 if part.step is None else _bound(part.step))
    if part is None or part is Ellipsis:
        return _NEW_AXIS if part is None else _ELLIPSIS
    return _item(INDEX_POINT, _bound(part), 0, 0)


def _parts_of(key: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(
        part if part is None or part is Ellipsis or type(part) is slice else _as_list(part) for part in key
    )


def _key_items(parts: tuple[Any, ...], kept: list[Any]) -> bytes:
    """A C array of cupola_key_item, which points into what is added to `kept`."""
    items = b""
    for part in parts:
        if type(part) is Array:
            items += _key_item(b"", part._handle.value, 0, 0, 0, 0)
        elif isinstance(part, np.ndarray):
            values = np.asarray(part, part.dtype.newbyteorder("="), order="C")
            shape = np.array(values.shape, np.int64)
            kept += values, shape
            items += _key_item(
                b"", 0, values.ctypes.data, shape.ctypes.data, values.ndim, dtype(values.dtype)._id
            )
        else:
            items += _key_item(_plain_item(part), 0, 0, 0, 0, 0)
    return items


def _is_integer_array(part: Any) -> bool:
    return _is_list(part) and not part.shape and part.dtype.kind in "iu"


def _is_one_element(array: Array, key: tuple[Any, ...]) -> bool:
    return len(key) == array.ndim and not any(
        part is None or part is Ellipsis or type(part) is slice for part in key
    )


def _pick(array: Array, key: tuple[Any, ...]) -> Array:
    """For a key that `_view` does not take."""
    parts = _parts_of(key)
    # An integer in an array of no axes gives a view, as NumPy's scalar does, and so has to be fetched.
    wants_view = all(map(_is_integer_array, filter(_is_list, parts))) and not _is_one_element(array, parts)
    if wants_view or not any(map(_is_list, parts)):
        with contextlib.suppress(InvalidStateError):
            return get(array, tuple(int(part) if _is_list(part) else part for part in parts))
    kept: list[Any] = []
    picked = call_bare(_get_items, array._context, array._handle, _key_items(parts, kept), len(parts))
    if not wants_view:
        return as_result(picked)
    # A capture cannot fetch it. So this is a copy that passes `+=` on to the array, and refuses other writes.
    stand_in = cupola.broadcast_to(picked, picked.shape)
    stand_in._picked_from = array, tuple(part.copy() if _is_list(part) else part for part in parts)
    return stand_in


def get(array: Array, key: Any) -> Array:
    key = key if isinstance(key, tuple) else (key,)
    view = _view(array, key)
    if view is None:
        return _pick(array, key)
    # One element is a value, as in NumPy, so that `x[i], x[j] = x[j], x[i]` swaps.
    if (key and type(key[0]) is slice) or view.shape or any(part is Ellipsis for part in key):
        return view
    return as_result(view.copy())


def assign(array: Array, key: Any, value: ArrayLike) -> None:
    key = key if isinstance(key, tuple) else (key,)
    kept: list[Any] = []
    if isinstance(value, list | tuple | range):
        value = cupola.asarray(value, dtype=array.dtype, device=array._context)
    elif isinstance(value, float) and not math.isfinite(value) and array.dtype.kind in "iu":
        raise OutOfRangeError(f"assign: {value} does not fit {array.dtype}")
    arg = operand(value, array, kept)
    stream = stream_of(array._context)[0]
    if (target := _view(array, key)) is not None:
        status = _assign(stream, target._handle, arg)
    else:
        parts = _parts_of(key)
        status = _set_items(stream, array._handle, _key_items(parts, kept), len(parts), arg)
    if status:
        raise error_for(status)


def take(x: ArrayLike, indices: ArrayLike, /, axis: int | None = None) -> Array:
    """The elements at `indices` along an axis, or else in row-major order.

    An index in an Array that is out of range raises an IndexError when a result is next read.
    """
    array = as_array(x, indices)
    if axis is None:
        array, axis = cupola.reshape(array, (-1,)), 0
    picked = indices if type(indices) is Array else _checked_indices(indices, array, integer(axis, "axis"))
    return as_result(
        call_bare(_take, array._context, array._handle, int32(axis, "an axis"), byref(picked._handle), 1)
    )


def take_along_axis(x: ArrayLike, indices: ArrayLike, /, axis: int = -1) -> Array:
    """For each position along the other axes, the elements at its own `indices` along `axis`."""
    array = as_array(x, indices)
    picked = _checked_indices(indices, array, integer(axis, "axis"))
    return call(api.array_take_along_axis, array._context, array._handle, picked._handle, axis)
