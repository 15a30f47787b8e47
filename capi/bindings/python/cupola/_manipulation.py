"""Views, which share their array's storage, and the functions that join and move elements."""

from collections.abc import Iterable

import numpy as np

from cupola._creation import Shape, as_array, as_arrays, astype, is_by_columns, sizes_of
from cupola._errors import InvalidValueError, OutOfRangeError
from cupola._library import Array, ArrayLike, Axes, api, integer, one_or_many
from cupola._results import stored
from cupola._types import DTypeLike

# fmt: off
__all__ = [
    "broadcast_arrays", "broadcast_shapes", "broadcast_to", "concat", "diagonal", "expand_dims", "flip",
    "matrix_transpose", "moveaxis", "permute_dims", "ravel", "repeat", "reshape", "roll", "squeeze", "stack",
    "tile", "tril", "triu", "unstack",
]
# fmt: on


def checked_axis(name: str, axis: int, array: Array) -> int:
    if not -array.ndim <= integer(axis, "an axis") < array.ndim:
        raise OutOfRangeError(f"{name}: axis {axis} is out of range for shape {array.shape}")
    return axis % array.ndim


def reshape(x: ArrayLike, /, shape: Shape, order: str = "C", *, copy: bool | None = None) -> Array:
    """The same elements in row-major order, as a view wherever strides allow. One size may be -1.

    In the order "F", they are in column-major order instead.
    """
    array = as_array(x)
    if order != "C" and (is_by_columns(order) or (array.T.is_contiguous and not array.is_contiguous)):
        return reshape(array.T, one_or_many(shape)[::-1], copy=copy).T
    mode = api.COPY_IF_NEEDED if copy is None else api.COPY_ALWAYS if copy else api.COPY_NEVER
    return api.array_reshape(array.device, array, sizes_of(shape), mode)


def ravel(x: ArrayLike, /, order: str = "C") -> Array:
    """The elements as a vector, which is a view if they are contiguous in that order, and else a copy."""
    array = as_array(x)
    if order == "K":
        array = permute_dims(array, sorted(range(array.ndim), key=lambda axis: -abs(array.strides[axis])))
    elif is_by_columns(order) or (order == "A" and array.T.is_contiguous and not array.is_contiguous):
        array = array.T
    return reshape(array, -1, copy=None if array.is_contiguous else True)


def along_one_axis(x: ArrayLike, axis: int | None) -> tuple[Array, int]:
    """For the functions that take the elements in row-major order when they are given no axis."""
    return (reshape(x, -1), 0) if axis is None else (as_array(x), axis)


def broadcast_shapes(*shapes: Shape) -> tuple[int, ...]:
    """The shape to which all of them broadcast."""
    try:
        return np.broadcast_shapes(*map(one_or_many, shapes))
    except ValueError:
        raise InvalidValueError(f"broadcast_shapes: shapes {shapes} do not broadcast") from None


def broadcast_to(x: ArrayLike, /, shape: Shape) -> Array:
    """A read-only view that repeats the elements to fill a shape."""
    return api.array_broadcast_to(as_array(x), sizes_of(shape))


def broadcast_arrays(*arrays: ArrayLike) -> tuple[Array, ...]:
    """Read-only views of the arrays, all of one shape."""
    given = as_arrays(arrays)
    return api.array_broadcast_arrays(given, tuple(array.device for array in given))


def permute_dims(x: ArrayLike, /, axes: Iterable[int]) -> Array:
    """A view whose axis i is the array's axes[i]."""
    return api.array_permute_dims(as_array(x), axes)


def moveaxis(x: ArrayLike, /, source: int | tuple[int, ...], destination: int | tuple[int, ...]) -> Array:
    """A view with some axes in new places, and the others in their old order."""
    sources, places = one_or_many(source), one_or_many(destination)
    if len(sources) != len(places):
        raise InvalidValueError(f"moveaxis: axes {source} and {destination} do not pair up")
    return api.array_moveaxis(as_array(x), sources, places)


def matrix_transpose(x: ArrayLike, /) -> Array:
    """A view with the last two axes swapped."""
    return api.array_matrix_transpose(as_array(x))


def squeeze(x: ArrayLike, /, axis: Axes = None) -> Array:
    """A view without axes of size 1: those named, or all of them."""
    return api.array_squeeze(as_array(x), axis)


def expand_dims(x: ArrayLike, /, axis: int | tuple[int, ...] = 0) -> Array:
    """A view with new axes of size 1."""
    return api.array_expand_dims(as_array(x), one_or_many(axis))


def flip(x: ArrayLike, /, axis: Axes = None) -> Array:
    """A view with some axes reversed, or all of them."""
    return api.array_flip(as_array(x), axis)


def diagonal(x: ArrayLike, /, offset: int = 0, axis1: int = -2, axis2: int = -1) -> Array:
    """A read-only view of a diagonal, as the last axis. By default it is that of the last two axes."""
    return api.array_diagonal(as_array(x), offset, axis1, axis2)


def unstack(x: ArrayLike, /, axis: int = 0) -> tuple[Array, ...]:
    """A view for each position along an axis."""
    array = as_array(x)
    count = array.shape[checked_axis("unstack", axis, array)]
    return api.array_unstack(array, axis, count, (array.device,) * count)


def _join(name: str, values: Iterable[ArrayLike], axis: int, out: ArrayLike, dtype: DTypeLike) -> Array:
    arrays = as_arrays(values)
    if not arrays:
        raise InvalidValueError(f"{name}: it needs at least one array")
    if dtype is not None:
        arrays = [astype(array, dtype, copy=False) for array in arrays]
    return stored(name, getattr(api, "array_" + name)(arrays[0].device, arrays, axis), out)


def concat(
    arrays: Iterable[ArrayLike], /, axis: int | None = 0, out: ArrayLike = None, *, dtype: DTypeLike = None
) -> Array:
    """Joins arrays along an axis that they have. With None they are flattened first."""
    if axis is None:
        arrays, axis = [reshape(array, -1) for array in as_arrays(arrays)], 0
    return _join("concat", arrays, axis, out, dtype)


def stack(
    arrays: Iterable[ArrayLike], /, axis: int = 0, out: ArrayLike = None, *, dtype: DTypeLike = None
) -> Array:
    """Joins arrays of one shape along a new axis."""
    return _join("stack", arrays, axis, out, dtype)


def repeat(x: ArrayLike, /, repeats: ArrayLike, axis: int | None = None) -> Array:
    """Each position along an axis so many times in a row. The host waits for the sum of a list of counts."""
    array, axis = along_one_axis(as_array(x, repeats), axis)
    if not isinstance(repeats, Array) and np.size(repeats) == 1:
        return api.array_repeat(array.device, array, np.ravel(repeats)[0], axis)
    return api.array_repeat_each(array.device, array, as_array(repeats, array), axis)


def tile(x: ArrayLike, /, reps: Shape) -> Array:
    """The whole array, so many times along each of its last axes."""
    array = as_array(x)
    return api.array_tile(array.device, array, sizes_of(reps))


def roll(x: ArrayLike, /, shift: int | tuple[int, ...], axis: Axes = None) -> Array:
    """Moves the elements along axes, or else in row-major order, and around the end."""
    array = as_array(x)
    if type(shift) is int and (axis is None or type(axis) is int):
        return api.array_roll(array.device, array, shift, axis)
    shifts = [integer(each, "a shift") for each in one_or_many(shift)]
    if axis is None:
        return api.array_roll(array.device, array, sum(shifts), None)
    axes = one_or_many(axis)
    if len(axes) == 1:
        axes *= len(shifts)
    elif len(shifts) == 1:
        shifts *= len(axes)
    elif len(shifts) != len(axes):
        raise InvalidValueError(f"roll: shifts {shift} and axes {axis} do not pair up")
    return api.array_roll(array.device, array, shifts, axes)


def tril(x: ArrayLike, /, k: int = 0) -> Array:
    """Each matrix with zeros above diagonal `k`."""
    array = as_array(x)
    return api.array_tril(array.device, array, k)


def triu(x: ArrayLike, /, k: int = 0) -> Array:
    """Each matrix with zeros below diagonal `k`."""
    array = as_array(x)
    return api.array_triu(array.device, array, k)
