"""The functions of cupola.linalg."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from cupola import _manipulation, _products
from cupola._creation import as_array, as_arrays, as_optional, as_pair, zeros
from cupola._errors import InvalidValueError
from cupola._library import Array, ArrayLike, Axes, api, one_or_many
from cupola._manipulation import expand_dims, matrix_transpose, moveaxis, reshape
from cupola._products import cross, matmul, tensordot, vecdot
from cupola._reductions import count_nonzero, sum
from cupola._results import scalar, several
from cupola._types import DTypeLike

# fmt: off
__all__ = [
    "EigResult", "EighResult", "LinAlgError", "QRResult", "SVDResult", "SlogdetResult", "cholesky", "cond",
    "cross", "det", "diagonal", "eig", "eigh", "eigvals", "eigvalsh", "inv", "lstsq", "matmul", "matrix_norm",
    "matrix_power", "matrix_rank", "matrix_transpose", "multi_dot", "norm", "outer", "pinv", "qr", "slogdet",
    "solve", "svd", "svdvals", "tensordot", "trace", "vecdot", "vector_norm",
]
# fmt: on

diagonal = _manipulation.diagonal


class LinAlgError(InvalidValueError, np.linalg.LinAlgError):
    """A matrix is singular, indefinite or of the wrong shape, or a method did not converge."""

    __module__ = "cupola.linalg"


class EighResult(NamedTuple):
    """The eigenvalues in rising order, and the eigenvectors as columns."""

    eigenvalues: Array
    eigenvectors: Array


class EigResult(NamedTuple):
    """The complex eigenvalues in no order, and the eigenvectors as columns."""

    eigenvalues: Array
    eigenvectors: Array


class QRResult(NamedTuple):
    """A matrix with orthonormal columns, and an upper triangular one."""

    Q: Array
    R: Array


class SlogdetResult(NamedTuple):
    """A determinant's sign, and the logarithm of its absolute value."""

    sign: Array
    logabsdet: Array


class SVDResult(NamedTuple):
    """The left singular vectors as columns, the values in falling order, and the right vectors as rows."""

    U: Array
    S: Array
    Vh: Array


def _call(function: Callable[..., Any], x: ArrayLike, *options: Any, count: int = 1) -> Any:
    array = as_array(x)
    try:
        if count == 1:
            return scalar(function(array.device, array, *options))
        return map(scalar, several(function, count, array, *options))
    except InvalidValueError as error:
        raise LinAlgError(str(error)) from None


def _is_upper(triangle: str) -> bool:
    if triangle not in ("L", "U", "l", "u"):
        raise InvalidValueError(f'UPLO must be "L" or "U", not {triangle!r}')
    return triangle in "Uu"


def cholesky(x: ArrayLike, /, *, upper: bool = False) -> Array:
    """The lower triangular factor of each positive definite matrix, or the `upper` one."""
    return _call(api.array_cholesky, x, bool(upper))


def solve(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The X for which x1 @ X is x2, which is one vector, or matrices whose batches broadcast."""
    return _call(api.array_solve, *as_pair(x1, x2))


def inv(x: ArrayLike, /) -> Array:
    """The inverse of each square matrix."""
    return _call(api.array_inv, x)


def det(x: ArrayLike, /) -> Array:
    """The determinant of each square matrix."""
    return _call(api.array_det, x)


def slogdet(x: ArrayLike, /) -> SlogdetResult:
    """Each determinant, in a form that does not overflow."""
    return SlogdetResult(*_call(api.array_slogdet, x, count=2))


def qr(x: ArrayLike, /, mode: str = "reduced") -> Any:
    """Each matrix as Q @ R. In the mode "complete" Q is square, and in the mode "r" it gives R alone."""
    if mode not in ("reduced", "complete", "r"):
        raise InvalidValueError(f'qr: mode must be "reduced", "complete" or "r", not {mode!r}')
    factors = QRResult(*_call(api.array_qr, x, mode == "complete", count=2))
    return factors.R if mode == "r" else factors


def eigh(x: ArrayLike, /, UPLO: str = "L") -> EighResult:
    """The eigenvalues and eigenvectors of each Hermitian matrix. It reads the "L"ower or "U"pper triangle."""
    return EighResult(*_call(api.array_eigh, x, _is_upper(UPLO), count=2))


def eigvalsh(x: ArrayLike, /, UPLO: str = "L") -> Array:
    """The eigenvalues alone of each Hermitian matrix."""
    return _call(api.array_eigvalsh, x, _is_upper(UPLO))


def eig(x: ArrayLike, /) -> EigResult:
    """The eigenvalues and eigenvectors of each square matrix. They are complex, whatever their values."""
    return EigResult(*_call(api.array_eig, x, count=2))


def eigvals(x: ArrayLike, /) -> Array:
    """The complex eigenvalues alone of each square matrix."""
    return eig(x).eigenvalues


def svd(x: ArrayLike, /, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False) -> Any:
    """Each matrix as (U * S) @ Vh. With `full_matrices` both are square. Without `compute_uv` it gives S."""
    return SVDResult(*_call(api.array_svd, x, bool(full_matrices), count=3)) if compute_uv else svdvals(x)


def svdvals(x: ArrayLike, /) -> Array:
    """The singular values of each matrix, in falling order."""
    return _call(api.array_svdvals, x)


def pinv(
    x: ArrayLike, /, rcond: ArrayLike = None, hermitian: bool = False, *, rtol: ArrayLike = None
) -> Array:
    """The pseudo-inverse of each matrix. Singular values count above `rtol` or `rcond` times the largest.

    By default that is the longer side times the type's epsilon.
    """
    array = as_array(x)
    return _call(api.array_pinv, array, as_optional(rcond if rtol is None else rtol, array))


def matrix_rank(
    x: ArrayLike, /, tol: ArrayLike = None, hermitian: bool = False, *, rtol: ArrayLike = None
) -> Array:
    """How many singular values of each matrix count, as for `pinv`, or else are above `tol`."""
    array = as_array(x)
    if array.ndim < 2:
        array = reshape(array, (1, array.size))
    if tol is not None:
        return count_nonzero(svdvals(array) > expand_dims(as_array(tol, array), -1), -1)
    return _call(api.array_matrix_rank, array, as_optional(rtol, array))


def lstsq(a: ArrayLike, b: ArrayLike, rcond: float | None = None) -> tuple[Array, Array, Array, Array]:
    """The least-squares solution, its sums of squared residuals, and the rank and singular values of `a`.

    As in NumPy, there are residuals only for more equations than unknowns, of full rank.
    """
    matrix, sides = as_pair(a, b)
    tolerance = None if rcond is None or rcond < 0 else as_array(rcond, matrix)
    solution, rank, values = _call(api.array_lstsq, matrix, sides, tolerance, count=3)
    if matrix.shape[0] <= matrix.shape[1] or int(rank) < matrix.shape[1]:
        return solution, zeros(0, values.dtype, device=values.device), rank, values
    return solution, reshape(sum(abs(matrix @ solution - sides) ** 2, 0), -1), rank, values


def matrix_power(x: ArrayLike, /, n: int) -> Array:
    """Each square matrix to a power. A negative one is that of its inverse."""
    return _call(api.array_matrix_power, x, n)


def vector_norm(x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2) -> Array:
    """The norm of order `ord`, which may be infinite, of the elements along the axes."""
    array = as_array(x)
    return scalar(api.array_vector_norm(array.device, array, ord, axis, bool(keepdims)))


def matrix_norm(x: ArrayLike, /, *, keepdims: bool = False, ord: float | str | None = "fro") -> Array:
    """The norm of each matrix, of order "fro" or "nuc", or of 1, 2 or infinity with either sign."""
    norms = _call(
        api.array_matrix_norm, x, "fro" if ord is None else ord if isinstance(ord, str) else f"{ord:g}"
    )
    return expand_dims(norms, (-2, -1)) if keepdims else norms


def norm(x: ArrayLike, /, ord: float | str | None = None, axis: Axes = None, keepdims: bool = False) -> Array:
    """`vector_norm` along one axis, or `matrix_norm` along two. By default it is the 2-norm of them all."""
    array = as_array(x)
    axes = tuple(range(array.ndim)) if axis is None else one_or_many(axis)
    if (ord is None and (axis is None or len(axes) == 2)) or (len(axes) == 1 and not isinstance(ord, str)):
        return vector_norm(array, axis=axes, keepdims=keepdims, ord=2 if ord is None else ord)
    if len(axes) != 2:
        raise InvalidValueError(f"norm: order {ord!r} is not one of {len(axes)} axes")
    norms = matrix_norm(moveaxis(array, axes, (-2, -1)), ord=ord)
    return expand_dims(norms, axes) if keepdims else norms


def cond(x: ArrayLike, /, p: float | str | None = None) -> Array:
    """The condition number of each matrix in the norm of order `p`, which is 2 by default."""
    if p in (None, 2, -2):
        values = svdvals(x)
        ratio = values[..., -1] / values[..., 0] if p == -2 else values[..., 0] / values[..., -1]
        return api.apply(api.OP_WHERE, values[..., 0] == 0, math.inf, ratio)
    return matrix_norm(x, ord=p) * matrix_norm(inv(x), ord=p)


def multi_dot(arrays: Sequence[ArrayLike], /) -> Array:
    """The product of a chain of matrices, with the cheapest pair first. Either end may be a vector."""
    chain = as_arrays(arrays)
    if len(chain) < 2:
        raise InvalidValueError("multi_dot: it needs at least two arrays")
    while len(chain) > 1:
        sizes = [
            left.size // max(left.shape[-1], 1) * right.size for left, right in itertools.pairwise(chain)
        ]
        first = sizes.index(min(sizes))
        chain[first : first + 2] = [chain[first] @ chain[first + 1]]
    return chain[0]


def outer(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The outer product of two vectors."""
    lhs, rhs = as_pair(x1, x2)
    if lhs.ndim != 1 or rhs.ndim != 1:
        raise InvalidValueError(f"outer: it takes vectors, but got shapes {lhs.shape} and {rhs.shape}")
    return _products.outer(lhs, rhs)


def trace(x: ArrayLike, /, *, offset: int = 0, dtype: DTypeLike = None) -> Array:
    """The sum along a diagonal of each matrix."""
    return _products.trace(x, offset, -2, -1, dtype)
