"""What the checking mode has found in kernels."""

from dataclasses import dataclass
from typing import Any

from cupola._device import record
from cupola._library import api


@dataclass(frozen=True)
class FindingPlace:
    """One thread at one line. A warning is about the line alone, and has zeros for the thread and block."""

    action: str
    file: str
    line: int
    source: str
    thread: tuple[int, int, int]
    block: tuple[int, int, int]


@dataclass(frozen=True)
class Finding:
    """A bug in a kernel, or a warning. `kind` is such as "data_race", and `text` is the whole report."""

    kind: str
    is_warning: bool
    kernel: str
    summary: str
    memory: str
    places: tuple[FindingPlace, ...]
    text: str

    def __str__(self) -> str:
        return self.text


def to_finding(raw: Any) -> Finding:
    return record(
        Finding,
        raw,
        kind=api.finding_kind_name(raw.kind),
        is_warning=bool(raw.is_warning),
        places=tuple(record(FindingPlace, place) for place in raw.places[: raw.place_count]),
    )
