"""What Cupola found on this machine, and its kernel cache."""

import os
from dataclasses import dataclass
from pathlib import Path

from cupola._device import record
from cupola._library import Enumeration, api


@dataclass(frozen=True)
class DependencyInfo:
    """A library or a program that Cupola uses. The driver's `version` is the newest CUDA that it runs."""

    path: Path
    version: str


@dataclass(frozen=True)
class CacheInfo:
    """The kernel cache's folder. `problem` says why it is not used, and `size` and `limit` are in bytes."""

    path: Path | None
    problem: str | None
    entry_count: int
    size: int
    limit: int


def dependency_info(dependency: str) -> DependencyInfo:
    """Finds one of the libraries and programs that Cupola uses.

    They are "driver", "nvrtc", "nvcc", "nvjitlink", "cublaslt", "cusolver", "cufft", "nccl", "host_compiler",
    "lapack" and "fftw". It raises MissingDependencyError for one that is not there.
    """
    raw = api.dependency_get_info(Enumeration("DEPENDENCY_").value_of(dependency, "a dependency"))
    return record(DependencyInfo, raw, path=Path(os.fsdecode(raw.path)))


def cache_info() -> CacheInfo:
    """Where the kernel cache is, and how much it holds."""
    raw = api.cache_get_info()
    path = Path(os.fsdecode(raw.path)) if raw.path else None
    return record(CacheInfo, raw, path=path, problem=raw.problem.decode(errors="replace") or None)


def clear_cache() -> None:
    """Removes the kernel cache's entries, from its folder and from this process."""
    api.cache_clear()
