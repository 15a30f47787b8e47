"""Finds libcupola, and refuses one that this package cannot use."""

import ctypes
import os
from collections.abc import Iterator
from pathlib import Path

from cupola import _abi
from cupola._errors import MissingDependencyError

_SONAME = f"libcupola.so.{_abi.ABI_VERSION}"
_PACKAGE = Path(__file__).resolve().parent
# meson-python's folder for the binaries of a wheel that has no extension module.
_WHEEL_FOLDER = ".cupola.mesonpy.libs"
_FUNCTIONS = ("abi_version", "version", "last_error", *_abi.FUNCTIONS)


class _LoadError(MissingDependencyError, ImportError):
    """`import cupola` raises it, so a caller can name only ImportError."""


def binaries(name: str, folder_in_build: str) -> Iterator[Path]:
    """Where a file that comes with this package may be: in its checkout's builds, or else with its wheel."""
    if _PACKAGE.match("capi/bindings/python/cupola"):
        for build in "release", "demo", "bundle":
            yield _PACKAGE.parents[3] / ".build" / build / folder_in_build / name
        return
    yield _PACKAGE.parent / _WHEEL_FOLDER / name
    import sysconfig  # which is slow to import

    # Some systems keep binaries in lib64, apart from modules.
    if (folder := Path(sysconfig.get_path("platlib")).resolve()) != _PACKAGE.parent:
        yield folder / _WHEEL_FOLDER / name


def _places() -> Iterator[str]:
    if chosen := os.environ.get("CUPOLA_LIBRARY"):
        yield chosen
    else:
        yield from map(str, binaries(_SONAME, "capi"))
        yield _SONAME


def _open(place: str) -> ctypes.CDLL:
    found = ctypes.CDLL(place)
    missing = [name for name in _FUNCTIONS if not hasattr(found, "cupola_" + name)]
    if "abi_version" in missing or "version" in missing:
        raise OSError("it is not Cupola")
    found.cupola_version.restype = ctypes.c_char_p
    release = f"it is Cupola {found.cupola_version().decode()}"
    if (abi := found.cupola_abi_version()) != _abi.ABI_VERSION:
        raise OSError(f"{release}, which has ABI {abi}, and this package needs ABI {_abi.ABI_VERSION}")
    if missing:
        raise OSError(f"{release}, which is too old for this package: it lacks cupola_{missing[0]}")
    found.cupola_last_error.restype = found.cupola_finding_kind_name.restype = ctypes.c_char_p
    return found


def _load() -> ctypes.CDLL:
    tried = ""
    for place in _places():
        try:
            return _open(place)
        except OSError as error:
            where = place if "/" in place else f"{place} on the loader's path"
            tried += f"\n  {where}: {str(error).removeprefix(place + ': ')}"
    advice = (
        "Correct CUPOLA_LIBRARY, or unset it"
        if os.environ.get("CUPOLA_LIBRARY")
        else "Install Cupola with pip, or set CUPOLA_LIBRARY to that file"
    )
    raise _LoadError(f"cannot load {_SONAME}. {advice}. Looked at:{tried}")


library = _load()
version: str = library.cupola_version().decode()
