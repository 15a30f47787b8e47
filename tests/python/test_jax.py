"""Kernels as operations of JAX."""

import functools
import importlib
import os
import subprocess
import sys
from pathlib import Path

import framework_cases as cases
import numpy as np
import pytest

import cupola

# JAX would otherwise take most of a GPU that other tests are using.
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
jax = pytest.importorskip("jax", reason="JAX is not installed")
jnp = jax.numpy
operation = importlib.import_module("cupola.jax").operation


@pytest.fixture(autouse=True)
def platform(context):
    with jax.default_device(jax.devices("cuda" if context.device.is_gpu else "cpu")[0]):
        yield


@functools.cache
def made(call, plan, **options):
    return operation(cases.SOURCE, call, **options)(plan)


def test_the_example_matches_jaxs_values_and_gradients(capsys):
    cases.example("in_jax.py")["main"]()
    assert "match on" in capsys.readouterr().out


def test_it_works_by_itself_under_vmap_and_for_another_instance_of_the_template():
    scale, x = made(cases.SCALE, cases.scale), jnp.arange(6.0).reshape(2, 3)
    assert scale(x[1], factor=-1).tolist() == [-3, -4, -5]
    assert scale(np.arange(3, dtype=np.int32)).tolist() == [0, 2, 4]
    assert jax.vmap(scale)(x).tolist() == (x * 2).tolist()


def test_a_compiled_call_runs_no_python():
    compiled = jax.jit(made(cases.SCALE, cases.scale)).lower(x := jnp.ones(4)).compile()
    files = set()
    sys.setprofile(lambda frame, *_: files.add(Path(frame.f_code.co_filename).parent.name))
    try:
        y = compiled(x).block_until_ready()
    finally:
        sys.setprofile(None)
    assert y.tolist() == [2] * 4 and "cupola" not in files and "callback" not in compiled.as_text()


def test_an_input_that_the_kernel_changes_comes_back_as_a_new_array():
    total = jnp.array([100])
    odd, new_total = jax.jit(made(cases.COUNT, cases.count))(total, jnp.arange(7))
    assert (odd.tolist(), new_total.tolist(), total.tolist()) == ([3], [121], [100])


def test_a_race_is_found_on_the_cpu(host):
    with pytest.raises(Exception, match="data race"):
        made(cases.RACY, cases.racy, check=True)(jnp.arange(64.0)).block_until_ready()


def test_mistakes_are_named_while_it_traces():
    scale, x = made(cases.SCALE, cases.scale), jnp.ones(4)
    with pytest.raises(cupola.TypeMismatchError, match=r"slice of f16, but the parameter is float\*"):
        jax.jit(scale)(x.astype(jnp.float16))
    with pytest.raises(cupola.TypeMismatchError, match="factor is a float, so it must be a Python number"):
        jax.jit(scale)(x, 3.0)
    with pytest.raises(cupola.InvalidValueError, match="needs a backward kernel that writes grad_x"):
        jax.grad(lambda x: scale(x).sum())(x)


LAYOUTS = {
    "Extension decltype(XLA_FFI_Metadata_Extension::extension_base)": "type=type",
    "Version XLA_FFI_Api_Version": "major_version=major_version minor_version=minor_version",
    "Metadata XLA_FFI_Metadata": "version=api_version traits=traits",
    "MetadataExtension XLA_FFI_Metadata_Extension": "metadata=metadata",
    "Buffer XLA_FFI_Buffer": "data=data",
    "Buffers XLA_FFI_Args": "items=args",
    "Buffers XLA_FFI_Rets": "items=rets",
    "Array XLA_FFI_Array": "data=data",
    "Attributes XLA_FFI_Attrs": "items=attrs",
    "ErrorRequest XLA_FFI_Error_Create_Args": "message=message code=errc",
    "StreamRequest XLA_FFI_Stream_Get_Args": "context=ctx stream=stream",
    "OrdinalRequest XLA_FFI_DeviceOrdinal_Get_Args": "context=ctx ordinal=device_ordinal",
    "Api XLA_FFI_Api": "create_error=XLA_FFI_Error_Create get_stream=XLA_FFI_Stream_Get "
    "get_ordinal=XLA_FFI_DeviceOrdinal_Get",
    "CallFrame XLA_FFI_CallFrame": "api=api context=ctx operands=args results=rets attributes=attrs",
}


def test_the_declarations_are_jaxlibs():
    lines = ['#include "xla_api.h"', '#include "xla/ffi/api/c_api.h"', "using namespace cupola::python::xla;"]
    lines += ["static_assert(kMajorVersion == XLA_FFI_API_MAJOR && kMinorVersion <= XLA_FFI_API_MINOR);"]
    lines += ["static_assert(kMetadataExtension == XLA_FFI_Extension_Metadata);"]
    for structs, members in LAYOUTS.items():
        for pair in members.split():
            sides = [f"offsetof({a}, {b})" for a, b in zip(structs.split(), pair.split("="), strict=True)]
            lines.append(f"static_assert({' == '.join(sides)});")
    folders = [jax.ffi.include_dir(), Path(__file__).parents[2] / "capi/bindings/python/native"]
    command = ["c++", "-fsyntax-only", "-fpermissive", "-xc++", "-", *(f"-I{folder}" for folder in folders)]
    result = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
