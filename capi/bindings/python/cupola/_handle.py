"""What owns a handle, and what Cupola keeps of Python's.

Python raises KeyboardInterrupt as a C call returns, or on entering any function that a call runs. So a handle
has its owner before the call that makes it, and releasing runs no Python code, which would be cut short.
"""

import ctypes
import itertools
from collections.abc import Callable
from typing import Any, NoReturn, Self

from cupola import _abi
from cupola._errors import TypeMismatchError
from cupola._loader import library


class Handle(ctypes.c_void_p):
    """The subclass for each kind releases it when it is collected. A closed one only gives errors."""

    __slots__ = ()

    def close(self) -> None:
        if release := getattr(self, "__del__", None):
            release()
            self.__class__ = Handle

    def __reduce__(self) -> NoReturn:
        raise TypeMismatchError("an object of a device cannot be pickled or deep-copied")


_as_method = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object)(("PyInstanceMethod_New", ctypes.pythonapi))


def _owner(kind: str) -> type[Handle]:
    release = getattr(library, f"cupola_{kind}_release")
    return type(kind, (Handle,), {"__slots__": (), "__del__": _as_method(release)})


HANDLES = {
    kind: _owner(kind)
    for kind in (name.removesuffix("_release") for name in _abi.FUNCTIONS if name.endswith("_release"))
}
ArrayHandle = HANDLES["array"]

# The ends of the names of the functions that give a pointer, but not a handle of their own kind.
_OTHER_KINDS = {
    "_end_capture": "graph",
    "_kernel": "kernel",
    "_signature": "signature",
    "_native": None,
    "_host_pointer": None,
    "_to_dlpack": None,
    "_to_dlpack_unversioned": None,
}


def pointer_from(function: str) -> type[ctypes.c_void_p]:
    """The type of a function's pointer output."""
    for ending, other in _OTHER_KINDS.items():
        if function.endswith(ending):
            return HANDLES[other] if other else ctypes.c_void_p
    return next(owner for kind, owner in HANDLES.items() if function.startswith(kind + "_"))


def array_handles(count: int) -> tuple[Any, list[Handle]]:
    """A C array for a function to fill, and the owner of each of its elements."""
    outs = (ArrayHandle * count)()
    return outs, list(outs)


class Resource:
    """An object that is released when it is collected, or sooner by `close` or a `with` block."""

    _handle: Handle

    def close(self) -> None:
        """Releases it now. Queued work, and other objects that need it, are not affected."""
        self._handle.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def expect(value: object, kind: type, what: str) -> None:
    if not isinstance(value, kind):
        raise TypeMismatchError(f"{what} must be a cupola.{kind.__name__}, not {type(value).__name__}")


class Loans:
    """Objects that stay alive until Cupola says that it is done with them."""

    def __init__(self) -> None:
        self.objects: dict[int, Any] = {}
        self._keys = itertools.count(1)
        self._give_back = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(self.objects.__delitem__)
        # Queued work may still use the objects while the interpreter shuts down.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._give_back))

    def lend(self, lent: object, kind: str, function: Callable[..., Any], *args: Any) -> tuple[Handle, int]:
        """The handle from `function(*args, release_callback, user)`, and the object's key."""
        handle, key = HANDLES[kind](), next(self._keys)
        try:
            self.objects[key] = lent
            function(*args, self._give_back, key, out=handle)
        finally:
            if not handle:
                self.objects.pop(key, None)
        return handle, key
