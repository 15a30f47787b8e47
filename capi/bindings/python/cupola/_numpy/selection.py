"""Picking elements by conditions, and storing into them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from cupola._creation import arange, as_array, asarray, meshgrid
from cupola._elementwise import where
from cupola._errors import InvalidValueError, TypeMismatchError
from cupola._indexing import take, take_along_axis, within
from cupola._library import Array, ArrayLike, api
from cupola._manipulation import broadcast_arrays, checked_axis, reshape, stack
from cupola._numpy.shapes import atleast_1d, resize
from cupola._searching import flatnonzero, nonzero
from cupola._type_functions import can_cast, result_type

# fmt: off
__all__ = [
    "argwhere", "choose", "compress", "copyto", "extract", "fill_diagonal", "put", "put_along_axis",
    "putmask", "select",
]
# fmt: on


class _Flat:
    """An array's elements in row-major order, to read, to write and to loop over."""

    def __init__(self, array: Array) -> None:
        self._array = array

    def __len__(self) -> int:
        return self._array.size

    def __iter__(self) -> Iterator[Array]:
        return iter(reshape(self._array, -1))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self[:].__array__(dtype)

    def __getitem__(self, key: Any) -> Array:
        return reshape(self._array, -1)[key].copy()

    def __setitem__(self, key: Any, value: ArrayLike) -> None:
        elements = reshape(self._array, -1, copy=not self._array.is_contiguous)
        values = asarray(value, elements.dtype, device=elements.device)
        elements[key] = resize(values, elements[key].shape) if values.ndim else values
        if not self._array.is_contiguous:
            self._array[...] = reshape(elements, self._array.shape)


def _target(name: str, array: Any) -> Array:
    if not isinstance(array, Array):
        raise TypeMismatchError(f"{name}: it stores into a cupola.Array, not {type(array).__name__}")
    return array


def argwhere(a: ArrayLike) -> Array:
    """A row of coordinates for each element that is not 0."""
    array = as_array(a)
    return stack(nonzero(atleast_1d(array)), 1)[:, : array.ndim]


def compress(condition: ArrayLike, a: ArrayLike, axis: int | None = None) -> Array:
    """The positions along an axis at which a vector is not 0."""
    array = as_array(a, condition)
    return take(array, flatnonzero(as_array(condition, array)), axis)


def extract(condition: ArrayLike, arr: ArrayLike) -> Array:
    """The elements at which the condition holds, in row-major order."""
    return compress(condition, arr)


def select(condlist: Sequence[ArrayLike], choicelist: Sequence[ArrayLike], default: ArrayLike = 0) -> Array:
    """For each element, the choice of the first condition that holds."""
    if len(condlist) != len(choicelist) or not len(condlist):
        raise InvalidValueError("select: it needs some conditions, and a choice for each")
    options = [each if type(each) in (bool, int, float, complex) else as_array(each) for each in choicelist]
    chosen = asarray(default, result_type(*options, default if np.isscalar(default) else as_array(default)))
    for condition, option in reversed(list(zip(condlist, options, strict=True))):
        chosen = where(condition, option, chosen)
    return chosen


def choose(a: ArrayLike, choices: Iterable[ArrayLike], mode: str = "raise") -> Array:
    """For each element, the choice whose number it is."""
    numbers, *options = broadcast_arrays(a, *choices)
    numbers = within("choose", numbers, len(options), mode, numbers)
    # A negative number would count from the end.
    return take_along_axis(stack(options), where(numbers < 0, len(options), numbers)[None], 0)[0]


def put(a: Array, ind: ArrayLike, v: ArrayLike, mode: str = "raise") -> None:
    """Stores at row-major positions. The values repeat as needed."""
    _Flat(_target("put", a))[within("put", ind, a.size, mode, a)] = v


def put_along_axis(arr: Array, indices: ArrayLike, values: ArrayLike, axis: int | None) -> None:
    """Stores where `take_along_axis` would read."""
    if axis is None:
        return put(arr, indices, values)
    places = (arange(size, device=arr.device) for size in _target("put_along_axis", arr).shape)
    key = list(meshgrid(*places, indexing="ij", sparse=True))
    key[checked_axis("put_along_axis", axis, arr)] = as_array(indices, arr)
    arr[tuple(key)] = values
    return None


def copyto(dst: Array, src: ArrayLike, casting: str = "same_kind", where: ArrayLike = True) -> None:
    """dst[...] = src, `where` a mask holds."""
    if isinstance(dst, np.ndarray):
        np.copyto(dst, np.asarray(src), casting, np.asarray(where))
        return
    source = (
        result_type(_target("copyto", dst), src) if type(src) in (int, float) else as_array(src, dst).dtype
    )
    if not can_cast(source, dst, casting):
        raise TypeMismatchError(f"copyto: {source} cannot become {dst.dtype} by the rule {casting!r}")
    dst[...] = (
        src
        if where is True
        else api.apply(api.OP_WHERE, where, asarray(src, dst.dtype, device=dst.device), dst)
    )


def putmask(a: Array, mask: ArrayLike, values: ArrayLike) -> None:
    """Stores where a mask holds. Each element takes the value at its own row-major position, with repeats."""
    given = asarray(values, _target("putmask", a).dtype, device=a.device)
    a[...] = where(reshape(as_array(mask, a), a.shape), resize(given, a.shape), a)


def fill_diagonal(a: Array, val: ArrayLike) -> None:
    """Stores on the main diagonal. The values repeat as needed."""
    if _target("fill_diagonal", a).ndim < 2:
        raise InvalidValueError(f"fill_diagonal: shape {a.shape} has no diagonal")
    places = arange(min(a.shape), device=a.device)
    a[(places,) * a.ndim] = resize(asarray(val, a.dtype, device=a.device), places.shape)
