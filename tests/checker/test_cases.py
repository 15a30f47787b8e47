"""Each kind of bug, its corrected twin, and correct programs, under `cupola run` with both compilers."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

HERE = Path(__file__).parent
COMMAND = Path(os.environ["CUPOLA_TEST_BUILD"]).parent / "src/cli/cupola"


@dataclass
class Case:
    sort: str
    name: str
    path: Path
    expected: list
    lines: set


def read_cases():
    cases = []
    for path in sorted(HERE.glob("*.cu")):
        text = path.read_text()
        for found in re.finditer(
            r"^(BUG|WARNING|CORRECT)\((\w+), \d+, \d+, \d+,\s+(.*?)\) \{.*?\}\n(?=\n\S|\Z)", text, re.M | re.S
        ):
            first = text.count("\n", 0, found.start()) + 1
            lines = {first + i for i, line in enumerate(found[0].splitlines()) if line.endswith("// here")}
            expected = [part.strip().strip('"') for part in found[3].split(",", 1)]
            cases.append(Case(found[1], found[2], path, expected, lines))
    return cases


def cases_of(*sorts):
    return pytest.mark.parametrize(
        "case", [case for case in read_cases() if case.sort in sorts], ids=lambda case: case.name
    )


@pytest.fixture(params=["g++", "clang++"])
def run(request):
    compiler = shutil.which(request.param) or shutil.which(request.param + "-19")
    if compiler is None:
        pytest.skip(f"this machine has no {request.param}")

    def run_case(case, form, threads=4):
        if (request.param, case.name, form) == ("clang++", "misaligned_vector", "bug"):
            pytest.skip("Clang does not check the alignment of a struct that is copied whole")
        result = subprocess.run(
            [COMMAND, "run", "--json", case.path, "--", case.name, form],
            capture_output=True,
            text=True,
            env=os.environ | {"CUPOLA_CXX": compiler, "CUPOLA_THREADS": str(threads)},
            timeout=300,
        )
        report = json.loads(result.stdout)
        assert report.get("exit_code") == 0, (report, result.stderr)
        return result.returncode, report["findings"], result.stderr

    return run_case


def test_each_case_is_read():
    declared = sum(
        len(re.findall(r"^(?:BUG|WARNING|CORRECT)\(", path.read_text(), re.M)) for path in HERE.glob("*.cu")
    )
    assert len(read_cases()) == declared > 0


@cases_of("BUG", "WARNING")
def test_a_bug_is_found_at_its_lines(run, case):
    code, findings, _ = run(case, "bug")
    kind, words = case.expected
    is_warning = case.sort == "WARNING"
    found = [each for each in findings if each["kind"] == kind and each["is_warning"] == is_warning]
    assert len(found) == 1 and words in found[0]["text"], findings
    assert not case.lines or {place["line"] for place in found[0]["places"]} == case.lines, found
    assert code == (0 if is_warning else 1)
    assert run(case, "bug", threads=1)[1] == findings


@cases_of("BUG", "WARNING")
def test_its_corrected_twin_has_no_finding(run, case):
    code, findings, output = run(case, "fixed")
    assert (code, findings) == (0, []) and "cudaSuccess" in output


@cases_of("CORRECT")
def test_a_correct_program_has_no_finding(run, case):
    code, findings, output = run(case, "fixed")
    assert (code, findings) == (0, [])
    assert f"cudaSuccess, out[0] = {case.expected[0]}\n" in output and output.count("once") <= 1
