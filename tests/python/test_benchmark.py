"""cupola.benchmark: what it runs and what it counts, and never how long that takes."""

import time

import pytest
from support import counting

import cupola


def test_it_warms_up_and_then_gives_a_time_for_each_repeat():
    calls = []
    timing = cupola.benchmark(calls.append, "argument", warmup=2, repeat=5)
    assert calls == ["argument"] * 7
    assert len(timing.times_ms) == len(timing.host_times_ms) == 5 and timing.min_ms >= 0


def test_it_evaluates_the_arrays_that_are_returned_and_no_others():
    x, results = cupola.asarray([1.0, 2.0]), []

    def function():
        results.append([x * factor for factor in (2, 3, 4, 5)])
        first, second, third, _ = results[-1]
        return first, [None, {"a": second}, "text"], third

    with counting() as counts:
        cupola.benchmark(function, warmup=1, repeat=2)
    assert counts.launches == 9
    assert [[each.is_pending for each in result] for result in results] == [[False, False, False, True]] * 3


def test_a_pending_argument_is_evaluated_beforehand():
    seen = []
    cupola.benchmark(lambda x: seen.append(x.is_pending), cupola.asarray([1.0]) * 2, warmup=0, repeat=1)
    assert seen == [False]


def test_each_call_finds_its_stream_current_and_is_waited_for(context):
    stream, seen, finished = context.stream(), [], []

    def function():
        seen.append((cupola.current_stream() == stream, len(finished)))
        stream.add_callback(lambda: finished.append(time.sleep(0.01)))

    cupola.benchmark(function, warmup=0, repeat=3, stream=stream)
    assert seen == [(True, 0), (True, 1), (True, 2)] and len(finished) == 3
    assert cupola.current_stream() != stream


def test_a_timing_sums_itself_up():
    timing = cupola.Timing((4.0, 1.0, 100.0, 2.0), (0.25, 0.5, 0.5, 9.0))
    assert (timing.median_ms, timing.min_ms, timing.max_ms) == (3, 1, 100)
    assert repr(timing) == "<cupola.Timing: 3 ms (1 to 100 over 4), 0.5 ms to queue>"


def test_what_cannot_be_timed_is_refused(context):
    with pytest.raises(TypeError, match="must be callable, not Array"):
        cupola.benchmark(cupola.zeros(2))
    with pytest.raises(ValueError, match="repeat must be at least 1, not 0"):
        cupola.benchmark(int, repeat=0)
    with pytest.raises(ValueError, match="warmup must be at least 0, not -1"):
        cupola.benchmark(int, warmup=-1)
    with pytest.raises(TypeError, match="repeat must be an integer, not float"):
        cupola.benchmark(int, repeat=1e3)
    with pytest.raises(TypeError, match=r"must be a cupola\.Stream"):
        cupola.benchmark(int, stream=0)
    with context.stream().capture(), pytest.raises(cupola.InvalidStateError, match="capturing"):
        cupola.benchmark(int)
