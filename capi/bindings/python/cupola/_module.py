"""Modules."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from cupola import _types
from cupola._arguments import Arguments
from cupola._binary import Binary
from cupola._buffer import Slice
from cupola._current import handle_of
from cupola._kernel import Extent, Kernel
from cupola._library import Resource, api
from cupola._options import target_names
from cupola._types import DType

if TYPE_CHECKING:
    from cupola._context import Context
    from cupola._stream import Stream


@dataclass(frozen=True)
class TuneChoice:
    """A tuned module's kernel, and the launch that covers a size."""

    kernel: Kernel
    values: str
    """As in "TILE=32, STEPS=2"."""
    grid: tuple[int, int, int]
    block: tuple[int, int, int]
    shared_bytes: int
    table: str = field(repr=False)
    """Each candidate's time, or why it was left out. A bundle's module has none."""

    def launch(self, *args: Any, **options: Any) -> None:
        """As `Kernel.launch`, with this shape."""
        self.kernel.launch(self.grid, self.block, *args, shared_bytes=self.shared_bytes, **options)


class Module(Resource):
    """Compiled code, loaded on a device. `Context.compile` and `Context.load` make one."""

    def __init__(self, context: Context, handle: api.Handle) -> None:
        self.context = context
        self._handle = handle

    def __repr__(self) -> str:
        return f"<cupola.Module on {self.context.device.id}>"

    def kernel(self, name: str, types: str | None = None) -> Kernel:
        """A kernel by its name. A template, as in "scale<float>", is instantiated if need be.

        `types`, as in "const u64*, f32", declares a precompiled one's.
        """
        found = (
            api.module_get_kernel(self._handle, name)
            if types is None
            else api.module_declare_kernel(self._handle, name, types)
        )
        return Kernel(self.context, found)

    @property
    def kernel_names(self) -> list[str]:
        """Its kernels, sorted by name."""
        return [
            api.module_get_kernel_name(self._handle, i)
            for i in range(api.module_get_kernel_count(self._handle))
        ]

    @property
    def log(self) -> str:
        """The compiler's warnings."""
        return str(api.module_get_log(self._handle))

    def choice(self, size: Extent) -> TuneChoice:
        """How to launch a tuned module's kernel over any `size`. See `Context.tune`."""
        raw = api.module_get_choice(self._handle, size)
        kernel, values, table = (
            each.decode(errors="replace") for each in (raw.kernel, raw.values, raw.table)
        )
        return TuneChoice(self.kernel(kernel), values, raw.grid, raw.block, raw.shared_bytes, table)

    def bundle(self, targets: Iterable[str]) -> Binary:
        """As `Binary.bundle`, for its source, with the templates that it has instantiated and its choice."""
        return Binary(api.bundle_from_module(target_names(targets), self._handle))

    def resolve_type(self, name: str) -> DType:
        """The type that a type variable is bound to, or else the type of that name."""
        return _types.from_id(api.module_resolve_type(self._handle, name))

    def variable(self, name: str) -> Slice:
        """A `__device__` or `__constant__` variable."""
        raw = api.module_get_variable(self._handle, name)
        return Slice(self.context, raw, _types.from_id(raw.type), self._handle)

    def set_variable(self, name: str, *args: Any, stream: Stream | None = None) -> None:
        """Sets a variable from arguments, as for a launch. The module keeps their buffers alive."""
        handle = handle_of(stream, self.context)
        flat = Arguments(args, handle, self.context)
        api.module_set_variable(handle, self._handle, name, flat.entries)

    @property
    def native(self) -> int:
        """The CUmodule."""
        return int(api.module_get_native(self._handle))
