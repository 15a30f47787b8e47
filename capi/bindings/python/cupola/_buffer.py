"""Buffers, slices of them, and chunks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np

from cupola import _types
from cupola._arguments import Arguments
from cupola._current import handle_of, stream_of
from cupola._errors import InvalidValueError, OutOfRangeError, TypeMismatchError
from cupola._library import Array, Enumeration, Resource, api, expect, integer
from cupola._types import DType, DTypeLike

if TYPE_CHECKING:
    from cupola._context import Context
    from cupola._stream import Stream

MEMORY_KINDS = Enumeration("MEMORY_")


class _HostMemory:
    """Bytes for NumPy to view. An array keeps them alive, since that outlives the buffer's `close`."""

    def __init__(self, address: int, owner: Array, is_read_only: bool) -> None:
        self._owner = owner
        self.__array_interface__ = {
            "version": 3,
            "shape": owner.shape,
            "typestr": "|u1",
            "data": (address, is_read_only),
        }


class Slice:
    """A range of a buffer's elements, which keeps the buffer alive. `part[a:b]` gives a range of that."""

    def __init__(self, context: Context, raw: api.Arg, dtype: DType, owner: object) -> None:
        self.context = context
        self.dtype = dtype
        self._arg = raw
        self._owner = owner

    def _with(self, raw: api.Arg, dtype: DType | None = None) -> Slice:
        return Slice(self.context, raw, dtype or self.dtype, self._owner)

    def __len__(self) -> int:
        return self._arg.count

    def __repr__(self) -> str:
        return f"<cupola.{type(self).__name__} of {len(self)} {self.dtype} on {self.context.device.id}>"

    def __getitem__(self, key: slice) -> Slice:
        if not isinstance(key, slice):
            raise TypeMismatchError("a slice takes only a range, as in [2:5]; for its elements, use numpy()")
        if key.step not in (None, 1):
            raise InvalidValueError(f"a slice's step must be 1, not {key.step}; an array's may be any")
        bounds = (bound if bound is None else integer(bound, "a bound") for bound in (key.start, key.stop))
        start, stop, _ = slice(*bounds).indices(len(self))
        return self._with(api.slice_subslice(self._arg, start, max(stop - start, 0)))

    @property
    def nbytes(self) -> int:
        """Its size in bytes."""
        return len(self) * self.dtype.itemsize // self.dtype.packing

    @property
    def is_read_only(self) -> bool:
        """Whether it is refused wherever it could be written."""
        return bool(self._arg.flags & api.SLICE_READ_ONLY)

    @property
    def address(self) -> int:
        """The first element's address on the device. Call `access` before work reaches it that way."""
        return int(api.slice_get_address(self._arg))

    def access(self, *, write: bool = True, stream: Stream | None = None) -> None:
        """Says that work about to be queued uses the buffer through a raw address."""
        api.buffer_access(
            handle_of(stream, self.context),
            self._arg,
            api.ACCESS_WRITE if write else api.ACCESS_READ,
        )

    def split(self, index: int) -> tuple[Slice, Slice]:
        """The elements before `index`, and the rest."""
        head, tail = api.slice_split(self._arg, index)
        return self._with(head), self._with(tail)

    def read_only(self) -> Slice:
        """The same elements, which cannot be written through the result."""
        return self._with(api.slice_read_only(self._arg))

    def reinterpret(self, dtype: DTypeLike) -> Slice:
        """The same bytes as elements of another type."""
        element = _types.dtype(dtype)
        return self._with(api.slice_reinterpret(self._arg, element._id), element)

    def chunks(self, length: int) -> Chunks:
        """Its pieces of `length` elements, the last one shorter."""
        return Chunks(self, api.slice_chunks(self._arg, length))

    def upload(self, values: Any, stream: Stream | None = None) -> Self:
        """Copies all the elements from the host. A NumPy array must have the type; a list is converted."""
        if isinstance(values, bytes | bytearray):
            source = np.frombuffer(values, np.uint8)
        elif isinstance(values, np.ndarray) and self.dtype._numpy is not None:
            source, given = _types.to_numpy(values, None)
            is_same_record = given.kind == self.dtype.kind == "V" and given.itemsize == self.dtype.itemsize
            if source.dtype != self.dtype._numpy and given != self.dtype and not is_same_record:
                raise TypeMismatchError(
                    f"upload: the values are {values.dtype}, but the slice is of {self.dtype}"
                )
        else:
            source, _ = _types.to_numpy(values, self.dtype)
        api.upload(handle_of(stream, self.context), self._arg, source)
        return self

    def numpy(self, stream: Stream | None = None) -> np.ndarray[Any, Any]:
        """A copy of the elements on the host. Without ml_dtypes, the floats that NumPy lacks are float32."""
        values = np.empty(len(self) // self.dtype.packing, self.dtype._stored)
        api.download(handle_of(stream, self.context), values, self._arg)
        return _types.convert(values, self.dtype, self.dtype._shown)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
        return np.asarray(
            self.host_view() if copy is False else self.numpy(), dtype, copy=False if copy is False else None
        )

    def host_view(self) -> np.ndarray[Any, Any]:
        """Pinned memory as a NumPy array, with no copy. Use it only while no queued work does."""
        address = api.slice_get_host_pointer(self._arg)
        owner = api.array_from_slice(self.context, self.reinterpret(_types.uint8)._arg, self.nbytes, None)
        return np.asarray(_HostMemory(address, owner, self.is_read_only)).view(self.dtype.dtype)

    def copy_from(self, source: Slice, stream: Stream | None = None) -> Self:
        """Copies a slice of the same type and length, which may be on another GPU.

        It does not wait, unless both are pinned memory of a GPU.
        """
        expect(source, Slice, "source")
        copy = api.copy if source.context._device is self.context._device else api.copy_between_devices
        copy(handle_of(stream, self.context), self._arg, source._arg)
        return self

    def fill(self, value: Any, stream: Stream | None = None) -> Self:
        """Sets every element to a number, a typed scalar, or one element's bytes."""
        flat = Arguments((value,), *stream_of(self.context), records_as_bytes=True)
        api.fill(handle_of(stream, self.context), self._arg, flat.entries[0])
        return self


class Buffer(Slice, Resource):
    """Device memory with an element type and a length. It is also the slice of all of itself."""

    def __init__(self, context: Context, handle: api.Handle, dtype: DType, count: int) -> None:
        self._handle = handle
        super().__init__(context, api.buffer_slice(handle, 0, count), dtype, handle)

    @property
    def memory(self) -> str:
        """Where it is: "pool", "plain", "pinned" or "foreign"."""
        return MEMORY_KINDS.names[api.buffer_get_info(self._handle).memory]


class Chunks(Sequence[Slice]):
    """A slice's pieces, as a sequence that takes no memory of its own."""

    def __init__(self, whole: Slice, raw: Any) -> None:
        self._whole = whole
        self._raw = raw

    def __len__(self) -> int:
        return int(api.chunks_count(self._raw))

    @overload
    def __getitem__(self, index: int) -> Slice: ...
    @overload
    def __getitem__(self, index: slice) -> list[Slice]: ...
    def __getitem__(self, index: int | slice) -> Slice | list[Slice]:
        count = len(self)
        if isinstance(index, slice):
            return [self[each] for each in range(count)[index]]
        if not -count <= (position := integer(index, "a chunk's index")) < count:
            raise OutOfRangeError(f"there are {count} chunks, so none at index {position}")
        return self._whole._with(api.chunks_at(self._raw, position % count))
