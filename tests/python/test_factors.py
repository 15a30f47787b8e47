"""Factorizations and transforms, in each type and at the sizes between which a GPU changes its routine."""

import numpy as np
import pytest

import cupola
from cupola import linalg

TYPES = ["float32", "float64", "complex64", "complex128"]
SHAPES = [(1, 1), (5, 7, 7), (2, 40, 40), (6, 33, 20), (9, 130), (0, 3, 3), (5, 150, 150), (1100, 1030)]


@pytest.fixture(params=[(shape, dtype) for shape in SHAPES for dtype in TYPES], ids=str)
def values(request, context, rng):
    shape, dtype = request.param
    if not context.device.is_gpu and (shape, dtype) not in [
        ((5, 7, 7), "complex128"),
        ((6, 33, 20), "float32"),
    ]:
        pytest.skip("the host has one routine for all sizes")
    real = rng.normal(size=shape)
    return (real + 1j * rng.normal(size=shape) if "complex" in dtype else real).astype(dtype)


def assert_near(got, want, like):
    got, want = np.asarray(got), np.asarray(want)
    assert got.shape == want.shape
    slack = 100 * np.finfo(like.dtype).eps * max(like.shape[-2:])
    assert np.linalg.norm(got - want) <= slack * np.linalg.norm(want)


def adjoint(matrices):
    return np.conj(matrices).swapaxes(-1, -2)


def assert_orthonormal(columns, like):
    identities = np.broadcast_to(np.eye(columns.shape[-1]), columns.shape[:-2] + columns.shape[-1:] * 2)
    assert_near(adjoint(columns) @ columns, identities, like)


def test_square_matrices_are_solved_and_factored(values):
    size = values.shape[-2]
    definite = (values @ adjoint(values) / values.shape[-1] + np.eye(size)).astype(values.dtype)
    general = definite + np.tril(definite)
    assert_near(linalg.cholesky(definite), np.linalg.cholesky(definite), values)
    assert_near(linalg.solve(general, values), np.linalg.solve(general, values), values)
    assert_near(linalg.slogdet(general[..., ::-1]), np.linalg.slogdet(general[..., ::-1]), values)
    spectrum, vectors = map(np.asarray, linalg.eigh(np.tril(definite)))
    assert_near(spectrum, np.linalg.eigvalsh(definite), values)
    assert_near(linalg.eigvalsh(definite), spectrum, values)
    assert_near(definite @ vectors, vectors * spectrum[..., None, :], values)
    assert_orthonormal(vectors, values)
    if size < 100:
        spectrum, vectors = map(np.asarray, linalg.eig(general))
        assert_near(general @ vectors, vectors * spectrum[..., None, :], values)


@pytest.mark.parametrize("is_full", [False, True])
def test_any_matrices_are_factored(values, is_full):
    q, r = map(np.asarray, linalg.qr(values, "complete" if is_full else "reduced"))
    assert_near(q @ np.triu(r), values, values)
    u, s, vh = map(np.asarray, linalg.svd(values, is_full))
    assert [each.shape for each in (u, s, vh)] == [each.shape for each in np.linalg.svd(values, is_full)]
    assert_near(u[..., : s.shape[-1]] * s[..., None, :] @ vh[..., : s.shape[-1], :], values, values)
    assert_near(linalg.svdvals(values), np.linalg.svd(values, compute_uv=False), values)
    for columns in q, u, adjoint(vh):
        assert_orthonormal(columns, values)


def test_transforms_agree_with_numpy_and_leave_their_input(values):
    x = cupola.asarray(values)
    axes = (-2, -1)
    assert_near(cupola.fft.fft(x, axis=-2), np.fft.fft(values, axis=-2), values)
    assert_near(cupola.fft.ifft2(x), np.fft.ifft2(values), values)
    assert_near(cupola.fft.rfft2(cupola.real(x)), np.fft.rfft2(values.real), values)
    assert_near(cupola.fft.irfftn(x, (4, 9), axes), np.fft.irfftn(values, (4, 9), axes), values)
    np.testing.assert_array_equal(x.numpy(), values)


@pytest.mark.parametrize("function", [linalg.eigh, linalg.svd, linalg.eig])
def test_nan_is_an_error_or_nan_and_never_a_hang(function):
    try:
        assert np.isnan(function(cupola.full((3, 3), np.nan))[1].numpy()).any()
    except linalg.LinAlgError as error:
        assert "NaN" in str(error)


def test_sorts_transforms_and_solvers_replay_under_jit(rng):
    def work(xp, a, b):
        spectrum = xp.fft.irfft(xp.fft.rfft(xp.sort(b)) * 2)
        return xp.linalg.solve(a, spectrum) + abs(xp.linalg.qr(a).R[0]) + xp.histogram(b, 6)[0]

    replayed = cupola.jit(lambda a, b: work(cupola, a, b))
    for _ in range(3):
        a, b = rng.normal(size=(6, 6)), rng.normal(size=6)
        np.testing.assert_allclose(
            replayed(cupola.asarray(a), cupola.asarray(b)).numpy(), work(np, a, b), 1e-9
        )
    with pytest.raises(ValueError, match="singular"):
        replayed(cupola.zeros((6, 6)), cupola.asarray(b)).numpy()
