"""The functions of cupola.linalg."""

from typing import NamedTuple

from cupola._creation import as_array
from cupola._current import stream_of
from cupola._library import Array, ArrayLike, api


class EighResult(NamedTuple):
    """The eigenvalues in rising order, and the eigenvectors as columns."""

    eigenvalues: Array
    eigenvectors: Array


def cholesky(x: ArrayLike, /, *, upper: bool = False) -> Array:
    """The lower triangular factor of each positive definite matrix, or with `upper` its transpose."""
    array = as_array(x)
    return api.array_cholesky(array.device, array, bool(upper))


def eigh(x: ArrayLike, /) -> EighResult:
    """The eigenvalues and eigenvectors of each symmetric matrix, of which it reads the lower triangle."""
    array = as_array(x)
    stream, context = stream_of(array.device)
    return EighResult(*api.array_eigh(stream, array, (context, context)))
