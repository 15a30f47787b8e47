"""What owns a handle, and what Cupola keeps of Python's."""

import ctypes
import itertools
from collections.abc import Callable
from typing import Any, NoReturn, Self

from cupola._errors import TypeMismatchError
from cupola._library import bare


class Owned:
    """One handle, which is released by `close` or when this is collected. A stale one only gives errors."""

    __slots__ = ("_release", "handle")

    def __init__(self, kind: str, handle: ctypes.c_void_p) -> None:
        self.handle = handle
        self._release: list[Any] = [_RELEASES[kind]]

    def close(self) -> None:
        if self._release:
            self._release.pop()(self.handle)

    __del__ = close

    def __reduce__(self) -> NoReturn:
        raise TypeMismatchError("an object of a device cannot be pickled or deep-copied")


_RELEASES = {
    kind: bare(f"{kind}_release")
    for kind in (
        "context",
        "stream",
        "event",
        "graph",
        "buffer",
        "module",
        "kernel",
        "signature",
        "pack",
        "custom_op",
    )
}


class Resource:
    """An object that is released when it is collected, or sooner by `close` or a `with` block."""

    _owned: Owned

    @property
    def _handle(self) -> ctypes.c_void_p:
        return self._owned.handle

    def close(self) -> None:
        """Releases it now. Queued work, and other objects that need it, are not affected."""
        self._owned.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def expect(value: object, kind: type, what: str) -> None:
    if not isinstance(value, kind):
        raise TypeMismatchError(f"{what} must be a cupola.{kind.__name__}, not {type(value).__name__}")


_kept: dict[int, object] = {}
_keys = itertools.count(1)


def _forget(key: int, kept: dict[int, object] = _kept) -> None:
    kept.pop(key, None)


_let_go = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(_forget)
# Cupola may call it while the interpreter shuts down.
ctypes.pythonapi.Py_IncRef(ctypes.py_object(_let_go))


def lend(owner: object, call: Callable[[Any, int], Any]) -> Any:
    """Calls `call(release_callback, user)`, and keeps `owner` alive until Cupola calls back."""
    key = next(_keys)
    _kept[key] = owner
    try:
        return call(_let_go, key)
    except BaseException:
        del _kept[key]
        raise
