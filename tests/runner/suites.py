"""Finds the jobs of a build, chooses among them, and cuts the long ones into parts.

It needs no build system, so it also serves for a bundle that was built elsewhere. It finds:

  tests/**/*-test              GoogleTest programs; those under conformance/ run on each back end
  tests/rust/suite             the Rust crate's tests, on each back end
  tests/python/test_*.py       the Python package's tests, on each back end
  tests/**/test_*.py           the other folders' Python tests, which build against a checkout
  docs/examples/*              programs that check their own results
  tests/bench/*-bench          benchmarks, with the scripts in PYTHON_BENCHMARKS
"""

import os
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from runner import CORES, TESTS
from runner.jobs import GoogleTest, Job, Program, Pytest, RustSuite

PYTHON_BENCHMARKS = [
    "programs.py",
    "arrays.py",
    "functions.py",
    "latency.py",
    "operations.py",
    "tuner.py",
    "host_arrays.py",
]
# Long programs start first, and in parts, so that every core has work until the end.
PARTS = {
    "injection-test": 7,
    "packages": 1,
    "test_programs.py": 1,
    "test_elementwise.py": 1,
    "suite": 1,
    "limits-test": 1,
}
# One takes all of a GPU's memory, one measures how much of it is free, and ranks spin while they wait.
ALONE_ON_A_GPU = {"runtime-test", "stress-test", "test_collectives.py"}


def _programs(folder: Path, pattern: str) -> list[Path]:
    return sorted(path for path in folder.rglob(pattern) if path.is_file() and os.access(path, os.X_OK))


def native_jobs(build: Path, gpu: bool = False) -> Iterator[Job]:
    for program in _programs(build / "tests", "*-test"):
        yield GoogleTest(build, program, "host")
        if "conformance" in program.relative_to(build).parts:
            yield GoogleTest(build, program, "cuda:0")
    for device in ["host", "cuda:0"] if gpu else ["host"]:
        yield from (RustSuite(build, program, device) for program in _programs(build / "tests/rust", "suite"))
        yield from (Program(build, program, device) for program in _programs(build / "docs/examples", "*"))


def python_jobs(build: Path) -> Iterator[Job]:
    for device in "host", "cuda:0":
        yield from (Pytest(build, module, device) for module in sorted(TESTS.glob("python/test_*.py")))


def checkout_jobs(build: Path) -> Iterator[Job]:
    """A folder's modules share builds and packages, so one process runs them all."""
    folders = {module.parent for module in TESTS.rglob("test_*.py")} - {TESTS / "python"}
    return (Pytest(build, folder, "auto") for folder in sorted(folders))


def benchmark_jobs(build: Path) -> Iterator[Job]:
    scripts = [TESTS / "bench" / name for name in PYTHON_BENCHMARKS]
    return (Program(build, path, "cuda:0") for path in [*_programs(build / "tests", "*-bench"), *scripts])


def runs_alone(job: Job) -> bool:
    return job.device != "host" and job.program.name in ALONE_ON_A_GPU


def choose(jobs: Iterable[Job], pattern: str) -> list[Job]:
    """The jobs whose own names match. If there are none, the tests whose names do."""
    jobs = list(jobs)
    if whole := [job for job in jobs if re.search(pattern, str(job))]:
        return whole
    with ThreadPoolExecutor(CORES) as pool:
        distinct = {job.program: job for job in jobs}
        names = dict(zip(distinct, pool.map(lambda job: job.list_tests(), distinct.values()), strict=True))
    matches = {
        job: tuple(name for name in names[job.program] if re.search(pattern, f"{name} on {job.device}"))
        for job in jobs
    }
    return [replace(job, tests=tests) for job, tests in matches.items() if tests]


def _in_parts(job: Job) -> list[Job]:
    count = PARTS.get(job.program.name, 1)
    if count == 1 or job.tests or not (tests := job.list_tests()):
        return [job]
    count = min(count, len(tests))
    return [
        replace(job, tests=tuple(tests[index::count]), part=f", part {index + 1} of {count}")
        for index in range(count)
    ]


def scheduled(jobs: Iterable[Job]) -> list[Job]:
    ranks = {name: rank for rank, name in enumerate(PARTS)}
    long_first = sorted(jobs, key=lambda job: ranks.get(job.program.name, len(ranks)))
    return [part for job in long_first for part in _in_parts(job)]
