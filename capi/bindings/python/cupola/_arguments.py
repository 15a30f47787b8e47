"""Python values as the flat array of cupola_arg that a launch takes."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable
from dataclasses import dataclass
from struct import Struct as _Layout
from typing import TYPE_CHECKING, Any

import numpy as np

import cupola
from cupola import _abi, _records, _types
from cupola._errors import Error, LimitError, OutOfRangeError, TypeMismatchError
from cupola._library import integer

if TYPE_CHECKING:
    from cupola._context import Context

signed_arg = _Layout("i4xq48x").pack
unsigned_arg = _Layout("i4xQ48x").pack
real_arg = _Layout("i4xd48x").pack
_scalar_arg = _Layout("ii56s").pack
_words_arg = _Layout("i4x3Q32x").pack
_LARGEST_PARAMETER = 32764


@dataclass(frozen=True)
class Struct:
    """One parameter, laid out by C's rules. `cupola.struct` makes one."""

    members: tuple[Any, ...]
    alignment: int


@dataclass(frozen=True)
class Address:
    """A raw device address, for a pointer parameter. Cupola cannot check what it points to."""

    value: int


def struct(*members: Any, alignment: int = 0) -> Struct:
    """One struct parameter. Its members are typed scalars, slices or arrays; a tuple is an inline array."""
    if not 0 <= integer(alignment, "alignment") < 2**32:
        raise OutOfRangeError(f"{alignment} is not an alignment")
    return Struct(members, alignment)


def integer_arg(value: int) -> bytes:
    if not -(2**63) <= value < 2**64:
        raise OutOfRangeError(f"an integer of {value.bit_length()} bits does not fit any type")
    return signed_arg(_abi.ARG_INT, value) if value < 2**63 else unsigned_arg(_abi.ARG_UINT, value)


def numpy_arg(value: np.generic) -> bytes:
    return _scalar_arg(_abi.ARG_SCALAR, _types.from_numpy(value.dtype)._id, value.tobytes())


def _packer(kind: type[np.generic]) -> Callable[[Any], bytes]:
    given = np.dtype(kind)
    return functools.partial(
        _Layout(f"ii{given.char}{56 - given.itemsize}x").pack, _abi.ARG_SCALAR, _types.from_numpy(given)._id
    )


# The same, but faster, for the commonest.
NUMPY_PACKERS = {
    kind: _packer(kind) for kind in (np.int32, np.int64, np.uint32, np.uint64, np.float32, np.float64)
}


class Arguments:
    """`entries` is valid while this lives. Other libraries' tensors are imported in the order of `stream`."""

    def __init__(
        self,
        values: tuple[Any, ...],
        stream: ctypes.c_void_p | None,
        context: Context | None,
        *,
        evaluate: bool = False,
        records_as_bytes: bool = False,
    ) -> None:
        self._stream = stream
        self._context = context
        self._evaluate = evaluate
        self._records_as_bytes = records_as_bytes
        self._kept: list[object] = []
        self._parts: list[bytes] = []
        self.arrays: list[cupola.Array] = []
        for number, value in enumerate(values, 1):
            try:
                self._add(value, 0, in_struct=False)
            except Error as error:
                raise type(error)(f"argument {number}: {error}") from None
        self.entries = b"".join(self._parts)
        self.count = len(self._parts)

    def _add(self, value: Any, depth: int, in_struct: bool) -> None:
        if isinstance(value, np.void) or (
            isinstance(value, np.ndarray) and value.dtype.names and value.size == 1
        ):
            record = _types.contiguous(np.asarray(value))
            self._add_record(record.dtype, record.tobytes(), value.dtype.alignment, in_struct)
            return
        if isinstance(value, ctypes.Structure | ctypes.Union):
            self._add_record(type(value), bytes(value), ctypes.alignment(value), in_struct)
            return
        if not isinstance(value, tuple | list | Struct):
            self._parts.append(self._entry(value))
            return
        if depth == _abi.MAX_ARG_DEPTH:
            raise LimitError(f"it nests deeper than the limit of {_abi.MAX_ARG_DEPTH}")
        kind, members, alignment = (
            (_abi.ARG_STRUCT, value.members, value.alignment)
            if isinstance(value, Struct)
            else (_abi.ARG_GROUP, value, 0)
        )
        self._parts.append(_words_arg(kind, len(members), alignment, 0))
        for member in members:
            self._add(member, depth + 1, in_struct or isinstance(value, Struct))

    def _add_record(self, kind: Any, data: bytes, alignment: int, in_struct: bool) -> None:
        """As a struct of its typed fields, with what lies between them as bytes."""
        if self._records_as_bytes or len(data) > _LARGEST_PARAMETER:
            self._parts.append(self._bytes(data, alignment))
            return
        members, end = [], 0
        # Inside a struct, a field with more alignment than its record would move the record.
        for offset, dtype in _records.fields_of(kind, len(data), alignment if in_struct else 8):
            if offset > end:
                members.append(self._bytes(data[end:offset], 1))
            end = offset + dtype.itemsize
            members.append(_scalar_arg(_abi.ARG_SCALAR, dtype._id, data[offset:end]))
        if end < len(data):
            members.append(self._bytes(data[end:], 1))
        self._parts += _words_arg(_abi.ARG_STRUCT, len(members), alignment, 0), *members

    def _entry(self, value: Any) -> bytes:
        if isinstance(value, cupola.Array):
            return self._array(value)
        if isinstance(value, cupola.Slice | cupola.ScalarPack | _types.Scalar):
            return value._arg
        if isinstance(value, bytes | bytearray | memoryview):
            return self._bytes(bytes(value), 1)
        if isinstance(value, np.generic):
            return numpy_arg(value)
        if isinstance(value, int):
            return integer_arg(value)
        if isinstance(value, float):
            return real_arg(_abi.ARG_REAL, value)
        if value is None or isinstance(value, Address):
            if not 0 <= (address := integer(value.value, "an address") if value else 0) < 2**64:
                raise OutOfRangeError(f"{address} is not an address")
            return unsigned_arg(_abi.ARG_ADDRESS, address)
        if self._context is not None and self._stream is not None and cupola._dlpack.is_tensor(value):
            return self._array(cupola._dlpack.borrow(value, self._stream, self._context))
        raise TypeMismatchError(f"a kernel cannot take a {type(value).__name__}")

    def _array(self, array: cupola.Array) -> bytes:
        self.arrays.append(array.eval() if self._evaluate else array)
        return array._arg

    def _bytes(self, data: bytes, alignment: int) -> bytes:
        copy = ctypes.create_string_buffer(data, len(data))
        self._kept.append(copy)
        return _words_arg(_abi.ARG_BYTES, ctypes.addressof(copy), len(data), alignment)
