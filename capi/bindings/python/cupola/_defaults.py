"""The default contexts, and the context that a `device=` argument stands for."""

import os
import threading
from typing import Any, TypeAlias

from cupola import _borrow, _current
from cupola._context import Context
from cupola._device import device_info
from cupola._errors import ExchangeError
from cupola._library import api, expect
from cupola._stream import Stream

Device: TypeAlias = Context | str | None

_contexts: dict[str, Context] = {}
_lock = threading.RLock()


def _forget_parents_contexts() -> None:
    global _lock
    _lock = threading.RLock()
    _contexts.clear()


os.register_at_fork(after_in_child=_forget_parents_contexts)


def default_context(device: str = "auto") -> Context:
    """The context that is used where none is given. Each device has one."""
    if device not in _contexts:
        with _lock:
            name = device_info(device).id
            if name not in _contexts:
                _contexts[name] = Context(name)
            _contexts[device] = _contexts[name]
    return _contexts[device]


def context_for(device: Device) -> Context:
    if device is None:
        stream = _current.innermost_stream()
        return stream.context if stream is not None else default_context()
    if isinstance(device, str):
        return default_context(device)
    expect(device, Context, "device")
    return device


def current_stream(device: Device = None) -> Stream:
    """The thread's or task's innermost `with stream:`, if that is on the device, or else the default stream.

    While another thread or task captures that stream, it is a stream that runs beside the capture.
    """
    return _current.stream_on(context_for(device))


def home_of(tensor: Any, wanted: Device) -> Context:
    """A context that can use another library's tensor where it is: that of `wanted` if it can."""
    preferred = context_for(wanted)
    if not hasattr(tensor, "__dlpack_device__"):
        return preferred if preferred._is_gpu else context_for("cuda")
    kind, number = tensor.__dlpack_device__()
    if kind not in (_borrow.CPU, _borrow.CUDA, _borrow.PINNED, _borrow.MANAGED):
        raise ExchangeError(f"a tensor on DLPack's device type {int(kind)} cannot be shared")
    name = "host" if kind in (_borrow.CPU, _borrow.PINNED) else f"cuda:{number}"
    return preferred if preferred.device.id == name else context_for(name)


api.set_hooks(context_for=context_for)
