"""Cubins and bundles."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from cupola._device import record
from cupola._errors import NotFoundError
from cupola._kernel import KernelInfo, Signature
from cupola._library import Resource, api, data
from cupola._options import Links, PathLike, compile_options, existing, source_text, target_names
from cupola._types import DTypeLike


class Binary(Resource):
    """A cubin or a bundle. Compiling for a GPU needs NVRTC, and no driver."""

    def __init__(self, handle: api.Handle) -> None:
        self._handle = handle
        info = api.binary_get_info(handle)
        self.image: bytes = info.image
        """Its bytes, for `Context.load`."""
        self.targets: list[str] = [target.decode(errors="replace") for target in info.targets]
        """What it has code for."""
        self.log: str = info.log.decode(errors="replace")
        """The compiler's warnings."""
        self._kernels = [
            record(KernelInfo, api.binary_get_kernel_info(handle, i)) for i in range(info.kernel_count)
        ]

    @classmethod
    def compile(
        cls,
        architecture: str,
        source: str | bytes,
        options: Iterable[str] = (),
        instantiate: Iterable[str] = (),
        *,
        types: Mapping[str, DTypeLike] | None = None,
        type_uses: Mapping[str, Iterable[str]] | None = None,
        include_paths: Iterable[PathLike] = (),
        headers: Mapping[str, str] | None = None,
        name: str | None = None,
        link: Links = (),
    ) -> Self:
        """As `Context.compile`, for an architecture such as "sm_90"."""
        raw = compile_options(options, instantiate, types, type_uses, include_paths, headers, name, link)
        return cls(api.binary_compile(architecture, source_text(source), raw))

    @classmethod
    def compile_file(
        cls,
        architecture: str,
        path: PathLike,
        options: Iterable[str] = (),
        instantiate: Iterable[str] = (),
        *,
        types: Mapping[str, DTypeLike] | None = None,
        type_uses: Mapping[str, Iterable[str]] | None = None,
        include_paths: Iterable[PathLike] = (),
        headers: Mapping[str, str] | None = None,
        name: str | None = None,
        link: Links = (),
    ) -> Self:
        """As `compile`, for a file. Its own folder is on its include path."""
        raw = compile_options(options, instantiate, types, type_uses, include_paths, headers, name, link)
        return cls(api.binary_compile_file(architecture, existing(path), raw))

    @classmethod
    def bundle(cls, targets: Iterable[str], source: str | bytes | os.PathLike[str], **options: Any) -> Self:
        """A bundle, which loads with no compiler. A target is an architecture, or "host".

        `source` is the text, or a `Path`. `options` are those of `Context.compile`.
        """
        names, raw = target_names(targets), compile_options(**options)
        if isinstance(source, os.PathLike):
            return cls(api.bundle_compile_file(names, existing(source), raw))
        return cls(api.bundle_compile(names, source_text(source), raw))

    @classmethod
    def open_bundle(cls, image: bytes) -> Self:
        """Checks a bundle, to list what it has."""
        return cls(api.bundle_open(data(image)))

    def save(self, path: PathLike) -> None:
        """Writes its bytes to a file, for `Context.load_file`."""
        Path(path).write_bytes(self.image)

    def __repr__(self) -> str:
        return f"<cupola.Binary of {len(self.image)} bytes>"

    @property
    def kernel_names(self) -> list[str]:
        """Its kernels, sorted by name."""
        return [kernel.name for kernel in self._kernels]

    def _index(self, name: str) -> int:
        if name not in (names := self.kernel_names):
            raise NotFoundError(f'binary has no kernel "{name}"; it has: {", ".join(names) or "none"}')
        return names.index(name)

    def kernel_info(self, name: str) -> KernelInfo:
        """A kernel's resources. The limits on threads and dynamic shared memory are a device's, and are 0."""
        return self._kernels[self._index(name)]

    def kernel_signature(self, name: str) -> Signature:
        """A kernel's parameters."""
        return Signature(api.binary_get_kernel_signature(self._handle, self._index(name)))
