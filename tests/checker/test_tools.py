"""gdb and gcov on kernels."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

COMMAND = Path(os.environ["CUPOLA_TEST_BUILD"]).parent / "src/cli/cupola"

KERNEL = """__global__ void halve(int* values) {
  const int doubled = 2 * blockIdx.x + 100;
  if (threadIdx.x < 3) {
    values[blockIdx.x * 4 + threadIdx.x] = doubled;
  } else if (threadIdx.x > 9) {
    values[0] = -1;
  }
}
"""
PROGRAM = (
    KERNEL
    + """int main() {
  int* values;
  cudaMalloc(&values, 8 * sizeof(int));
  halve<<<2, 4>>>(values);
  return cudaDeviceSynchronize();
}
"""
)
SCRIPT = f"""
import sys, cupola
context = cupola.Context("host")
kernel = context.compile({KERNEL!r}, sys.argv[1:], name="halve.cu").kernel("halve")
kernel.launch(2, 4, context.buffer(cupola.int32, 8))
context.synchronize()
"""


def need(program):
    return shutil.which(program) or pytest.skip(f"this machine has no {program}")


def command_for(way, folder, flags):
    if way == "python":
        return [sys.executable, "-c", SCRIPT, *flags]
    (folder / "halve.cu").write_text(PROGRAM)
    return [COMMAND, "run", folder / "halve.cu", *flags, *(["--no-check"] if way == "unchecked" else [])]


@pytest.mark.parametrize("way", ["checked", "unchecked", "python"])
def test_gdb_shows_the_source_a_local_and_the_block(way, tmp_path):
    steps = [
        "set breakpoint pending on",
        "break halve.cu:4 if blockIdx.x == 1",
        "run",
        "print doubled",
        "print blockIdx",
    ]
    gdb = [need("gdb"), "-nx", "-batch", *(word for step in steps for word in ("-ex", step)), "--args"]
    environment = os.environ | {"CUPOLA_CACHE_DIR": str(tmp_path / "cache"), "CUPOLA_CXX": "g++"}
    for _ in "compiled", "cached":
        result = subprocess.run(
            [*gdb, *command_for(way, tmp_path, ["-G"])],
            capture_output=True,
            text=True,
            env=environment,
            timeout=120,
        )
        if "ptrace" in result.stderr:
            pytest.skip("this machine does not let gdb trace a process")
        assert "values[blockIdx.x * 4 + threadIdx.x] = doubled;" in result.stdout, (
            result.stdout + result.stderr
        )
        assert "$1 = 102" in result.stdout and "$2 = {x = 1, y = 0, z = 0}" in result.stdout


@pytest.mark.parametrize("way", ["checked", "unchecked", "python"])
def test_gcov_counts_each_thread_of_each_run(way, tmp_path):
    environment = os.environ | {"CUPOLA_COVERAGE": str(tmp_path / "counts"), "CUPOLA_CXX": "g++"}
    for _ in range(2):
        subprocess.run(command_for(way, tmp_path, []), env=environment, check=True, timeout=120)
    (counts,) = (tmp_path / "counts").glob("*.gcda")
    report = subprocess.run(
        [need("gcov"), "--json-format", "--stdout", counts], capture_output=True, check=True
    )
    (file,) = json.loads(report.stdout)["files"]
    assert Path(file["file"]).read_text().startswith(KERNEL)
    lines = {line["line_number"]: line["count"] for line in file["lines"]}
    assert (lines[2], lines[4], lines[5], lines[6]) == (16, 12, 4, 0) and max(lines) <= 8
