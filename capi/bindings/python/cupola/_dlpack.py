"""Sharing memory with other libraries, by DLPack and by __cuda_array_interface__."""

import contextlib
from typing import Any

import numpy as np

from cupola._borrow import CPU, CUDA, LEGACY_STREAM, borrow, is_tensor, others_stream
from cupola._context import Context
from cupola._creation import asarray
from cupola._current import recording_stream, stream_of, stream_on
from cupola._defaults import context_for, home_of
from cupola._errors import (
    ExchangeError,
    MissingDependencyError,
    NeedsCopyError,
    NoDeviceError,
    TypeMismatchError,
    UnsupportedError,
)
from cupola._library import Array, api


def device_of(context: Context) -> tuple[int, int]:
    return (CUDA, int(context.device.id.partition(":")[2])) if context._is_gpu else (CPU, 0)


def export(
    array: Array,
    stream: int | None,
    max_version: tuple[int, int] | None,
    device: tuple[int, int] | None,
    copy: bool | None,
) -> Any:
    if recording_stream() is not None:  # the consumer's own stream would not say so
        stream_on(array.device).synchronize()
    moves = device is not None and tuple(device) != device_of(array.device)
    if moves and (copy is False or device is None or device[0] not in (CPU, CUDA)):
        raise ExchangeError(
            f"__dlpack__: an array on {array.device.device.id} cannot be shared as DLPack's device {device}"
        )
    if device is not None and moves:
        try:
            array = asarray(array, device="host" if device[0] == CPU else f"cuda:{device[1]}")
        except (NoDeviceError, MissingDependencyError) as error:
            raise ExchangeError(f"__dlpack__: {error}") from None
    elif copy:
        array = array.copy()

    is_versioned = max_version is not None and bool(max_version[0] >= 1)
    if not is_versioned and array.is_read_only:
        raise ExchangeError(
            "__dlpack__: a read-only array needs a consumer of DLPack 1.0 or later; pass a copy"
        )
    with others_stream(array.device, stream) as consumers:
        try:
            return api.to_capsule(consumers._handle, array, is_versioned, bool(moves or copy))
        except UnsupportedError as error:
            raise ExchangeError(str(error)) from None


def cuda_interface(array: Array) -> dict[str, Any]:
    if not array.device._is_gpu:
        raise AttributeError("only an array on a GPU has __cuda_array_interface__")
    # The consumer holds the array object, so the memory is shared for as long as that lives.
    stream = stream_on(array.device)
    shared = api.to_capsule(stream._handle, array, True, False)
    array._export = shared, stream
    return {
        "version": 3,
        "shape": array.shape,
        "typestr": array.dtype.dtype.str if hasattr(np, array.dtype.name) else f"<V{array.dtype.itemsize}",
        "data": (api.address_in_capsule(shared), array.is_read_only),
        "strides": None if array.is_contiguous else array.strides,
        "stream": stream.native or LEGACY_STREAM,
    }


def _import(tensor: Any, device: Context | str | None, copy: bool | None) -> Array:
    """The producer is asked first, since it can move a tensor from a device that Cupola does not know."""
    request: dict[str, Any] = {} if copy is None else {"copy": copy}
    if device is not None:
        request["dl_device"] = device_of(context_for(device))
    if request and hasattr(tensor, "__dlpack__"):
        # Producers refuse what they lack with all kinds of errors. Any other error comes again below.
        with contextlib.suppress(Exception):
            home = home_of(tensor, None) if device is None else context_for(device)
            return borrow(tensor, *stream_of(home), **request)
    return borrow(tensor, *stream_of(home_of(tensor, device)))


def from_dlpack(x: Any, /, *, device: Context | str | None = None, copy: bool | None = None) -> Array:
    """An array over the memory of a PyTorch, CuPy, NumPy or other tensor, on the tensor's own device.

    Operations on it run at once, except inside `cupola.fuse()`. No gradient flows through it.
    """
    if not is_tensor(x):
        raise TypeMismatchError(f"from_dlpack: a {type(x).__name__} has no __dlpack__")
    if copy and isinstance(x, np.ndarray):
        return asarray(x, device=device or home_of(x, None))
    shared = x if isinstance(x, Array) else _import(x, device, copy)
    if copy is False and device is not None and context_for(device)._device is not shared.device._device:
        raise NeedsCopyError(f"from_dlpack: a tensor on {shared.device.device.id} needs a copy to move")
    return asarray(shared, device=device, copy=copy)
