"""Views, which share their array's storage, and the functions that join and move elements."""

import ctypes
import struct
from collections.abc import Iterable

from cupola import _abi
from cupola._array import Array, ArrayLike, Axes, adopt, as_array, call, call_bare
from cupola._creation import Shape, handles_of, sizes_of
from cupola._errors import InvalidValueError, OutOfRangeError
from cupola._handle import ArrayHandle, array_handles
from cupola._library import api, bare, error_for, integer, one_or_many, packed

_one_axis, _one_shift = struct.Struct("i").pack, struct.Struct("q").pack
_permute_dims, _reshape, _roll = bare("array_permute_dims"), bare("array_reshape"), bare("array_roll")
_matrix_transpose = bare("array_matrix_transpose")


def axes_of(axis: Axes | Iterable[int]) -> tuple[bytes | None, int]:
    """Axes as the C interface takes them."""
    if axis is None:
        return None, 0
    if type(axis) is int and -(2**31) <= axis < 2**31:
        return _one_axis(axis), 1
    axes = packed("i", one_or_many(axis), "an axis")
    return axes, len(axes) // 4


def _view(name: str, x: ArrayLike, *args: object) -> Array:
    array = as_array(x)
    return adopt(getattr(api, "array_" + name)(array._handle, *args), array._context)


def _checked_axis(name: str, axis: int, array: Array) -> int:
    if not -array.ndim <= integer(axis, "an axis") < array.ndim:
        raise OutOfRangeError(f"{name}: axis {axis} is out of range for shape {array.shape}")
    return axis % array.ndim


def reshape(x: ArrayLike, /, shape: Shape, *, copy: bool | None = None) -> Array:
    """The same elements in row-major order, as a view wherever strides allow. One size may be -1."""
    array = as_array(x)
    mode = _abi.COPY_IF_NEEDED if copy is None else _abi.COPY_ALWAYS if copy else _abi.COPY_NEVER
    return call_bare(_reshape, array._context, array._handle, *sizes_of(shape), mode)


def broadcast_to(x: ArrayLike, /, shape: Shape) -> Array:
    """A read-only view that repeats the elements to fill a shape."""
    return _view("broadcast_to", x, *sizes_of(shape))


def broadcast_arrays(*arrays: ArrayLike) -> list[Array]:
    """Read-only views of the arrays, all of one shape."""
    given, handles = handles_of(arrays)
    outs, views = array_handles(len(given))
    api.array_broadcast_arrays(handles, len(given), outs)
    return [adopt(view, array._context) for view, array in zip(views, given, strict=True)]


def permute_dims(x: ArrayLike, /, axes: Iterable[int]) -> Array:
    """A view whose axis i is the array's axes[i]."""
    array, out = as_array(x), ArrayHandle()
    if status := _permute_dims(array._handle, *axes_of(axes), ctypes.byref(out)):
        raise error_for(status)
    return adopt(out, array._context)


def moveaxis(x: ArrayLike, source: int | tuple[int, ...], destination: int | tuple[int, ...], /) -> Array:
    """A view with some axes in new places, and the others in their old order."""
    (sources, count), (places, place_count) = axes_of(one_or_many(source)), axes_of(one_or_many(destination))
    if count != place_count:
        raise InvalidValueError(f"moveaxis: axes {source} and {destination} do not pair up")
    return _view("moveaxis", x, sources, places, count)


def matrix_transpose(x: ArrayLike, /) -> Array:
    """A view with the last two axes swapped."""
    array, out = as_array(x), ArrayHandle()
    if status := _matrix_transpose(array._handle, ctypes.byref(out)):
        raise error_for(status)
    return adopt(out, array._context)


def squeeze(x: ArrayLike, /, axis: Axes = None) -> Array:
    """A view without axes of size 1: those named, or all of them."""
    return _view("squeeze", x, *axes_of(axis))


def expand_dims(x: ArrayLike, /, axis: int | tuple[int, ...] = 0) -> Array:
    """A view with new axes of size 1."""
    return _view("expand_dims", x, *axes_of(one_or_many(axis)))


def flip(x: ArrayLike, /, axis: Axes = None) -> Array:
    """A view with some axes reversed, or all of them."""
    return _view("flip", x, *axes_of(axis))


def diagonal(x: ArrayLike, /, offset: int = 0, axis1: int = -2, axis2: int = -1) -> Array:
    """A read-only view of a diagonal, as the last axis. By default it is that of the last two axes."""
    return _view("diagonal", x, offset, axis1, axis2)


def unstack(x: ArrayLike, /, axis: int = 0) -> tuple[Array, ...]:
    """A view for each position along an axis."""
    array = as_array(x)
    outs, views = array_handles(array.shape[_checked_axis("unstack", axis, array)])
    api.array_unstack(array._handle, axis, len(outs), outs)
    return tuple(adopt(view, array._context) for view in views)


def _join(name: str, values: Iterable[ArrayLike], axis: int) -> Array:
    arrays, handles = handles_of(values)
    if not arrays:
        raise InvalidValueError(f"{name}: it needs at least one array")
    return call(getattr(api, "array_" + name), arrays[0]._context, handles, len(arrays), axis)


def concat(arrays: Iterable[ArrayLike], /, axis: int | None = 0) -> Array:
    """Joins arrays along an axis that they have. With None they are flattened first."""
    if axis is None:
        return _join("concat", [reshape(array, -1) for array in handles_of(arrays)[0]], 0)
    return _join("concat", arrays, axis)


def stack(arrays: Iterable[ArrayLike], /, axis: int = 0) -> Array:
    """Joins arrays of one shape along a new axis."""
    return _join("stack", arrays, axis)


def roll(x: ArrayLike, /, shift: int | tuple[int, ...], axis: Axes = None) -> Array:
    """Moves the elements along axes, or else in row-major order, and around the end."""
    array = as_array(x)
    axes, count = axes_of(axis)
    if type(shift) is int and count <= 1 and axes != b"" and -(2**63) <= shift < 2**63:
        return call_bare(_roll, array._context, array._handle, _one_shift(shift), axes, 1)
    shifts = [integer(each, "a shift") for each in one_or_many(shift)]
    if axes is None:
        shifts = [sum(shifts)]
    elif count == 1:
        axes *= len(shifts)
    elif len(shifts) == 1:
        shifts *= count
    elif len(shifts) != count:
        raise InvalidValueError(f"roll: shifts {shift} and axes {axis} do not pair up")
    return call(
        api.array_roll, array._context, array._handle, packed("q", shifts, "a shift"), axes, len(shifts)
    )


def tril(x: ArrayLike, /, k: int = 0) -> Array:
    """Each matrix with zeros above diagonal `k`."""
    array = as_array(x)
    return call(api.array_tril, array._context, array._handle, k)


def triu(x: ArrayLike, /, k: int = 0) -> Array:
    """Each matrix with zeros below diagonal `k`."""
    array = as_array(x)
    return call(api.array_triu, array._context, array._handle, k)
