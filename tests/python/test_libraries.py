"""Work that a device's libraries do: factorizations, and products with their epilogues."""

import numpy as np
import pytest
from support import assert_close, assert_same, counting, quiet_output, summary

import cupola


def positive_definite(rng, shape, dtype):
    a = rng.normal(size=shape)
    return (a @ a.mT + shape[-1] * np.eye(shape[-1])).astype(dtype)


@pytest.mark.parametrize(("shape", "dtype"), [((1, 1), "f8"), ((70, 70), "f8"), ((2, 3, 5, 5), "f4")])
def test_factorizations_are_numpys_and_read_one_triangle(shape, dtype, rng):
    a = positive_definite(rng, shape, dtype)
    lower, tolerance = cupola.asarray(np.tril(a)), 200 * np.finfo(dtype).eps * shape[-1]
    factor = cupola.linalg.cholesky(lower)
    assert factor.dtype == dtype
    assert_close(factor, np.linalg.cholesky(a), tolerance, tolerance)
    assert_close(cupola.linalg.cholesky(lower.mT, upper=True), np.linalg.cholesky(a).mT, tolerance, tolerance)
    values, vectors = cupola.linalg.eigh(lower)
    assert_close(values, np.linalg.eigvalsh(a), tolerance, tolerance)
    v = vectors.numpy()
    np.testing.assert_allclose(v * values.numpy()[..., None, :] @ v.mT, a, tolerance, tolerance)


def test_a_routine_runs_once_and_its_results_fuse_with_their_readers():
    a = cupola.asarray([[2, 0], [1, 2]])
    values, vectors = cupola.linalg.eigh(a)
    a[...] = 0
    squares = vectors * vectors + values
    assert summary(squares).startswith("1 kernel") and "syevd" not in summary(squares)
    assert_close(squares, [[1.5, 3.5], [1.5, 3.5]])


def test_a_matrix_with_no_factor_is_refused_at_once():
    with pytest.raises(ValueError, match="not positive definite, from its leading minor of order 2"):
        cupola.linalg.cholesky([np.eye(2), [[1, 0], [2, 1]], np.eye(2)])
    with pytest.raises(ValueError, match=r"eigh: shape \(2, 3\) is not of square matrices"):
        cupola.linalg.eigh(np.ones((2, 3)))
    with pytest.raises(TypeError, match="cholesky: cannot take f16"):
        cupola.linalg.cholesky(np.ones((2, 2), "f2"))
    assert cupola.linalg.eigh(np.ones((3, 0, 0))).eigenvalues.shape == (3, 0)


def test_each_replay_of_a_factorization_has_its_own_status(context):
    a, stream = cupola.asarray([[4.0, 0], [2, 10]]), context.stream()
    with stream.capture() as graph:
        factor = cupola.linalg.cholesky(a)
        with pytest.raises(cupola.InvalidStateError, match="cannot record eigh"):
            cupola.linalg.eigh(a)
    for corner in 10, 0, 10:
        a[1, 1] = corner
        graph.replay()
        if corner:
            assert factor.tolist() == [[2, 0], [1, 3]]
            continue
        with pytest.raises(ValueError, match="not positive definite"):
            factor.numpy()


def test_a_missing_library_disables_only_its_functions():
    script = """
import cupola
try:
    cupola.linalg.cholesky([[1.0]])
except cupola.MissingDependencyError as error:
    print(error)
print(cupola.asarray([2]).tolist())
"""
    output = quiet_output(script, CUPOLA_LAPACK="/nowhere.so", CUPOLA_CUSOLVER="/nowhere.so")
    assert "install" in output and "/nowhere.so" in output and output.endswith("[2]\n")


def scale_and_add(xp, a, b, c):
    c[...] = 1.5 * (a @ b) + 0.25 * c
    return c


def accumulate_into_part(xp, a, b, c):
    c[..., 1:, 2:] -= a[..., 1:, :] @ b[:, 2:]
    return c


def overwrite_a_factor(xp, a, b, c):
    c[...] = c @ b[:24, :] + c
    return c


# With the launches that each takes where cuBLASLt multiplies.
EPILOGUES = {
    "bias": (1, lambda xp, a, b, c: a @ b + b[0]),
    "bias and relu": (1, lambda xp, a, b, c: xp.maximum(b[0] + a @ b, 0)),
    "scaled": (1, lambda xp, a, b, c: c - (a @ b) * 2),
    "in place": (1, scale_and_add),
    "into a part": (None, accumulate_into_part),
    "over a factor": (2, overwrite_a_factor),
    "scaled bias": (2, lambda xp, a, b, c: a @ b - b[0]),
    "column": (2, lambda xp, a, b, c: a @ b + a[..., :1]),
    "zero scale": (None, lambda xp, a, b, c: a @ b + 0 * c),
    "zero product": (2, lambda xp, a, b, c: 0 * (a @ b) + c),
}


@pytest.mark.parametrize("name", EPILOGUES)
@pytest.mark.parametrize(("dtype", "batch"), [("f4", ()), ("f8", (3,))])
def test_a_products_epilogue_gives_numpys_result_with_its_nans(name, dtype, batch, context, rng):
    if batch and not context.device.is_gpu:
        pytest.skip("only a GPU's library tells batches apart")
    launches, function = EPILOGUES[name]
    given = [
        rng.integers(-4, 5, shape).astype(dtype) for shape in [(*batch, 40, 32), (32, 24), (*batch, 40, 24)]
    ]
    given[0][..., 3, 3] = given[2][..., 5, 5] = np.nan
    arrays = [cupola.asarray(each) for each in given]
    with counting() as counts:
        result = function(cupola, *arrays).eval()
    assert_same(result, function(np, *given))
    assert not context.device.is_gpu or launches in (None, counts.launches)


def test_many_vectors_times_one_matrix_are_one_product(rng):
    rows, matrix = rng.integers(-4, 5, (5, 7, 1, 16)).astype("f4"), rng.integers(-4, 5, (16, 16)).astype("f4")
    x, m = cupola.asarray(rows), cupola.asarray(matrix)
    for got, want in (x @ m, rows @ matrix), (m @ x.mT, matrix @ rows.mT):
        assert "loops (35, 16), inner loops (16,)" in summary(got)
        assert_same(got, want)
