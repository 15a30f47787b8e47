"""Views, which share their array's storage, and the functions that join and move elements."""

from collections.abc import Iterable

from cupola._creation import Shape, as_array, as_arrays, sizes_of
from cupola._errors import InvalidValueError, OutOfRangeError
from cupola._library import Array, ArrayLike, Axes, api, integer, one_or_many


def _checked_axis(name: str, axis: int, array: Array) -> int:
    if not -array.ndim <= integer(axis, "an axis") < array.ndim:
        raise OutOfRangeError(f"{name}: axis {axis} is out of range for shape {array.shape}")
    return axis % array.ndim


def reshape(x: ArrayLike, /, shape: Shape, *, copy: bool | None = None) -> Array:
    """The same elements in row-major order, as a view wherever strides allow. One size may be -1."""
    array = as_array(x)
    mode = api.COPY_IF_NEEDED if copy is None else api.COPY_ALWAYS if copy else api.COPY_NEVER
    return api.array_reshape(array.device, array, sizes_of(shape), mode)


def broadcast_to(x: ArrayLike, /, shape: Shape) -> Array:
    """A read-only view that repeats the elements to fill a shape."""
    return api.array_broadcast_to(as_array(x), sizes_of(shape))


def broadcast_arrays(*arrays: ArrayLike) -> list[Array]:
    """Read-only views of the arrays, all of one shape."""
    given = as_arrays(arrays)
    return list(api.array_broadcast_arrays(given, tuple(array.device for array in given)))


def permute_dims(x: ArrayLike, /, axes: Iterable[int]) -> Array:
    """A view whose axis i is the array's axes[i]."""
    return api.array_permute_dims(as_array(x), axes)


def moveaxis(x: ArrayLike, source: int | tuple[int, ...], destination: int | tuple[int, ...], /) -> Array:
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
    count = array.shape[_checked_axis("unstack", axis, array)]
    return api.array_unstack(array, axis, count, (array.device,) * count)


def _join(name: str, values: Iterable[ArrayLike], axis: int) -> Array:
    arrays = as_arrays(values)
    if not arrays:
        raise InvalidValueError(f"{name}: it needs at least one array")
    return getattr(api, "array_" + name)(arrays[0].device, arrays, axis)


def concat(arrays: Iterable[ArrayLike], /, axis: int | None = 0) -> Array:
    """Joins arrays along an axis that they have. With None they are flattened first."""
    if axis is None:
        return _join("concat", [reshape(array, -1) for array in as_arrays(arrays)], 0)
    return _join("concat", arrays, axis)


def stack(arrays: Iterable[ArrayLike], /, axis: int = 0) -> Array:
    """Joins arrays of one shape along a new axis."""
    return _join("stack", arrays, axis)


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
