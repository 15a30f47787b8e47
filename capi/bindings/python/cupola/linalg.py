"""Linear algebra on the square matrices in an array's last two axes, in float32 or float64.

It needs cuSOLVER on a GPU, and LAPACK on the host. A matrix that has no result raises a ValueError.
"""

from typing import NamedTuple

from cupola._array import Array, ArrayLike, adopt, as_array, call
from cupola._current import stream_of
from cupola._handle import array_handles
from cupola._library import api

__all__ = ["EighResult", "cholesky", "eigh"]


class EighResult(NamedTuple):
    """The eigenvalues in rising order, and the eigenvectors as columns."""

    eigenvalues: Array
    eigenvectors: Array


def cholesky(x: ArrayLike, /, *, upper: bool = False) -> Array:
    """The lower triangular factor of each positive definite matrix, or with `upper` its transpose."""
    array = as_array(x)
    return call(api.array_cholesky, array._context, array._handle, bool(upper))


def eigh(x: ArrayLike, /) -> EighResult:
    """The eigenvalues and eigenvectors of each symmetric matrix, of which it reads the lower triangle."""
    array = as_array(x)
    stream, context = stream_of(array._context)
    outs, results = array_handles(2)
    api.array_eigh(stream, array._handle, outs)
    return EighResult(*(adopt(result, context) for result in results))
