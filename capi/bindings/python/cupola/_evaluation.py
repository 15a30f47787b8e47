"""Says when pending work runs."""

import contextlib
from collections.abc import Iterator

from cupola._array import Array
from cupola._creation import handles_of
from cupola._current import announce_task, handle_of, in_progress
from cupola._errors import TypeMismatchError
from cupola._library import api, bare, error_for
from cupola._stream import Stream

_begin_fusion, _end_fusion = bare("fusion_begin"), bare("fusion_end")


def eval(*arrays: Array, stream: Stream | None = None) -> None:
    """Queues the pending work of the arrays, and does not wait.

    They are planned together: those of one shape that share work or an input get one kernel.
    """
    for array in arrays:
        if not isinstance(array, Array):
            raise TypeMismatchError(f"eval: it takes arrays, but got {type(array).__name__}")
    if arrays:
        api.array_eval_all(handle_of(stream, arrays[0]._context), handles_of(arrays)[1], len(arrays))


@contextlib.contextmanager
def fuse() -> Iterator[None]:
    """Fuses operations on imported and exported memory too, and evaluates the block's results on leaving.

    No other library may write that memory meanwhile.
    """
    token = object()
    announce_task()
    # Bare calls leave an interrupt no way to come between a scope and its end.
    try:
        if status := _begin_fusion():
            raise error_for(status)
        in_progress[token] = None
        yield
    finally:
        try:
            announce_task()  # others may have run meanwhile
        finally:
            try:
                status = _end_fusion()
            finally:
                in_progress.pop(token, None)
        if status:
            raise error_for(status)
