"""Products of vectors, matrices and tensors."""

from collections.abc import Sequence
from typing import Any

from cupola._creation import as_array, as_arrays, as_pair, astype
from cupola._errors import InvalidValueError, TypeMismatchError
from cupola._library import Array, ArrayLike, api, one_or_many
from cupola._manipulation import diagonal, reshape
from cupola._reductions import sum
from cupola._results import scalar, stored
from cupola._types import DTypeLike

# fmt: off
__all__ = [
    "cross", "dot", "einsum", "inner", "kron", "matmul", "outer", "tensordot", "trace", "vdot", "vecdot",
]
# fmt: on


def matmul(x1: ArrayLike, x2: ArrayLike, /, out: ArrayLike = None) -> Array:
    """x1 @ x2. The last two axes are matrices, and the others broadcast."""
    return stored("matmul", as_array(x1, x2) @ as_array(x2, x1), out)


def vecdot(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Array:
    """The dot products along an axis, with the first conjugated. The other axes broadcast."""
    lhs, rhs = as_pair(x1, x2)
    return scalar(api.array_vecdot(lhs.device, lhs, rhs, axis))


def tensordot(x1: ArrayLike, x2: ArrayLike, /, axes: int | Sequence[Any] = 2) -> Array:
    """The sums of products over two lists of axes, or over so many last ones of x1 and first ones of x2."""
    lhs, rhs = as_pair(x1, x2)
    pairs = one_or_many(axes)
    if len(pairs) == 1 and pairs[0] >= 0:
        pairs = range(-pairs[0], 0), range(pairs[0])
    if len(pairs) != 2:
        raise InvalidValueError(f"tensordot: axes must be a count or two lists, not {axes}")
    return api.array_tensordot(lhs.device, lhs, rhs, *pairs)


def dot(a: ArrayLike, b: ArrayLike, out: ArrayLike = None) -> Array:
    """The sums of products over the last axis of `a`, and the only or the last but one of `b`."""
    lhs, rhs = as_pair(a, b)
    if not (lhs.ndim and rhs.ndim):
        return stored("dot", lhs * rhs, out)
    return stored("dot", lhs @ rhs if rhs.ndim <= 2 else tensordot(lhs, rhs, (-1, -2)), out)


def vdot(a: ArrayLike, b: ArrayLike, /) -> Array:
    """The dot product of all the elements, with the first conjugated."""
    return vecdot(*(reshape(each, -1) for each in as_pair(a, b)))


def inner(a: ArrayLike, b: ArrayLike, /) -> Array:
    """The sums of products over the last axis of each."""
    lhs, rhs = as_pair(a, b)
    return scalar(tensordot(lhs, rhs, (-1, -1))) if lhs.ndim and rhs.ndim else lhs * rhs


def outer(a: ArrayLike, b: ArrayLike, out: ArrayLike = None) -> Array:
    """The matrix of each element of `a` times each of `b`."""
    lhs, rhs = as_pair(a, b)
    return stored("outer", reshape(lhs, (lhs.size, 1)) * reshape(rhs, rhs.size), out)


def kron(a: ArrayLike, b: ArrayLike) -> Array:
    """The Kronecker product: a block of `b` times each element of `a`."""
    lhs, rhs = as_pair(a, b)
    rank = max(lhs.ndim, rhs.ndim)
    blocks, sizes = ((1,) * (rank - each.ndim) + each.shape for each in (lhs, rhs))
    product = reshape(lhs, [n for count in blocks for n in (count, 1)]) * reshape(
        rhs, [n for size in sizes for n in (1, size)]
    )
    return reshape(product, [count * size for count, size in zip(blocks, sizes, strict=True)])


def cross(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Array:
    """The cross products of the vectors of three elements along an axis."""
    lhs, rhs = as_pair(x1, x2)
    return api.array_cross(lhs.device, lhs, rhs, axis)


def einsum(
    subscripts: str,
    *operands: ArrayLike,
    out: ArrayLike = None,
    dtype: DTypeLike = None,
    optimize: Any = None,
) -> Array:
    """Sums of products in Einstein's notation, as in "ij,jk->ik". It always optimizes, and gives a copy."""
    if not isinstance(subscripts, str) or not operands:
        raise TypeMismatchError('einsum: it takes subscripts such as "ij,jk->ik", and then the arrays')
    arrays = [each if dtype is None else astype(each, dtype, copy=False) for each in as_arrays(operands)]
    return stored("einsum", scalar(api.array_einsum(arrays[0].device, subscripts, arrays)), out)


def trace(
    x: ArrayLike,
    /,
    offset: int = 0,
    axis1: int = 0,
    axis2: int = 1,
    dtype: DTypeLike = None,
    out: ArrayLike = None,
) -> Array:
    """The sum along a diagonal. By default it is that of the first two axes."""
    return sum(diagonal(x, offset, axis1, axis2), -1, dtype, out)
