"""CUDA kernels and fused arrays, on a GPU or without one.

    x = cupola.asarray(numpy_array)
    y = cupola.sum(cupola.tanh(x * 2 + 1), axis=0)  # one kernel
    y.numpy()

The array functions follow the Array API standard, and have NumPy's names and arguments too. `Context` is
where kernels, buffers and streams start.
"""

# Each module of array functions lists its own names.
# ruff: noqa: F403

import importlib as _importlib
import sys as _sys
import typing as _typing
from math import e, inf, nan, pi

from cupola import fft, linalg, random
from cupola._arguments import Address, Struct, struct
from cupola._array import Array
from cupola._benchmark import Timing, benchmark
from cupola._binary import Binary
from cupola._buffer import Buffer, Chunks, Slice
from cupola._communicator import Communicator
from cupola._context import Context, MemoryStats, Stats
from cupola._creation import *
from cupola._defaults import current_stream, default_context
from cupola._device import DeviceInfo, device_count, device_info, set_log_callback, set_log_level, type_uses
from cupola._dlpack import from_dlpack
from cupola._elementwise import *
from cupola._errors import (
    CheckFailedError,
    CommunicationError,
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
    MissingFunctionError,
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
from cupola._findings import Finding, FindingPlace
from cupola._indexing import *
from cupola._inspection import NamespaceInfo as __array_namespace_info__  # noqa: F401
from cupola._installation import CacheInfo, DependencyInfo, cache_info, clear_cache, dependency_info
from cupola._jit import jit
from cupola._kernel import Kernel, KernelInfo, LaunchHints, Param, Signature
from cupola._loader import version as _version
from cupola._manipulation import *
from cupola._module import Module, TuneChoice
from cupola._numpy.aliases import *
from cupola._numpy.building import *
from cupola._numpy.comparisons import *
from cupola._numpy.files import *
from cupola._numpy.grids import *
from cupola._numpy.histograms import *
from cupola._numpy.joining import *
from cupola._numpy.numerics import *
from cupola._numpy.selection import *
from cupola._numpy.sets import *
from cupola._numpy.shapes import *
from cupola._numpy.statistics import *
from cupola._operation import Launch, Output
from cupola._pack import ScalarPack
from cupola._products import *
from cupola._reductions import *
from cupola._searching import *
from cupola._stream import Event, Graph, Stream
from cupola._tensor_map import TensorMap
from cupola._type_functions import *
from cupola._types import (
    DType,
    Scalar,
    bfloat16,
    bool,
    complex64,
    complex128,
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
__array_api_version__ = "2025.12"
newaxis = None
ndarray = Array

# fmt: off
__all__ = [
    "Address",
    "Array",
    "Binary",
    "Buffer",
    "CacheInfo",
    "CheckFailedError",
    "Chunks",
    "CommunicationError",
    "Communicator",
    "CompileError",
    "Context",
    "DType",
    "DependencyInfo",
    "DeviceFaultError",
    "DeviceInfo",
    "DriverError",
    "Error",
    "Event",
    "ExchangeError",
    "Finding",
    "FindingPlace",
    "ForkedError",
    "Graph",
    "InternalError",
    "InvalidBinaryError",
    "InvalidHandleError",
    "InvalidIndexError",
    "InvalidStateError",
    "InvalidValueError",
    "Kernel",
    "KernelInfo",
    "Launch",
    "LaunchHints",
    "LimitError",
    "MemoryStats",
    "MissingDependencyError",
    "MissingFunctionError",
    "Module",
    "NeedsCopyError",
    "NoDeviceError",
    "NoSuchFileError",
    "NotFoundError",
    "OperatingSystemError",
    "OutOfMemoryError",
    "OutOfRangeError",
    "Output",
    "Param",
    "Scalar",
    "ScalarPack",
    "Signature",
    "Slice",
    "Stats",
    "Stream",
    "Struct",
    "TensorMap",
    "Timing",
    "TuneChoice",
    "TypeMismatchError",
    "UnsupportedError",
    "UnsupportedTensorError",
    "benchmark",
    "bfloat16",
    "bool",
    "cache_info",
    "clear_cache",
    "complex64",
    "complex128",
    "current_stream",
    "default_context",
    "dependency_info",
    "device_count",
    "device_info",
    "dtype",
    "e",
    "eval",
    "fft",
    "flex32",
    "float4_e2m1fn",
    "float4_e2m1fn_x2",
    "float6_e2m3fn",
    "float6_e3m2fn",
    "float8_e4m3fn",
    "float8_e5m2",
    "float8_e8m0fnu",
    "float16",
    "float32",
    "float64",
    "from_dlpack",
    "fuse",
    "inf",
    "int8",
    "int16",
    "int32",
    "int64",
    "jit",
    "linalg",
    "nan",
    "ndarray",
    "newaxis",
    "opaque",
    "pi",
    "random",
    "set_log_callback",
    "set_log_level",
    "struct",
    "tf32",
    "type_uses",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
]
# fmt: on
__all__ += [_name for _name in sorted(globals()) if _name[0] != "_" and _name not in __all__]

# Tracebacks and pickles name these, and the private modules may change.
for _name in "asarray", "dtype", *(name for name in __all__ if name.endswith("Error")):
    globals()[_name].__module__ = __name__

if not _typing.TYPE_CHECKING:  # which would then accept any name

    def __getattr__(name: str) -> _typing.Any:
        if name == "testing":  # it takes arrays as they are, and is slow to import
            return _importlib.import_module("numpy.testing")
        is_numpys = name[0] != "_" and name in _sys.modules["numpy"].__all__
        advice = f"; NumPy's own {name} runs on the host, and x.numpy() gives it an array" * is_numpys
        raise AttributeError(f"module 'cupola' has no attribute {name!r}{advice}", name=name)
