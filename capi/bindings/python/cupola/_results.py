"""What the array functions do with their results."""

import contextlib
from collections.abc import Callable
from typing import Any

import numpy as np

from cupola._current import stream_of
from cupola._errors import InvalidStateError, InvalidValueError, TypeMismatchError
from cupola._library import Array, ArrayLike
from cupola._type_functions import can_cast


def scalar(result: Array) -> Array:
    """The result, which acts as NumPy's scalar does if it has no axes."""
    result._is_result = True
    return result


def several(function: Callable[..., Any], count: int, array: Array, *options: Any) -> tuple[Array, ...]:
    """Calls one of the library's functions that gives `count` arrays."""
    stream, context = stream_of(array.device)
    return function(stream, array, *options, (context,) * count)


def stored(name: str, result: Array, out: ArrayLike, *, broadcasts: bool = False) -> Array:
    """The result, or `out` with the result in it."""
    if out is None:
        return result
    if type(out) is tuple and len(out) == 1:
        (out,) = out
    if not isinstance(out, Array | np.ndarray):
        raise TypeMismatchError(f"{name}: out must be an array, not {type(out).__name__}")
    if out.shape != result.shape and not (broadcasts and out.ndim >= result.ndim):
        raise InvalidValueError(f"{name}: a result of shape {result.shape} does not fit out's {out.shape}")
    if not can_cast(result, out, "same_kind"):
        raise TypeMismatchError(f"{name}: a result of {result.dtype} cannot be stored in out's {out.dtype}")
    out[...] = result if isinstance(out, Array) else result.numpy()
    return out  # type: ignore[return-value]


def unless_recorded(array: Array) -> Any:
    """The values on the host, or None in a capture or under jit, which cannot wait for them."""
    with contextlib.suppress(InvalidStateError):
        return array.numpy()
    return None
