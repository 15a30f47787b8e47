"""Comparing whole arrays, and testing for special values."""

import math

from cupola._creation import as_array, as_pair, full
from cupola._elementwise import imag, isnan
from cupola._library import Array, ArrayLike, api
from cupola._results import scalar, stored
from cupola._type_functions import finfo, result_type

# fmt: off
__all__ = [
    "allclose", "array_equal", "isclose", "iscomplex", "isneginf", "isposinf", "isreal", "nan_to_num",
]
# fmt: on


def isclose(
    a: ArrayLike, b: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Array:
    """Whether each element of `a` is within `atol + rtol * abs(b)` of `b`."""
    lhs, rhs = as_pair(a, b)
    if type(b) in (float, complex) and type(a) not in (float, complex):
        rhs = full((), b, result_type(lhs, b), device=lhs.device)
    return scalar(api.array_isclose(lhs.device, lhs, rhs, rtol, atol, bool(equal_nan)))


def allclose(
    a: ArrayLike, b: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    """Whether `isclose` holds everywhere. The host waits for it."""
    return bool(isclose(a, b, rtol, atol, equal_nan).all())


def array_equal(a1: ArrayLike, a2: ArrayLike, equal_nan: bool = False) -> bool:
    """Whether the shapes and all the elements are equal. The host waits for it."""
    lhs, rhs = as_pair(a1, a2)
    if lhs.shape != rhs.shape:
        return False
    return bool(((lhs == rhs) | (isnan(lhs) & isnan(rhs)) if equal_nan else lhs == rhs).all())


def isposinf(x: ArrayLike) -> Array:
    """Whether each element is positive infinity."""
    return as_array(x) == math.inf


def isneginf(x: ArrayLike) -> Array:
    """Whether each element is negative infinity."""
    return as_array(x) == -math.inf


def isreal(x: ArrayLike) -> Array:
    """Whether each imaginary part is 0."""
    return imag(x) == 0


def iscomplex(x: ArrayLike) -> Array:
    """Whether each imaginary part is not 0."""
    return imag(x) != 0


def nan_to_num(
    x: ArrayLike,
    copy: bool = True,
    nan: float = 0.0,
    posinf: float | None = None,
    neginf: float | None = None,
) -> Array:
    """With numbers in place of NaN and the infinities, which become the largest finite ones by default."""
    array = as_array(x)
    largest = finfo(array).max if array.dtype.kind in "fc" else 0
    ends = largest if posinf is None else posinf, -largest if neginf is None else neginf
    return stored(
        "nan_to_num", scalar(api.array_nan_to_num(array.device, array, nan, *ends)), None if copy else array
    )
