"""Runs the test programs of one or more builds, and closes with one count of them all.

It needs no build system, so it also runs a bundle that was built elsewhere. It finds:

  tests/**/*-test              GoogleTest programs; those under conformance/ run once for each back end
  tests/rust/suite             the Rust crate's tests, run once for each back end
  tests/python/test_*.py       pytest modules for the Python package, run once for each back end
  tests/**/test_*.py           unittest modules, which build against a checkout
  tests/bench/*-bench          benchmarks, with --gpu; so are the scripts in PYTHON_BENCHMARKS
"""

import argparse
import io
import os
import re
import subprocess
import sys
import tempfile
import time
import unittest
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from xml.etree import ElementTree

SOURCES = Path(__file__).resolve().parent
PYTHON_BENCHMARKS = ["arrays.py", "latency.py", "host_arrays.py"]
RUST_SUITE = "tests/rust/suite"
SECONDS_ALLOWED = 1200
# A long program runs in parts, so that every core has work until the end.
SHARDS = {"injection-test": 7}
# One takes all of a GPU's memory, and the other measures how much of it is free.
ALONE_ON_A_GPU = {"runtime-test", "stress-test"}
# Both sanitizers misread a thread-local block that lies 16 bytes into a page, so they are not to look at any.
COMMON_SANITIZER_OPTIONS = "intercept_tls_get_addr=0:allocator_may_return_null=1"
SANITIZER_OPTIONS = {
    # The driver maps memory where ASan keeps a gap.
    "ASAN_OPTIONS": f"{COMMON_SANITIZER_OPTIONS}:protect_shadow_gap=0",
    "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1",
    "TSAN_OPTIONS": f"{COMMON_SANITIZER_OPTIONS}:halt_on_error=1:die_after_fork=0:atexit_sleep_ms=0"
    f':suppressions="{SOURCES / "tsan.supp"}"',
}


@dataclass
class Tally:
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


@dataclass
class Job:
    build: Path
    program: Path
    device: str
    # An example or a benchmark, whose exit code is its verdict.
    plain: bool = False
    shard: int = 0
    shards: int = 1

    def __str__(self) -> str:
        root = SOURCES.parent if self.program.suffix == ".py" else self.build.parent
        part = f", part {self.shard + 1} of {self.shards}" if self.shards > 1 else ""
        return f"{self.program.relative_to(root)} on {self.device}{part}"

    def runs_alone(self) -> bool:
        return self.device != "host" and self.program.name in ALONE_ON_A_GPU

    def command(self, report: Path) -> list[str | Path]:
        if self.program == self.build / RUST_SUITE:
            return [sys.executable, SOURCES / "rust/report.py", self.program, report]
        if self.program.suffix != ".py":
            return [self.program] if self.plain else [self.program, f"--gtest_output=xml:{report}"]
        pytest = (
            []
            if self.plain
            else ["-m", "pytest", "-q", "--tb=short", "-pno:cacheprovider", f"--junitxml={report}"]
        )
        return [sys.executable, *pytest, self.program]

    def run(self) -> Tally:
        with tempfile.TemporaryDirectory() as scratch:
            report = Path(scratch, "report.xml")
            environment = os.environ | SANITIZER_OPTIONS | test_environment(self.build)
            environment |= {"CUPOLA_DEVICE": self.device, "CUPOLA_CACHE_DIR": scratch}
            if self.shards > 1:
                environment |= {"GTEST_SHARD_INDEX": str(self.shard), "GTEST_TOTAL_SHARDS": str(self.shards)}
            try:
                result = subprocess.run(
                    self.command(report),
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    timeout=SECONDS_ALLOWED,
                    check=False,
                )
            except subprocess.TimeoutExpired as timeout:
                return Tally(
                    failed=1, output=(timeout.stdout or b"").decode(errors="replace") + "\ntimed out"
                )
            output = result.stdout.decode(errors="replace")
            if self.plain:
                return Tally(
                    passed=int(result.returncode == 0), failed=int(result.returncode != 0), output=output
                )
            tally = read_report(report)
        if result.returncode != 0 or tally.passed + tally.skips.total() == 0:
            tally.failed = max(tally.failed, 1)
            tally.output = without_passes(output) + f"\nexit code {result.returncode}"
        return tally


@dataclass
class CheckoutSuites:
    """The unittest modules. They share builds and packages, so one process runs them all."""

    modules: list[str]

    def __str__(self) -> str:
        return ", ".join(sorted({f"tests/{module.partition('.')[0]}" for module in self.modules}))

    def run(self) -> Tally:
        output = io.StringIO()
        tests = unittest.defaultTestLoader.loadTestsFromNames(self.modules)
        result = unittest.TextTestRunner(output).run(tests)
        failed = len(result.failures) + len(result.errors)
        passed = max(result.testsRun - failed - len(result.skipped), 0)
        skips = Counter(reason for _, reason in result.skipped)
        return Tally(passed, failed, skips, output.getvalue() if failed else "")


def test_environment(build: Path) -> dict[str, str]:
    return {
        "CUPOLA_TEST_SOURCES": str(SOURCES),
        "CUPOLA_TEST_BUILD": str(build / "tests"),
        "CUPOLA_LIBRARY": str(build / "capi/libcupola.so.1"),
        "PYTHONPATH": str(SOURCES.parent / "capi/bindings/python"),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }


def read_report(report: Path) -> Tally:
    """Both GoogleTest and pytest write JUnit's XML."""
    tally = Tally()
    tests = (
        ElementTree.fromstring(report.read_text(errors="replace")).iter("testcase") if report.exists() else []
    )
    for test in tests:
        if test.find("failure") is not None or test.find("error") is not None:
            tally.failed += 1
        elif (skip := test.find("skipped")) is not None:
            tally.skips[skip.get("message", "").strip().rpartition("\n")[2] or "no reason given"] += 1
        else:
            tally.passed += 1
    return tally


def without_passes(output: str) -> str:
    quiet = r"\[ RUN +\].*\n(\[ +OK \]|.*: Skipped\n.*\n+\[  SKIPPED \]).*\n|\[(-+|  SKIPPED )\].*\n+"
    return re.sub(quiet, "", output)


def programs(folder: Path, pattern: str) -> list[Path]:
    return sorted(path for path in folder.rglob(pattern) if path.is_file() and os.access(path, os.X_OK))


def find_jobs(build: Path, gpu: bool) -> Iterator[Job]:
    for program in programs(build / "tests", "*-test"):
        shards = SHARDS.get(program.name, 1)
        yield from (Job(build, program, "host", shard=shard, shards=shards) for shard in range(shards))
        if "conformance" in program.relative_to(build).parts:
            yield Job(build, program, "cuda:0")
    for device in ["host", "cuda:0"] if gpu else ["host"]:
        if (build / RUST_SUITE).exists():
            yield Job(build, build / RUST_SUITE, device)
        for program in programs(build / "docs/examples", "*"):
            yield Job(build, program, device, plain=True)


def find_python_jobs(build: Path) -> Iterator[Job]:
    for device in "cuda:0", "host":
        for module in sorted((SOURCES / "python").glob("test_*.py")):
            yield Job(build, module, device)


def find_checkout_suites(only: str) -> list[CheckoutSuites]:
    paths = [
        path.relative_to(SOURCES)
        for path in sorted(SOURCES.rglob("test_*.py"))
        if path.parent.name != "python"
    ]
    modules = [".".join(path.with_suffix("").parts) for path in paths if re.search(only, str(path))]
    return [CheckoutSuites(modules)] if modules else []


def run_jobs(jobs: Sequence[Job | CheckoutSuites], workers: int) -> Tally:
    def timed(job: Job | CheckoutSuites) -> tuple[Tally, float]:
        start = time.monotonic()
        return job.run(), time.monotonic() - start

    total = Tally()
    with ThreadPoolExecutor(workers) as pool:
        for job, (tally, seconds) in zip(jobs, pool.map(timed, jobs), strict=True):
            verdict = "FAILED" if tally.failed else "ok"
            print(f"{verdict:6} {job} ({tally}; {seconds:.0f} s)", flush=True)
            if tally.output:
                print(tally.output.rstrip(), flush=True)
            total.add(tally)
    return total


def require_gpu(build: Path) -> None:
    example = build / "docs/examples/saxpy"
    if not example.exists():
        sys.exit(f"{build} has no programs: run ./dev bundle on the build machine, and copy that folder here")
    tally = Job(build, example, "cuda:0", plain=True).run()
    if tally.failed:
        sys.exit(f"found no GPU that works: {tally.output}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("build", type=Path)
    parser.add_argument("--sanitized", type=Path, nargs="*", default=[], help="more builds to test")
    parser.add_argument("--gpu", action="store_true", help="fail with no GPU, and run the benchmarks too")
    parser.add_argument("--only", default="", help="a regular expression for the programs to run")
    options = parser.parse_args()
    build = options.build.resolve()
    if options.gpu:
        require_gpu(build)

    def chosen(jobs: Iterator[Job]) -> list[Job]:
        return [job for job in jobs if re.search(options.only, str(job))]

    builds = [build, *(path.resolve() for path in options.sanitized)]
    jobs = chosen(chain(find_python_jobs(build), *(find_jobs(each, options.gpu) for each in builds)))
    os.environ.update(test_environment(build))
    suites = [] if options.gpu else find_checkout_suites(options.only)
    total = run_jobs([*suites, *(job for job in jobs if not job.runs_alone())], os.cpu_count() or 1)
    total.add(run_jobs([job for job in jobs if job.runs_alone()], workers=1))
    if options.gpu:
        paths = programs(build / "tests", "*-bench") + [
            SOURCES / "bench" / name for name in PYTHON_BENCHMARKS
        ]
        benchmarks = (Job(build, path, "cuda:0", plain=True) for path in paths)
        total.add(run_jobs(chosen(benchmarks), workers=1))

    for reason, count in total.skips.most_common():
        print(f"{count} skipped because {reason}")
    print(total)
    sys.exit(1 if total.failed or not total.passed else 0)


if __name__ == "__main__":
    main()
