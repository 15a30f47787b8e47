"""Arrays over other libraries' tensors, by DLPack and by __cuda_array_interface__."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from cupola import _types
from cupola._current import by_native, stream_on
from cupola._errors import ExchangeError, InvalidValueError, TypeMismatchError, UnsupportedTensorError
from cupola._library import Array, api, integer

if TYPE_CHECKING:
    from cupola._context import Context
    from cupola._stream import Stream

CPU, CUDA, PINNED, MANAGED = 1, 2, 3, 13
LEGACY_STREAM, _PER_THREAD_STREAM, _NO_ORDERING = 1, 2, -1


def is_tensor(value: object) -> bool:
    return hasattr(value, "__dlpack__") or hasattr(value, "__cuda_array_interface__")


def _known_stream(context: Context, native: int | None) -> Stream | None:
    if not context._is_gpu:
        if native not in (None, _NO_ORDERING):
            raise InvalidValueError(f"__dlpack__: on the host, stream must be None, not {native}")
        return stream_on(context)
    if native is not None and (integer(native, "stream") == 0 or native < _NO_ORDERING):
        raise InvalidValueError(f"__dlpack__: stream cannot be {native}; the legacy default stream is 1")
    if native == _NO_ORDERING:
        return stream_on(context)
    # The per-thread default stream waits for the legacy one by itself.
    if native is None or native in (LEGACY_STREAM, _PER_THREAD_STREAM):
        return context.default_stream
    return by_native.get(native)


@contextlib.contextmanager
def others_stream(context: Context, native: int | None) -> Iterator[Stream]:
    """Another library lends its stream for one call, and may destroy it afterwards."""
    if (known := _known_stream(context, native)) is not None:
        yield known
        return
    with contextlib.closing(context._open()._wrap_stream(integer(native, "stream"))) as borrowed:
        yield borrowed


def _borrow_by_interface(tensor: Any, stream: api.Handle, context: Context) -> Array:
    interface = tensor.__cuda_array_interface__
    given, shape, (address, read_only) = (
        np.dtype(interface["typestr"]),
        tuple(interface["shape"]),
        interface["data"],
    )
    byte_strides = interface.get("strides") or [
        given.itemsize * int(np.prod(shape[axis + 1 :])) for axis in range(len(shape))
    ]
    if (
        interface.get("mask") is not None
        or not given.isnative
        or any(stride % given.itemsize for stride in byte_strides)
    ):
        raise ExchangeError(
            "an array with a mask, another byte order, or strides within an element cannot be shared"
        )
    strides = [stride // given.itemsize for stride in byte_strides]
    reaches = [stride * (size - 1) for stride, size in zip(strides, shape, strict=True)]
    first, span = (
        (0, 0) if 0 in shape else (sum(min(reach, 0) for reach in reaches), 1 + sum(map(abs, reaches)))
    )

    if interface.get("stream") is not None:
        with others_stream(context, interface["stream"]) as producers:
            ready = context._open().event(timing=False).record(producers)
        api.stream_wait_event(stream, ready._handle)
    memory = context._open().wrap_buffer(
        address + first * given.itemsize, _types.from_numpy(given), span, tensor
    )
    part = memory.read_only() if read_only else memory
    array: Array = api.array_from_slice((stream, context), part._arg, shape, strides)
    return array


def _own_gpu(tensor: Any) -> contextlib.AbstractContextManager[object]:
    """PyTorch exports a tensor only while its GPU is the current one."""
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(tensor, getattr(torch, "Tensor", ())) and tensor.is_cuda:
        return torch.cuda.device(tensor.device)
    return contextlib.nullcontext()


def borrow(tensor: Any, stream: api.Handle, context: Context, **request: Any) -> Array:
    """An array over the tensor's memory, which is ready in the order of `stream`.

    `request` is DLPack's `dl_device` and `copy`, for the producer.
    """
    if not hasattr(tensor, "__dlpack__"):
        return _borrow_by_interface(tensor, stream, context)
    _types.refuse_masked(tensor)
    if getattr(tensor, "requires_grad", False):
        tensor = tensor.detach()
    is_on_gpu = context._is_gpu and request.get("dl_device", tensor.__dlpack_device__())[0] in (CUDA, MANAGED)
    native = (api.stream_get_native(stream) or LEGACY_STREAM) if is_on_gpu else None
    try:
        with _own_gpu(tensor):
            try:
                capsule = tensor.__dlpack__(stream=native, max_version=(1, 1), **request)
            except TypeError:  # a producer from before DLPack 1.0
                if request:
                    raise
                capsule = tensor.__dlpack__(stream=native)
    except BufferError as error:
        raise ExchangeError(str(error)) from None
    try:
        array: Array | None = api.from_capsule(stream, context, capsule)
    except TypeMismatchError as error:
        raise UnsupportedTensorError(str(error)) from None
    if array is None:
        raise ExchangeError(f"{type(tensor).__name__}.__dlpack__ gave no unused DLPack capsule")
    return array
