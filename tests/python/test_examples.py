"""The manual's examples that have a .cu file, and check their own results."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support import quiet_output, run_python

import cupola

EXAMPLES = Path(__file__).parents[2] / "docs/examples"


@pytest.mark.parametrize("name", ["montgomery", "tensor_cores"])
def test_an_example_is_right_and_has_no_finding(name, context):
    if context.device.is_gpu and context.device.compute_major < 8:
        pytest.skip("cp.async needs sm_80")
    assert f"are right on {context.device.id}" in quiet_output(EXAMPLES / f"{name}.py", CUPOLA_CHECK=1)


def test_the_pipeline_is_reported_without_its_wait(host, tmp_path):
    source = (EXAMPLES / "tensor_cores.cu").read_text()
    (tmp_path / "hasty.cu").write_text(source.replace("cp.async.wait_group 1;", ""))
    result = run_python(
        Path(shutil.copy(EXAMPLES / "tensor_cores.py", tmp_path / "hasty.py")), CUPOLA_CHECK=1
    )
    assert "CheckFailedError" in result.stderr and "has not waited for it" in result.stderr


def test_the_transpose_through_tensor_maps_is_right(gpu):
    if gpu.device.compute_major < 9:
        pytest.skip("tensor maps need sm_90")
    assert f"are right on {gpu.device.id}" in quiet_output(EXAMPLES / "tensor_map.py")


def test_the_transpose_compiles_for_hopper_and_says_what_the_host_lacks(host):
    assert "cp.async.bulk.tensor" in run_python(EXAMPLES / "tensor_map.py").stderr.partition("needs a GPU")[2]
    try:
        binary = cupola.Binary.compile_file("sm_90", EXAMPLES / "tensor_map.cu")
    except cupola.MissingDependencyError:
        pytest.skip("NVRTC is not installed")
    assert [param.size for param in binary.kernel_signature("transpose").params] == [128, 128]


def test_rms_norm_goes_from_its_source_to_a_c_program_with_no_compiler(context, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shipped = run_python(EXAMPLES / "rms_norm/ship.py")
    assert "with blocks of" in shipped.stdout and "left out" not in shipped.stderr, shipped.stderr
    library = Path(os.environ["CUPOLA_LIBRARY"])
    flags = ["-Wall", "-Werror", f"-I{EXAMPLES.parents[1]}/include", f"-Wl,-rpath,{library.parent}"]
    subprocess.run(["cc", EXAMPLES / "rms_norm/run.c", library, *flags], check=True)
    bare = os.environ | {"CUPOLA_NVRTC": "absent", "CUPOLA_CXX": "absent", "CUPOLA_CACHE_SIZE": "0"}
    assert "15000 of 15000" in subprocess.check_output(["./a.out"], env=bare, text=True)
