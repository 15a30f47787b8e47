"""Contexts, which make every other object."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from cupola import _current, _types
from cupola._arguments import Arguments
from cupola._buffer import MEMORY_KINDS, Buffer
from cupola._device import record, to_device_info
from cupola._errors import InvalidValueError, TypeMismatchError
from cupola._findings import Finding, to_finding
from cupola._kernel import Extent
from cupola._library import api, data, expect, integer
from cupola._module import Module
from cupola._options import Links, PathLike, Shape, compile_options, existing, source_text, tune_options
from cupola._stream import Event, Stream
from cupola._types import DTypeLike


@dataclass(frozen=True)
class Stats:
    """A context's counters. A compile that the kernel cache answers counts as a hit only."""

    launches: int
    compiles: int
    cache_hits: int
    bytes_in_use: int


@dataclass(frozen=True)
class MemoryStats:
    """In bytes. `held` is in use or kept for reuse, and a `limit` of 0 is none."""

    in_use: int
    peak_in_use: int
    held: int
    limit: int
    device_free: int
    device_total: int


class Context:
    """One use of a device: a memory pool, counters and a default stream.

    `device` is "auto", "host" or "cuda:N". Inside `with context:` its default stream is the current one, so
    new arrays go to it. Objects of two contexts may meet in one call when their device is the same.

    `check=True` turns the checking mode on, whatever CUPOLA_CHECK says. The objects of a context in that mode
    cannot meet those of one that is not.
    """

    def __init__(self, device: str = "auto", *, check: bool = False) -> None:
        self._handle: api.Handle = api.context_create_with_options(device, (bool(check),))
        self.is_checking = bool(api.context_is_checking(self._handle))
        """Whether it is in the checking mode."""
        self.device = to_device_info(api.context_get_device_info(self._handle))
        """The device's properties."""
        self._device = sys.intern(self.device.id + ", checking" * self.is_checking)
        self._is_gpu = self.device.is_gpu
        # On a GPU it is the legacy default stream, as PyTorch's and CuPy's are, so the three run in order.
        self._stream_handle: api.Handle = (
            api.stream_wrap(self._handle, None, None) if self._is_gpu else api.stream_create(self._handle)
        )

    def __enter__(self) -> Self:
        _current.push(self.default_stream)
        return self

    def __exit__(self, *exception: object) -> None:
        _current.pop()

    def __repr__(self) -> str:
        return f"cupola.Context({self.device.id!r}{', check=True' * self.is_checking})"

    def close(self) -> None:
        """Releases it now. The objects that it made go on working."""
        self._handle.close()

    def _open(self) -> Context:
        """For what this context's objects make by themselves: it, or once it is closed a stand-in."""
        return self if self._handle.is_open else Context(self.device.id, check=self.is_checking)

    @property
    def default_stream(self) -> Stream:
        """The stream that is used outside any `with stream:`."""
        return Stream(self, self._stream_handle)

    def stream(self, priority: int = 0) -> Stream:
        """A new stream. On a GPU, a lower priority runs sooner."""
        return Stream(self, api.stream_create_with_priority(self._handle, priority))

    def wrap_stream(self, native: int, owner: object = None) -> Stream:
        """Another library's CUstream, where 0 is the default stream. `owner` is kept alive meanwhile."""
        if not 0 <= (address := integer(native, "a native stream")) < 2**64:
            raise InvalidValueError(f"{address} is not a CUstream")
        if address == 0 or (address == 1 and self._is_gpu):
            return self.default_stream
        stream = _current.by_native[address] = self._wrap_stream(address, owner)
        return stream

    def _wrap_stream(self, address: int, owner: object = None) -> Stream:
        return Stream(self, api.stream_wrap(self._handle, address, owner))

    def event(self, *, timing: bool = True) -> Event:
        """A new event. One without timing is cheaper to record."""
        return Event(self, api.event_create(self._handle, 0 if timing else api.EVENT_NO_TIMING))

    def synchronize(self) -> None:
        """Waits for the current stream."""
        _current.stream_on(self).synchronize()

    def buffer(
        self, dtype: DTypeLike, count: int, *, memory: str = "pool", stream: Stream | None = None
    ) -> Buffer:
        """`count` uninitialized elements, in "pool", "plain" (cuMemAlloc's) or "pinned" host memory."""
        if memory not in ("pool", "plain", "pinned"):
            raise InvalidValueError(f"memory must be one of pool, plain, pinned, not {memory!r}")
        element, kind = _types.dtype(dtype), MEMORY_KINDS.value_of(memory, "memory")
        return Buffer(
            self,
            api.buffer_create_in(_current.handle_of(stream, self), kind, element._id, count),
            element,
            count,
        )

    def wrap_buffer(self, address: int, dtype: DTypeLike, count: int, owner: object = None) -> Buffer:
        """A buffer over memory that the device can reach. `owner` is kept alive until its work is done."""
        element = _types.dtype(dtype)
        handle = api.buffer_wrap(self._handle, address, element._id, count, owner)
        return Buffer(self, handle, element, count)

    def register(self, values: np.ndarray[Any, Any]) -> Buffer:
        """A buffer over a NumPy array's own memory, which is pinned until the buffer's work is done."""
        if not isinstance(values, np.ndarray):
            raise TypeMismatchError(f"register takes a NumPy array, not {type(values).__name__}")
        if not (values.flags.c_contiguous and values.flags.writeable and values.dtype.isnative):
            raise InvalidValueError(
                "register takes an array that is contiguous, writable and in native byte order"
            )
        element = _types.from_numpy(values.dtype)
        handle = api.buffer_register(self._handle, values, element._id, values.size, values)
        return Buffer(self, handle, element, values.size)

    def compile(
        self,
        source: str | bytes,
        options: Iterable[str] = (),
        instantiate: Iterable[str] = (),
        *,
        types: Mapping[str, DTypeLike] | None = None,
        type_uses: Mapping[str, Iterable[str]] | None = None,
        include_paths: Iterable[PathLike] = (),
        headers: Mapping[str, str] | None = None,
        name: str | None = None,
        link: Links = (),
    ) -> Module:
        """Compiles CUDA C++, and loads it.

        `options` are NVRTC's flags, and `instantiate` names kernel templates, as in "scale<float>". `types`
        binds names in the source to element types, and `type_uses` says what the source does with each, for
        a check against the device. `headers` are files in memory. `name` is the source's, in messages.
        `link` has other sources of the same module: a list of files, or a dict of texts by their names.
        """
        raw = compile_options(options, instantiate, types, type_uses, include_paths, headers, name, link)
        return Module(self, api.module_compile(self._handle, source_text(source), raw))

    def compile_file(
        self,
        path: PathLike,
        options: Iterable[str] = (),
        instantiate: Iterable[str] = (),
        *,
        types: Mapping[str, DTypeLike] | None = None,
        type_uses: Mapping[str, Iterable[str]] | None = None,
        include_paths: Iterable[PathLike] = (),
        headers: Mapping[str, str] | None = None,
        name: str | None = None,
        link: Links = (),
    ) -> Module:
        """As `compile`, for a file. Its own folder is on its include path."""
        raw = compile_options(options, instantiate, types, type_uses, include_paths, headers, name, link)
        return Module(self, api.module_compile_file(self._handle, existing(path), raw))

    def tune(
        self,
        source: str | bytes | os.PathLike[str],
        kernel: str,
        size: Extent,
        *args: Any,
        parameters: Mapping[str, Iterable[int | str]] | None = None,
        blocks: Iterable[Shape] = (),
        per_block: Shape | None = None,
        shared_bytes: int | str = 0,
        key: object = None,
        tolerance: float | None = None,
        quiet: bool = False,
        again: bool = False,
        stream: Stream | None = None,
        **options: Any,
    ) -> Module:
        """A module of the variant of `kernel` that is fastest on `args`, which are left as they were.

        `source` is the text, or a `Path`, and `options` are those of `compile`. Each combination of
        `parameters` and `blocks` is tried. A parameter is a template argument in `kernel`, or else a macro.
        The grid covers `size`, of which each block takes `per_block`, or by default its own shape. Shapes
        and `shared_bytes` may be formulas over the parameters, such as "TILE / 4".

        A variant is left out if its floats are further than `tolerance` from the first one's. The choice is
        cached by `key`, or by default by `size`, unless `again`. `Module.choice` gives it.
        """
        flags = (api.TUNE_QUIET if quiet else 0) | (api.TUNE_AGAIN if again else 0)
        bound = 0.0 if tolerance is None else float(tolerance) or -1.0
        candidates = (*tune_options(kernel, parameters, blocks, per_block, shared_bytes, key), bound, flags)
        handle = _current.handle_of(stream, self)
        flat = Arguments(args, handle, self)
        rest = compile_options(**options), candidates, size, flat.entries
        if isinstance(source, os.PathLike):
            return Module(self, api.module_tune_file(handle, existing(source), *rest))
        return Module(self, api.module_tune(handle, source_text(source), *rest))

    def load(self, image: bytes | str) -> Module:
        """Loads a bundle; or on a GPU, PTX, a cubin or a fatbin."""
        raw = image.encode() if isinstance(image, str) else data(image)
        return Module(self, api.module_load(self._handle, raw))

    def load_file(self, path: PathLike) -> Module:
        """As `load`, for a file."""
        return Module(self, api.module_load_file(self._handle, existing(path)))

    def stats(self) -> Stats:
        """What this context's streams have done so far."""
        return record(Stats, api.context_get_stats(self._handle))

    def findings(self) -> list[Finding]:
        """What the checking mode has found in this context's launches on the host, each bug once."""
        count = api.context_get_finding_count(self._handle)
        return [to_finding(api.context_get_finding(self._handle, index)) for index in range(count)]

    def memory_stats(self) -> MemoryStats:
        """The state of its pool, and of the device."""
        return record(MemoryStats, api.context_get_memory_stats(self._handle))

    def set_memory_limit(self, limit: int | None) -> None:
        """Caps the bytes in use. None removes the cap."""
        api.context_set_memory_limit(self._handle, limit or 0)

    def trim(self, keep: int = 0) -> None:
        """Waits for the device, and gives unused memory back until at most `keep` bytes are held."""
        api.context_trim(self._handle, keep)

    def can_access_peer(self, peer: Context) -> bool:
        """Whether this context's kernels could reach the memory of `peer`."""
        expect(peer, Context, "peer")
        return bool(api.context_can_access_peer(self._handle, peer._handle))

    def enable_peer_access(self, peer: Context) -> None:
        """Lets this device's streams use the buffers of `peer`."""
        expect(peer, Context, "peer")
        api.context_enable_peer_access(self._handle, peer._handle)

    @property
    def fusion(self) -> bool:
        """Whether array operations wait, and fuse. With False each runs at once."""
        return bool(api.context_get_fusion(self._handle))

    @fusion.setter
    def fusion(self, enabled: bool) -> None:
        api.context_set_fusion(self._handle, bool(enabled))

    @property
    def native(self) -> int:
        """The CUcontext."""
        return int(api.context_get_native(self._handle))
