"""Arithmetic that is a few element functions, and sampled functions of one variable."""

import math
from typing import Any

from cupola import _elementwise, _linalg, _types
from cupola._creation import as_array, as_arrays, as_optional, as_pair, astype, zeros_like
from cupola._errors import TypeMismatchError
from cupola._library import Array, ArrayLike, Axes, api, one_or_many
from cupola._manipulation import moveaxis
from cupola._numpy.building import vander
from cupola._numpy.shapes import atleast_1d
from cupola._reductions import cumulative_sum, diff
from cupola._results import scalar
from cupola._type_functions import result_type

# fmt: off
__all__ = [
    "convolve", "correlate", "degrees", "divmod", "fabs", "float_power", "gradient", "interp", "lcm",
    "logaddexp2", "modf", "polyfit", "polyval", "radians", "rint", "sinc", "trapezoid", "unwrap",
]
# fmt: on


def _as_float(x: ArrayLike) -> Array:
    """In the type that `sqrt` would give."""
    array = as_array(x)
    return array if array.dtype.kind in "fc" else array.astype(_elementwise.sqrt(array).dtype)


def fabs(x: ArrayLike, /, out: ArrayLike = None) -> Array:
    """The absolute value, as a float."""
    return _elementwise.abs(_as_float(x), out)


def rint(x: ArrayLike, /, out: ArrayLike = None) -> Array:
    """`round`, as a float."""
    return _elementwise.round(_as_float(x), out=out)


def radians(x: ArrayLike, /, out: ArrayLike = None) -> Array:
    """Degrees as radians."""
    return _elementwise.multiply(_as_float(x), math.pi / 180, out)


def degrees(x: ArrayLike, /, out: ArrayLike = None) -> Array:
    """Radians as degrees."""
    return _elementwise.multiply(_as_float(x), 180 / math.pi, out)


def sinc(x: ArrayLike) -> Array:
    """The sine of pi times the value, over pi times the value."""
    angles = as_array(x) * math.pi
    return _elementwise.where(angles == 0, 1, _elementwise.sin(angles) / angles)


def float_power(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`pow` in double precision."""
    base, exponent = as_pair(x1, x2)
    return astype(base, result_type(base, _types.float64)) ** exponent


def logaddexp2(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`logaddexp` in base 2."""
    scaled = ((x if type(x) in (int, float) else _as_float(x)) * math.log(2) for x in (x1, x2))
    return _elementwise.logaddexp(*scaled) / math.log(2)


def lcm(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The least common multiple."""
    return abs(_elementwise.floor_divide(x1, _elementwise.gcd(x1, x2)) * x2)


def divmod(x1: ArrayLike, x2: ArrayLike, /) -> tuple[Array, Array]:
    """`floor_divide` and `remainder`."""
    return _elementwise.floor_divide(x1, x2), _elementwise.remainder(x1, x2)


def modf(x: ArrayLike, /) -> tuple[Array, Array]:
    """The fraction and the whole part, each with the value's sign."""
    values = _as_float(x)
    whole = _elementwise.trunc(values)
    return _elementwise.copysign(
        _elementwise.where(_elementwise.isinf(values), 0, values - whole), values
    ), whole


def convolve(a: ArrayLike, v: ArrayLike, mode: str = "full") -> Array:
    """The convolution of two vectors: "full", of the "same" length as the longer, or only where "valid"."""
    lhs, rhs = atleast_1d(a, v)
    return api.array_convolve(lhs.device, lhs, rhs, mode)


def correlate(a: ArrayLike, v: ArrayLike, mode: str = "valid") -> Array:
    """The cross-correlation of two vectors. The modes are those of `convolve`."""
    lhs, rhs = atleast_1d(a, v)
    if len(lhs) < len(rhs):
        return convolve(_elementwise.conj(rhs), lhs[::-1], mode)[::-1]
    return convolve(lhs, _elementwise.conj(rhs)[::-1], mode)


def interp(
    x: ArrayLike, xp: ArrayLike, fp: ArrayLike, left: ArrayLike = None, right: ArrayLike = None
) -> Array:
    """The broken line through the values `fp` at the rising points `xp`, and `left` or `right` outside."""
    places, points, values = as_arrays((x, xp, fp))
    outside = as_optional(left, places), as_optional(right, places)
    return scalar(api.array_interp(places.device, places, points, values, *outside))


def gradient(f: ArrayLike, *varargs: ArrayLike, axis: Axes = None, edge_order: int = 1) -> Any:
    """The slope along each axis, by central differences. Each may have a step, or a vector of coordinates."""
    array = as_array(f)
    axes = tuple(range(array.ndim)) if axis is None else one_or_many(axis)
    spacings = (varargs or (1.0,)) * (len(axes) if len(varargs) <= 1 else 1)
    if len(spacings) != len(axes):
        raise TypeMismatchError(f"gradient: {len(varargs)} spacings do not suit {len(axes)} axes")
    slopes = tuple(
        api.array_gradient(array.device, array, as_array(spacing, array), own, edge_order)
        for spacing, own in zip(spacings, axes, strict=True)
    )
    return slopes[0] if len(slopes) == 1 else slopes


def trapezoid(y: ArrayLike, x: ArrayLike = None, dx: float = 1.0, axis: int = -1) -> Array:
    """The integral along an axis by the trapezoidal rule, at the points `x` or with steps of `dx`."""
    values = moveaxis(as_array(y, x), axis, -1)
    points = as_optional(x, values)
    steps = dx if points is None else diff(points if points.ndim == 1 else moveaxis(points, axis, -1))
    return (steps * (values[..., 1:] + values[..., :-1]) / 2).sum(-1)


def unwrap(
    p: ArrayLike, discont: float | None = None, axis: int = -1, *, period: float = 2 * math.pi
) -> Array:
    """With whole periods added, so that no step along an axis exceeds both half of one and `discont`."""
    values = moveaxis(p, axis, -1) * 1.0
    steps, half = diff(values), period / 2
    wrapped = (steps + half) % period - half
    wrapped = _elementwise.where((wrapped == -half) & (steps > 0), half, wrapped)
    jumps = _elementwise.where(abs(steps) < (half if discont is None else discont), 0, wrapped - steps)
    return moveaxis(values + cumulative_sum(jumps, -1, include_initial=True), -1, axis)


def polyval(p: ArrayLike, x: ArrayLike) -> Array:
    """The polynomial's value at each element. The coefficient of the highest power comes first."""
    coefficients, places = as_pair(p, x)
    values = zeros_like(places)
    for coefficient in coefficients:
        values = values * places + coefficient
    return values


def polyfit(
    x: ArrayLike, y: ArrayLike, deg: int, rcond: float | None = None, *, w: ArrayLike = None
) -> Array:
    """The coefficients of the least-squares polynomial of that degree. `w` weighs the residuals."""
    places, values = (part * 1.0 for part in as_pair(x, y))
    powers = vander(places, deg + 1)
    if w is not None:
        powers, values = (powers.T * w).T, (values.T * w).T
    lengths = _linalg.vector_norm(powers, axis=0)
    return (_linalg.lstsq(powers / lengths, values, rcond)[0].T / lengths).T
