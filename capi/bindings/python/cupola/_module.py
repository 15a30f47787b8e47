"""Modules."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from cupola import _types
from cupola._arguments import Arguments
from cupola._buffer import Slice
from cupola._current import handle_of
from cupola._kernel import Kernel
from cupola._library import Resource, api
from cupola._types import DType

if TYPE_CHECKING:
    from cupola._context import Context
    from cupola._stream import Stream


class Module(Resource):
    """Compiled code, loaded on a device. `Context.compile` and `Context.load` make one."""

    def __init__(self, context: Context, handle: api.Handle) -> None:
        self.context = context
        self._handle = handle

    def __repr__(self) -> str:
        return f"<cupola.Module on {self.context.device.id}>"

    def kernel(self, name: str, types: str | None = None) -> Kernel:
        """A kernel by its name. `types`, as in "const u64*, f32", declares a precompiled one's."""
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
