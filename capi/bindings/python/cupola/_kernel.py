"""Kernels, their signatures, and the launch."""

from __future__ import annotations

import contextlib
import ctypes
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from cupola import _abi, _types
from cupola._abi import ARG_INT, ARG_REAL
from cupola._arguments import NUMPY_PACKERS, Arguments, real_arg, signed_arg
from cupola._array import Array
from cupola._buffer import Buffer, Slice
from cupola._current import entered, handle_of, in_progress
from cupola._device import record
from cupola._errors import Error, InvalidStateError, InvalidValueError
from cupola._handle import Handle, Resource
from cupola._library import api, bare, error_for, integer, packed

if TYPE_CHECKING:
    from cupola._context import Context
    from cupola._stream import Stream

Extent: TypeAlias = int | Sequence[int]

_CONFIG_SIZE = 96
_simple_config = struct.Struct("8Q32x").pack
_PADDING = {1: (1, 1), 2: (1,), 3: ()}
_launch = bare("launch")


@dataclass(frozen=True)
class Param:
    """One parameter. `kind` is "scalar", "pointer", "struct" or "unknown"."""

    text: str
    offset: int
    size: int
    alignment: int
    kind: str
    dtype: _types.DType | None
    is_read_only: bool


class Signature(Resource):
    """A kernel's parameters. `Signature("const u64*, f32")` makes one with no kernel and no device."""

    def __init__(self, types: str | Handle) -> None:
        self._handle = types if isinstance(types, Handle) else api.signature_parse(types)
        info = api.signature_get_info(self._handle)
        self.text: str = info.text.decode(errors="replace")
        self.size: int = info.size
        """Of all the parameters, in bytes."""
        self.origin = str(_abi.SIGNATURE[info.origin])
        """Where the types came from: "compiler", "mangled_name", "declared" or "sizes"."""
        self.params = [self._param(index) for index in range(info.param_count)]

    def _param(self, index: int) -> Param:
        raw = api.signature_get_param(self._handle, index)
        return record(
            Param,
            raw,
            kind=_abi.PARAM[raw.kind],
            dtype=_types.from_id(raw.type) if raw.type else None,
            is_read_only=bool(raw.read_only),
        )

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<cupola.Signature {self.text}>"

    def pack(self, *args: Any) -> bytes:
        """The bytes that a launch with these arguments would pass."""
        flat = Arguments(args, None, None, evaluate=True)
        room = ctypes.create_string_buffer(self.size)
        api.signature_pack(self._handle, flat.entries, flat.count, room, self.size)
        return room.raw


@dataclass(frozen=True)
class KernelInfo:
    """A kernel's limits and resources. The host knows none of the last three."""

    name: str
    max_threads_per_block: int
    max_dynamic_shared_bytes: int
    static_shared_bytes: int
    local_bytes: int
    registers: int


def _padded(extent: Any) -> tuple[Any, ...]:
    return (extent, 1, 1) if type(extent) is int else extent + _PADDING[len(extent)]


def _three(extent: Extent, what: str) -> list[int]:
    sizes = [integer(size, what) for size in (extent if isinstance(extent, Sequence) else [extent])]
    if not 1 <= len(sizes) <= 3 or min(sizes) < 0:
        raise InvalidValueError(f"{what} must be one to three sizes that are not negative, not {extent}")
    return sizes + [1] * (3 - len(sizes))


def _any_config(
    grid: Extent, block: Extent, shared_bytes: int, cluster: Extent | None, cooperative: bool
) -> bytes:
    clusters = [0, 0, 0] if cluster is None else _three(cluster, "cluster")
    flags = _abi.LAUNCH_COOPERATIVE if cooperative else 0
    words = [_CONFIG_SIZE, *_three(grid, "grid"), *_three(block, "block"), shared_bytes, *clusters, flags]
    return packed("Q", words, "a launch's size")


class Kernel(Resource):
    """A kernel of a module, which it keeps alive. `Module.kernel` makes one."""

    def __init__(self, context: Context, handle: Handle) -> None:
        self.context = context
        self._handle = handle

    def __repr__(self) -> str:
        return f"<cupola.Kernel {self.signature}>"

    def launch(
        self,
        grid: Extent,
        block: Extent,
        *args: Any,
        shared_bytes: int = 0,
        stream: Stream | None = None,
        cluster: Extent | None = None,
        cooperative: bool = False,
    ) -> None:
        """Checks the arguments against the kernel's signature, and queues it.

        An `int` or a `float` takes the parameter's type, and a NumPy scalar must have it. A buffer, a slice,
        a contiguous array, any DLPack tensor or None is a pointer. A tuple or a list is its members. `bytes`,
        a NumPy record, a ScalarPack or a `cupola.struct` is one parameter.
        """
        context = self.context
        if stream is None and entered() is None and not in_progress:
            handle = context._stream_handle
        else:
            handle = handle_of(stream, context)

        # The usual launch on a GPU is packed here, and any other below.
        if context._is_gpu and cluster is None and not cooperative:
            try:
                entries = b""
                for arg in args:
                    kind = type(arg)
                    if kind is Array or kind is Buffer or kind is Slice:
                        entries += arg._arg
                    elif kind is int:
                        entries += signed_arg(ARG_INT, arg)
                    elif kind is float:
                        entries += real_arg(ARG_REAL, arg)
                    elif (pack := NUMPY_PACKERS.get(kind)) is not None:
                        entries += pack(arg)
                    else:
                        break
                else:
                    if type(grid) is int and type(block) is int:
                        config = _simple_config(_CONFIG_SIZE, grid, 1, 1, block, 1, 1, shared_bytes)
                    else:
                        config = _simple_config(_CONFIG_SIZE, *_padded(grid), *_padded(block), shared_bytes)
                    if status := _launch(handle, self._handle, config, entries, len(args)):
                        raise error_for(status)
                    return
            except (struct.error, KeyError, TypeError) as error:
                if isinstance(error, Error):
                    raise

        config = _any_config(grid, block, shared_bytes, cluster, cooperative)
        flat = Arguments(args, handle, context)
        api.launch(handle, self._handle, config, flat.entries, flat.count)
        # On the host, other libraries know of no streams.
        if not context._is_gpu and any(array._flags() & _abi.ARRAY_SHARED for array in flat.arrays):
            with contextlib.suppress(InvalidStateError):  # in a capture nothing runs
                api.stream_synchronize(handle)

    @property
    def signature(self) -> Signature:
        """Its parameters, which decide what a launch may pass."""
        return Signature(api.kernel_get_signature(self._handle))

    @property
    def info(self) -> KernelInfo:
        """Its name, limits and resources."""
        return record(KernelInfo, api.kernel_get_info(self._handle))

    def occupancy(self, threads_per_block: int, shared_bytes: int = 0) -> int:
        """How many such blocks a multiprocessor holds at once."""
        return int(api.kernel_get_occupancy(self._handle, threads_per_block, shared_bytes))

    def suggest_block_size(self, shared_bytes: int = 0) -> int:
        """The block size that keeps the most threads resident."""
        return int(api.kernel_suggest_block_size(self._handle, shared_bytes))

    @property
    def native(self) -> int:
        """The CUfunction."""
        return int(api.kernel_get_native(self._handle).value)
