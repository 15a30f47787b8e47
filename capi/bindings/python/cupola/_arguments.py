"""Python values as the flat array of cupola_arg that a launch takes."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from cupola import _borrow, _records, _types
from cupola._errors import Error, LimitError, OutOfRangeError, TypeMismatchError
from cupola._library import Array, api, integer

if TYPE_CHECKING:
    from cupola._context import Context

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


def checked_integer(value: int) -> int:
    if not -(2**63) <= value < 2**64:
        raise OutOfRangeError(f"an integer of {value.bit_length()} bits does not fit any type")
    return int(value)


def numpy_arg(value: np.generic) -> Any:
    return api.scalar_arg(_types.from_numpy(value.dtype)._id, value.tobytes())


class Arguments:
    """`entries` is what the compiled module takes. Other libraries' tensors come in the order of `stream`."""

    def __init__(
        self,
        values: tuple[Any, ...],
        stream: api.Handle | None,
        context: Context | None,
        *,
        evaluate: bool = False,
        records_as_bytes: bool = False,
    ) -> None:
        self._stream = stream
        self._context = context
        self._evaluate = evaluate
        self._records_as_bytes = records_as_bytes
        self.entries: list[Any] = []
        self.arrays: list[Array] = []
        for number, value in enumerate(values, 1):
            try:
                self._add(value, 0, in_struct=False)
            except Error as error:
                raise type(error)(f"argument {number}: {error}") from None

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
            self.entries.append(self._entry(value))
            return
        if depth == api.MAX_ARG_DEPTH:
            raise LimitError(f"it nests deeper than the limit of {api.MAX_ARG_DEPTH}")
        kind, members, alignment = (
            (api.ARG_STRUCT, value.members, value.alignment)
            if isinstance(value, Struct)
            else (api.ARG_GROUP, value, 0)
        )
        self.entries.append(api.words_arg(kind, len(members), alignment))
        for member in members:
            self._add(member, depth + 1, in_struct or isinstance(value, Struct))

    def _add_record(self, kind: Any, data: bytes, alignment: int, in_struct: bool) -> None:
        """As a struct of its typed fields, with what lies between them as bytes."""
        if self._records_as_bytes or len(data) > _LARGEST_PARAMETER:
            self.entries.append(api.bytes_arg(data, alignment))
            return
        members, end = [], 0
        # Inside a struct, a field with more alignment than its record would move the record.
        for offset, dtype in _records.fields_of(kind, len(data), alignment if in_struct else 8):
            if offset > end:
                members.append(api.bytes_arg(data[end:offset], 1))
            end = offset + dtype.itemsize
            members.append(api.scalar_arg(dtype._id, data[offset:end]))
        if end < len(data):
            members.append(api.bytes_arg(data[end:], 1))
        self.entries += api.words_arg(api.ARG_STRUCT, len(members), alignment), *members

    def _entry(self, value: Any) -> Any:
        if isinstance(value, Array):
            return self._array(value)
        if isinstance(ready := getattr(value, "_arg", value), api.Arg):  # a slice, a pack or a typed scalar
            return ready
        if isinstance(value, bytes | bytearray | memoryview):
            return api.bytes_arg(bytes(value), 1)
        if isinstance(value, np.generic):
            return numpy_arg(value)
        if isinstance(value, int):
            return checked_integer(value)
        if isinstance(value, float):
            return float(value)
        if isinstance(value, complex):
            return complex(value)
        if value is None or isinstance(value, Address):
            if not 0 <= (address := integer(value.value, "an address") if value else 0) < 2**64:
                raise OutOfRangeError(f"{address} is not an address")
            return api.words_arg(api.ARG_ADDRESS, address, 0)
        if self._context is not None and self._stream is not None and _borrow.is_tensor(value):
            return self._array(_borrow.borrow(value, self._stream, self._context))
        raise TypeMismatchError(f"a kernel cannot take a {type(value).__name__}")

    def _array(self, array: Array) -> Array:
        self.arrays.append(array.eval() if self._evaluate else array)
        return array
