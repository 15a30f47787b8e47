"""Calls libcupola, with checked arguments."""

import ctypes
import operator
import os
import struct
from collections.abc import Callable, Iterable
from typing import Any

from cupola import _abi
from cupola._errors import (
    BY_STATUS,
    Error,
    InvalidValueError,
    OutOfRangeError,
    TypeMismatchError,
)
from cupola._handle import pointer_from
from cupola._loader import library


def bare(name: str) -> Any:
    """The function itself, for a hot path. It returns a status, and checks and converts nothing."""
    return getattr(library, "cupola_" + name)


def error_for(status: int) -> Error:
    return BY_STATUS.get(status, Error)(library.cupola_last_error().decode(errors="replace"))


def integer(value: Any, what: str = "an argument") -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeMismatchError(f"{what} must be an integer, not {type(value).__name__}") from None


def _integer_as(c_type: Any, lowest: int, end: int) -> Callable[[Any], Any]:
    def convert(value: Any) -> Any:
        if not lowest <= (number := integer(value)) < end:
            raise OutOfRangeError(
                f"{number} is out of range" if number >= 0 or lowest else f"{number} is negative"
            )
        return c_type(number)

    return convert


def text(value: Any) -> bytes:
    if not isinstance(value, str | bytes | os.PathLike):
        raise TypeMismatchError(f"expected text, but got {type(value).__name__}")
    encoded = value.encode(errors="surrogateescape") if isinstance(value, str) else os.fsencode(value)
    if b"\0" in encoded:
        raise InvalidValueError("the text holds a zero byte")
    return encoded


def _pointer(value: Any) -> Any:
    if isinstance(value, int):
        return ctypes.c_void_p(value)
    return ctypes.byref(value) if isinstance(value, ctypes.Structure) else value


def real(value: Any, what: str = "an argument") -> float:
    if not hasattr(value, "__float__"):
        raise TypeMismatchError(f"{what} must be a number, not {type(value).__name__}")
    return float(value)


def one_or_many(value: Any) -> tuple[Any, ...]:
    """An array of no axes is one."""
    is_many = type(value) is tuple or (isinstance(value, Iterable) and getattr(value, "ndim", 1) > 0)
    return tuple(value) if is_many else (value,)


def listed(values: Any, what: str) -> list[Any]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeMismatchError(f"{what} must be a list, not {type(values).__name__}")
    return list(values)


def data(value: Any) -> bytes:
    try:
        return bytes(memoryview(value))
    except TypeError:
        raise TypeMismatchError(f"expected bytes, but got {type(value).__name__}") from None


def int32(value: Any, what: str) -> int:
    """For a bare function, which would cut a larger one short."""
    if not -(2**31) <= (number := value if type(value) is int else integer(value, what)) < 2**31:
        raise OutOfRangeError(f"{what} of {number} is out of range")
    return number


def packed(code: str, values: Iterable[Any], what: str) -> bytes:
    """A C array of integers."""
    given = tuple(values)
    try:
        return struct.pack(code * len(given), *given)
    except (struct.error, TypeError):
        numbers = tuple(integer(value, what) for value in given)
        raise OutOfRangeError(f"{what} is out of range in {numbers}") from None


_TYPES: dict[str, Any] = {
    "s": ctypes.c_char_p,
    "i": ctypes.c_int32,
    "I": ctypes.c_uint32,
    "q": ctypes.c_int64,
    "Q": ctypes.c_uint64,
    "d": ctypes.c_double,
} | _abi.STRUCTS

_CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "p": _pointer,
    "s": text,
    "i": _integer_as(ctypes.c_int32, -(2**31), 2**31),
    "I": _integer_as(ctypes.c_uint32, 0, 2**32),
    "q": _integer_as(ctypes.c_int64, -(2**63), 2**63),
    "Q": _integer_as(ctypes.c_uint64, 0, 2**64),
    "d": lambda value: ctypes.c_double(real(value)),
}


def _result(out: Any) -> Any:
    if isinstance(out, ctypes.c_void_p | ctypes.Structure):
        return out
    value = out.value
    return value.decode(errors="replace") if isinstance(value, bytes) else value


class _Api:
    """api.name(inputs...) calls cupola_name with checked arguments, and raises or returns its outputs.

    `out=` takes the place of a lone output, for a caller that must have it even if the call is interrupted.
    """

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in _abi.FUNCTIONS:
            raise AttributeError(name)
        inputs, _, outputs = _abi.FUNCTIONS[name].partition(">")
        conversions = [_CONVERSIONS[code] for code in inputs]
        kinds = [pointer_from(name) if code == "p" else _TYPES[code] for code in outputs.split(",") if code]
        makers = [(kind, (ctypes.sizeof(kind),) if hasattr(kind, "struct_size") else ()) for kind in kinds]
        function = bare(name)

        def call(*args: Any, out: Any = None) -> Any:
            outs = [kind(*size) for kind, size in makers] if out is None else [out]
            given = [convert(arg) for convert, arg in zip(conversions, args, strict=True)]
            if status := function(*given, *map(ctypes.byref, outs)):
                raise error_for(status)
            return _result(outs[0]) if len(outs) == 1 else tuple(map(_result, outs))

        setattr(self, name, call)
        return call


api = _Api()
