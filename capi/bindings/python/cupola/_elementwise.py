"""Element operations. Their operands broadcast, and any of them may be a number."""

import math
from collections.abc import Callable
from ctypes import byref
from typing import Any

from cupola import _types
from cupola._abi import Op
from cupola._array import Array, ArrayLike, adopt, as_array, operand
from cupola._creation import astype
from cupola._current import context_for, stream_of
from cupola._handle import ArrayHandle
from cupola._library import api, bare, error_for

_apply, _apply_custom = bare("array_apply"), bare("array_apply_custom")


def _run(function: Any, op: Any, values: tuple[ArrayLike, ...]) -> Array:
    first: Array | None = None
    for value in values:
        if type(value) is Array:
            first = value
            break
    stream, context = stream_of(context_for(None) if first is None else first._context)
    kept: list[Array] = []
    args = b""
    for value in values:
        args += value._arg if type(value) is Array else operand(value, first, kept)
    out = ArrayHandle()
    if status := function(stream, op, args, len(values), byref(out)):
        raise error_for(status)
    return adopt(out, context, True)


def _named(function: Any, op: Op, doc: str) -> None:
    function.__name__ = function.__qualname__ = op.name.lower()
    function.__doc__ = doc


def _unary(op: Op, doc: str) -> Callable[[ArrayLike], Array]:
    code = int(op)

    def function(x: ArrayLike, /) -> Array:
        return _run(_apply, code, (x,))

    _named(function, op, doc)
    return function


def _binary(op: Op, doc: str) -> Callable[[ArrayLike, ArrayLike], Array]:
    code = int(op)

    def function(x1: ArrayLike, x2: ArrayLike, /) -> Array:
        return _run(_apply, code, (x1, x2))

    _named(function, op, doc)
    return function


abs = _unary(Op.ABS, "The absolute value.")
negative = _unary(Op.NEGATIVE, "-x.")
positive = _unary(Op.POSITIVE, "+x, which is a copy.")
sign = _unary(Op.SIGN, "-1, 0 or 1, and NaN for NaN.")
square = _unary(Op.SQUARE, "x * x.")
sqrt = _unary(Op.SQRT, "The square root.")
reciprocal = _unary(Op.RECIPROCAL, "1 / x.")
exp = _unary(Op.EXP, "e to the power of x.")
expm1 = _unary(Op.EXPM1, "exp(x) - 1, accurate near 0.")
log1p = _unary(Op.LOG1P, "log(1 + x), accurate near 0.")
log2 = _unary(Op.LOG2, "The logarithm to base 2.")
log10 = _unary(Op.LOG10, "The logarithm to base 10.")
floor = _unary(Op.FLOOR, "Rounds down. An integer keeps its type.")
ceil = _unary(Op.CEIL, "Rounds up. An integer keeps its type.")
round = _unary(Op.ROUND, "Rounds to the nearest whole number, and a tie to the even one.")
trunc = _unary(Op.TRUNC, "Rounds toward 0. An integer keeps its type.")
sin = _unary(Op.SIN, "The sine, of radians.")
cos = _unary(Op.COS, "The cosine, of radians.")
tan = _unary(Op.TAN, "The tangent, of radians.")
asin = _unary(Op.ASIN, "The inverse sine, in radians.")
acos = _unary(Op.ACOS, "The inverse cosine, in radians.")
atan = _unary(Op.ATAN, "The inverse tangent, in radians.")
sinh = _unary(Op.SINH, "The hyperbolic sine.")
cosh = _unary(Op.COSH, "The hyperbolic cosine.")
tanh = _unary(Op.TANH, "The hyperbolic tangent.")
asinh = _unary(Op.ASINH, "The inverse hyperbolic sine.")
acosh = _unary(Op.ACOSH, "The inverse hyperbolic cosine.")
atanh = _unary(Op.ATANH, "The inverse hyperbolic tangent.")
isnan = _unary(Op.ISNAN, "Whether each element is NaN.")
isinf = _unary(Op.ISINF, "Whether each element is infinite.")
isfinite = _unary(Op.ISFINITE, "Whether each element is neither NaN nor infinite.")
signbit = _unary(Op.SIGNBIT, "Whether each element has its sign bit set.")
logical_not = _unary(Op.LOGICAL_NOT, "Whether each element is 0.")
bitwise_invert = _unary(Op.BITWISE_INVERT, "~x.")

add = _binary(Op.ADD, "x1 + x2.")
subtract = _binary(Op.SUBTRACT, "x1 - x2.")
multiply = _binary(Op.MULTIPLY, "x1 * x2.")
divide = _binary(Op.DIVIDE, "x1 / x2, which is float64 for integers.")
floor_divide = _binary(Op.FLOOR_DIVIDE, "x1 // x2. An integer over 0 gives 0.")
remainder = _binary(Op.REMAINDER, "x1 % x2, with the sign of x2. An integer over 0 gives 0.")
pow = _binary(Op.POW, "x1 ** x2.")
atan2 = _binary(Op.ATAN2, "The angle of the point (x2, x1), in radians.")
hypot = _binary(Op.HYPOT, "sqrt(x1 ** 2 + x2 ** 2), without overflow on the way.")
copysign = _binary(Op.COPYSIGN, "The magnitude of x1, with the sign of x2.")
logaddexp = _binary(Op.LOGADDEXP, "log(exp(x1) + exp(x2)), without overflow on the way.")
minimum = _binary(Op.MINIMUM, "The smaller, or NaN if either is.")
maximum = _binary(Op.MAXIMUM, "The larger, or NaN if either is.")
equal = _binary(Op.EQUAL, "x1 == x2.")
not_equal = _binary(Op.NOT_EQUAL, "x1 != x2.")
less = _binary(Op.LESS, "x1 < x2.")
less_equal = _binary(Op.LESS_EQUAL, "x1 <= x2.")
greater = _binary(Op.GREATER, "x1 > x2.")
greater_equal = _binary(Op.GREATER_EQUAL, "x1 >= x2.")
logical_and = _binary(Op.LOGICAL_AND, "Whether both are not 0.")
logical_or = _binary(Op.LOGICAL_OR, "Whether either is not 0.")
logical_xor = _binary(Op.LOGICAL_XOR, "Whether exactly one is not 0.")
bitwise_and = _binary(Op.BITWISE_AND, "x1 & x2.")
bitwise_or = _binary(Op.BITWISE_OR, "x1 | x2.")
bitwise_xor = _binary(Op.BITWISE_XOR, "x1 ^ x2.")
bitwise_left_shift = _binary(Op.BITWISE_LEFT_SHIFT, "x1 << x2. A count past the width gives 0.")
bitwise_right_shift = _binary(Op.BITWISE_RIGHT_SHIFT, "x1 >> x2, which keeps the sign.")


def log(x: ArrayLike, /, base: ArrayLike = None) -> Array:
    """The natural logarithm, or that to `base`."""
    return _run(_apply, int(Op.LOG), (x,)) if base is None else _run(_apply, int(Op.LOG_BASE), (x, base))


def where(condition: ArrayLike, x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 where the condition holds, and x2 elsewhere."""
    chosen = _run(_apply, int(Op.WHERE), (condition, x1, x2))
    chosen._is_result = False  # NumPy's is an array even with no axes
    return chosen


def _highest(x: ArrayLike) -> float:
    kind = as_array(x).dtype.kind
    return math.inf if kind == "f" else 2**64 - 1


def clip(x: ArrayLike, /, min: ArrayLike = None, max: ArrayLike = None) -> Array:
    """Keeps each element between two bounds, of which either may be None."""
    if min is None and max is None:
        return astype(x, as_array(x).dtype)
    if max is None:
        return maximum(x, min) if type(min) is not int else _run(_apply, int(Op.CLIP), (x, min, _highest(x)))
    # As its own lower bound, x has none.
    return _run(_apply, int(Op.CLIP), (x, x if min is None else min, max))


class CustomOp:
    """An element operation of your own. `unary_op` and `binary_op` make one; call it on arrays."""

    def __init__(
        self, name: str, arity: int, input: _types.DTypeLike, output: _types.DTypeLike, body: str
    ) -> None:
        self.name = name
        self._handle = api.custom_op_create(
            name, arity, _types.dtype(input)._id, _types.dtype(output)._id, body
        )

    def __call__(self, *operands: ArrayLike) -> Array:
        return _run(_apply_custom, self._handle, operands)

    def __repr__(self) -> str:
        return f"<cupola.CustomOp {self.name!r}>"


def unary_op(name: str, input: _types.DTypeLike, output: _types.DTypeLike, body: str) -> CustomOp:
    """An operation whose `body` is that of a CUDA function of `n`. It fuses like a built-in one."""
    return CustomOp(name, 1, input, output, body)


def binary_op(name: str, input: _types.DTypeLike, output: _types.DTypeLike, body: str) -> CustomOp:
    """An operation whose `body` is that of a CUDA function of `lhs` and `rhs`."""
    return CustomOp(name, 2, input, output, body)
