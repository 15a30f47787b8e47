"""The Python functions that streams and graphs call."""

from __future__ import annotations

import atexit
import contextlib
import functools
import itertools
import os
import weakref
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from cupola import _captures, _types
from cupola._errors import Error, InvalidStateError
from cupola._library import api

if TYPE_CHECKING:
    from cupola._context import Context
    from cupola._stream import Stream


class _Keeper:
    """The library holds it for as long as it may call a callback."""

    kept: Callback | None = None


class Callback:
    """A function that the library calls by a key, for as long as this lives.

    If it was captured, its Graph owns it, where the collector can see that, and so does each replay that is
    queued. Any other is its keeper's.
    """

    def __init__(self, function: Callable[[], object], keeper: _Keeper) -> None:
        self.function = function
        self._keeper = weakref.ref(keeper)

    def keep_for_library(self) -> None:
        if (keeper := self._keeper()) is not None:
            keeper.kept = self


# A key is never used again, since a graph may outlive its callback.
_keys = itertools.count(1)
_alive: dict[int, weakref.ref[Callback]] = {}
# For each device that has had one, what makes a context of it.
_devices: dict[str, Callable[[], Context]] = {}


def _run(key: int) -> None:
    if (reference := _alive.get(key)) and (callback := reference()):
        callback.function()


@contextlib.contextmanager
def kept_by(stream: api.Handle, context: Context, kept: object) -> Iterator[None]:
    """Keeps an object alive for the work that the block queues or records.

    It lives as long as an empty buffer that the stream is said to use. Cupola keeps that until the stream has
    passed the block or, in a capture, until the graph and its queued replays are gone.
    """
    token = api.buffer_wrap(context._open()._handle, 0, _types.uint8._id, 0, kept)
    try:
        api.buffer_access(stream, token, api.ACCESS_READ)
        yield
    finally:
        token.close()


def _is_capturing(stream: Stream) -> bool:
    try:
        stream.query()
    except InvalidStateError:
        return True
    return False


def add(stream: Stream, function: Callable[[], object]) -> None:
    context = stream.context
    _devices[context._device] = functools.partial(type(context), context.device.id, check=context.is_checking)
    key, keeper = next(_keys), _Keeper()
    callback = Callback(function, keeper)
    # Its end runs no Python code, in which an interrupt would be lost.
    _alive[key] = weakref.ref(callback, functools.partial(_alive.pop, key))
    if (captures := _captures.open_on(stream)) and _is_capturing(stream):
        for capture in captures:
            capture.callbacks.append(callback)
    else:
        callback.keep_for_library()
    with kept_by(stream._handle, context, keeper):
        api.stream_add_callback(stream._handle, key)


def _finish() -> None:
    """Those that are queued run, and then none may: Python ends a thread that calls it too late."""
    try:
        for make_context in list(_devices.values()) if _alive else ():
            with contextlib.suppress(Error):
                make_context().trim()  # which waits for all of the device's streams
    finally:
        api.stop_callbacks()


api.set_hooks(run_callback=_run)
os.register_at_fork(after_in_child=_devices.clear)
atexit.register(_finish)
