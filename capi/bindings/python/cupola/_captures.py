"""What Python knows of a capture that is under way."""

from __future__ import annotations

import contextlib
import threading
from typing import TYPE_CHECKING

from cupola import _current
from cupola._errors import Error

if TYPE_CHECKING:
    from cupola._callbacks import Callback
    from cupola._stream import Event, Stream


class Capture:
    """Make it just before the stream begins to capture, and `open` it just after."""

    def __init__(self, stream: Stream) -> None:
        self.context = stream.context
        self.callbacks: list[Callback] = []
        self.token = object()
        self._key = stream._handle.value
        self._lock = threading.Lock()
        self._others: Stream | None = None
        self._start: Event | None = None
        with contextlib.suppress(Error):  # the capture then fails too, and says why
            self._start = self.context._open().event(timing=False).record(stream)

    def open(self) -> None:
        _current.join(self)
        _current.in_progress[self._key] = self

    def stream_for_others(self) -> Stream:
        """For other threads and tasks. Their work runs, after what the stream had before the capture."""
        with self._lock:
            if self._others is None:
                others = self.context._open().stream()
                others.context = self.context
                if self._start is not None:
                    others.wait(self._start)
                self._others = others
            return self._others

    def rejoin(self, stream: Stream) -> None:
        """Once the capture has ended, the stream's later work comes after that of the others."""
        if self._others is not None:
            stream.wait(self._others)


def open_on(stream: Stream) -> list[Capture]:
    """The captures that the stream may be part of, since it can join another stream's."""
    return [
        capture
        for capture in list(_current.in_progress.values())
        if capture is not None and capture.context._device is stream.context._device
    ]
