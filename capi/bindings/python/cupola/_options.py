"""What a compile takes: its source, and its options."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from cupola import _types
from cupola._device import USES
from cupola._errors import NoSuchFileError, TypeMismatchError
from cupola._library import listed, text
from cupola._types import DTypeLike

PathLike: TypeAlias = str | os.PathLike[str]
# Files, or texts by their names.
Links: TypeAlias = Iterable[PathLike] | Mapping[str, str | bytes]


def source_text(source: str | bytes) -> bytes:
    if isinstance(source, os.PathLike):
        raise TypeMismatchError("compile takes the source itself; for a path, use compile_file")
    return text(source)


def existing(path: PathLike) -> bytes:
    if not os.access(name := text(path), os.F_OK):
        raise NoSuchFileError(f"there is no file {os.fsdecode(name)!r}")
    return name


def _texts(values: Iterable[Any], what: str) -> list[bytes]:
    return [text(value) for value in listed(values or (), what)]


def _items(values: Mapping[str, Any] | None, what: str) -> Iterable[tuple[str, Any]]:
    if not isinstance(values, Mapping | None):
        raise TypeMismatchError(f"{what} must be a dict, not {type(values).__name__}")
    return (values or {}).items()


def compile_options(
    options: Iterable[str],
    instantiate: Iterable[str],
    types: Mapping[str, DTypeLike] | None,
    type_uses: Mapping[str, Iterable[str]] | None,
    include_paths: Iterable[PathLike],
    headers: Mapping[str, str] | None,
    name: str | None,
    link: Links,
) -> tuple[Any, ...]:
    """The fields of cupola_compile_options."""

    def uses(variable: str) -> int:
        return sum({USES.value_of(use, "a use") for use in (type_uses or {}).get(variable, ())})

    return (
        None if name is None else text(name),
        _texts(options, "options"),
        _texts(instantiate, "instantiate"),
        [(text(key), _types.dtype(value)._id, uses(key)) for key, value in _items(types, "types")],
        _texts(include_paths, "include_paths"),
        [(text(key), text(value)) for key, value in _items(headers, "headers")],
        [(text(key), source_text(value)) for key, value in link.items()]
        if isinstance(link, Mapping)
        else [(existing(path), None) for path in listed(link, "link")],
    )
