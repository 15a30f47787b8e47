"""The Array API standard's `__array_namespace_info__`."""

from typing import Any

from cupola import _types
from cupola._context import Context
from cupola._defaults import Device, context_for
from cupola._device import device_count
from cupola._library import api
from cupola._type_functions import isdtype
from cupola._types import DType

_STANDARDS_TYPES = (
    "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64 complex64 complex128"
)


class NamespaceInfo:
    """What the array functions can do, and their defaults. Those are the same on each device."""

    def capabilities(self) -> dict[str, Any]:
        """The optional parts of the standard that are there."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": api.MAX_RANK}

    def default_device(self) -> Context:
        """The context of a new array."""
        return context_for(None)

    def devices(self) -> tuple[Context, ...]:
        """The default context of each device."""
        return tuple(map(context_for, [*(f"cuda:{index}" for index in range(device_count())), "host"]))

    def default_dtypes(self, *, device: Device = None) -> dict[str, DType]:
        """The type of each kind that a function takes when it is given none."""
        return {
            "real floating": _types.float64,
            "complex floating": _types.complex128,
            "integral": _types.int64,
            "indexing": _types.int64,
        }

    def dtypes(self, *, device: Device = None, kind: str | tuple[str, ...] | None = None) -> dict[str, DType]:
        """The standard's types, or those of a kind, by name."""
        names = _STANDARDS_TYPES.split()
        return {name: _types.dtype(name) for name in names if kind is None or isdtype(name, kind)}
