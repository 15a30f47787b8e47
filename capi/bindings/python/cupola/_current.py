"""Each thread's current stream, and the default context."""

from __future__ import annotations

import ctypes
import os
import threading
from typing import TYPE_CHECKING

import cupola
from cupola._handle import expect

if TYPE_CHECKING:
    from cupola._context import Context
    from cupola._stream import Stream


class _Thread(threading.local):
    stream: Stream | None = None
    outer: tuple[Stream | None, ...] = ()


thread = _Thread()
_contexts: dict[str, Context] = {}
_lock = threading.RLock()


def _forget_parents_objects() -> None:
    global _lock
    _lock = threading.RLock()
    _contexts.clear()
    thread.stream, thread.outer = None, (None,) * len(thread.outer)


os.register_at_fork(after_in_child=_forget_parents_objects)


def push(stream: Stream) -> None:
    thread.outer += (thread.stream,)
    thread.stream = stream


def pop() -> None:
    thread.stream, thread.outer = thread.outer[-1], thread.outer[:-1]


def default_context(device: str = "auto") -> Context:
    """The context that is used where none is given. Each device has one."""
    if device not in _contexts:
        with _lock:
            name = cupola.device_info(device).id
            if name not in _contexts:
                _contexts[name] = cupola.Context(name)
            _contexts[device] = _contexts[name]
    return _contexts[device]


def current_stream(device: Context | str | None = None) -> Stream:
    """This thread's innermost `with stream:`, if that is on the device, and else the default stream."""
    context = context_for(device)
    stream = thread.stream
    return (
        stream if stream is not None and stream.context._device is context._device else context.default_stream
    )


def context_for(device: Context | str | None) -> Context:
    """The context that a `device=` argument stands for."""
    if device is None:
        return thread.stream.context if thread.stream is not None else default_context()
    if isinstance(device, str):
        return default_context(device)
    expect(device, cupola.Context, "device")
    return device


def stream_of(context: Context) -> tuple[ctypes.c_void_p, Context]:
    """The handle of the stream for work on that context's device, and the stream's own context."""
    stream = thread.stream
    if stream is None or stream.context._device is not context._device:
        return context._stream_handle, context
    return stream._handle, stream.context


def handle_of(stream: Stream | None, context: Context) -> ctypes.c_void_p:
    """The handle for a `stream=` argument."""
    if stream is None:
        return stream_of(context)[0]
    expect(stream, cupola.Stream, "stream")
    return stream._handle
