"""Runs tasks in phases, shows each verdict as it comes, and closes with the times and one count."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from typing import Protocol

from runner import CORES


@dataclass
class Tally:
    """A task that is no test, such as a linter, counts only if it fails."""

    passed: int = 0
    failed: int = 0
    skips: Counter[str] = field(default_factory=Counter)
    output: str = ""

    def add(self, other: "Tally") -> None:
        self.passed += other.passed
        self.failed += other.failed
        self.skips += other.skips

    def __str__(self) -> str:
        return f"{self.passed} passed, {self.failed} failed, {self.skips.total()} skipped"


class Task(Protocol):
    def run(self) -> Tally: ...


def _timed(task: Task) -> tuple[Tally, float]:
    start = time.monotonic()
    return task.run(), time.monotonic() - start


def _clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))


class Report:
    def __init__(self, seconds_to_install: float) -> None:
        self.total = Tally()
        self._seconds: dict[str, float] = defaultdict(float, installing=seconds_to_install)
        self._tallies: dict[str, Tally] = defaultdict(Tally)
        self._failures: list[str] = []

    def run(self, phase: str, tasks: Sequence[Task], workers: int = CORES) -> bool:
        """Starts the tasks in their order, and says whether all passed."""
        if not tasks:
            return True
        if phase not in self._seconds:
            print(f"\n== {phase}", flush=True)
        start, sum_of_phase = time.monotonic(), Tally()
        pool = ThreadPoolExecutor(workers)
        try:
            running = {pool.submit(_timed, task): task for task in tasks}
            for number, future in enumerate(as_completed(running), 1):
                tally, seconds = future.result()
                self._show(f"[{number}/{len(tasks)}]", running[future], tally, seconds)
                sum_of_phase.add(tally)
        finally:
            pool.shutdown(cancel_futures=True)  # so that Ctrl-C starts no more tasks
        self._seconds[phase] += time.monotonic() - start
        self._tallies[phase].add(sum_of_phase)
        self.total.add(sum_of_phase)
        return not sum_of_phase.failed

    def _show(self, progress: str, task: Task, tally: Tally, seconds: float) -> None:
        counts = f"{tally}; " if tally.passed or tally.skips else ""
        verdict = "FAILED" if tally.failed else "ok"
        print(f"{verdict:6} {progress} {task} ({counts}{seconds:.0f} s)", flush=True)
        if tally.output:
            print(tally.output.rstrip(), flush=True)
        if tally.failed:
            self._failures.append(str(task))

    def close(self) -> None:
        print()
        for reason, count in self.total.skips.most_common():
            print(f"{count} skipped because {reason}")
        rows = [(phase, seconds, self._tallies[phase]) for phase, seconds in self._seconds.items()]
        rows.append(("in all", sum(self._seconds.values()), self.total))
        print(f"\n{'phase':40} {'time':>6} {'passed':>7} {'failed':>7} {'skipped':>8}")
        for phase, seconds, tally in rows:
            print(
                f"{phase:40} {_clock(seconds):>6} {tally.passed:7} {tally.failed:7} {tally.skips.total():8}"
            )
        print()
        for task in self._failures:
            print(f"FAILED {task}")
        print(self.total)
