"""Complex numbers at their special values, in kernels and between libraries, and the special functions."""

import math
import pickle
import statistics

import numpy as np
import pytest
from support import assert_close, assert_same, counting, kernel_of

import cupola

PARTS = [0.0, -0.0, 1e-30, 0.5, -1.0, 2.0, -30.0, 1e30]
GRID = np.array([complex(real, imaginary) for real in PARTS for imaginary in PARTS])
FUNCTIONS = (
    "abs sqrt log log1p log2 exp expm1 sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh sign"
)


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_functions_agree_with_numpy_on_each_side_of_their_cuts(dtype, context):
    if dtype == "complex64" and not context.device.is_gpu:
        pytest.skip("the host runs the same code in double precision")
    values, x = GRID.astype(dtype), cupola.asarray(GRID, dtype)
    results = {name: getattr(cupola, name)(x) for name in FUNCTIONS.split()}
    cupola.eval(*results.values())
    for name, got in results.items():
        want = getattr(np, name)(values.astype(np.clongdouble)).astype(got.dtype)
        is_plain = np.isfinite(want)
        slack = 30 * np.finfo(dtype).eps
        np.testing.assert_allclose(got.numpy()[is_plain], want[is_plain], slack, 1e-15, err_msg=name)
        assert not np.isfinite(got.numpy()[~is_plain]).any(), name


def test_tanh_has_a_limit_only_along_the_real_axis():
    got = cupola.tanh(cupola.asarray([complex(40, math.inf), complex(-math.inf, math.inf)])).tolist()
    assert math.isnan(got[0].real) and got[1] == -1


def test_complex_work_fuses_with_its_sum(rng):
    values = rng.normal(size=100) + 1j * rng.normal(size=100)
    z = cupola.asarray(values)
    with counting() as counts:
        total = cupola.sum(cupola.real(z * cupola.conj(z - 1j)) / z).eval()
    assert counts.launches == 1
    assert_close(total, np.sum(np.real(values * np.conj(values - 1j)) / values), 1e-12)


@pytest.mark.parametrize(
    ("header", "name"), [("cuComplex.h", "cuFloatComplex"), ("cuda/std/complex", "cuda::std::complex<float>")]
)
def test_a_kernel_takes_complex_arrays_and_numbers(header, name):
    kernel = kernel_of(
        f"#include <{header}>\n__global__ void put({name}* out, int at, {name} z) {{ out[at] = z; }}"
    )
    out = cupola.zeros(3, cupola.complex64)
    for at, value in enumerate([1 + 2j, np.complex64(3j), cupola.complex64(4)]):
        kernel.launch(1, 1, out, at, value)
    assert out.tolist() == [1 + 2j, 3j, 4]
    with pytest.raises(TypeError, match="c128"):
        kernel.launch(1, 1, cupola.zeros(3, complex), 0, 1j)


def test_complex_arrays_cross_dlpack_and_pickles():
    shared = cupola.from_dlpack(GRID)
    assert_same(shared, GRID)
    assert np.shares_memory(np.from_dlpack(shared), GRID)
    assert_same(pickle.loads(pickle.dumps(cupola.asarray(GRID))), GRID)


def test_a_complex_number_does_not_lose_a_part_unasked():
    x, z = cupola.zeros(2), cupola.full(2, 1j)
    for slip in lambda: x.__iadd__(z), lambda: x.__setitem__(0, 1j), lambda: float(z[0]), lambda: z < z:
        with pytest.raises(cupola.TypeMismatchError):
            slip()


def bessel(order, x, sign):
    """By its series, whose terms alternate for J and not for I."""
    return sum(
        sign**k * (x / 2) ** (2 * k + order) / math.factorial(k) / math.factorial(k + order)
        for k in range(30)
    )


SPECIAL = {
    "erf": math.erf,
    "erfc": math.erfc,
    "erfcx": lambda x: math.erfc(x) * math.exp(x * x),
    "erfinv": lambda x: statistics.NormalDist().inv_cdf((x + 1) / 2) / math.sqrt(2),
    "erfcinv": lambda x: -statistics.NormalDist().inv_cdf(x / 2) / math.sqrt(2),
    "ndtr": statistics.NormalDist().cdf,
    "ndtri": statistics.NormalDist().inv_cdf,
    "gamma": math.gamma,
    "gammaln": math.lgamma,
    "j0": lambda x: bessel(0, x, -1),
    "j1": lambda x: bessel(1, x, -1),
    "i0": lambda x: bessel(0, x, 1),
    "i1": lambda x: bessel(1, x, 1),
    "sinpi": lambda x: math.sin(math.pi * x),
    "cospi": lambda x: math.cos(math.pi * x),
    "rsqrt": lambda x: x**-0.5,
    "exp10": lambda x: 10**x,
}


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_special_functions_agree_with_pythons(dtype):
    x = cupola.asarray([2**-10, 0.25, 0.625, 0.96875], dtype)
    results = {name: getattr(cupola, name)(x) for name in [*SPECIAL, "y0", "y1"]}
    cupola.eval(*results.values())
    slack = 1000 * np.finfo(dtype).eps
    for name, function in SPECIAL.items():
        np.testing.assert_allclose(
            results[name].numpy(), list(map(function, x.tolist())), slack, err_msg=name
        )
    wronskian = results["j1"] * results["y0"] - results["j0"] * results["y1"]
    assert_close(wronskian, 2 / (np.pi * x.numpy()), slack)
