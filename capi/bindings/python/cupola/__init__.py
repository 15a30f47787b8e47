"""CUDA kernels and fused arrays, on a GPU or without one.

    x = cupola.asarray(numpy_array)
    y = cupola.sum(cupola.tanh(x * 2 + 1), axis=0)  # one kernel
    y.numpy()

The array functions follow the Array API standard. `Context` is where kernels, buffers and streams start.
"""

from math import e, inf, nan, pi

from cupola import linalg, random
from cupola._arguments import Address, Struct, struct
from cupola._array import Array
from cupola._benchmark import Timing, benchmark
from cupola._binary import Binary
from cupola._buffer import Buffer, Chunks, Slice
from cupola._context import Context, MemoryStats, Stats
from cupola._creation import (
    arange,
    asarray,
    astype,
    empty,
    empty_like,
    eye,
    full,
    full_like,
    linspace,
    meshgrid,
    ones,
    ones_like,
    zeros,
    zeros_like,
)
from cupola._defaults import current_stream, default_context
from cupola._device import DeviceInfo, device_count, device_info, set_log_callback, set_log_level, type_uses
from cupola._dlpack import from_dlpack
from cupola._elementwise import CustomOp, binary_op, clip, log, unary_op, where
from cupola._errors import (
    CheckFailedError,
    CompileError,
    DeviceFaultError,
    DriverError,
    Error,
    ExchangeError,
    ForkedError,
    InternalError,
    InvalidBinaryError,
    InvalidHandleError,
    InvalidIndexError,
    InvalidStateError,
    InvalidValueError,
    LimitError,
    MissingDependencyError,
    NeedsCopyError,
    NoDeviceError,
    NoSuchFileError,
    NotFoundError,
    OperatingSystemError,
    OutOfMemoryError,
    OutOfRangeError,
    TypeMismatchError,
    UnsupportedError,
    UnsupportedTensorError,
)
from cupola._evaluation import eval, fuse
from cupola._findings import Finding, Place
from cupola._indexing import take, take_along_axis
from cupola._installation import CacheInfo, DependencyInfo, cache_info, clear_cache, dependency_info
from cupola._jit import jit
from cupola._kernel import Kernel, KernelInfo, Param, Signature
from cupola._loader import version as _version
from cupola._manipulation import (
    broadcast_arrays,
    broadcast_to,
    concat,
    diagonal,
    expand_dims,
    flip,
    matrix_transpose,
    moveaxis,
    permute_dims,
    reshape,
    roll,
    squeeze,
    stack,
    tril,
    triu,
    unstack,
)
from cupola._module import Module
from cupola._pack import ScalarPack
from cupola._reductions import (
    all,
    any,
    argmax,
    argmin,
    count_nonzero,
    cumulative_max,
    cumulative_min,
    cumulative_prod,
    cumulative_sum,
    diff,
    matmul,
    max,
    mean,
    min,
    prod,
    std,
    sum,
    var,
    vecdot,
)
from cupola._stream import Event, Graph, Stream
from cupola._type_functions import FloatInfo, IntegerInfo, can_cast, finfo, iinfo, isdtype, result_type
from cupola._types import (
    DType,
    Scalar,
    bfloat16,
    bool,
    dtype,
    flex32,
    float4_e2m1fn,
    float4_e2m1fn_x2,
    float6_e2m3fn,
    float6_e3m2fn,
    float8_e4m3fn,
    float8_e5m2,
    float8_e8m0fnu,
    float16,
    float32,
    float64,
    int8,
    int16,
    int32,
    int64,
    opaque,
    tf32,
    uint8,
    uint16,
    uint32,
    uint64,
)

__version__ = _version
__array_api_version__ = "2024.12"
newaxis = None

# fmt: off
__all__ = [
    "Address", "Array", "Binary", "Buffer", "CacheInfo", "CheckFailedError", "Chunks", "CompileError",
    "Context", "CustomOp", "DType", "DependencyInfo", "DeviceFaultError", "DeviceInfo", "DriverError",
    "Error", "Event", "ExchangeError", "Finding", "FloatInfo", "ForkedError", "Graph", "IntegerInfo",
    "InternalError", "InvalidBinaryError", "InvalidHandleError", "InvalidIndexError", "InvalidStateError",
    "InvalidValueError", "Kernel", "KernelInfo", "LimitError", "MemoryStats", "MissingDependencyError",
    "Module", "NeedsCopyError", "NoDeviceError", "NoSuchFileError", "NotFoundError", "OperatingSystemError",
    "OutOfMemoryError", "OutOfRangeError", "Param", "Place", "Scalar", "ScalarPack", "Signature", "Slice",
    "Stats", "Stream", "Struct", "Timing", "TypeMismatchError", "UnsupportedError", "UnsupportedTensorError",
    "all", "any", "arange", "argmax", "argmin", "asarray", "astype", "benchmark", "bfloat16", "binary_op",
    "bool", "broadcast_arrays", "broadcast_to", "cache_info", "can_cast", "clear_cache", "clip", "concat",
    "count_nonzero", "cumulative_max", "cumulative_min", "cumulative_prod", "cumulative_sum",
    "current_stream", "default_context", "dependency_info", "device_count", "device_info", "diagonal", "diff",
    "dtype", "e", "empty", "empty_like", "eval", "expand_dims", "eye", "finfo", "flex32", "flip",
    "float4_e2m1fn", "float4_e2m1fn_x2", "float6_e2m3fn", "float6_e3m2fn", "float8_e4m3fn", "float8_e5m2",
    "float8_e8m0fnu", "float16", "float32", "float64", "from_dlpack", "full", "full_like", "fuse", "iinfo",
    "inf", "int8", "int16", "int32", "int64", "isdtype", "jit", "linalg", "linspace", "log", "matmul",
    "matrix_transpose", "max", "mean", "meshgrid", "min", "moveaxis", "nan", "newaxis", "ones", "ones_like",
    "opaque", "permute_dims", "pi", "prod", "random", "reshape", "result_type", "roll", "set_log_callback",
    "set_log_level", "squeeze", "stack", "std", "struct", "sum", "take", "take_along_axis", "tf32", "tril",
    "triu", "type_uses", "uint8", "uint16", "uint32", "uint64", "unary_op", "unstack", "var", "vecdot",
    "where", "zeros", "zeros_like",
]

# isort: off
# Generated by capi/generate_ops.py from the table of element operations.
from cupola._elementwise import (  # noqa: E402
    abs, acos, acosh, add, asin, asinh, atan, atan2, atanh, bitwise_and, bitwise_invert, bitwise_left_shift,
    bitwise_or, bitwise_right_shift, bitwise_xor, ceil, copysign, cos, cosh, divide, equal, exp, expm1, floor,
    floor_divide, greater, greater_equal, hypot, isfinite, isinf, isnan, less, less_equal, log10, log1p, log2,
    logaddexp, logical_and, logical_not, logical_or, logical_xor, maximum, minimum, multiply, negative,
    not_equal, positive, pow, reciprocal, remainder, round, sign, signbit, sin, sinh, sqrt, square, subtract,
    tan, tanh, trunc,
)
__all__ += [  # noqa: RUF022
    "abs", "acos", "acosh", "add", "asin", "asinh", "atan", "atan2", "atanh", "bitwise_and", "bitwise_invert",
    "bitwise_left_shift", "bitwise_or", "bitwise_right_shift", "bitwise_xor", "ceil", "copysign", "cos",
    "cosh", "divide", "equal", "exp", "expm1", "floor", "floor_divide", "greater", "greater_equal", "hypot",
    "isfinite", "isinf", "isnan", "less", "less_equal", "log10", "log1p", "log2", "logaddexp", "logical_and",
    "logical_not", "logical_or", "logical_xor", "maximum", "minimum", "multiply", "negative", "not_equal",
    "positive", "pow", "reciprocal", "remainder", "round", "sign", "signbit", "sin", "sinh", "sqrt", "square",
    "subtract", "tan", "tanh", "trunc",
]
# End of generated lines.
# isort: on
# fmt: on

# Tracebacks and pickles name these, and the private modules may change.
for _name in "asarray", "dtype", *(name for name in __all__ if name.endswith("Error")):
    globals()[_name].__module__ = __name__
