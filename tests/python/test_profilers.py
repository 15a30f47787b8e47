"""What a profiler sees of generated kernels: their names, and with CUPOLA_KEEP_SOURCE their source."""

import os
import re
from pathlib import Path

import pytest
from support import run_python

import cupola

# The fake driver finds no kernel in a cubin, so there an evaluation that compiles then fails to load.
SCRIPT = """
import cupola
try:
    print(cupola.tanh(cupola.empty(8, cupola.float32) * 0).eval().shape)
except cupola.MissingDependencyError:
    raise SystemExit(77)
except cupola.DriverError:
    pass
"""


@pytest.mark.parametrize(
    ("function", "name"),
    [
        (lambda x: cupola.sum(cupola.tanh(x * x + x)), "fused_multiply_add_tanh_sum_f32"),
        (lambda x: x * 2 * x > 1, "fused_multiply_greater_bool"),
        (lambda x: x[::2].astype(cupola.float64), "fused_copy_f64"),
        (lambda x: cupola.cumulative_sum(-x), "fused_negative_cumulative_sum_f32"),
        (
            lambda x: cupola.floor(cupola.exp(cupola.log(cupola.sqrt(cupola.cos(cupola.sin(-x)))))),
            "fused_negative_sin_cos_sqrt_log_etc_floor_f32",
        ),
    ],
)
def test_a_kernel_is_named_for_its_operations_and_its_type(function, name):
    assert re.search(rf"\b{name}\(", function(cupola.ones(8, cupola.float32).eval()).explain())


def kept_source(tmp_path, **variables):
    """Checks that the compiled code names the file that was kept, and returns its text."""
    folder = tmp_path / "odd 'name\\ é"
    result = run_python(SCRIPT, CUPOLA_KEEP_SOURCE=folder, CUPOLA_CACHE_DIR=tmp_path / "cache", **variables)
    if result.returncode == 77:
        pytest.skip("NVRTC is not installed")
    assert result.returncode == 0, result.stderr
    (source,) = folder.glob("fused_multiply_tanh_f32-*.cu")
    (entry,) = (path for path in (tmp_path / "cache/kernels").iterdir() if path.stat().st_size > 1000)
    assert source.name.encode() in entry.read_bytes()
    assert b".debug_line" in entry.read_bytes()
    text = source.read_text()
    for header in re.findall(r"#include [<\"](.*)[>\"]", text):
        assert (folder / header).is_file()
    return text


def test_kept_source_is_what_the_line_information_points_to(tmp_path):
    assert "fused_multiply_tanh_f32(" in kept_source(tmp_path)


def test_nvrtc_points_to_it_too(tmp_path, host):
    driver = Path(os.environ.get("CUPOLA_TEST_BUILD", ""), "backend/cuda/libfake-cuda.so")
    if not driver.exists():
        pytest.skip("the fake driver is not built")
    assert "fused_multiply_tanh_f32(" in kept_source(
        tmp_path, CUPOLA_CUDA_DRIVER=driver, CUPOLA_DEVICE="cuda:0"
    )


@pytest.mark.parametrize(("name", "cause"), [("file/folder", "file/folder"), ('a"b', "has a double quote")])
def test_a_folder_that_cannot_serve_is_an_error_that_names_the_variable(tmp_path, name, cause):
    (tmp_path / "file").touch()
    result = run_python(SCRIPT, CUPOLA_KEEP_SOURCE=tmp_path / name)
    assert "CUPOLA_KEEP_SOURCE: " in result.stderr and cause in result.stderr
