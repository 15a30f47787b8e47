"""Making arrays. `device` is a Context or a device's name; the default is the current stream's context."""

from __future__ import annotations

import array
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from cupola import _borrow, _types
from cupola._arguments import checked_integer, numpy_arg
from cupola._buffer import Slice
from cupola._context import Context
from cupola._current import stream_of
from cupola._defaults import Device, context_for, home_of
from cupola._errors import InvalidValueError
from cupola._library import Array, ArrayLike, api, listed
from cupola._parameter import Parameter
from cupola._types import DType, DTypeLike

Shape: TypeAlias = int | Iterable[int]


def as_array(value: ArrayLike, beside: ArrayLike = None) -> Array:
    """The argument of a function that takes an array. A conversion goes to the device of `beside`."""
    if isinstance(value, Array):
        return value
    return asarray(value, device=beside.device if isinstance(beside, Array) else None)


def as_arrays(values: Iterable[ArrayLike]) -> list[Array]:
    given = listed(values, "the arrays")
    beside = next((value for value in given if isinstance(value, Array)), None)
    return [as_array(value, beside) for value in given]


def operand(value: Any, beside: Array | None) -> Any:
    """The value in a form that the compiled module takes. `beside` is an array that it meets."""
    if type(value) is Parameter:
        return value._formula
    if isinstance(value, bool):
        return np.bool_(value)
    if isinstance(value, _types.Scalar):
        return value._arg
    if isinstance(value, np.generic):
        return numpy_arg(value)
    if isinstance(value, float):
        return float(value)
    if isinstance(value, int):
        is_huge = 64 <= value.bit_length() < 1024 and beside is not None and beside.dtype.kind == "f"
        return float(value) if is_huge else checked_integer(value)
    return as_array(value, beside)


def sizes_of(shape: Any) -> Any:
    """The compiled module would take None for no axes."""
    return (None,) if shape is None else shape


def type_id(dtype: DTypeLike, default: DType) -> int:
    return (default if dtype is None else _types.dtype(dtype))._id


def _upload(values: np.ndarray[Any, Any], dtype: DType, context: Context) -> Array:
    return api.array_from_host(context, dtype._id, values.shape, values)


def _refuse_to_copy() -> InvalidValueError:
    return InvalidValueError("asarray: this needs a copy, but copy is False")


def asarray(
    obj: ArrayLike, /, dtype: DTypeLike = None, *, device: Device = None, copy: bool | None = None
) -> Array:
    """An array of a list, a number, a NumPy array, a Slice, or another library's tensor.

    What is in host memory is copied, unless `copy` is False. What is on a GPU, or is Cupola's, is shared.
    """
    wanted = None if dtype is None else _types.dtype(dtype)
    if copy is False and isinstance(obj, bytearray | memoryview | array.array):
        obj = np.asarray(memoryview(obj))
    if isinstance(obj, _types.Scalar | Parameter):
        obj = full((), obj, device=device)
    elif isinstance(obj, Slice):
        obj = api.array_from_slice(obj.context, obj._arg, len(obj), None)
    elif (
        not isinstance(obj, Array)
        and _borrow.is_tensor(obj)
        and (copy is False or not isinstance(obj, np.ndarray | np.generic))
    ):
        obj = _borrow.borrow(obj, *stream_of(home_of(obj, device)))
        if not obj.device._is_gpu and copy is not False:
            device, copy = context_for(device), True

    if not isinstance(obj, Array):
        if copy is False:
            raise _refuse_to_copy()
        return _upload(*_types.to_numpy(obj, wanted), context_for(device))

    context = obj.device if device is None else context_for(device)
    moves = context._device is not obj.device._device
    is_scalar = obj._is_scalar
    if is_scalar and copy is None:
        copy = True  # as NumPy makes an array of a scalar
    if not (moves or copy or (wanted is not None and wanted != obj.dtype)):
        if context is obj.device and not is_scalar:
            return obj
        return api.array_reshape((stream_of(context)[0], context), obj, obj.shape, api.COPY_NEVER)
    if copy is False:
        raise _refuse_to_copy()
    if moves:
        return asarray(_upload(obj._download(), obj.dtype, context), wanted)
    return api.array_astype(context, obj, (wanted or obj.dtype)._id)


def astype(x: ArrayLike, dtype: DTypeLike, /, *, copy: bool = True, device: Device = None) -> Array:
    """The elements as another type. A float that an integer type cannot hold saturates, and NaN gives 0."""
    source, wanted = as_array(x), _types.dtype(dtype)
    if not copy and device is None and wanted == source.dtype:
        return source
    converted = asarray(source, wanted, device=device, copy=copy or None)
    converted._is_result = source._is_result
    return converted


def empty(shape: Shape, dtype: DTypeLike = None, *, device: Device = None) -> Array:
    """Uninitialized elements, of float64 by default."""
    return api.array_empty(context_for(device), type_id(dtype, _types.float64), sizes_of(shape))


def zeros(shape: Shape, dtype: DTypeLike = None, *, device: Device = None) -> Array:
    """Zeros, of float64 by default."""
    return api.array_zeros(context_for(device), type_id(dtype, _types.float64), sizes_of(shape))


def ones(shape: Shape, dtype: DTypeLike = None, *, device: Device = None) -> Array:
    """Ones, of float64 by default."""
    return api.array_ones(context_for(device), type_id(dtype, _types.float64), sizes_of(shape))


def full(shape: Shape, fill_value: ArrayLike, dtype: DTypeLike = None, *, device: Device = None) -> Array:
    """One value everywhere, of its own type by default."""
    context = fill_value.device if device is None and isinstance(fill_value, Array) else context_for(device)
    if type(fill_value) is Parameter:
        dtype = np.dtype(fill_value.__class__) if dtype is None else dtype
    elif isinstance(fill_value, int | float):
        fill_value = np.asarray(fill_value)[()] if dtype is None else fill_value
    elif not isinstance(fill_value, np.generic | _types.Scalar):
        fill_value = asarray(fill_value, device=context)
    element = _types.dtype(getattr(fill_value, "dtype", np.object_) if dtype is None else dtype)
    if type(fill_value) is int and fill_value.bit_length() >= 64 and element.kind == "f":
        fill_value = float(fill_value)
    return api.array_full(context, element._id, sizes_of(shape), operand(fill_value, None))


def _like(x: ArrayLike, dtype: DTypeLike, device: Device) -> dict[str, Any]:
    model = as_array(x)
    return {
        "shape": model.shape,
        "dtype": model.dtype if dtype is None else dtype,
        "device": device or model.device,
    }


def empty_like(x: ArrayLike, /, dtype: DTypeLike = None, *, device: Device = None) -> Array:
    """As `empty`, with the shape of `x`, and by default its type and device."""
    return empty(**_like(x, dtype, device))


def zeros_like(x: ArrayLike, /, dtype: DTypeLike = None, *, device: Device = None) -> Array:
    """As `zeros`, with the shape of `x`, and by default its type and device."""
    return zeros(**_like(x, dtype, device))


def ones_like(x: ArrayLike, /, dtype: DTypeLike = None, *, device: Device = None) -> Array:
    """As `ones`, with the shape of `x`, and by default its type and device."""
    return ones(**_like(x, dtype, device))


def full_like(
    x: ArrayLike, /, fill_value: ArrayLike, dtype: DTypeLike = None, *, device: Device = None
) -> Array:
    """As `full`, with the shape of `x`, and by default its type and device."""
    return full(fill_value=fill_value, **_like(x, dtype, device))


def _as_number(value: Any) -> Any:
    return value.item() if hasattr(value, "item") else value


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    dtype: DTypeLike = None,
    *,
    device: Device = None,
) -> Array:
    """start, start + step and so on, up to but without `stop`. With one bound it counts from 0."""
    bounds = [_as_number(bound) for bound in ((0, start, step) if stop is None else (start, stop, step))]
    if all(isinstance(bound, int) for bound in bounds):
        return api.array_arange(context_for(device), type_id(dtype, _types.int64), *bounds)
    return api.array_arange_real(context_for(device), type_id(dtype, _types.float64), *bounds)


def linspace(
    start: float,
    stop: float,
    /,
    num: int = 50,
    *,
    dtype: DTypeLike = None,
    device: Device = None,
    endpoint: bool = True,
) -> Array:
    """`num` evenly spaced values from `start` to `stop`."""
    return api.array_linspace(
        context_for(device),
        type_id(dtype, _types.float64),
        start,
        stop,
        num,
        bool(endpoint),
    )


def eye(
    n_rows: int, n_cols: int | None = None, /, k: int = 0, dtype: DTypeLike = None, *, device: Device = None
) -> Array:
    """A matrix with ones on diagonal `k`, where a positive one is above the main one."""
    return api.array_eye(
        context_for(device),
        type_id(dtype, _types.float64),
        n_rows,
        n_rows if n_cols is None else n_cols,
        k,
    )


def meshgrid(*arrays: ArrayLike, indexing: str = "xy") -> list[Array]:
    """Coordinate arrays from vectors. With "xy", unlike "ij", the first two axes trade places."""
    if indexing not in ("xy", "ij"):
        raise InvalidValueError(f'meshgrid: indexing must be "xy" or "ij", not {indexing!r}')
    vectors = as_arrays(arrays)
    stream, context = stream_of(vectors[0].device if vectors else context_for(None))
    return list(api.array_meshgrid(stream, vectors, indexing == "xy", (context,) * len(vectors)))
