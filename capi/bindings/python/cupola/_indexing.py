"""array[key], with NumPy's rules."""

import contextlib
import math
import operator
import struct
from ctypes import byref
from dataclasses import dataclass
from typing import Any

import numpy as np

import cupola
from cupola._abi import INDEX_ELLIPSIS, INDEX_NEW_AXIS, INDEX_OPEN, INDEX_POINT, INDEX_RANGE
from cupola._array import Array, ArrayLike, adopt, as_array, as_result, call, call_bare, operand
from cupola._current import stream_of
from cupola._errors import InvalidIndexError, InvalidStateError, OutOfRangeError
from cupola._handle import ArrayHandle
from cupola._library import api, bare, error_for, int32, integer, packed

_item = struct.Struct("i4x3q").pack
_NEW_AXIS, _ELLIPSIS = _item(INDEX_NEW_AXIS, 0, 0, 0), _item(INDEX_ELLIPSIS, 0, 0, 0)
_index, _assign, _take = bare("array_index"), bare("array_assign"), bare("array_take")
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


def _is_mask(part: Any) -> bool:
    return _is_list(part) and part.dtype.kind == "b"


def _check_mask(mask: Any, shape: tuple[int, ...], axis: int) -> None:
    if mask.shape != shape[axis : axis + mask.ndim]:
        raise OutOfRangeError(f"a mask of shape {mask.shape} does not match shape {shape} from axis {axis}")


def to_indices(part: Any, array: Array, axis: int) -> Array:
    """Indices that are on the host are checked at once."""
    if isinstance(part, np.ndarray) and part.size and -array.ndim <= axis < array.ndim:
        for index in int(part.min()), int(part.max()):
            if not -array.shape[axis] <= index < array.shape[axis]:
                raise OutOfRangeError(f"index {index} is out of range for axis {axis} of shape {array.shape}")
    return as_array(part, array)


@dataclass
class _Selection:
    """A view, and the lists that pick along its neighbouring axes from `axis` on."""

    view: Array
    axis: int
    lists: list[Array]

    @property
    def args(self) -> tuple[Any, ...]:
        return (
            self.view._handle,
            self.axis,
            packed("Q", (each._handle.value for each in self.lists), "a handle"),
            len(self.lists),
        )


def _select(array: Array, key: tuple[Any, ...]) -> _Selection | Array:
    parts: list[Any] = [
        part if part is None or part is Ellipsis or type(part) is slice else _as_list(part) for part in key
    ]
    named = sum(part.ndim if _is_mask(part) else part is not None and part is not Ellipsis for part in parts)
    if named > array.ndim:
        raise OutOfRangeError(f"index: {named} indices are too many for shape {array.shape}")

    basic: list[Any] = []
    lists: dict[int, Array] = {}  # by the view's axis
    axis = view_axis = 0
    for part in parts:
        if _is_mask(part):
            _check_mask(part, array.shape, axis)
        if not _is_list(part):
            basic.append(part)
            skipped = array.ndim - named if part is Ellipsis else 1
            axis += 0 if part is None else skipped
            view_axis += 0 if isinstance(part, int) else skipped
            continue
        if _is_mask(part) and not part.ndim:  # it adds an axis, and picks that or nothing
            lists[view_axis] = as_array(np.zeros(int(bool(part)), np.int64), array)
            basic.append(None)
            view_axis += 1
            continue
        for each in np.nonzero(np.asarray(part)) if _is_mask(part) else [part]:
            lists[view_axis] = to_indices(each, array, axis)
            basic.append(slice(None))
            axis, view_axis = axis + 1, view_axis + 1
    view = _view(array, tuple(basic))
    assert view is not None
    if not lists:
        return view

    # Integers count as lists here. If a slice comes between two, the lists' shape goes to the front.
    places = [place for place, part in enumerate(parts) if _is_list(part) or isinstance(part, int)]
    if places[-1] - places[0] == len(places) - 1:
        return _Selection(view, min(lists), list(lists.values()))
    order = (*lists, *(other for other in range(view.ndim) if other not in lists))
    return _Selection(cupola.permute_dims(view, order), 0, list(lists.values()))


def _is_integer_array(part: Any) -> bool:
    return _is_list(part) and not part.shape and part.dtype.kind in "iu"


def _is_one_element(array: Array, key: tuple[Any, ...]) -> bool:
    return len(key) == array.ndim and not any(
        part is None or part is Ellipsis or type(part) is slice for part in key
    )


def _pick(array: Array, key: tuple[Any, ...]) -> Array:
    """For a key that `_view` does not take."""
    parts: tuple[Any, ...] = tuple(
        part if part is None or part is Ellipsis or type(part) is slice else _as_list(part) for part in key
    )
    # An integer in an array of no axes gives a view, as NumPy's scalar does, and so has to be fetched.
    wants_view = all(map(_is_integer_array, filter(_is_list, parts))) and not _is_one_element(array, parts)
    if wants_view or not any(map(_is_list, parts)):
        with contextlib.suppress(InvalidStateError):
            return get(array, tuple(int(part) if _is_list(part) else part for part in parts))
    selection = _select(array, parts)
    assert isinstance(selection, _Selection)
    picked = call(api.array_take, array._context, *selection.args)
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
    kept: list[Array] = []
    if isinstance(value, list | tuple | range):
        value = cupola.asarray(value, dtype=array.dtype, device=array._context)
    elif isinstance(value, float) and not math.isfinite(value) and array.dtype.kind in "iu":
        raise OutOfRangeError(f"assign: {value} does not fit {array.dtype}")
    arg = operand(value, array, kept)
    stream = stream_of(array._context)[0]
    target = _view(array, key)
    if (
        target is None
        and len(key) == 1
        and _is_mask(mask := _as_list(key[0]))
        and getattr(value, "ndim", 0) == 0
    ):
        _check_mask(mask, array.shape, 0)
        wide = as_array(mask, array)[(..., *[None] * (array.ndim - mask.ndim))]
        api.array_assign_where(stream, array._handle, wide._handle, arg)
        return
    selection = target if target is not None else _select(array, key)
    if isinstance(selection, _Selection):
        api.array_put(stream, *selection.args, arg)
    elif status := _assign(stream, selection._handle, arg):
        raise error_for(status)


def take(x: ArrayLike, indices: ArrayLike, /, axis: int | None = None) -> Array:
    """The elements at `indices` along an axis, or else in row-major order.

    An index in an Array that is out of range raises an IndexError when a result is next read.
    """
    array = as_array(x, indices)
    if axis is None:
        array, axis = cupola.reshape(array, (-1,)), 0
    if type(indices) is Array:
        return as_result(
            call_bare(_take, array._context, array._handle, int32(axis, "an axis"), byref(indices._handle), 1)
        )
    picked = _as_list(indices)
    selection = _Selection(
        array,
        axis,
        [to_indices(np.asarray(picked) if isinstance(picked, int) else picked, array, integer(axis, "axis"))],
    )
    return as_result(call(api.array_take, array._context, *selection.args))


def take_along_axis(x: ArrayLike, indices: ArrayLike, /, axis: int = -1) -> Array:
    """For each position along the other axes, the elements at its own `indices` along `axis`."""
    array = as_array(x, indices)
    picked = to_indices(_as_list(indices), array, integer(axis, "axis"))
    if picked.ndim != array.ndim or not -array.ndim <= axis < array.ndim:
        raise OutOfRangeError(
            f"take_along_axis: shapes {array.shape} and {picked.shape} do not suit axis {axis}"
        )
    lists = [
        cupola.arange(size, device=array._context)[(..., *[None] * (array.ndim - 1 - other))]
        for other, size in enumerate(array.shape)
    ]
    lists[axis] = picked
    return call(api.array_take, array._context, *_Selection(array, 0, lists).args)
