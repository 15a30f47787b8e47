"""The current stream and fusion scope, which follow a thread or an asyncio task."""

from __future__ import annotations

import os
import sys
import weakref
from contextvars import ContextVar
from typing import TYPE_CHECKING, NamedTuple

from cupola._errors import TypeMismatchError
from cupola._library import api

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
# The streams that are alive, by their CUstream, so that a DLPack consumer's is recognized.
by_native: weakref.WeakValueDictionary[int, Stream] = weakref.WeakValueDictionary()


class StreamBase:
    """What tells a Stream from other objects, in the modules that it is built on."""

    _is_recording_function = False


def _forget_parents_streams() -> None:
    for key in [key for key, capture in in_progress.items() if capture is not None]:
        del in_progress[key]
    inherited, blank = _entered.get(), None
    while inherited is not None:
        inherited, blank = inherited.outer, _Entered(None, blank)
    _entered.set(blank)


os.register_at_fork(after_in_child=_forget_parents_streams)


def push(stream: Stream) -> None:
    # To enter a stream that is capturing is to take part. But the default stream is everybody's.
    capture = in_progress.get(stream._handle.value)
    if capture is not None and stream._handle is not stream.context._stream_handle:
        join(capture)
    _entered.set(_Entered(stream, _entered.get()))


def pop() -> None:
    if (innermost := _entered.get()) is not None:
        _entered.set(innermost.outer)


def join(capture: Capture) -> None:
    """From now on, this thread's or task's work on the capture's stream is recorded."""
    still_open = [other.token for other in list(in_progress.values()) if other is not None]
    _own_captures.set((*(token for token in _own_captures.get() if token in still_open), capture.token))


def announce_task() -> None:
    """Tells the library which asyncio task this thread is running, since each has its own fusion scopes."""
    asyncio = sys.modules.get("asyncio")
    loop = asyncio._get_running_loop() if hasattr(asyncio, "current_task") and asyncio else None
    api.fusion_set_task(id(asyncio.current_task(loop)) if asyncio and loop else 0)


def innermost_stream() -> Stream | None:
    innermost = _entered.get()
    return None if innermost is None else innermost.stream


def recording_stream() -> Stream | None:
    """The stream on which `jit` is recording the function that this code runs in, if any."""
    entered = _entered.get()
    while entered is not None and not (entered.stream is not None and entered.stream._is_recording_function):
        entered = entered.outer
    return None if entered is None else entered.stream


def stream_on(context: Context) -> Stream:
    """The current stream of that context's device."""
    stream = innermost_stream()
    if stream is None or stream.context._device is not context._device:
        stream = context.default_stream
    capture = in_progress.get(stream._handle.value)
    return stream if capture is None or capture.token in _own_captures.get() else capture.stream_for_others()


def stream_of(context: Context) -> tuple[api.Handle, Context]:
    """The handle of the stream for work on that context's device, and the stream's own context."""
    if in_progress:
        announce_task()
        chosen = stream_on(context)
        return chosen._handle, chosen.context
    innermost = _entered.get()
    if (
        innermost is None
        or (stream := innermost.stream) is None
        or stream.context._device is not context._device
    ):
        return context._stream_handle, context
    return stream._handle, stream.context


def handle_of(stream: Stream | None, context: Context) -> api.Handle:
    """The handle for a `stream=` argument."""
    if stream is None:
        return stream_of(context)[0]
    if not isinstance(stream, StreamBase):
        raise TypeMismatchError(f"stream must be a cupola.Stream, not {type(stream).__name__}")
    if in_progress:
        announce_task()
    return stream._handle


# The compiled module takes a context in place of a stream, and asks `stream_of` if it has to.
api.set_hooks(entered=_entered.get, in_progress=in_progress, stream_of=stream_of)
