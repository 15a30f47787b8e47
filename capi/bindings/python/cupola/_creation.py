"""Making arrays. `device` is a Context or a device's name; the default is the current stream's context."""

from __future__ import annotations

import array
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from cupola import _dlpack, _types
from cupola._array import Array, ArrayLike, adopt, as_array, call, operand
from cupola._buffer import Slice
from cupola._context import Context
from cupola._current import context_for, stream_of
from cupola._errors import InvalidValueError
from cupola._handle import array_handles
from cupola._library import api, listed, one_or_many, packed
from cupola._types import DType, DTypeLike

Device: TypeAlias = Context | str | None
Shape: TypeAlias = int | Iterable[int]


def sizes_of(shape: Any) -> tuple[bytes, int]:
    """A shape as the C interface takes it."""
    sizes = packed("q", one_or_many(shape), "a size")
    return sizes, len(sizes) // 8


def type_id(dtype: DTypeLike, default: DType) -> int:
    return (default if dtype is None else _types.dtype(dtype))._id


def _upload(values: np.ndarray[Any, Any], dtype: DType, context: Context) -> Array:
    return call(
        api.array_from_host, context, dtype._id, *sizes_of(values.shape), values.ctypes.data, values.nbytes
    )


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
    if isinstance(obj, _types.Scalar):
        obj = full((), obj, device=device)
    elif isinstance(obj, Slice):
        obj = call(api.array_from_slice, obj.context, obj._raw, sizes_of(len(obj))[0], None, 1)
    elif (
        type(obj) is not Array
        and _dlpack.is_tensor(obj)
        and (copy is False or not isinstance(obj, np.ndarray | np.generic))
    ):
        obj = _dlpack.borrow(obj, *stream_of(_dlpack.home_of(obj, device)))
        if not obj.device._is_gpu and copy is not False:
            device, copy = context_for(device), True

    if type(obj) is not Array:
        if copy is False:
            raise _refuse_to_copy()
        return _upload(*_types.to_numpy(obj, wanted), context_for(device))

    context = obj.device if device is None else context_for(device)
    moves = context._device is not obj.device._device
    is_scalar = obj._is_result and not obj.shape
    if is_scalar and copy is None:
        copy = True  # as NumPy makes an array of a scalar
    if not (moves or copy or (wanted is not None and wanted != obj.dtype)):
        if context is obj.device and not is_scalar:
            return obj
        return adopt(api.array_index(obj._handle, None, 0), context)
    if copy is False:
        raise _refuse_to_copy()
    if moves:
        return asarray(_upload(obj._download(), obj.dtype, context), wanted)
    return call(api.array_astype, context, obj._handle, (wanted or obj.dtype)._id)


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
    return call(api.array_empty, context_for(device), type_id(dtype, _types.float64), *sizes_of(shape))


def zeros(shape: Shape, dtype: DTypeLike = None, *, device: Device = None) -> Array:
    """Zeros, of float64 by default."""
    return call(api.array_zeros, context_for(device), type_id(dtype, _types.float64), *sizes_of(shape))


def ones(shape: Shape, dtype: DTypeLike = None, *, device: Device = None) -> Array:
    """Ones, of float64 by default."""
    return call(api.array_ones, context_for(device), type_id(dtype, _types.float64), *sizes_of(shape))


def full(shape: Shape, fill_value: ArrayLike, dtype: DTypeLike = None, *, device: Device = None) -> Array:
    """One value everywhere, of its own type by default."""
    context = fill_value.device if device is None and type(fill_value) is Array else context_for(device)
    if isinstance(fill_value, int | float):
        fill_value = np.asarray(fill_value)[()] if dtype is None else fill_value
    elif not isinstance(fill_value, np.generic | _types.Scalar):
        fill_value = asarray(fill_value, device=context)
    element = _types.dtype(getattr(fill_value, "dtype", np.object_) if dtype is None else dtype)
    if type(fill_value) is int and fill_value.bit_length() >= 64 and element.kind == "f":
        fill_value = float(fill_value)
    return call(api.array_full, context, element._id, *sizes_of(shape), operand(fill_value, None, []))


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
        return call(api.array_arange, context_for(device), type_id(dtype, _types.int64), *bounds)
    return call(api.array_arange_real, context_for(device), type_id(dtype, _types.float64), *bounds)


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
    return call(
        api.array_linspace,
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
    return call(
        api.array_eye,
        context_for(device),
        type_id(dtype, _types.float64),
        n_rows,
        n_rows if n_cols is None else n_cols,
        k,
    )


def handles_of(values: Iterable[ArrayLike]) -> tuple[list[Array], bytes]:
    """The values as arrays, which the caller keeps, and their handles as a C array."""
    given = listed(values, "the arrays")
    beside = next((value for value in given if type(value) is Array), None)
    arrays = [as_array(value, beside) for value in given]
    return arrays, packed("Q", (each._handle.value for each in arrays), "a handle")


def meshgrid(*arrays: ArrayLike, indexing: str = "xy") -> list[Array]:
    """Coordinate arrays from vectors. With "xy", unlike "ij", the first two axes trade places."""
    if indexing not in ("xy", "ij"):
        raise InvalidValueError(f'meshgrid: indexing must be "xy" or "ij", not {indexing!r}')
    vectors, handles = handles_of(arrays)
    stream, context = stream_of(vectors[0].device if vectors else context_for(None))
    outs, grids = array_handles(len(vectors))
    api.array_meshgrid(stream, handles, len(vectors), indexing == "xy", outs)
    return [adopt(grid, context) for grid in grids]
