"""Making arrays. `device` is a Context or a device's name; the default is the current stream's context."""

from __future__ import annotations

import array
import math
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np

from cupola import _borrow, _types
from cupola._arguments import checked_integer, numpy_arg
from cupola._buffer import Slice
from cupola._context import Context
from cupola._current import stream_of
from cupola._defaults import Device, context_for, home_of
from cupola._errors import InvalidValueError, OutOfRangeError
from cupola._library import Array, ArrayLike, api, integer, listed, one_or_many
from cupola._parameter import Parameter
from cupola._types import DType, DTypeLike

# fmt: off
__all__ = [
    "arange", "asarray", "astype", "empty", "empty_like", "eye", "full", "full_like", "linspace", "meshgrid",
    "ones", "ones_like", "zeros", "zeros_like",
]
# fmt: on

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


def as_optional(value: ArrayLike, beside: Array) -> Array | None:
    return None if value is None else as_array(value, beside)


def as_pair(x1: ArrayLike, x2: ArrayLike) -> tuple[Array, Array]:
    return as_array(x1, x2), as_array(x2, x1)


def operand(value: Any, beside: Array | None, is_compared: bool = False) -> Any:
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
    if isinstance(value, complex):
        return complex(value)
    if isinstance(value, int):
        if 64 <= value.bit_length() < 1024 and beside is not None and beside.dtype.kind in "fc":
            return float(value)
        if is_compared and not -(2**63) <= value < 2**64:
            return math.inf if value > 0 else -math.inf
        return checked_integer(value)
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


def is_by_columns(order: str | None) -> bool:
    """Whether NumPy's `order` asks for the first axis to change fastest."""
    if order not in (None, "C", "F", "A", "K"):
        raise InvalidValueError(f'the order must be "C", "F", "A" or "K", not {order!r}')
    return order == "F"


def _first_on_device(items: list[Any] | tuple[Any, ...], depth: int = 0) -> Any:
    """The first array or parameter of jit in nested lists, or None."""
    if depth < api.MAX_RANK and not set(map(type, items)) <= {int, float, bool, complex}:
        for item in items:
            found = _first_on_device(item, depth + 1) if isinstance(item, list | tuple) else item
            if isinstance(found, Array) or type(found) is Parameter:
                return found
    return None


def asarray(
    obj: ArrayLike, /, dtype: DTypeLike = None, *, device: Device = None, copy: bool | None = None
) -> Array:
    """An array of a list, a number, a NumPy array, a Slice, or another library's tensor.

    What is in host memory is copied, unless `copy` is False. What is on a GPU, or is Cupola's, is shared.
    """
    wanted = None if dtype is None else _types.dtype(dtype)
    if copy is False and isinstance(obj, bytearray | memoryview | array.array):
        obj = np.asarray(memoryview(obj))
    if isinstance(obj, list | tuple) and copy is not False and (first := _first_on_device(obj)) is not None:
        context = first.device if device is None and isinstance(first, Array) else context_for(device)
        return api.array_stack(context, [asarray(item, wanted, device=context) for item in obj], 0)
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


def _blank(make: Callable[..., Array], shape: Any, dtype: DTypeLike, order: str, device: Device) -> Array:
    if order != "C" and is_by_columns(order):
        return _blank(make, one_or_many(shape)[::-1], dtype, "C", device).T
    return make(context_for(device), type_id(dtype, _types.float64), sizes_of(shape))


def empty(shape: Shape, dtype: DTypeLike = None, order: str = "C", *, device: Device = None) -> Array:
    """Uninitialized elements, of float64 by default. In the order "F", the first axis has no gaps."""
    return _blank(api.array_empty, shape, dtype, order, device)


def zeros(shape: Shape, dtype: DTypeLike = None, order: str = "C", *, device: Device = None) -> Array:
    """Zeros, of float64 by default."""
    return _blank(api.array_zeros, shape, dtype, order, device)


def ones(shape: Shape, dtype: DTypeLike = None, order: str = "C", *, device: Device = None) -> Array:
    """Ones, of float64 by default."""
    return _blank(api.array_ones, shape, dtype, order, device)


def full(shape: Shape, fill_value: ArrayLike, dtype: DTypeLike = None, *, device: Device = None) -> Array:
    """One value everywhere, of its own type by default."""
    context = fill_value.device if device is None and isinstance(fill_value, Array) else context_for(device)
    if type(fill_value) is Parameter:
        dtype = np.dtype(fill_value.__class__) if dtype is None else dtype
    elif isinstance(fill_value, int | float | complex):
        fill_value = np.asarray(fill_value)[()] if dtype is None else fill_value
    elif not isinstance(fill_value, np.generic | _types.Scalar):
        fill_value = asarray(fill_value, device=context)
    element = _types.dtype(getattr(fill_value, "dtype", np.object_) if dtype is None else dtype)
    if type(fill_value) is int and fill_value.bit_length() >= 64 and element.kind in "fc":
        fill_value = float(fill_value)
    return api.array_full(context, element._id, sizes_of(shape), operand(fill_value, None))


def _like(x: ArrayLike, dtype: DTypeLike, shape: Shape | None, device: Device) -> dict[str, Any]:
    model = as_array(x)
    return {
        "shape": model.shape if shape is None else shape,
        "dtype": model.dtype if dtype is None else dtype,
        "device": device or model.device,
    }


def empty_like(
    x: ArrayLike, /, dtype: DTypeLike = None, *, shape: Shape | None = None, device: Device = None
) -> Array:
    """As `empty`, by default with the shape, the type and the device of `x`."""
    return empty(**_like(x, dtype, shape, device))


def zeros_like(
    x: ArrayLike, /, dtype: DTypeLike = None, *, shape: Shape | None = None, device: Device = None
) -> Array:
    """As `zeros`, by default with the shape, the type and the device of `x`."""
    return zeros(**_like(x, dtype, shape, device))


def ones_like(
    x: ArrayLike, /, dtype: DTypeLike = None, *, shape: Shape | None = None, device: Device = None
) -> Array:
    """As `ones`, by default with the shape, the type and the device of `x`."""
    return ones(**_like(x, dtype, shape, device))


def full_like(
    x: ArrayLike,
    /,
    fill_value: ArrayLike,
    dtype: DTypeLike = None,
    *,
    shape: Shape | None = None,
    device: Device = None,
) -> Array:
    """As `full`, by default with the shape, the type and the device of `x`."""
    return full(fill_value=fill_value, **_like(x, dtype, shape, device))


def _as_number(value: Any) -> Any:
    return value.item() if hasattr(value, "item") else value


def arange(
    start: float = 0,
    stop: float | None = None,
    step: float | None = 1,
    dtype: DTypeLike = None,
    *,
    device: Device = None,
) -> Array:
    """start, start + step and so on, up to but without `stop`. With one bound it counts from 0."""
    bounds = [_as_number(bound) for bound in ((0, start) if stop is None else (start, stop))]
    bounds.append(1 if step is None else _as_number(step))
    context = context_for(device)
    if not all(isinstance(bound, int) for bound in bounds):
        return api.array_arange_real(context, type_id(dtype, _types.float64), *bounds)
    if all(-(2**63) <= bound < 2**63 for bound in bounds) or not bounds[2]:
        return api.array_arange(context, type_id(dtype, _types.int64), *bounds)
    # The library's bounds are int64. Sums of uint64 wrap, and so reach any other integer.
    wanted, values = _types.dtype(_types.uint64 if dtype is None else dtype), range(*bounds)
    if wanted.kind in "fc":
        return api.array_arange_real(context, wanted._id, *map(float, bounds))
    for end in (values[0], values[-1]) if values else ():
        if not wanted._info.integer_min <= end <= wanted._info.integer_max:
            raise OutOfRangeError(f"arange: {end} does not fit {wanted}")
    count = (values[-1] - values.start) // values.step + 1 if values else 0
    steps = api.array_arange(context, _types.uint64._id, 0, count, 1)
    return astype(steps * (values.step % 2**64) + values.start % 2**64, wanted)


def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike = None,
    axis: int = 0,
    *,
    device: Device = None,
) -> Any:
    """`num` evenly spaced values from `start` to `stop`, and with `retstep` their spacing too.

    Bounds that are arrays broadcast, and their values run along `axis`.
    """
    gaps = integer(num, "num") - bool(endpoint)
    if all(isinstance(bound, int | float | np.integer) for bound in (start, stop)):
        context = context_for(device)
        values = api.array_linspace(context, type_id(dtype, _types.float64), start, stop, num, bool(endpoint))
    else:
        start, stop = (
            bound if type(bound) in (int, float, complex) else asarray(bound, device=device)
            for bound in (start, stop)
        )
        span = asarray(stop * 1.0 - start, device=device)
        places = arange(num, dtype=span.dtype, device=span.device).reshape(num, *[1] * span.ndim)
        values = places * (span / max(gaps, 1)) + start
        if endpoint and gaps > 0:
            values[-1] = stop
        if dtype is not None and _types.dtype(dtype).kind in "iu":
            values = api.apply(api.OP_FLOOR, values)
        values = asarray(api.array_moveaxis(values, 0, axis), dtype)
    return (values, (stop - start) / gaps if gaps > 0 else math.nan) if retstep else values


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    k: int = 0,
    dtype: DTypeLike = None,
    *,
    M: int | None = None,
    device: Device = None,
) -> Array:
    """A matrix with ones on diagonal `k`, where a positive one is above the main one.

    `M` is NumPy's name for the number of columns.
    """
    columns = next(count for count in (n_cols, M, n_rows, 0) if count is not None)
    diagonal = min(max(integer(k, "k"), -(2**62)), 2**62)  # no matrix reaches a further one
    return api.array_eye(context_for(device), type_id(dtype, _types.float64), n_rows, columns, diagonal)


def meshgrid(
    *arrays: ArrayLike, indexing: str = "xy", sparse: bool = False, copy: bool = True
) -> tuple[Array, ...]:
    """Coordinate arrays from vectors. With "xy", unlike "ij", the first two axes trade places.

    Each of the `sparse` ones has size 1 along the others' axes. They are always copies.
    """
    if indexing not in ("xy", "ij"):
        raise InvalidValueError(f'meshgrid: indexing must be "xy" or "ij", not {indexing!r}')
    vectors = as_arrays(arrays)
    places = range(len(vectors))
    if sparse:
        axes = [1, 0, *places[2:]] if indexing == "xy" and len(vectors) > 1 else places
        shapes = ([-1 if place == axis else 1 for place in places] for axis in axes)
        return tuple(vector.reshape(shape).copy() for vector, shape in zip(vectors, shapes, strict=True))
    stream, context = stream_of(vectors[0].device if vectors else context_for(None))
    return api.array_meshgrid(stream, vectors, indexing == "xy", (context,) * len(vectors))
