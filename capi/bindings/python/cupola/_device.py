"""Devices, before any context is made, and the log."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, TypeVar

from cupola import _types
from cupola._library import Enumeration, api

_Record = TypeVar("_Record")
USES, _LOG_LEVELS = Enumeration("USE_"), Enumeration("LOG_")


def record(kind: type[_Record], raw: Any, /, **others: Any) -> _Record:
    """A dataclass whose fields, but for `others`, are those of a C struct."""

    def plain(value: Any) -> Any:
        return value.decode(errors="replace") if isinstance(value, bytes) else value

    names = [field.name for field in fields(kind)]  # type: ignore[arg-type]
    return kind(**{name: others[name] if name in others else plain(getattr(raw, name)) for name in names})


@dataclass(frozen=True)
class DeviceInfo:
    """A device's properties. `id` is "cuda:0" or "host"."""

    id: str
    name: str
    uuid: bytes
    is_gpu: bool
    compute_major: int
    compute_minor: int
    multiprocessor_count: int
    total_memory: int
    warp_size: int
    max_threads_per_block: int
    max_block: tuple[int, int, int]
    max_grid: tuple[int, int, int]
    max_shared_bytes: int
    max_param_bytes: int
    max_cluster_blocks: int


def to_device_info(raw: Any) -> DeviceInfo:
    return record(DeviceInfo, raw, uuid=bytes(raw.uuid), is_gpu=raw.backend == api.BACKEND_CUDA)


def device_count() -> int:
    """The number of GPUs. The host is always there, and is not counted."""
    return int(api.device_count())


def device_info(device: str = "auto") -> DeviceInfo:
    """The properties of "auto", "host" or "cuda:N"."""
    return to_device_info(api.device_get_info(device))


def type_uses(dtype: _types.DTypeLike, device: str = "auto", *, native: bool = False) -> frozenset[str]:
    """What kernels can do with a type, such as "atomic_add"; with `native`, what the hardware can."""
    bits = api.device_get_type_uses(device, _types.dtype(dtype)._id)[native]
    return frozenset(name for bit, name in USES.names.items() if bits & bit)


def set_log_level(level: str) -> None:
    """Logs up to "off", "error", "warning", "info" or "debug"."""
    api.log_set_level(_LOG_LEVELS.value_of(level, "the level"))


def set_log_callback(callback: Callable[[str, str], object] | None) -> None:
    """Sends each message to `callback(level, message)`, or with None to standard error."""

    def deliver(level: int, message: bytes) -> None:
        if callback:
            callback(_LOG_LEVELS.names[level], message.decode(errors="replace"))

    api.set_hooks(log_callback=deliver if callback else None)
    api.route_log()
