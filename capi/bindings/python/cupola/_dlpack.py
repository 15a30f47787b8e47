"""Sharing memory with other libraries, by DLPack and by __cuda_array_interface__."""

from __future__ import annotations

import contextlib
import ctypes
import gc
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

import cupola
from cupola import _types
from cupola._array import Array, adopt
from cupola._current import context_for, current_stream, stream_of
from cupola._errors import (
    ExchangeError,
    InvalidValueError,
    MissingDependencyError,
    NeedsCopyError,
    NoDeviceError,
    TypeMismatchError,
    UnsupportedError,
    UnsupportedTensorError,
)
from cupola._handle import ArrayHandle
from cupola._library import api, integer, packed

if TYPE_CHECKING:
    from cupola._context import Context
    from cupola._stream import Stream

CPU, CUDA, PINNED, MANAGED = 1, 2, 3, 13
_LEGACY_STREAM, _PER_THREAD_STREAM, _NO_ORDERING = 1, 2, -1
_IS_COPIED = 2


def _python(name: str, result: Any, *params: Any) -> Any:
    return ctypes.PYFUNCTYPE(result, *params)((name, ctypes.pythonapi))


_new_capsule = _python("PyCapsule_New", ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
_capsule_pointer = _python("PyCapsule_GetPointer", ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
_rename_capsule = _python("PyCapsule_SetName", ctypes.c_int, ctypes.py_object, ctypes.c_char_p)


class _Format:
    """One of DLPack's two managed tensors."""

    # Here, since an export may be collected after the module's names are gone.
    _is_capsule = _python("PyCapsule_IsValid", ctypes.c_int, ctypes.py_object, ctypes.c_char_p)
    _Deleter: Any = ctypes.CFUNCTYPE(None, ctypes.c_void_p)

    def __init__(self, name: bytes, suffix: str, deleter_offset: int) -> None:
        # A capsule keeps only a pointer to its name, and may outlive this module.
        self.name, self.used_name = name, b"used_" + name
        for text in self.name, self.used_name:
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(text))
        self.export = getattr(api, "array_to_dlpack" + suffix)
        self.adopt = getattr(api, "array_from_dlpack" + suffix)
        self._deleter_offset = deleter_offset

    def holds_tensor(self, capsule: object) -> bool:
        """Whether it is a capsule of this format that no consumer has claimed."""
        return bool(self._is_capsule(capsule, self.name))

    def delete(self, tensor: int) -> None:
        self._Deleter.from_address(tensor + self._deleter_offset)(tensor)


_VERSIONED = _Format(b"dltensor_versioned", "", 16)
_UNVERSIONED = _Format(b"dltensor", "_unversioned", 56)
_FLAGS_OFFSET, _DATA_OFFSET = 24, 32


class _Export:
    """A tensor that keeps an array's memory shared. It goes with this, unless a consumer has claimed it."""

    def __init__(self, format: _Format, stream: Stream, array: Array) -> None:
        self.format = format
        self.capsule: object = None
        self.tensor: Any = ctypes.c_void_p()
        self._unshared = object()
        format.export(stream._handle, array._handle, out=self.tensor)

    def field(self, offset: int) -> ctypes.c_uint64:
        return ctypes.c_uint64.from_address(self.tensor.value + offset)

    def may_be_claimed(self) -> bool:
        is_held = sys.getrefcount(self.capsule) > sys.getrefcount(self._unshared)
        return is_held and self.format.holds_tensor(self.capsule)

    def __del__(self) -> None:
        if getattr(self, "tensor", None) and (self.capsule is None or self.format.holds_tensor(self.capsule)):
            self.format.delete(self.tensor.value)


# A capsule's destructor cannot be written with ctypes, which would swallow any exception that is in flight.
# So capsules wait here, and the tensor of one that is dropped unclaimed is deleted a little later.
_offered: set[_Export] = set()


def release_unclaimed(*_collection: object) -> None:
    if _offered:
        _offered.difference_update([export for export in _offered.copy() if not export.may_be_claimed()])


def device_of(context: Context) -> tuple[int, int]:
    return (CUDA, int(context.device.id.partition(":")[2])) if context._is_gpu else (CPU, 0)


def _known_stream(context: Context, native: int | None) -> Stream | None:
    if not context._is_gpu:
        if native not in (None, _NO_ORDERING):
            raise InvalidValueError(f"__dlpack__: on the host, stream must be None, not {native}")
        return current_stream(context)
    if native is not None and (integer(native, "stream") == 0 or native < _NO_ORDERING):
        raise InvalidValueError(f"__dlpack__: stream cannot be {native}; the legacy default stream is 1")
    if native == _NO_ORDERING:
        return current_stream(context)
    # The per-thread default stream waits for the legacy one by itself.
    if native is None or native in (_LEGACY_STREAM, _PER_THREAD_STREAM):
        return context.default_stream
    return cupola._stream.by_native.get(native)


@contextlib.contextmanager
def _others_stream(context: Context, native: int | None) -> Iterator[Stream]:
    """Another library lends its stream for one call, and may destroy it afterwards."""
    if (known := _known_stream(context, native)) is not None:
        yield known
        return
    with contextlib.closing(context._open()._wrap_stream(integer(native, "stream"))) as borrowed:
        yield borrowed


def export(
    array: Array,
    stream: int | None,
    max_version: tuple[int, int] | None,
    device: tuple[int, int] | None,
    copy: bool | None,
) -> Any:
    moves = device is not None and tuple(device) != device_of(array.device)
    if moves and (copy is False or device is None or device[0] not in (CPU, CUDA)):
        raise ExchangeError(
            f"__dlpack__: an array on {array.device.device.id} cannot be shared as DLPack's device {device}"
        )
    if device is not None and moves:
        try:
            array = cupola.asarray(array, device="host" if device[0] == CPU else f"cuda:{device[1]}")
        except (NoDeviceError, MissingDependencyError) as error:
            raise ExchangeError(f"__dlpack__: {error}") from None
    elif copy:
        array = array.copy()

    format = _VERSIONED if max_version is not None and max_version[0] >= 1 else _UNVERSIONED
    if format is _UNVERSIONED and array.is_read_only:
        raise ExchangeError(
            "__dlpack__: a read-only array needs a consumer of DLPack 1.0 or later; pass a copy"
        )
    release_unclaimed()
    with _others_stream(array.device, stream) as consumers:
        try:
            offer = _Export(format, consumers, array)
        except UnsupportedError as error:
            raise ExchangeError(str(error)) from None
    if format is _VERSIONED and (moves or copy):
        offer.field(_FLAGS_OFFSET).value |= _IS_COPIED
    capsule = offer.capsule = _new_capsule(offer.tensor, format.name, None)
    _offered.add(offer)
    if release_unclaimed not in gc.callbacks:
        gc.callbacks.append(release_unclaimed)
    return capsule


def cuda_interface(array: Array) -> dict[str, Any]:
    if not array.device._is_gpu:
        raise AttributeError("only an array on a GPU has __cuda_array_interface__")
    # The consumer holds the array object, so the memory is shared for as long as that lives.
    stream = current_stream(array.device)
    shared = _Export(_VERSIONED, stream, array)
    array._export = shared, stream
    return {
        "version": 3,
        "shape": array.shape,
        "typestr": array.dtype.dtype.str if hasattr(np, array.dtype.name) else f"<V{array.dtype.itemsize}",
        "data": (shared.field(_DATA_OFFSET).value, array.is_read_only),
        "strides": None if array.is_contiguous else array.strides,
        "stream": stream.native or _LEGACY_STREAM,
    }


def is_tensor(value: object) -> bool:
    return hasattr(value, "__dlpack__") or hasattr(value, "__cuda_array_interface__")


def home_of(tensor: Any, wanted: Context | str | None) -> Context:
    """A context that can use the tensor where it is: that of `wanted` if it can."""
    preferred = context_for(wanted)
    if not hasattr(tensor, "__dlpack_device__"):
        return preferred if preferred._is_gpu else context_for("cuda")
    kind, number = tensor.__dlpack_device__()
    if kind not in (CPU, CUDA, PINNED, MANAGED):
        raise ExchangeError(f"a tensor on DLPack's device type {int(kind)} cannot be shared")
    name = "host" if kind in (CPU, PINNED) else f"cuda:{number}"
    return preferred if preferred.device.id == name else context_for(name)


def _borrow_by_interface(tensor: Any, stream: ctypes.c_void_p, context: Context) -> Array:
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
        with _others_stream(context, interface["stream"]) as producers:
            ready = context._open().event(timing=False).record(producers)
        api.stream_wait_event(stream, ready._handle)
    memory = context._open().wrap_buffer(
        address + first * given.itemsize, _types.from_numpy(given), span, tensor
    )
    part = memory.read_only() if read_only else memory
    return adopt(
        api.array_from_slice(
            stream, part._raw, packed("q", shape, "a size"), packed("q", strides, "a stride"), len(shape)
        ),
        context,
    )


def _own_gpu(tensor: Any) -> contextlib.AbstractContextManager[object]:
    """PyTorch exports a tensor only while its GPU is the current one."""
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(tensor, getattr(torch, "Tensor", ())) and tensor.is_cuda:
        return torch.cuda.device(tensor.device)  # type: ignore[no-any-return]
    return contextlib.nullcontext()


def borrow(tensor: Any, stream: ctypes.c_void_p, context: Context, **request: Any) -> Array:
    """An array over the tensor's memory, which is ready in the order of `stream`.

    `request` is DLPack's `dl_device` and `copy`, for the producer.
    """
    if not hasattr(tensor, "__dlpack__"):
        return _borrow_by_interface(tensor, stream, context)
    _types.refuse_masked(tensor)
    if getattr(tensor, "requires_grad", False):
        tensor = tensor.detach()
    is_on_gpu = context._is_gpu and request.get("dl_device", tensor.__dlpack_device__())[0] in (CUDA, MANAGED)
    native = (api.stream_get_native(stream).value or _LEGACY_STREAM) if is_on_gpu else None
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
    for format in _VERSIONED, _UNVERSIONED:
        if format.holds_tensor(capsule):
            handle = ArrayHandle()
            try:
                format.adopt(stream, _capsule_pointer(capsule, format.name), out=handle)
            except TypeMismatchError as error:
                raise UnsupportedTensorError(str(error)) from None
            finally:
                if handle:  # even after an interrupt, or the tensor would have two owners
                    _rename_capsule(capsule, format.used_name)
            return adopt(handle, context)
    raise ExchangeError(f"{type(tensor).__name__}.__dlpack__ gave no unused DLPack capsule")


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
        return cupola.asarray(x, device=device or home_of(x, None))
    shared = x if type(x) is Array else _import(x, device, copy)
    if copy is False and device is not None and context_for(device)._device is not shared.device._device:
        raise NeedsCopyError(f"from_dlpack: a tensor on {shared.device.device.id} needs a copy to move")
    return cupola.asarray(shared, device=device, copy=copy)
