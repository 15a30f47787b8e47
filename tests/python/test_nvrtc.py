"""Compiles each schedule with the real NVRTC, which needs no GPU: a fake driver stands in for one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

# The fake driver finds no kernel in a cubin, so an evaluation that compiles then fails to load.
SCRIPT = """
import numpy as np, cupola
from test_schedules import CASES, SEVERAL
for case in CASES + SEVERAL:
    _, function, shapes, dtype = case.values
    before = cupola.default_context().stats()
    try:
        result = function(cupola, *(cupola.empty(shape, dtype) for shape in shapes))
        cupola.eval(*(result if type(result) is list else [result]))
    except cupola.MissingDependencyError:
        raise SystemExit(77)
    except cupola.DriverError:
        pass
    after = cupola.default_context().stats()
    assert after.compiles + after.cache_hits > before.compiles + before.cache_hits, case.id
"""


def test_each_schedule_compiles_for_a_gpu(host):
    driver = Path(os.environ.get("CUPOLA_TEST_BUILD", ""), "backend/cuda/libfake-cuda.so")
    if not driver.exists():
        pytest.skip("the fake driver is not built")
    variables = {"CUPOLA_CUDA_DRIVER": str(driver), "CUPOLA_DEVICE": "cuda:0", "CUPOLA_PLAN_FOR": "gpu:2"}
    result = subprocess.run(
        [sys.executable, "-c", SCRIPT],
        cwd=Path(__file__).parent,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode == 77:
        pytest.skip("NVRTC is not installed")
    assert result.returncode == 0, result.stderr
