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
# One to three numbers, or formulas over a tuner's parameters.
Shape: TypeAlias = int | str | Iterable[int | str]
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
    options: Iterable[str] = (),
    instantiate: Iterable[str] = (),
    types: Mapping[str, DTypeLike] | None = None,
    type_uses: Mapping[str, Iterable[str]] | None = None,
    include_paths: Iterable[PathLike] = (),
    headers: Mapping[str, str] | None = None,
    name: str | None = None,
    link: Links = (),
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


def target_names(targets: Iterable[str]) -> list[bytes]:
    return _texts(targets, "targets")


def _with_commas(values: Any) -> bytes | None:
    if values is None:
        return None
    each = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    return text(",".join(str(value).lower() if isinstance(value, bool) else str(value) for value in each))


def tune_options(
    kernel: str,
    parameters: Mapping[str, Iterable[int | str]] | None,
    blocks: Iterable[Shape],
    per_block: Shape | None,
    shared_bytes: int | str,
    key: object,
) -> tuple[Any, ...]:
    """The first fields of cupola_tune_options."""
    return (
        text(kernel),
        [(text(name), _with_commas(values)) for name, values in _items(parameters, "parameters")],
        [_with_commas(block) for block in listed(blocks, "blocks")],
        _with_commas(per_block),
        _with_commas(shared_bytes),
        None if key is None else text(str(key)),
    )
