"""Streams, events and graphs."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Self

from cupola import _callbacks, _current
from cupola._arguments import Arguments
from cupola._captures import Capture
from cupola._errors import Error, TypeMismatchError
from cupola._library import Resource, api, expect

if TYPE_CHECKING:
    from cupola._context import Context


class Event(Resource):
    """A point in a stream's work. `Context.event` and `Stream.record` make one."""

    def __init__(self, context: Context, handle: api.Handle) -> None:
        self.context = context
        self._handle = handle

    def record(self, stream: Stream | None = None) -> Self:
        """Moves the event to the end of the work that is queued on the stream."""
        api.stream_record_event(_current.handle_of(stream, self.context), self._handle)
        return self

    def query(self) -> bool:
        """Whether that work is done."""
        return bool(api.event_query(self._handle))

    def synchronize(self) -> None:
        """Waits until that work is done."""
        api.event_synchronize(self._handle)

    def elapsed_ms(self, end: Event) -> float:
        """The milliseconds from this event to `end`. It waits for both."""
        expect(end, Event, "end")
        return float(api.event_get_elapsed_ms(self._handle, end._handle))

    @property
    def native(self) -> int:
        """The CUevent."""
        return int(api.event_get_native(self._handle))


class Stream(_current.StreamBase):
    """Work on one stream runs in order. Inside `with stream:` it is the thread's or task's current one."""

    def __init__(self, context: Context, handle: api.Handle) -> None:
        self.context = context
        self._handle = handle

    def __enter__(self) -> Self:
        _current.push(self)
        return self

    def __exit__(self, *exception: object) -> None:
        _current.pop()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stream) and self._handle is other._handle

    def __hash__(self) -> int:
        return id(self._handle)

    def __repr__(self) -> str:
        return f"<cupola.Stream on {self.context.device.id}>"

    def close(self) -> None:
        """Releases it now. Queued work still runs. A context's default stream lasts as long as that does."""
        if self._handle is not self.context._stream_handle:
            _current.in_progress.pop(self._handle.value, None)
            self._handle.close()
            for native in [native for native, stream in _current.by_native.items() if stream is self]:
                del _current.by_native[native]

    def query(self) -> bool:
        """Whether all queued work is done."""
        return bool(api.stream_query(self._handle))

    def synchronize(self) -> None:
        """Waits for the work queued so far. An array's work is queued by its `eval`."""
        api.stream_synchronize(self._handle)

    def record(self) -> Event:
        """A new event at the end of the work queued so far."""
        return self.context._open().event().record(self)

    def wait(self, other: Event | Stream) -> None:
        """Makes later work here wait for an event, or for another stream's work so far."""
        if isinstance(other, Stream):
            other = other.context._open().event(timing=False).record(other)
        expect(other, Event, "what a stream waits for")
        api.stream_wait_event(self._handle, other._handle)

    def add_callback(self, callback: Callable[[], object]) -> None:
        """Calls `callback()` on another thread, after the work queued so far. It may not use the device.

        A graph that captures it keeps `callback`, and calls it at each replay.
        """
        if not callable(callback):
            raise TypeMismatchError(f"callback must be callable, not {type(callback).__name__}")
        _callbacks.add(self, callback)

    def begin_capture(self) -> None:
        """From now on work on this stream is recorded, and does not run."""
        capture = Capture(self)
        api.stream_begin_capture(self._handle)
        capture.open()

    def end_capture(self) -> Graph:
        """The work that was recorded."""
        capture = _current.in_progress.get(self._handle.value)
        try:
            graph = Graph(self.context, api.stream_end_capture(self._handle))
        finally:
            _current.in_progress.pop(self._handle.value, None)
            if capture is not None:
                capture.rejoin(self)
        if capture is not None:
            graph._callbacks, capture.callbacks = capture.callbacks, []
        return graph

    def _abandon_capture(self) -> None:
        with contextlib.suppress(Error):
            self.end_capture()

    @contextlib.contextmanager
    def capture(self) -> Iterator[Graph]:
        """Records a `with` block, in which this is the current stream. The graph is ready after the block."""
        graph = Graph(self.context, api.Handle())
        try:
            self.begin_capture()
        except KeyboardInterrupt:
            self._abandon_capture()
            raise
        try:
            with self:
                yield graph
        except BaseException:
            self._abandon_capture()
            raise
        recorded = self.end_capture()
        graph._handle, graph._callbacks = recorded._handle, recorded._callbacks

    @property
    def native(self) -> int:
        """The CUstream."""
        native = int(api.stream_get_native(self._handle))
        _current.by_native[native] = self
        return native


class Graph(Resource):
    """Captured work, which replays for less than its launches cost. `Stream.capture` makes one."""

    def __init__(self, context: Context, handle: api.Handle) -> None:
        self.context = context
        self._handle = handle
        self._callbacks: list[_callbacks.Callback] = []

    def close(self) -> None:
        """Releases it now. Replays that are queued still run."""
        super().close()
        self._callbacks = []

    def replay(self, stream: Stream | None = None) -> None:
        """Queues all of the work."""
        handle = _current.handle_of(stream, self.context)
        if not self._callbacks:
            api.graph_replay(handle, self._handle)
            return
        with _callbacks.kept_by(handle, self.context, self._callbacks):
            api.graph_replay(handle, self._handle)

    def set_args(self, launch_index: int, *args: Any) -> None:
        """Gives new arguments to one of the captured calls of `Kernel.launch`, which count from 0."""
        flat = Arguments(args, *_current.stream_of(self.context), evaluate=True)
        api.graph_set_args(self._handle, launch_index, flat.entries)

    @property
    def launch_count(self) -> int:
        """The number of those calls."""
        return int(api.graph_get_info(self._handle).launch_count)

    @property
    def native(self) -> int:
        """The CUgraphExec."""
        for callback in self._callbacks:
            callback.keep_for_library()
        return int(api.graph_get_native(self._handle))
