"""Questions about arrays, and other ways to reorder their axes."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from cupola._creation import Shape, as_array, as_arrays, zeros
from cupola._library import Array, ArrayLike, one_or_many
from cupola._manipulation import checked_axis, flip, permute_dims, reshape, tile
from cupola._types import Scalar

# fmt: off
__all__ = [
    "atleast_1d", "atleast_2d", "atleast_3d", "fliplr", "flipud", "iscomplexobj", "isrealobj", "isscalar",
    "ndim", "resize", "rot90", "shape", "size", "swapaxes", "transpose",
]
# fmt: on


def shape(a: ArrayLike) -> tuple[int, ...]:
    """The size of each axis."""
    return a.shape if isinstance(a, Array) else () if type(a) in (int, float) else np.shape(a)


def ndim(a: ArrayLike) -> int:
    """The number of axes."""
    return len(shape(a))


def size(a: ArrayLike, axis: int | None = None) -> int:
    """The number of elements, or the size of one axis."""
    return math.prod(shape(a)) if axis is None else shape(a)[axis]


def isscalar(element: Any) -> bool:
    """Whether it is a number, or a result of no axes that acts as one."""
    return (
        element._is_scalar
        if isinstance(element, Array)
        else isinstance(element, Scalar) or np.isscalar(element)
    )


def iscomplexobj(x: ArrayLike) -> bool:
    """Whether its type is complex."""
    return x.dtype.kind == "c" if isinstance(x, Array) else bool(np.iscomplexobj(x))


def isrealobj(x: ArrayLike) -> bool:
    """Whether its type is not complex."""
    return not iscomplexobj(x)


def transpose(a: ArrayLike, axes: Iterable[int] | None = None) -> Array:
    """A view with the axes in that order, or else reversed."""
    return as_array(a).T if axes is None else permute_dims(a, axes)


def swapaxes(a: ArrayLike, axis1: int, axis2: int) -> Array:
    """A view in which two axes trade places."""
    array = as_array(a)
    first, second = (checked_axis("swapaxes", axis, array) for axis in (axis1, axis2))
    return permute_dims(array, [{first: second, second: first}.get(axis, axis) for axis in range(array.ndim)])


def flipud(m: ArrayLike) -> Array:
    """A view with the first axis reversed."""
    return flip(m, 0)


def fliplr(m: ArrayLike) -> Array:
    """A view with the second axis reversed."""
    return flip(m, 1)


def rot90(m: ArrayLike, k: int = 1, axes: tuple[int, int] = (0, 1)) -> Array:
    """A view that is turned by `k` right angles, from the first of two axes toward the second."""
    turned = flip(flip(m, axes), axes)
    for _ in range(k % 4):
        turned = swapaxes(flip(turned, axes[1]), *axes)
    return turned


def _at_least(values: tuple[ArrayLike, ...], *keys: Any) -> Any:
    """An array that has too few axes takes the key for its number of them."""
    views = tuple(array[keys[array.ndim]] if array.ndim < len(keys) else array for array in as_arrays(values))
    return views[0] if len(views) == 1 else views


def atleast_1d(*arys: ArrayLike) -> Any:
    """Each with at least one axis."""
    return _at_least(arys, None)


def atleast_2d(*arys: ArrayLike) -> Any:
    """Each with at least two axes. A vector becomes a row."""
    return _at_least(arys, (None, None), None)


def atleast_3d(*arys: ArrayLike) -> Any:
    """Each with at least three axes. A matrix gets a last one."""
    return _at_least(arys, (None, None, None), (None, ..., None), (..., None))


def resize(a: ArrayLike, new_shape: Shape) -> Array:
    """A new array of that shape, filled with the elements over and over."""
    values, count = reshape(a, -1), math.prod(one_or_many(new_shape))
    if not values.size:
        return zeros(new_shape, values.dtype, device=values.device)
    return reshape(tile(values, -(-count // values.size))[:count], new_shape)
