"""Finds the compiled module and libcupola, and refuses a library that this package cannot use."""

import importlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from cupola._errors import BY_STATUS, MissingDependencyError

_PACKAGE = Path(__file__).resolve().parent
_IS_CHECKOUT = _PACKAGE.match("capi/bindings/python/cupola")


class _LoadError(MissingDependencyError, ImportError):
    """`import cupola` raises it, so a caller can name only ImportError."""


def binaries(folder_in_build: str) -> list[Path]:
    """The folders where a file that comes with this package may be: its checkout's builds, or its wheel's."""
    if _IS_CHECKOUT:
        return [
            _PACKAGE.parents[3] / ".build" / build / folder_in_build
            for build in ("release", "demo", "bundle")
        ]
    return [_PACKAGE.parent / ".cupola.mesonpy.libs"]


if TYPE_CHECKING:
    from cupola import _native as api
else:
    if _IS_CHECKOUT:
        sys.modules["cupola"].__path__ += map(str, binaries("capi/bindings/python"))
    try:
        api = importlib.import_module("cupola._native")
    except ModuleNotFoundError:
        raise _LoadError(
            "the compiled module is missing. Install Cupola with pip, or in a checkout run ./dev demo"
        ) from None

_SONAME = f"libcupola.so.{api.ABI_VERSION}"


def _places() -> Iterator[str]:
    if chosen := os.environ.get("CUPOLA_LIBRARY"):
        yield chosen
    else:
        yield from (str(folder / _SONAME) for folder in binaries("capi"))
        yield _SONAME


def _load() -> str:
    tried = ""
    for place in _places():
        try:
            return str(api.load(os.fsencode(place)))
        except OSError as error:
            where = place if "/" in place else f"{place} on the loader's path"
            tried += f"\n  {where}: {str(error).removeprefix(place + ': ')}"
    advice = (
        "Correct CUPOLA_LIBRARY, or unset it"
        if os.environ.get("CUPOLA_LIBRARY")
        else "Install Cupola with pip, or set CUPOLA_LIBRARY to that file"
    )
    raise _LoadError(f"cannot load {_SONAME}. {advice}. Looked at:{tried}")


api.set_hooks(errors=BY_STATUS)
version = _load()

__all__ = ["api", "binaries", "version"]
