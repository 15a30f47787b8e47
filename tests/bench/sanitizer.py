"""Runs each bug of tests/checker under `cupola run` and under compute-sanitizer, and counts the reports.

Usage: sanitizer.py [PATTERN...], which picks cases by name.
"""

import collections
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "checker"))
from test_cases import COMMAND, read_cases

TOOLS = ["memcheck", "racecheck", "initcheck", "synccheck"]
SECONDS_ALLOWED = 15


def row_of(case):
    kind, words = case.expected
    if kind in ("data_race", "uninitialized_read"):
        is_shared = "shared" in words or "waited" in words  # the second is a copy to shared memory
        return f"{kind}, {'shared' if is_shared else 'global'} memory"
    return kind


def cupola_reports(case):
    result = subprocess.run(
        [COMMAND, "run", "--json", case.path, "--", case.name, "bug"], capture_output=True
    )
    return any(finding["kind"] == case.expected[0] for finding in json.loads(result.stdout)["findings"])


def tool_reports(tool, program, case):
    """A warning counts. A failed API call does not, since every tool passes on a GPU's own fault as one."""
    command = ["compute-sanitizer", "--tool", tool, "--report-api-errors", "no", program, case.name, "bug"]
    result = subprocess.run(
        ["timeout", "-sKILL", str(SECONDS_ALLOWED), *command], capture_output=True, text=True
    )
    summary = re.search(r"SUMMARY: (\d+)", result.stdout)
    if summary is None:
        print(f"note: {tool} did not finish {case.name}", flush=True)
    return summary is not None and int(summary[1]) > 0


def main():
    cases = [
        case for case in read_cases() if case.sort == "BUG" and re.search("|".join(sys.argv[1:]), case.name)
    ]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:

        def build(path):
            program = Path(folder, path.stem)
            subprocess.run(["nvcc", "-w", "-arch=native", "-lineinfo", "-o", program, path], check=True)
            return path, program

        def judge(case):
            found = {tool: tool_reports(tool, programs[case.path], case) for tool in TOOLS}
            found = {"Cupola": cupola_reports(case), **found, "any tool": any(found.values())}
            print(f"{case.name}:", *(name for name in found if found[name]), flush=True)
            return {"bugs": True, **found}

        programs = dict(pool.map(build, {case.path for case in cases}))
        verdicts = list(pool.map(judge, cases))
    rows = collections.defaultdict(collections.Counter)
    for case, verdict in zip(cases, verdicts, strict=True):
        rows[row_of(case)].update(verdict)
    rows["all"] = sum(rows.values(), collections.Counter())
    print(f"\n{'':36}", *(f"{name:>10}" for name in verdicts[0]))
    for row, counts in rows.items():
        print(f"{row:36}", *(f"{counts[name]:10d}" for name in verdicts[0]))


if __name__ == "__main__":
    main()
