"""Streams, events and graphs."""

from __future__ import annotations

import atexit
import contextlib
import ctypes
import itertools
import os
import weakref
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Self

from cupola import _current
from cupola._arguments import Arguments
from cupola._errors import Error, InvalidStateError, TypeMismatchError
from cupola._handle import Owned, Resource, expect
from cupola._library import api

if TYPE_CHECKING:
    from cupola._context import Context


class Event(Resource):
    """A point in a stream's work. `Context.event` and `Stream.record` make one."""

    def __init__(self, context: Context, owned: Owned) -> None:
        self.context = context
        self._owned = owned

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
        return int(api.event_get_native(self._handle).value)


class _Callbacks:
    """The Python functions that streams and graphs have yet to call."""

    def __init__(self) -> None:
        self.once: dict[int, Callable[[], object]] = {}
        self.replayed: dict[int, Callable[[], object]] = {}
        self.devices: set[str] = set()
        self.keys = itertools.count(1)
        self.call = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(self._call)
        os.register_at_fork(after_in_child=self.devices.clear)
        atexit.register(self._finish)

    def _call(self, key: int) -> None:
        (self.replayed.get(key) or self.once.pop(key))()

    def _finish(self) -> None:
        """Those that are queued run, and then none may: Python ends a thread that calls it too late."""
        for device in self.devices if self.once or self.replayed else ():
            with contextlib.suppress(Error):
                _current.default_context(device).trim()  # which waits for all of its streams
        api.stop_callbacks()


_callbacks = _Callbacks()
# The streams that are alive, by their CUstream, so that a DLPack consumer's is recognized.
by_native: weakref.WeakValueDictionary[int, Stream] = weakref.WeakValueDictionary()


class Stream:
    """Work on one stream runs in order. Inside `with stream:` it is this thread's current stream."""

    def __init__(self, context: Context, owned: Owned) -> None:
        self.context = context
        self._owned = owned

    def __enter__(self) -> Self:
        _current.push(self)
        return self

    def __exit__(self, *exception: object) -> None:
        _current.pop()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stream) and self._owned is other._owned

    def __hash__(self) -> int:
        return id(self._owned)

    def __repr__(self) -> str:
        return f"<cupola.Stream on {self.context.device.id}>"

    def close(self) -> None:
        """Releases it now. Queued work still runs. A context's default stream lasts as long as that does."""
        if self._owned is not self.context._stream:
            self._owned.close()
            for native in [native for native, stream in by_native.items() if stream is self]:
                del by_native[native]

    def query(self) -> bool:
        """Whether all queued work is done."""
        return bool(api.stream_query(self._owned.handle))

    def synchronize(self) -> None:
        """Waits for the work queued so far. An array's work is queued by its `eval`."""
        api.stream_synchronize(self._owned.handle)

    def record(self) -> Event:
        """A new event at the end of the work queued so far."""
        return self.context.event().record(self)

    def wait(self, other: Event | Stream) -> None:
        """Makes later work here wait for an event, or for another stream's work so far."""
        event = other.context.event(timing=False).record(other) if isinstance(other, Stream) else other
        expect(event, Event, "what a stream waits for")
        api.stream_wait_event(self._owned.handle, event._handle)

    def add_callback(self, callback: Callable[[], object]) -> None:
        """Calls `callback()` on another thread, after the work queued so far. It may not use the device."""
        if not callable(callback):
            raise TypeMismatchError(f"callback must be callable, not {type(callback).__name__}")
        key = next(_callbacks.keys)
        _callbacks.devices.add(self.context.device.id)
        try:
            self.query()
            _callbacks.once[key] = callback
        except InvalidStateError:
            _callbacks.replayed[key] = callback  # a graph calls it at each replay
        try:
            api.stream_add_callback(self._owned.handle, _callbacks.call, key)
        except BaseException:
            _callbacks.once.pop(key, None)
            _callbacks.replayed.pop(key, None)
            raise

    def begin_capture(self) -> None:
        """From now on work on this stream is recorded, and does not run."""
        api.stream_begin_capture(self._owned.handle)

    def end_capture(self) -> Graph:
        """The work that was recorded."""
        return Graph(self.context, Owned("graph", api.stream_end_capture(self._owned.handle)))

    @contextlib.contextmanager
    def capture(self) -> Iterator[Graph]:
        """Records a `with` block, in which this is the current stream. The graph is ready after the block."""
        graph = Graph(self.context, Owned("graph", ctypes.c_void_p()))
        self.begin_capture()
        try:
            with self:
                yield graph
        except BaseException:
            with contextlib.suppress(Error):
                self.end_capture()
            raise
        graph._owned = self.end_capture()._owned

    @property
    def native(self) -> int:
        """The CUstream."""
        native = api.stream_get_native(self._owned.handle).value or 0
        by_native[native] = self
        return native


class Graph(Resource):
    """Captured work, which replays for less than its launches cost. `Stream.capture` makes one."""

    def __init__(self, context: Context, owned: Owned) -> None:
        self.context = context
        self._owned = owned

    def replay(self, stream: Stream | None = None) -> None:
        """Queues all of the work."""
        api.graph_replay(_current.handle_of(stream, self.context), self._handle)

    def set_args(self, launch_index: int, *args: Any) -> None:
        """Gives new arguments to one of the captured calls of `Kernel.launch`, which count from 0."""
        flat = Arguments(args, *_current.stream_of(self.context), evaluate=True)
        api.graph_set_args(self._handle, launch_index, flat.entries, flat.count)

    @property
    def launch_count(self) -> int:
        """The number of those calls."""
        return int(api.graph_get_info(self._handle).launch_count)

    @property
    def native(self) -> int:
        """The CUgraphExec."""
        return int(api.graph_get_native(self._handle).value)
