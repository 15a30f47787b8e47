"""Timing a function's work on the device, with events."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from cupola._defaults import current_stream
from cupola._errors import InvalidValueError, TypeMismatchError
from cupola._library import Array, expect, integer
from cupola._stream import Stream


@dataclass(frozen=True, repr=False)
class Timing:
    """What `benchmark` measured, in milliseconds for each repeat.

    `times_ms` is the time between the stream's two events, and `host_times_ms` is what this thread took to
    queue the work. Where the two are close, the device was waiting for Python.
    """

    times_ms: tuple[float, ...]
    host_times_ms: tuple[float, ...]

    @property
    def median_ms(self) -> float:
        """The median of `times_ms`."""
        return float(np.median(self.times_ms))

    @property
    def min_ms(self) -> float:
        """The least of `times_ms`."""
        return min(self.times_ms)

    @property
    def max_ms(self) -> float:
        """The greatest of `times_ms`."""
        return max(self.times_ms)

    def __repr__(self) -> str:
        return (
            f"<cupola.Timing: {self.median_ms:.4g} ms ({self.min_ms:.4g} to {self.max_ms:.4g} over "
            f"{len(self.times_ms)}), {np.median(self.host_times_ms):.4g} ms to queue>"
        )


def _evaluate(result: object, stream: Stream) -> None:
    if isinstance(result, Array):
        result.eval(stream)
    elif isinstance(result, Mapping | tuple | list):
        for member in result.values() if isinstance(result, Mapping) else result:
            _evaluate(member, stream)


def benchmark(
    function: Callable[..., object],
    /,
    *args: Any,
    warmup: int = 3,
    repeat: int = 20,
    stream: Stream | None = None,
) -> Timing:
    """Times the work that `function(*args)` queues on the stream, which is the current one meanwhile.

    The arrays that it returns, alone or in tuples, lists and dicts, are evaluated as a part of that work; one
    that it drops never runs. The first `warmup` calls, which compile the kernels, are not counted.
    """
    if not callable(function):
        raise TypeMismatchError(f"benchmark: function must be callable, not {type(function).__name__}")
    for what, count, least in ("warmup", warmup, 0), ("repeat", repeat, 1):
        if integer(count, what) < least:
            raise InvalidValueError(f"benchmark: {what} must be at least {least}, not {count}")
    if stream is None:
        stream = current_stream(next((arg.device for arg in args if isinstance(arg, Array)), None))
    expect(stream, Stream, "stream")

    times, host_times = [], []
    with stream:
        # A pending argument would be fused into each call, and timed with it.
        _evaluate([arg for arg in args if isinstance(arg, Array)], stream)
        start, end = stream.record(), stream.record()
        for _ in range(warmup + repeat):
            stream.synchronize()
            start.record(stream)
            began = time.perf_counter()
            result = function(*args)
            _evaluate(result, stream)
            host_times.append(1000 * (time.perf_counter() - began))
            end.record(stream)
            times.append(start.elapsed_ms(end))
            del result  # so that the next call reuses its memory
    return Timing(tuple(times[warmup:]), tuple(host_times[warmup:]))
