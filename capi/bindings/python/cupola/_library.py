"""What each module needs beside the library's own functions: checks of arguments, and common types."""

import operator
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from cupola._errors import InvalidValueError, TypeMismatchError
from cupola._loader import api

# The class itself is built on all the other modules, so to them an array is an instance of its base.
if TYPE_CHECKING:
    from cupola._array import Array
else:
    Array = api.ArrayBase

__all__ = ["Array", "api"]

ArrayLike: TypeAlias = Any
"""An Array, or anything that `asarray` takes. As an operand, a Python number takes the others' type."""
Axes: TypeAlias = int | tuple[int, ...] | None


class Resource:
    """An object that is released when it is collected, or sooner by `close` or a `with` block."""

    _handle: api.Handle

    def close(self) -> None:
        """Releases it now. Queued work, and other objects that need it, are not affected."""
        self._handle.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Enumeration:
    """The C constants that have a prefix, by the rest of their names in lower case."""

    def __init__(self, prefix: str) -> None:
        found = {value: name for name, value in vars(api).items() if name.startswith(prefix)}
        self.names: dict[int, str] = {
            value: found[value].removeprefix(prefix).lower() for value in sorted(found)
        }

    def value_of(self, name: str, what: str) -> int:
        for value, known in self.names.items():
            if known == name:
                return value
        raise InvalidValueError(f"{what} must be one of {', '.join(self.names.values())}, not {name!r}")


def expect(value: object, kind: type, what: str) -> None:
    if not isinstance(value, kind):
        raise TypeMismatchError(f"{what} must be a cupola.{kind.__name__}, not {type(value).__name__}")


def integer(value: Any, what: str = "an argument") -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeMismatchError(f"{what} must be an integer, not {type(value).__name__}") from None


def text(value: Any) -> bytes:
    if not isinstance(value, str | bytes | os.PathLike):
        raise TypeMismatchError(f"expected text, but got {type(value).__name__}")
    encoded = value.encode(errors="surrogateescape") if isinstance(value, str) else os.fsencode(value)
    if b"\0" in encoded:
        raise InvalidValueError("the text holds a zero byte")
    return encoded


def one_or_many(value: Any) -> tuple[Any, ...]:
    """An array of no axes is one."""
    is_many = type(value) is tuple or (isinstance(value, Iterable) and getattr(value, "ndim", 1) > 0)
    return tuple(value) if is_many else (value,)


def listed(values: Any, what: str) -> list[Any]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeMismatchError(f"{what} must be a list, not {type(values).__name__}")
    return list(values)


def data(value: Any) -> bytes:
    try:
        return bytes(memoryview(value))
    except TypeError:
        raise TypeMismatchError(f"expected bytes, but got {type(value).__name__}") from None
