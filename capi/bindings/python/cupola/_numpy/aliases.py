"""NumPy's other names for the same things, and those of its own that involve no array."""

from numpy import (
    complexfloating,
    errstate,
    euler_gamma,
    floating,
    generic,
    get_printoptions,
    index_exp,
    inexact,
    integer,
    issubdtype,
    ndindex,
    number,
    printoptions,
    s_,
    set_printoptions,
    seterr,
    signedinteger,
    unsignedinteger,
)

from cupola import _creation, _elementwise, _manipulation, _reductions, _types
from cupola._numpy import numerics

# fmt: off
__all__ = [
    "absolute", "amax", "amin", "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2", "arctanh",
    "around", "asanyarray", "bitwise_not", "bool_", "byte", "cdouble", "complexfloating", "concatenate",
    "conjugate", "csingle", "deg2rad", "double", "errstate", "euler_gamma", "fix", "floating", "generic",
    "get_printoptions", "half", "index_exp", "inexact", "int_", "intc", "integer", "intp", "invert",
    "issubdtype", "left_shift", "long", "longlong", "mod", "ndindex", "number", "power", "printoptions",
    "rad2deg", "right_shift", "s_", "set_printoptions", "seterr", "short", "signedinteger", "single",
    "true_divide", "ubyte", "uint", "uintc", "uintp", "ulong", "unsignedinteger", "ushort",
]
# fmt: on


absolute, power, mod = _elementwise.abs, _elementwise.pow, _elementwise.remainder
true_divide, conjugate = _elementwise.divide, _elementwise.conj
around, fix = _elementwise.round, _elementwise.trunc
arcsin, arccos, arctan, arctan2 = _elementwise.asin, _elementwise.acos, _elementwise.atan, _elementwise.atan2
arcsinh, arccosh, arctanh = _elementwise.asinh, _elementwise.acosh, _elementwise.atanh
invert = _elementwise.bitwise_invert
bitwise_not = invert
left_shift, right_shift = _elementwise.bitwise_left_shift, _elementwise.bitwise_right_shift
deg2rad, rad2deg = numerics.radians, numerics.degrees
amin, amax = _reductions.min, _reductions.max
concatenate, asanyarray = _manipulation.concat, _creation.asarray

bool_, half, single, double = _types.bool, _types.float16, _types.float32, _types.float64
csingle, cdouble = _types.complex64, _types.complex128
byte, short, intc, int_, intp, long, longlong = _types.int8, _types.int16, _types.int32, *[_types.int64] * 4
ubyte, ushort, uintc, uint, uintp, ulong = _types.uint8, _types.uint16, _types.uint32, *[_types.uint64] * 3
