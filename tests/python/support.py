"""What the tests share."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np

import cupola

INTEGERS = [np.dtype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8)]
FLOATS = [np.dtype(f"f{size}") for size in (2, 4, 8)]
TYPES = [np.dtype(bool), *INTEGERS, *FLOATS]


def target_of(device):
    """What a bundle or a cubin must be compiled for, to run there."""
    return f"sm_{device.compute_major}{device.compute_minor}" if device.is_gpu else "host"


def assert_same(got, want):
    want = np.asarray(want)
    assert (got.shape, got.dtype.name) == (want.shape, want.dtype.name)
    np.testing.assert_array_equal(got.numpy(), want)


def assert_close(got, want, rtol=1e-5, atol=1e-5):
    assert got.shape == np.shape(want)
    np.testing.assert_allclose(got.numpy(), want, rtol=rtol, atol=atol)


def edge_values(dtype):
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        values = [0, 1, 2, 3, 7, 8, 31, 32, 63, 64, 100, high - 1, high, -1, -2, -7, low + 1, low]
        return np.array([value for value in values if value >= low], dtype)
    info = np.finfo(dtype)
    sizes = [0, info.smallest_subnormal, info.tiny, 0.1, 0.5, 1, 1.5, 2, 2.5, 3, 7.25, 100, info.max, np.inf]
    return np.array([*sizes, *(-size for size in sizes), -0.0, np.nan], dtype)


@contextlib.contextmanager
def counting(context=None):
    """Gives the launches and the kernels built, by a compiler or from its cache, once the block has ended."""
    context = context or cupola.default_context()
    counts, before = SimpleNamespace(), context.stats()
    yield counts
    after = context.stats()
    counts.launches = after.launches - before.launches
    counts.builds = after.compiles + after.cache_hits - before.compiles - before.cache_hits


def planned_for(multiprocessors):
    """A context of the default device, which plans for a GPU of that size."""
    with mock.patch.dict(os.environ, CUPOLA_PLAN_FOR=f"gpu:{multiprocessors}"):
        return cupola.Context()


def kernel_of(source, context=None):
    """The one kernel of a source."""
    module = (context or cupola.default_context()).compile(source)
    (name,) = module.kernel_names
    return module.kernel(name)


def summary(array):
    return array.explain().partition("\n\n")[0]


def run_python(script, **variables):
    """In a session of its own, so that a signal to its process group reaches nothing else."""
    environment = os.environ | {"PYTHONPATH": str(Path(cupola.__file__).parent.parent)} | variables
    return subprocess.run(
        [sys.executable, *([script] if isinstance(script, Path) else ["-c", script])],
        env={name: str(value) for name, value in environment.items() if value is not None},
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
        start_new_session=True,
    )


def quiet_output(script, **variables):
    result = run_python(script, **variables)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout
