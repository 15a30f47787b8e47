"""NumPy's everyday names give what NumPy gives. one_liners.py has the inputs."""

import numpy as np
import pytest
from one_liners import check, each_line

import cupola


@each_line("""
m.ravel(), m.T.ravel(), m.flatten("F"), m.T.ravel("K"), m.reshape(2, 6, order="F")
m.ravel()[0] = 9; m.flatten()[1] = 8; m[:, 0].ravel()[1] = 7; m
t.transpose(), t.transpose(1, 0, 2), t.transpose((2, 0, 1)), t.swapaxes(0, -1), t[:1].squeeze()
t.diagonal(), numpy.diagonal(t, 1), t.trace(), np.trace(m, 1), np.linalg.trace(t)
m.cumsum(), m.cumprod(1), m.clip(-0.5, 0.5), m.round(2), m.dot(sq), k.round(-1)
m.fill(2); m, m.itemsize, m.item(5), m.item(1, 2), k.tobytes()
m.view(np.int64), k.view(np.uint8), z.view(float), v.view(complex)
k.view(np.int16)[0, 0] = 5; k
m.shape = 2, -1; m
m.flat[::5] = [1, 2]; m.T.flat[1] = 7; m, m.flat[3], m.flat[[1, 2]], len(m.flat)
m.sort(0); m, v.argsort(kind="stable"), i.nonzero(), v.repeat(2), v.take([1, 9], mode="clip")
isinstance(m, np.ndarray), np.ndarray((2, 3), np.float32).shape, np.zeros((2, 3), order="F").strides
np.shape(m), np.ndim(3), np.size(t, 1), np.isscalar(m.sum()), np.isscalar(m), np.iscomplexobj(z)
np.issubdtype(f.dtype, np.floating), np.finfo(np.float32).tiny, np.promote_types("i1", "u1") == np.int16
np.float32(1.5) * 2, 1 - np.int64(3), np.float32(2) * f, np.float32(k), v[np.int32(2.5)], f.dtype.type(3) < 4
m.astype(int, casting="safe")  # refused
m.shape = 5; m  # refused
""")
def test_methods_and_attributes(line):
    check(line)


@each_line("""
np.add(v, w, out=v) is v, v
np.multiply(m, 2, m); np.exp(v[:4], out=sq); m, sq
np.divide(w, v, out=np.zeros(6), where=v != 0), np.add(i, i, dtype=np.float32), np.log(w, out=w)
np.sum(m, 0, None, v[:4]); np.dot(m, sq[0], out=w[:3]); v, w
m.std(ddof=1), np.var(m, 1, ddof=1), m.max(1, initial=0.5), m.sum(where=m > 0), v[:0].min(initial=3)
m.mean(1, where=m > -0.5), m.var(where=m > 0), np.all(v > 0, where=v > 1), np.diff(m, 2), np.prod(k, 0)
np.clip(v, a_min=0, a_max=1), np.around(f, 1), np.zeros_like(k, shape=2), np.eye(2, M=3)
np.add(v, w, out=i)  # refused
np.sum(m, 0, out=v)  # refused
np.add.outer(v, i), np.maximum.reduce(m), np.add.reduce(m, None), np.maximum.accumulate(v)
np.subtract.reduce(m, 1), np.subtract.accumulate(i[:3]), np.bitwise_or.reduce(k, None)
np.logical_xor.accumulate(i > 1), np.gcd.reduce(i[:0]), np.fmax.reduce(gaps, 1, keepdims=True)
np.add.at(v, i, w); np.subtract.at(k, ([0, 0, 2], [1, 1, 3]), 2); np.maximum.at(m, [0, 0], sq[:2]); v, k, m
np.add.at(v, [6], 1); v  # refused
""")
def test_element_functions_and_reductions_take_numpys_arguments(line):
    check(line)


@each_line("""
np.array([v, w]), np.array([[v[0], 1], [2, f[3]]]), np.array(k, float, ndmin=3), np.array((1, 2.5))
a = np.array(v); a[0] = 1; np.ascontiguousarray(v)[1] = 2; v, np.copy(m.T), np.asfortranarray(m).strides
np.identity(2), np.diag(v[:2], 1), np.diag(m, -1), np.diagflat(k[0], -1), np.tri(2, 3, 1), np.vander(v, 3)
np.linspace(0, 1, 4, False, True), np.linspace(v[:2], 3, 3, axis=1), np.linspace(0, 2j, 3)
np.logspace(0, 2, 3), np.geomspace(1, 8, 4), np.hanning(4), np.fromiter(range(3), float)
np.fromfunction(lambda a, b: a + 2 * b, (2, 3)), np.indices((2, 3)), np.meshgrid(v, i[:2], sparse=True)
np.mgrid[0:2, 1:4], np.mgrid[0:1:3j], np.ogrid[:2, 0:1:3j], np.r_[f, 0, 1.5], np.r_[1:4, i], np.c_[v, w]
np.arange(2**63, 2**63 + 3, dtype=np.uint64), np.arange(1e1, dtype=np.int64), np.arange(stop=3)
i < 10**30, i == -(10**30), v < 10**30, np.greater(i, -(10**400)), k >= 2**40
np.concatenate([m, sq]), np.vstack([v, w]), np.hstack([v, 1]), np.dstack([m, m]), np.column_stack([v, i])
np.block([[m, m], [sq, sq]]), np.append(m, 1), np.delete(m, 1, 1), np.delete(v, slice(1, 3))
np.insert(v, 2, 9), np.insert(m, 1, [7, 8, 9], 1), np.insert(i, [0, 6], [8, 9])
np.split(v, 3), np.array_split(v, 4), np.hsplit(m, [1, 3]), np.vsplit(sq, 2), np.dsplit(t, 2)
np.split(v, 4)  # refused
np.pad(m, 1), np.pad(k, ((0, 1), (2, 0)), constant_values=(8, 9)), np.pad(v, (7, 2), "reflect")
np.pad(v, 2, "edge"), np.pad(v, 8, "wrap"), np.pad(v, 7, "symmetric")
np.tile(v, (2, 2)), np.repeat(m, [2, 0, 1], 0), np.repeat(v, i), np.resize(v, (2, 4))
np.repeat(v, -i)  # refused
np.rot90(m), np.rot90(t, -1, (1, 2)), np.fliplr(m), np.atleast_2d(v), np.atleast_3d(m, 1.0)
""")
def test_making_and_joining(line):
    check(line)


@each_line("""
np.where(v > 0), np.nonzero(k), np.argwhere(t > 1), np.flatnonzero(m < 0), m[m > 0], t[:, k > 1]
m[k > 1] = np.arange(8.0); t[t[:, 0, 0] > 0] *= 2; m, t
np.extract(v > 0, i), np.compress([0, 1, 1], m, 0), np.select([v > 1, v < 0], [1, w], -1)
np.choose(i % 2, [v, w]), m[np.ix_([0, 2], k[1] > 0)], sq[np.triu_indices(4, 1)], sq[np.diag_indices(4)]
np.unravel_index(t.argmax(), t.shape), np.ravel_multi_index((i % 2, i), (2, 6))
np.unravel_index(i, (2, 2))  # refused
np.put(m, [1, 7], 5); np.fill_diagonal(sq, [1, 2]); np.putmask(v, v > 0, [8, 9]); m, sq, v
np.put_along_axis(m, m.argmax(1)[:, None], 0, 1); np.copyto(v, w, where=v < 0); m, v
np.sort(odd), np.sort(k, 0), np.sort(z), np.argsort(k, None, kind="stable"), np.lexsort((w, i))
np.searchsorted(np.sort(v), [3, -9], "right"), np.digitize(v, [-2, 0, 3]), np.digitize(v, [3, 0], True)
np.unique(k, True, True, True), np.unique(odd), np.unique(i, return_counts=True)
np.unique(k, return_inverse=True, axis=0), np.partition(v, 2)[2]
np.isin(k, i), np.union1d(i, k), np.intersect1d(i, k), np.setdiff1d(i, k), np.setxor1d(i, k)
""")
def test_selecting_and_sorting(line):
    check(line)


@each_line("""
np.nansum(gaps, 0), np.nanmean(gaps), np.nanstd(gaps, 1, ddof=1), np.nanmax(gaps, 1), np.nanargmin(gaps, 0)
np.nanprod(gaps), np.nanmedian(gaps, 1), np.nanpercentile(gaps, 30), np.nancumsum(gaps, 1)
np.nanargmax(odd[:1])  # refused
np.median(k), np.median(gaps, 0), np.quantile(t, [0.1, 0.75], (0, 2), keepdims=True), np.percentile(f, 40)
np.quantile(i, 0.3, method="nearest"), np.ptp(m, 0), np.average(m, 1, w[:4], True), np.average(k)
np.quantile(v, 2)  # refused
np.cov(m), np.cov(v, w, ddof=0), np.cov(m.T, rowvar=False, aweights=w[:4]), np.corrcoef(m), np.cov(f)
np.bincount(i), np.bincount(i, w, 8), np.histogram(t), np.histogram(k, 4, (0, 8), True)
np.histogram(v, [-2, 0, 3], weights=w), np.histogram(f[:1], 2), np.histogram2d(v, w, 2)
np.bincount(k[1])  # refused
np.histogram(odd)  # refused
np.isclose(v, v + 1e-7), np.allclose(odd, odd, equal_nan=True), np.array_equal(v, w), np.isposinf(odd)
np.nan_to_num(odd), np.nan_to_num(odd, nan=1, neginf=-2), np.isreal(z), np.array_equal(odd, odd, True)
np.convolve(v, w[:3]), np.convolve(w[:2], v, "same"), np.correlate(z[:3], z[:4], "same")
np.interp(v, [-2, 0, 2], w[:3], right=9), np.gradient(m), np.gradient(v, w.cumsum(), edge_order=2)
np.trapezoid(m, dx=2), np.trapezoid(v, w), np.unwrap(v * 2), np.polyval([1, 2, 3], v), np.polyfit(v, w, 2)
np.power(w, v), np.arctan2(v, w), np.mod(i, 4), np.fabs(i), np.rint(v), np.deg2rad(i), np.sinc(v), np.cbrt(v)
np.lcm(i, 4), np.modf(v), np.divmod(k, 3), np.float_power(i, -1), np.fmod(k, 3), np.heaviside(v, 0.5)
np.nextafter(f, 9), np.ldexp(v, i), np.exp2(v), np.bitwise_count(k), np.fmin(odd, v), np.logaddexp2(v, w)
""")
def test_statistics_and_numerics(line):
    check(line)


@each_line("""
np.dot(v, w), np.dot(2, v), np.dot(m, t.mT), np.outer(v, k), np.inner(m, sq), np.vdot(z, z), np.kron(k, v[:2])
np.tensordot(t, m), np.tensordot(t, sq, (2, 0)), np.tensordot(v, w, 0), np.cross(m[:, :3], v[:3])
np.einsum("ij,jk", m, sq), np.einsum("ii", sq), np.einsum("...j,ij->i...", t, m), np.einsum("ij->j", k)
np.einsum("bij,jk,ik->b", t, sq, m), np.einsum("ii->i", sq), np.linalg.multi_dot([v[:3], m, sq, sq])
np.einsum("ij,jk", m, m)  # refused
z * z - 1 / z, abs(z), np.exp(z), np.sqrt(z), np.log(z), z**2.5, np.angle(z), z.conj(), c * 2j, f + 1j
z.sum(), c.mean(0), z.var(), z.cumsum(), z.prod(), c @ c.conj().T, z == z[::-1]
z.real = v; z.imag[1:] *= 2; z, z.real, v.imag, c.astype(complex), np.full(2, 1j), complex(z[0])
np.fft.fft(v), np.fft.ifft(z, 8, norm="ortho"), np.fft.fft2(c), np.fft.fftn(t, (3, 2), (2, 0))
np.fft.rfft(f), np.fft.irfft(z, 7), np.fft.rfftn(t), np.fft.irfft2(c), np.fft.hfft(z), np.fft.ihfft(v)
np.fft.fftfreq(5, 0.1), np.fft.rfftfreq(6), np.fft.fftshift(m), np.fft.ifftshift(m, 0)
np.fft.fft(v, 0)  # refused
np.linalg.solve(sq, v[:4]), np.linalg.solve(sq, t.mT), np.linalg.inv(c), np.linalg.det(sq)
np.linalg.cholesky(c @ c.conj().T), np.linalg.eigvalsh(sq, "U"), np.linalg.matrix_power(sq, -3)
e, u = np.linalg.eigh(sq + sq.T); e, u * e @ u.T
e, u = np.linalg.eig(c); np.sort(abs(e)), abs(c @ u - u * e).max() < 1e-4
q, r = np.linalg.qr(t); q @ r, abs(r), np.linalg.qr(m.T, "complete").Q.shape
u, s, vh = np.linalg.svd(t, full_matrices=False); s, u * s[:, None] @ vh, np.linalg.svd(c, compute_uv=False)
np.linalg.pinv(m), np.linalg.matrix_rank(k), np.linalg.lstsq(m.T, v[:4])[:2], np.linalg.cond(sq)
np.linalg.norm(t), np.linalg.norm(m, 1), np.linalg.norm(t, "nuc", (2, 0), True), np.linalg.norm(z, np.inf)
np.linalg.solve(np.ones((2, 2)), v[:2])  # refused
np.linalg.cholesky(-np.eye(2))  # refused
""")
def test_products_complex_numbers_transforms_and_factors(line):
    check(line)


@each_line("""
numpy.exp(v), numpy.where(v > 0, v, 0), numpy.dot(m, sq), numpy.concatenate([v, numpy.ones(2)])
numpy.linalg.norm(m), numpy.fft.fft(v), numpy.add.reduce(m), numpy.ones(6) * v, numpy.float32(2) - f
a = numpy.ones(6); a += v; numpy.testing.assert_allclose(v + 1, a); a.tolist()
file = io.BytesIO(); np.save(file, c.T); file.seek(0); np.load(file)
file = io.BytesIO(); np.savez(file, k, z=z); file.seek(0); read = np.load(file); read["z"], read["arr_0"]
""")
def test_numpys_own_functions_and_files(line):
    check(line)


@pytest.mark.parametrize(
    "call", [np.packbits, np.spacing, np.linalg.tensorinv, lambda x: np.add.reduceat(x, [0])]
)
def test_a_function_that_cupola_lacks_says_so(call):
    with pytest.raises(cupola.MissingFunctionError, match=r"Cupola has no numpy\..*x\.numpy\(\)"):
        call(cupola.arange(4))


def test_a_name_that_cupola_lacks_points_to_numpy():
    with pytest.raises(AttributeError, match=r"packbits.*x\.numpy\(\)"):
        cupola.packbits  # noqa: B018


def test_a_singular_matrix_raises_numpys_error_too():
    with pytest.raises(np.linalg.LinAlgError, match="singular") as caught:
        cupola.linalg.inv(cupola.zeros((2, 2)))
    assert isinstance(caught.value, cupola.linalg.LinAlgError)


def test_a_file_cannot_lose_a_type_that_numpy_lacks(tmp_path):
    with pytest.raises(TypeError, match="bfloat16"):
        cupola.save(tmp_path / "x.npy", cupola.zeros(2, cupola.bfloat16))
    assert not list(tmp_path.iterdir())
