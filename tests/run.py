"""The commands of ./dev that build and check, once it has installed the packages."""

import argparse
import os
import sys
from itertools import chain

from runner import BUILDS, commands, suites
from runner.commands import RELEASE, RUST, Build
from runner.jobs import Job, Program
from runner.module_cache import share_host_modules
from runner.report import Report
from runner.tidy import tidy_units


class Steps:
    def __init__(self, report: Report, clang_version: str, pattern: str) -> None:
        self._report = report
        self._clang = clang_version
        self._pattern = pattern

    def _build(self, phase: str, *tasks: Build | commands.Command) -> None:
        for task in tasks:
            if not self._report.run(phase, [task]):
                sys.exit(1)

    def build(self) -> None:
        self._build("the release build", RELEASE, RUST)

    def build_fuzz(self) -> None:
        self._build("the fuzz build", commands.fuzz_build(self._clang))

    def format(self) -> None:
        self._report.run("formatters", commands.formatters(self._clang))

    def lint(self) -> None:
        self._report.run("quick linters", commands.quick_linters(self._clang))
        self.build()
        self._report.run("clang-tidy", tidy_units(self._clang, RELEASE.folder))

    def check(self) -> None:
        self.build()
        share_host_modules()
        kinds = suites.native_jobs, suites.python_jobs, suites.checkout_jobs
        jobs = suites.choose(chain(*(find(RELEASE.folder) for find in kinds)), self._pattern)
        self._run_tests("tests", jobs)

    def test(self) -> None:
        """Each phase is quicker, or more likely to fail, than the next."""
        self._report.run("quick linters", commands.quick_linters(self._clang))
        self.build()
        share_host_modules()
        native = suites.native_jobs(RELEASE.folder)
        self._run_tests("tests of each language", [*native, *suites.python_jobs(RELEASE.folder)])
        self.build_fuzz()
        # The packages' tests are one long job, beside which clang-tidy keeps the other cores busy.
        checkouts = suites.scheduled(suites.checkout_jobs(RELEASE.folder))
        self._report.run(
            "docs, packages, fuzzing and clang-tidy", [*checkouts, *tidy_units(self._clang, RELEASE.folder)]
        )
        # Each allocation has been failed without a sanitizer by now, and ASan is far slower at it.
        os.environ["CUPOLA_TEST_SAMPLED"] = "1"
        self.sanitize()

    def sanitize(self) -> None:
        share_host_modules()
        for name, build in commands.sanitized_builds(self._clang).items():
            self._build(f"the {name} build", build)
            self._run_tests(
                f"tests under {name}", suites.choose(suites.native_jobs(build.folder), self._pattern)
            )

    def gpu(self) -> None:
        bundle = BUILDS / "bundle"
        example = bundle / "docs/examples/saxpy"
        if not example.exists():
            sys.exit(f"{bundle} has no programs: run ./dev bundle on the build machine, and copy it here")
        if (tally := Program(bundle, example, "cuda:0").run()).failed:
            sys.exit(f"found no GPU that works: {tally.output}")
        benchmarks = [*suites.benchmark_jobs(bundle)]
        jobs = [*suites.python_jobs(bundle), *suites.native_jobs(bundle, gpu=True), *benchmarks]
        chosen = suites.choose(jobs, self._pattern)
        self._run_tests("tests", [job for job in chosen if job not in benchmarks])
        self._report.run("benchmarks", [job for job in chosen if job in benchmarks], workers=1)

    def _run_tests(self, phase: str, jobs: list[Job]) -> None:
        self._report.run(phase, suites.scheduled(job for job in jobs if not suites.runs_alone(job)))
        self._report.run(phase, [job for job in jobs if suites.runs_alone(job)], workers=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang-version", required=True)
    parser.add_argument("--seconds-to-install", type=float, default=0)
    parser.add_argument(
        "step", choices=["build", "build_fuzz", "format", "lint", "check", "sanitize", "test", "gpu"]
    )
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression for programs or tests")
    options = parser.parse_args()
    report = Report(options.seconds_to_install)
    getattr(Steps(report, options.clang_version, options.pattern), options.step)()
    if options.step in ("check", "sanitize", "test", "gpu"):
        report.close()
        if not (report.total.passed or report.total.failed):
            sys.exit(f"no test ran for {options.pattern!r}")
    sys.exit(1 if report.total.failed else 0)


if __name__ == "__main__":
    main()
