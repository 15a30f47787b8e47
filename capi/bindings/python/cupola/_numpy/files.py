"""NumPy's files. The values pass through the host."""

from typing import Any, Self

import numpy as np

from cupola._creation import asarray
from cupola._defaults import Device
from cupola._errors import TypeMismatchError, UnsupportedError
from cupola._library import Array, ArrayLike

# fmt: off
__all__ = [
    "load", "save", "savetxt", "savez", "savez_compressed",
]
# fmt: on


def _to_store(values: ArrayLike) -> Any:
    if isinstance(values, Array) and not hasattr(np, values.dtype.name):
        raise TypeMismatchError(
            f"NumPy's files cannot say that a type is {values.dtype}; use astype, or pickle"
        )
    return np.asarray(values)


def save(file: Any, arr: ArrayLike, allow_pickle: bool = False) -> None:
    """Writes a .npy file."""
    np.save(file, _to_store(arr), allow_pickle=allow_pickle)


def savez(file: Any, *args: ArrayLike, **kwds: ArrayLike) -> None:
    """Writes several arrays to a .npz file, by their keywords, or else as arr_0 and so on."""
    np.savez(file, *map(_to_store, args), **{name: _to_store(each) for name, each in kwds.items()})


def savez_compressed(file: Any, *args: ArrayLike, **kwds: ArrayLike) -> None:
    """As `savez`, with compression."""
    np.savez_compressed(file, *map(_to_store, args), **{name: _to_store(each) for name, each in kwds.items()})


def savetxt(fname: Any, X: ArrayLike, *arguments: Any, **options: Any) -> None:
    """Writes a text file, with NumPy's options."""
    np.savetxt(fname, np.asarray(X), *arguments, **options)


class _Archive(dict[str, Any]):
    """A .npz file's arrays. The file is already closed."""

    @property
    def files(self) -> list[str]:
        return list(self)

    def close(self) -> None:
        self.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _from_file(values: "np.ndarray[Any, Any]", device: Device) -> Any:
    return asarray(values, device=device) if values.dtype.kind in "biufc" else values


def load(file: Any, mmap_mode: Any = None, allow_pickle: bool = False, *, device: Device = None) -> Any:
    """The array in a .npy file, or a dict of those in a .npz file. Text and records stay NumPy's."""
    if mmap_mode not in (None, "r", "c"):
        raise UnsupportedError("load: an array is a copy of the file, so writes could not reach it")
    contents = np.load(file, mmap_mode, allow_pickle)
    if not isinstance(contents, np.lib.npyio.NpzFile):
        return _from_file(contents, device)
    with contents:
        return _Archive({name: _from_file(values, device) for name, values in contents.items()})
