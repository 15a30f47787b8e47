"""Modules, and what they are compiled with."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from cupola import _abi, _types
from cupola._arguments import Arguments
from cupola._buffer import Slice
from cupola._current import handle_of
from cupola._device import number_of
from cupola._errors import TypeMismatchError
from cupola._handle import Owned, Resource
from cupola._kernel import Kernel
from cupola._library import api, listed, text
from cupola._types import DType, DTypeLike

if TYPE_CHECKING:
    from cupola._context import Context
    from cupola._stream import Stream


def _counted(kind: Any, items: list[Any]) -> tuple[Any, int]:
    return (kind * len(items))(*items), len(items)


def _texts(values: Iterable[Any], what: str) -> tuple[Any, int]:
    return _counted(ctypes.c_char_p, [text(value) for value in listed(values or (), what)])


def _items(values: Mapping[str, Any] | None, what: str) -> Iterable[tuple[str, Any]]:
    if not isinstance(values, Mapping | None):
        raise TypeMismatchError(f"{what} must be a dict, not {type(values).__name__}")
    return (values or {}).items()


def compile_options(
    options: Iterable[str],
    instantiate: Iterable[str],
    types: Mapping[str, DTypeLike] | None = None,
    type_uses: Mapping[str, Iterable[str]] | None = None,
    include_paths: Iterable[Any] = (),
    headers: Mapping[str, str] | None = None,
    name: str | None = None,
) -> Any:
    def uses(variable: str) -> int:
        return sum({1 << number_of(use, _abi.USE, "a use") for use in (type_uses or {}).get(variable, ())})

    bindings = [
        _abi.TypeBinding(text(key), _types.dtype(value)._id, uses(key))
        for key, value in _items(types, "types")
    ]
    files = [_abi.Header(text(key), text(value)) for key, value in _items(headers, "headers")]
    return _abi.CompileOptions(
        ctypes.sizeof(_abi.CompileOptions),
        None if name is None else text(name),
        *_texts(options, "options"),
        *_texts(instantiate, "instantiate"),
        *_counted(_abi.TypeBinding, bindings),
        *_texts(include_paths, "include_paths"),
        *_counted(_abi.Header, files),
    )


class Module(Resource):
    """Compiled code, loaded on a device. `Context.compile` and `Context.load` make one."""

    def __init__(self, context: Context, owned: Owned) -> None:
        self.context = context
        self._owned = owned

    def __repr__(self) -> str:
        return f"<cupola.Module on {self.context.device.id}>"

    def kernel(self, name: str, types: str | None = None) -> Kernel:
        """A kernel by its name. `types`, as in "const u64*, f32", declares a precompiled one's."""
        found = (
            api.module_get_kernel(self._handle, name)
            if types is None
            else api.module_declare_kernel(self._handle, name, types)
        )
        return Kernel(self.context, Owned("kernel", found))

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
        return Slice(self.context, raw, _types.from_id(raw.type), self._owned)

    def set_variable(self, name: str, *args: Any, stream: Stream | None = None) -> None:
        """Sets a variable from arguments, as for a launch. The module keeps their buffers alive."""
        handle = handle_of(stream, self.context)
        flat = Arguments(args, handle, self.context)
        api.module_set_variable(handle, self._handle, name, flat.entries, flat.count)

    @property
    def native(self) -> int:
        """The CUmodule."""
        return int(api.module_get_native(self._handle).value)
