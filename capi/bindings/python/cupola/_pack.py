"""Scalar packs."""

from typing import Any

import numpy as np

from cupola import _types
from cupola._arguments import numpy_arg
from cupola._errors import TypeMismatchError
from cupola._library import Resource, api
from cupola._library import data as as_bytes


class ScalarPack(Resource):
    """Scalars of mixed types, as one kernel argument.

    They are grouped by type, and each group is padded to 8 bytes. `len` counts those 8-byte words.
    """

    def __init__(self) -> None:
        self._handle = api.pack_create()
        self._arg = api.words_arg(api.ARG_PACK, self._handle.value, 0)

    def __len__(self) -> int:
        return int(api.pack_get_word_count(self._handle))

    def push(self, value: Any, dtype: _types.DTypeLike = None) -> None:
        """Adds a number as `dtype`, which a typed scalar does not need."""
        if dtype is not None:
            value = _types.dtype(dtype)(value)
        if not isinstance(value, _types.Scalar | np.generic):
            raise TypeMismatchError(f"a {type(value).__name__} needs a dtype to be pushed")
        api.pack_push(self._handle, numpy_arg(value) if isinstance(value, np.generic) else value._arg)

    def push_bytes(self, data: bytes, dtype: _types.DTypeLike) -> None:
        """Adds whole elements of `dtype`."""
        api.pack_push_bytes(self._handle, _types.dtype(dtype)._id, as_bytes(data))

    def finish(self) -> bytes:
        """The pack's bytes. It is empty again."""
        room = bytearray(8 * len(self))
        size = api.pack_finish(self._handle, room)
        return bytes(room[:size])

    def clear(self) -> None:
        """Empties it."""
        api.pack_clear(self._handle)

    def declaration(self, name: str) -> str:
        """CUDA source for `struct name`, which reads the present contents."""
        return str(api.pack_get_declaration(self._handle, name))
