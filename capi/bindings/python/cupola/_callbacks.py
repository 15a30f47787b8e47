"""The Python functions that streams and graphs call."""

from __future__ import annotations

import atexit
import contextlib
import ctypes
import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from cupola import _abi, _current, _types
from cupola._errors import Error
from cupola._handle import Loans
from cupola._library import api

if TYPE_CHECKING:
    from cupola._stream import Stream

_functions = Loans()
_devices: set[str] = set()


def _call(key: int) -> None:
    if (function := _functions.objects.get(key)) is not None:  # after a device fault it may be gone
        function()


_deliver = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(_call)


def add(stream: Stream, function: Callable[[], object]) -> None:
    _devices.add(stream.context.device.id)
    # The function lives as long as an empty buffer that the stream is said to use. Cupola keeps that until
    # the stream has passed the call or, in a capture, until the graph and its queued replays are gone.
    context = stream.context._open()
    token, key = _functions.lend(function, "buffer", api.buffer_wrap, context._handle, 0, _types.uint8._id, 0)
    try:
        api.buffer_access(stream._handle, token, _abi.ACCESS_READ)
        api.stream_add_callback(stream._handle, _deliver, key)
    finally:
        token.close()


def _finish() -> None:
    """Those that are queued run, and then none may: Python ends a thread that calls it too late."""
    try:
        for device in _devices.copy() if _functions.objects else ():
            with contextlib.suppress(Error):
                _current.default_context(device)._open().trim()  # which waits for all of the device's streams
    finally:
        api.stop_callbacks()


os.register_at_fork(after_in_child=_devices.clear)
atexit.register(_finish)
