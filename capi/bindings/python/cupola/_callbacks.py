"""The Python functions that streams and graphs call."""

from __future__ import annotations

import atexit
import contextlib
import ctypes
import os
import weakref
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import cupola
from cupola import _abi, _captures, _current, _types
from cupola._errors import Error, InvalidStateError
from cupola._handle import Loans
from cupola._library import api

if TYPE_CHECKING:
    from cupola._context import Context
    from cupola._stream import Stream

_functions = Loans()
_devices: set[tuple[str, bool]] = set()  # with whether each is in the checking mode


class Callback:
    """A function that was captured. Its Graph owns it, where the collector can see that, and so does each
    replay that is queued. The library's own graph has only a weak reference."""

    def __init__(self, function: Callable[[], object]) -> None:
        self.function = function
        self.key = 0

    def keep_for_unseen_replays(self) -> None:
        if self.key in _functions.objects:
            _functions.objects[self.key] = self.function


def _call_weakly(callback: Callback) -> Callable[[], object]:
    reference = weakref.ref(callback)
    return lambda: (alive := reference()) and alive.function()


def _call(key: int) -> None:
    if (function := _functions.objects.get(key)) is not None:  # after a device fault it may be gone
        function()


_deliver = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(_call)


@contextlib.contextmanager
def kept_by(stream: ctypes.c_void_p, context: Context, kept: object) -> Iterator[int]:
    """Keeps an object alive for the work that the block queues or records, and gives its key.

    It lives as long as an empty buffer that the stream is said to use. Cupola keeps that until the stream has
    passed the block or, in a capture, until the graph and its queued replays are gone.
    """
    context = context._open()
    token, key = _functions.lend(kept, "buffer", api.buffer_wrap, context._handle, 0, _types.uint8._id, 0)
    try:
        api.buffer_access(stream, token, _abi.ACCESS_READ)
        yield key
    finally:
        token.close()


def _is_capturing(stream: Stream) -> bool:
    try:
        stream.query()
    except InvalidStateError:
        return True
    return False


def add(stream: Stream, function: Callable[[], object]) -> None:
    _devices.add((stream.context.device.id, stream.context.is_checking))
    callback = Callback(function)
    if (captures := _captures.open_on(stream)) and _is_capturing(stream):
        for capture in captures:
            capture.callbacks.append(callback)
        function = _call_weakly(callback)
    with kept_by(stream._handle, stream.context, function) as callback.key:
        api.stream_add_callback(stream._handle, _deliver, callback.key)


def _finish() -> None:
    """Those that are queued run, and then none may: Python ends a thread that calls it too late."""
    try:
        for device, is_checking in _devices.copy() if _functions.objects else ():
            with contextlib.suppress(Error):
                context = (
                    cupola.Context(device, check=True) if is_checking else _current.default_context(device)
                )
                context._open().trim()  # which waits for all of the device's streams
    finally:
        api.stop_callbacks()


os.register_at_fork(after_in_child=_devices.clear)
atexit.register(_finish)
