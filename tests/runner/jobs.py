"""How a test program of each framework is run, and asked for the names of its tests."""

import os
import re
import subprocess
import sys
import tempfile
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from runner import BUILDS, ROOT, TESTS
from runner.report import Tally

SECONDS_ALLOWED = 1200
# Both sanitizers misread a thread-local block that lies 16 bytes into a page, so they are not to look at any.
COMMON_SANITIZER_OPTIONS = "intercept_tls_get_addr=0:allocator_may_return_null=1"
SANITIZER_OPTIONS = {
    # The driver maps memory where ASan keeps a gap. Recording each allocation's stack takes a third of the
    # time, so to trace a report, run its program by hand.
    "ASAN_OPTIONS": f"{COMMON_SANITIZER_OPTIONS}:protect_shadow_gap=0:detect_stack_use_after_return=0"
    ":malloc_context_size=2",
    "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1",
    "TSAN_OPTIONS": f"{COMMON_SANITIZER_OPTIONS}:halt_on_error=1:die_after_fork=0:atexit_sleep_ms=0"
    f':suppressions="{TESTS / "tsan.supp"}"',
}
PACKAGE = ROOT / "capi/bindings/python"
NEED_FRAMEWORKS = {"test_torch.py", "test_jax.py"}
PYTEST = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-pno:cacheprovider"]


# These keep the transports of MPI and NCCL off the network.
LOCAL_ONLY = {"UCX_TLS": "self,sm", "UCX_NET_DEVICES": "lo", "FI_PROVIDER": "tcp", "FI_TCP_IFACE": "lo"}
LOCAL_ONLY |= {"NCCL_SOCKET_IFNAME": "lo", "NCCL_IB_DISABLE": "1"}


def environment_for(build: Path) -> dict[str, str]:
    return {
        **os.environ,
        **SANITIZER_OPTIONS,
        "CUPOLA_TEST_SOURCES": str(TESTS),
        "CUPOLA_TEST_BUILD": str(build / "tests"),
        "CUPOLA_TEST_MPICH": str(Path(sys.prefix) / "lib/libmpi.so.12"),
        **LOCAL_ONLY,
        "CUPOLA_LIBRARY": str(build / "capi/libcupola.so.1"),
        "PYTHONPATH": str(PACKAGE),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }


@dataclass(frozen=True)
class Job(ABC):
    """One run of a program, with a kernel cache of its own."""

    build: Path
    program: Path
    device: str
    # The tests to run, by the names that `list_tests` gives. Empty for all.
    tests: tuple[str, ...] = ()
    part: str = ""

    def __str__(self) -> str:
        root = self.build.parent if self.program.is_relative_to(self.build) else ROOT
        return f"{self.program.relative_to(root)} on {self.device}{self.part}"

    @abstractmethod
    def command(self, report: Path) -> list[str | Path]: ...

    @abstractmethod
    def list_tests(self) -> list[str]: ...

    def verdict(self, status: int, output: str, report: Path) -> Tally:
        tally = _read_junit(report)
        if status != 0 or tally.passed + tally.skips.total() == 0:
            tally.failed = max(tally.failed, 1)
            tally.output = f"{_without_passes(output)}\nexit code {status}"
        return tally

    def run(self) -> Tally:
        with tempfile.TemporaryDirectory() as scratch:
            report = Path(scratch, "report.xml")
            own = {"CUPOLA_DEVICE": self.device, "CUPOLA_CACHE_DIR": scratch}
            if self.program.name in NEED_FRAMEWORKS:
                own["PYTHONPATH"] = f"{PACKAGE}:{BUILDS / 'frameworks'}"
            try:
                result = subprocess.run(
                    self.command(report),
                    cwd=ROOT,
                    env=environment_for(self.build) | own,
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
            return self.verdict(result.returncode, result.stdout.decode(errors="replace"), report)

    def _listing(self, *command: str | Path) -> str:
        environment = environment_for(self.build)
        return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True).stdout


class GoogleTest(Job):
    def command(self, report: Path) -> list[str | Path]:
        return [self.program, f"--gtest_output=xml:{report}", f"--gtest_filter={':'.join(self.tests) or '*'}"]

    def list_tests(self) -> list[str]:
        suites = re.findall(
            r"^(\S+\.).*\n((?:  .*\n)+)", self._listing(self.program, "--gtest_list_tests"), re.M
        )
        return [suite + line.split()[0] for suite, lines in suites for line in lines.splitlines()]


class Pytest(Job):
    """A module or a folder. Pytest runs unittest's cases too."""

    def command(self, report: Path) -> list[str | Path]:
        return [*PYTEST, f"--junitxml={report}", *(self.tests or [self.program])]

    def list_tests(self) -> list[str]:
        return re.findall(r"^\S+\.py::.*", self._listing(*PYTEST, "--collect-only", self.program), re.M)


class RustSuite(Job):
    def command(self, report: Path) -> list[str | Path]:
        return [sys.executable, TESTS / "rust/report.py", self.program, report, *self.tests]

    def list_tests(self) -> list[str]:
        return re.findall(r"^(\S+): test$", self._listing(self.program, "--list"), re.M)


class Program(Job):
    """An example or a benchmark, whose exit code is its verdict."""

    def command(self, report: Path) -> list[str | Path]:
        return [sys.executable, self.program] if self.program.suffix == ".py" else [self.program]

    def list_tests(self) -> list[str]:
        return []

    def verdict(self, status: int, output: str, report: Path) -> Tally:
        return Tally(passed=int(status == 0), failed=int(status != 0), output=output)


def _read_junit(report: Path) -> Tally:
    tally = Tally()
    if not report.exists():
        return tally
    for test in ElementTree.fromstring(report.read_text(errors="replace")).iter("testcase"):
        if test.find("failure") is not None or test.find("error") is not None:
            tally.failed += 1
        elif (skip := test.find("skipped")) is not None:
            tally.skips[skip.get("message", "").strip().rpartition("\n")[2] or "no reason given"] += 1
        else:
            tally.passed += 1
    return tally


def _without_passes(output: str) -> str:
    quiet = r"\[ RUN +\].*\n(\[ +OK \]|.*: Skipped\n.*\n+\[  SKIPPED \]).*\n|\[(-+|  SKIPPED )\].*\n+"
    return re.sub(quiet, "", output)
