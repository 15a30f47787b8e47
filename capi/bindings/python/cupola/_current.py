"""The current stream and fusion scope, which follow a thread or an asyncio task, and the default context."""

from __future__ import annotations

import ctypes
import os
import sys
import threading
from contextvars import ContextVar
from typing import TYPE_CHECKING, NamedTuple

import cupola
from cupola._handle import expect
from cupola._library import bare

if TYPE_CHECKING:
    from cupola._captures import Capture
    from cupola._context import Context
    from cupola._stream import Stream


class _Entered(NamedTuple):
    """One `with stream:`, and the one around it."""

    stream: Stream | None
    outer: _Entered | None


_entered: ContextVar[_Entered | None] = ContextVar("cupola.stream", default=None)
# The captures' tokens, since a thread keeps these long after the captures have ended.
_own_captures: ContextVar[tuple[object, ...]] = ContextVar("cupola.captures", default=())

# The captures that are under way, by their stream's handle, and a token for each open fusion scope.
in_progress: dict[object, Capture | None] = {}
# Where `entered() is None and not in_progress`, work goes to the default stream. Hot paths test that alone.
entered = _entered.get

_set_task = bare("fusion_set_task")
_contexts: dict[str, Context] = {}
_lock = threading.RLock()


def _forget_parents_objects() -> None:
    global _lock
    _lock = threading.RLock()
    _contexts.clear()
    for key in [key for key, capture in in_progress.items() if capture is not None]:
        del in_progress[key]
    inherited, blank = entered(), None
    while inherited is not None:
        inherited, blank = inherited.outer, _Entered(None, blank)
    _entered.set(blank)


os.register_at_fork(after_in_child=_forget_parents_objects)


def push(stream: Stream) -> None:
    # To enter a stream that is capturing is to take part. But the default stream is everybody's.
    capture = in_progress.get(stream._handle.value)
    if capture is not None and stream._handle is not stream.context._stream_handle:
        join(capture)
    _entered.set(_Entered(stream, entered()))


def pop() -> None:
    if (innermost := entered()) is not None:
        _entered.set(innermost.outer)


def join(capture: Capture) -> None:
    """From now on, this thread's or task's work on the capture's stream is recorded."""
    still_open = [other.token for other in list(in_progress.values()) if other is not None]
    _own_captures.set((*(token for token in _own_captures.get() if token in still_open), capture.token))


def announce_task() -> None:
    """Tells the library which asyncio task this thread is running, since each has its own fusion scopes."""
    asyncio = sys.modules.get("asyncio")
    loop = asyncio._get_running_loop() if hasattr(asyncio, "current_task") and asyncio else None
    _set_task(ctypes.c_uint64(id(asyncio.current_task(loop)) if asyncio and loop else 0))


def default_context(device: str = "auto") -> Context:
    """The context that is used where none is given. Each device has one."""
    if device not in _contexts:
        with _lock:
            name = cupola.device_info(device).id
            if name not in _contexts:
                _contexts[name] = cupola.Context(name)
            _contexts[device] = _contexts[name]
    return _contexts[device]


def _innermost_stream() -> Stream | None:
    innermost = entered()
    return None if innermost is None else innermost.stream


def current_stream(device: Context | str | None = None) -> Stream:
    """The thread's or task's innermost `with stream:`, if that is on the device, or else the default stream.

    While another thread or task captures that stream, it is a stream that runs beside the capture.
    """
    context = context_for(device)
    stream = _innermost_stream()
    if stream is None or stream.context._device is not context._device:
        stream = context.default_stream
    capture = in_progress.get(stream._handle.value)
    return stream if capture is None or capture.token in _own_captures.get() else capture.stream_for_others()


def context_for(device: Context | str | None) -> Context:
    """The context that a `device=` argument stands for."""
    if device is None:
        stream = _innermost_stream()
        return stream.context if stream is not None else default_context()
    if isinstance(device, str):
        return default_context(device)
    expect(device, cupola.Context, "device")
    return device


def stream_of(context: Context) -> tuple[ctypes.c_void_p, Context]:
    """The handle of the stream for work on that context's device, and the stream's own context."""
    if in_progress:
        announce_task()
        chosen = current_stream(context)
        return chosen._handle, chosen.context
    innermost = entered()
    if (
        innermost is None
        or (stream := innermost.stream) is None
        or stream.context._device is not context._device
    ):
        return context._stream_handle, context
    return stream._handle, stream.context


def handle_of(stream: Stream | None, context: Context) -> ctypes.c_void_p:
    """The handle for a `stream=` argument."""
    if stream is None:
        return stream_of(context)[0]
    expect(stream, cupola.Stream, "stream")
    if in_progress:
        announce_task()
    return stream._handle
