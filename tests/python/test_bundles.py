"""Bundles: what loads from one, what is refused, and that those of earlier releases still run."""

import os
import struct
from pathlib import Path

import numpy as np
import pytest
from support import quiet_output, run_python, target_of

import cupola

STORED = Path(__file__).parents[1] / "cli/bundles"
SOURCE = 'extern "C" __global__ void set(float* x, int value) { *x = value; }'


@pytest.fixture
def nvrtc():
    try:
        cupola.dependency_info("nvrtc")
    except cupola.MissingDependencyError:
        pytest.skip("NVRTC is not installed")


def check_module(module):
    assert module.kernel_names == ["gather<3>", "shift"] and module.resolve_type("T") == cupola.int16
    shift, x = module.kernel("shift"), cupola.arange(4, dtype=cupola.int16)
    assert str(shift.signature) == "shift(short*, Step)"
    shift.launch(1, 4, x, cupola.struct(np.int16(5), np.float64(2)))
    with pytest.raises(cupola.TypeMismatchError, match="Step has i16"):
        shift.launch(1, 4, x, cupola.struct(np.uint16(5), np.float64(2)))
    out = cupola.empty(64, cupola.int32)
    module.kernel("gather<3>").launch(1, 64, out, shared_bytes=256)
    assert x.numpy().tolist() == [5, 7, 9, 11]
    assert out.numpy().tolist() == [3 * (63 - (i ^ 1)) + 232 for i in range(64)]
    assert module.variable("blocks_done").numpy().tolist() == [1]


def test_a_stored_bundle_runs_with_no_compiler(context):
    path = STORED / "format-1.cupola"
    if not context.device.is_gpu and cupola.Binary.bundle(["host"], "").targets != ["host_x86_64_v3"]:
        pytest.skip("it has no code for this processor")
    check_module(context.load_file(path))
    script = f"""import cupola
context = cupola.default_context()
x = context.buffer(cupola.int16, 1).upload([3])
context.load_file({str(path)!r}).kernel("shift").launch(1, 1, x, bytes(16))
print(x.numpy(), context.stats().compiles)"""
    assert quiet_output(script, CUPOLA_CXX="absent", CUPOLA_NVRTC="absent").strip() == "[0] 0"


def test_a_new_bundle_runs_from_bytes_with_padding(context):
    target, options = target_of(context.device), {"types": {"T": "i16"}, "instantiate": ["gather<3>"]}
    check_module(
        context.load(cupola.Binary.bundle([target], STORED / "kernels.cu", **options).image + bytes(3))
    )


def test_damage_and_a_newer_format_are_named(context):
    image = (STORED / "format-1.cupola").read_bytes()
    for bad, message in [
        (image[:20], "truncated"),
        (image[:-1], "truncated"),
        (image[:500] + bytes([image[500] ^ 1]) + image[501:], "checksum does not match"),
        (image[:8] + struct.pack("<Q", 2) + image[16:], "format 2.* needs a newer Cupola"),
    ]:
        for read in context.load, cupola.Binary.open_bundle:
            with pytest.raises(cupola.InvalidBinaryError, match=message):
                read(bad)


def test_the_host_refuses_a_bundle_with_no_code_for_it_and_one_that_it_cannot_check(host, nvrtc):
    with pytest.raises(cupola.InvalidBinaryError, match=r"no code for host.*it has: sm_80, compute_80"):
        host.load(cupola.Binary.bundle(["sm_80"], SOURCE).image)
    with pytest.raises(cupola.UnsupportedError, match="cannot check a bundle's code"):
        cupola.Context("host", check=True).load_file(STORED / "format-1.cupola")


@pytest.mark.parametrize(
    ("targets", "has", "outcome"),
    [
        (["sm_80", "sm_86", "sm_80"], ["sm_80", "sm_86", "compute_86"], "set(float*, int)"),
        (["sm_90a", "sm_80"], ["sm_90a", "sm_80", "compute_80"], "module has no kernel"),
        (["sm_100"], ["sm_100", "compute_100"], "no code for cuda:0, which is sm_90"),
    ],
)
def test_a_gpu_takes_its_cubin_or_else_older_ptx(host, nvrtc, tmp_path, targets, has, outcome):
    """The fake driver is an sm_90 that finds kernels in PTX, and none in a cubin."""
    driver = Path(os.environ.get("CUPOLA_TEST_BUILD", ""), "backend/cuda/libfake-cuda.so")
    if not driver.exists() or int(cupola.dependency_info("nvrtc").version.partition(".")[0]) < 13:
        pytest.skip("it needs the fake driver, and an NVRTC that knows sm_100")
    bundle = cupola.Binary.bundle(targets, SOURCE)
    assert bundle.targets == has and str(bundle.kernel_signature("set")) == "set(float*, int)"
    bundle.save(path := tmp_path / "set.cupola")
    script = (
        f"import cupola; print(cupola.Context('cuda:0').load_file({str(path)!r}).kernel('set').signature)"
    )
    result = run_python(script, CUPOLA_CUDA_DRIVER=driver, CUPOLA_NVRTC="absent")
    assert outcome in result.stdout + result.stderr
