"""Kernels, their signatures, and the launch."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from cupola import _types
from cupola._arguments import Arguments
from cupola._current import handle_of
from cupola._device import record
from cupola._errors import InvalidStateError, InvalidValueError
from cupola._library import Array, Enumeration, Resource, api, expect, integer

if TYPE_CHECKING:
    from cupola._buffer import Slice
    from cupola._context import Context
    from cupola._stream import Stream

Extent: TypeAlias = int | Sequence[int]

_ORIGINS, _PARAM_KINDS = Enumeration("SIGNATURE_"), Enumeration("PARAM_")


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

    def __init__(self, types: str | api.Handle) -> None:
        self._handle = types if isinstance(types, api.Handle) else api.signature_parse(types)
        info = api.signature_get_info(self._handle)
        self.text: str = info.text.decode(errors="replace")
        self.size: int = info.size
        """Of all the parameters, in bytes."""
        self.origin = _ORIGINS.names[info.origin]
        """Where the types came from: "compiler", "mangled_name", "declared" or "sizes"."""
        self.params = [self._param(index) for index in range(info.param_count)]

    def _param(self, index: int) -> Param:
        raw = api.signature_get_param(self._handle, index)
        return record(
            Param,
            raw,
            kind=_PARAM_KINDS.names[raw.kind],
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
        room = bytearray(self.size)
        api.signature_pack(self._handle, flat.entries, room)
        return bytes(room)


@dataclass(frozen=True)
class KernelInfo:
    """A kernel's limits and resources. The host knows none of the last three."""

    name: str
    max_threads_per_block: int
    max_dynamic_shared_bytes: int
    static_shared_bytes: int
    local_bytes: int
    registers: int


@dataclass(frozen=True, kw_only=True)
class LaunchHints:
    """Hints for a launch. A device that lacks one, as the host does, ignores it. 0 is each one's default."""

    priority: int = 0
    """A lower one runs sooner. The default is the stream's."""
    shared_carveout_percent: int = 0
    """How much of the L1 cache to use as shared memory."""
    l2_window: Slice | Array | None = None
    """Contiguous memory to keep in the L2 cache."""
    l2_hit_percent: int = 0
    """How much of that window. The default is as much as fits."""


def _hint_fields(hints: LaunchHints | None) -> tuple[Any, ...]:
    if hints is None:
        return 0, 0, None, 0
    expect(hints, LaunchHints, "hints")
    window = hints.l2_window
    if isinstance(window, Array):
        raw = api.array_get_slice(window.device, window)
    else:
        raw = getattr(window, "_arg", window)
    return hints.priority, hints.shared_carveout_percent, raw, hints.l2_hit_percent


def three_sizes(extent: Extent, what: str) -> list[int]:
    sizes = [integer(size, what) for size in (extent if isinstance(extent, Sequence) else [extent])]
    if not 1 <= len(sizes) <= 3 or min(sizes) < 0:
        raise InvalidValueError(f"{what} must be one to three sizes that are not negative, not {extent}")
    return sizes + [1] * (3 - len(sizes))


class Kernel(Resource):
    """A kernel of a module, which it keeps alive. `Module.kernel` makes one."""

    def __init__(self, context: Context, handle: api.Handle) -> None:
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
        dependent: bool = False,
        hints: LaunchHints | None = None,
    ) -> None:
        """Checks the arguments against the kernel's signature, and queues it.

        An `int` or a `float` takes the parameter's type, and a NumPy scalar must have it. A buffer, a slice,
        a contiguous array, any DLPack tensor or None is a pointer. A tuple or a list is its members. `bytes`,
        a NumPy record, a ScalarPack, a TensorMap or a `cupola.struct` is one parameter.

        A `dependent` kernel may start while the one before it runs, and calls
        `cudaGridDependencySynchronize` before it touches memory.
        """
        context = self.context
        if context._is_gpu and cluster is None and hints is None and not cooperative:
            where = context if stream is None else handle_of(stream, context)
            if api.try_launch(where, self._handle, grid, block, shared_bytes, args, dependent):
                return

        clusters = [0, 0, 0] if cluster is None else three_sizes(cluster, "cluster")
        flags = (api.LAUNCH_COOPERATIVE if cooperative else 0) | (api.LAUNCH_DEPENDENT if dependent else 0)
        shape = (*three_sizes(grid, "grid"), *three_sizes(block, "block"), shared_bytes, *clusters)
        config = (*shape, flags, *_hint_fields(hints))
        handle = handle_of(stream, context)
        flat = Arguments(args, handle, context)
        api.launch(handle, self._handle, config, flat.entries)
        # On the host, other libraries know of no streams.
        if not context._is_gpu and any(array._flags() & api.ARRAY_SHARED for array in flat.arrays):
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
        return int(api.kernel_get_native(self._handle))
