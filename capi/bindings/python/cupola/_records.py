"""The typed fields of NumPy records and ctypes structs, so that a launch can check each of them."""

import ctypes
import functools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from cupola import _types


class Field(NamedTuple):
    offset: int
    dtype: _types.DType


def _of_numpy(given: "np.dtype[Any]", offset: int) -> Iterator[Field]:
    if given.fields is not None:
        for part, at, *_title in given.fields.values():
            yield from _of_numpy(part, offset + at)
    elif given.subdtype is not None and given.itemsize:
        for at in range(0, given.itemsize, given.base.itemsize):
            yield from _of_numpy(given.base, offset + at)
    elif given.isnative and given.name in _types._by_name:
        yield Field(offset, _types.from_numpy(given))


def _of_ctypes(given: Any, offset: int) -> Iterator[Field]:
    if issubclass(given, ctypes.Structure):
        for owner in given.__mro__:
            for name, part, *bits in vars(owner).get("_fields_", ()):
                if not bits:
                    yield from _of_ctypes(part, offset + getattr(owner, name).offset)
    elif issubclass(given, ctypes.Array):
        for index in range(given._length_):
            yield from _of_ctypes(given._type_, offset + index * ctypes.sizeof(given._type_))
    elif issubclass(given, ctypes._Pointer | ctypes.c_void_p | ctypes.c_char_p):
        yield Field(offset, _types.uint64)
    elif getattr(given, "_type_", None) in tuple("?bBhHiIlLqQfd"):
        yield from _of_numpy(np.dtype(given), offset)


def _placeable(fields: Iterable[Field], size: int, most_alignment: int) -> Iterator[Field]:
    """Those that C's rules would put where they are, in a struct of that size."""
    end = 0
    for field in sorted(fields, key=lambda each: each.offset):
        alignment = field.dtype.alignment
        if field.offset >= end and alignment <= most_alignment and (field.offset | size) % alignment == 0:
            end = field.offset + field.dtype.itemsize
            yield field


@functools.lru_cache(maxsize=256)
def fields_of(kind: Any, size: int, most_alignment: int) -> tuple[Field, ...]:
    """For a NumPy dtype or a ctypes class, in order. Unions, bit fields and text are left out."""
    fields = _of_numpy(kind, 0) if isinstance(kind, np.dtype) else _of_ctypes(kind, 0)
    return tuple(_placeable(fields, size, most_alignment))
