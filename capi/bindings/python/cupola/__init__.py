"""CUDA kernels and fused arrays, on a GPU or without one.

    x = cupola.asarray(numpy_array)
    y = cupola.sum(cupola.tanh(x * 2 + 1), axis=0)  # one kernel
    y.numpy()

The array functions follow the Array API standard. `Context` is where kernels, buffers and streams start.
"""

from math import e, inf, nan, pi

from cupola import _dlpack as _dlpack
from cupola import _indexing as _indexing
from cupola import _printing as _printing
from cupola import _stream as _stream
from cupola import random
from cupola._library import version as _version
from cupola._arguments import Address, Struct, struct
from cupola._array import Array
from cupola._buffer import Slice, Buffer, Chunks
from cupola._context import Stats, MemoryStats, Context
from cupola._creation import asarray, astype, empty, zeros, ones, full, empty_like, zeros_like, ones_like, full_like, arange, linspace, eye, meshgrid
from cupola._current import current_stream, default_context
from cupola._device import DeviceInfo, device_count, device_info, type_uses, set_log_level, set_log_callback
from cupola._dlpack import from_dlpack
from cupola._elementwise import abs, negative, positive, sign, square, sqrt, reciprocal, exp, expm1, log1p, log2, log10, floor, ceil, round, trunc, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh, isnan, isinf, isfinite, signbit, logical_not, bitwise_invert, add, subtract, multiply, divide, floor_divide, remainder, pow, atan2, hypot, copysign, logaddexp, minimum, maximum, equal, not_equal, less, less_equal, greater, greater_equal, logical_and, logical_or, logical_xor, bitwise_and, bitwise_or, bitwise_xor, bitwise_left_shift, bitwise_right_shift, log, where, clip, CustomOp, unary_op, binary_op, fuse, explain
from cupola._errors import Error, InvalidValueError, InvalidHandleError, OutOfRangeError, TypeMismatchError, LimitError, NotFoundError, OutOfMemoryError, CompileError, InvalidBinaryError, NoDeviceError, MissingDependencyError, UnsupportedError, DeviceFaultError, ForkedError, DriverError, OperatingSystemError, InternalError, InvalidStateError, ExchangeError
from cupola._indexing import InvalidIndexError, take, take_along_axis
from cupola._kernel import Param, Signature, KernelInfo, Kernel
from cupola._manipulation import reshape, broadcast_to, broadcast_arrays, permute_dims, moveaxis, matrix_transpose, squeeze, expand_dims, flip, diagonal, unstack, concat, stack, roll, tril, triu
from cupola._module import Module
from cupola._pack import ScalarPack
from cupola._reductions import sum, prod, min, max, mean, var, std, all, any, argmin, argmax, count_nonzero, cumulative_sum, diff, matmul, vecdot
from cupola._stream import Event, Stream, Graph
from cupola._type_functions import FloatInfo, IntegerInfo, finfo, iinfo, result_type, can_cast, isdtype
from cupola._types import Scalar, DType, bool, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float16, bfloat16, float32, float64, flex32, tf32, float8_e4m3fn, float8_e5m2, float8_e8m0fnu, float6_e2m3fn, float6_e3m2fn, float4_e2m1fn, float4_e2m1fn_x2, opaque, dtype

__version__ = _version
__array_api_version__ = "2024.12"
newaxis = None

# fmt: off
__all__ = [
    "Address", "Array", "Buffer", "Chunks", "CompileError", "Context", "CustomOp", "DType",
    "DeviceFaultError", "DeviceInfo", "DriverError", "Error", "Event", "ExchangeError", "FloatInfo",
    "ForkedError", "Graph", "IntegerInfo", "InternalError", "InvalidBinaryError", "InvalidHandleError",
    "InvalidIndexError", "InvalidStateError", "InvalidValueError", "Kernel", "KernelInfo", "LimitError",
    "MemoryStats", "MissingDependencyError", "Module", "NoDeviceError", "NotFoundError",
    "OperatingSystemError", "OutOfMemoryError", "OutOfRangeError", "Param", "Scalar", "ScalarPack",
    "Signature", "Slice", "Stats", "Stream", "Struct", "TypeMismatchError", "UnsupportedError", "abs",
    "acos", "acosh", "add", "all", "any", "arange", "argmax", "argmin", "asarray", "asin", "asinh",
    "astype", "atan", "atan2", "atanh", "bfloat16", "binary_op", "bitwise_and", "bitwise_invert",
    "bitwise_left_shift", "bitwise_or", "bitwise_right_shift", "bitwise_xor", "bool", "broadcast_arrays",
    "broadcast_to", "can_cast", "ceil", "clip", "concat", "copysign", "cos", "cosh", "count_nonzero",
    "cumulative_sum", "current_stream", "default_context", "device_count", "device_info", "diagonal",
    "diff", "divide", "dtype", "e", "empty", "empty_like", "equal", "exp", "expand_dims", "explain",
    "expm1", "eye", "finfo", "flex32", "flip", "float4_e2m1fn", "float4_e2m1fn_x2", "float6_e2m3fn",
    "float6_e3m2fn", "float8_e4m3fn", "float8_e5m2", "float8_e8m0fnu", "float16", "float32", "float64",
    "floor", "floor_divide", "from_dlpack", "full", "full_like", "fuse", "greater", "greater_equal",
    "hypot", "iinfo", "inf", "int8", "int16", "int32", "int64", "isdtype", "isfinite", "isinf", "isnan",
    "less", "less_equal", "linspace", "log", "log1p", "log2", "log10", "logaddexp", "logical_and",
    "logical_not", "logical_or", "logical_xor", "matmul", "matrix_transpose", "max", "maximum", "mean",
    "meshgrid", "min", "minimum", "moveaxis", "multiply", "nan", "negative", "newaxis", "not_equal", "ones",
    "ones_like", "opaque", "permute_dims", "pi", "positive", "pow", "prod", "random", "reciprocal",
    "remainder", "reshape", "result_type", "roll", "round", "set_log_callback", "set_log_level", "sign",
    "signbit", "sin", "sinh", "sqrt", "square", "squeeze", "stack", "std", "struct", "subtract", "sum",
    "take", "take_along_axis", "tan", "tanh", "tf32", "tril", "triu", "trunc", "type_uses", "uint8",
    "uint16", "uint32", "uint64", "unary_op", "unstack", "var", "vecdot", "where", "zeros", "zeros_like",
]
# fmt: on
