"""Says when pending work runs."""

import contextlib
from collections.abc import Iterator

from cupola._current import announce_task, handle_of, in_progress
from cupola._errors import TypeMismatchError
from cupola._library import Array, api
from cupola._stream import Stream


def eval(*arrays: Array, stream: Stream | None = None) -> None:
    """Queues the pending work of the arrays, and does not wait.

    They are planned together: those of one shape that share work or an input get one kernel.
    """
    for array in arrays:
        if not isinstance(array, Array):
            raise TypeMismatchError(f"eval: it takes arrays, but got {type(array).__name__}")
    if arrays:
        api.array_eval_all(handle_of(stream, arrays[0].device), arrays)


@contextlib.contextmanager
def fuse() -> Iterator[None]:
    """Fuses operations on imported and exported memory too, and evaluates the block's results on leaving.

    No other library may write that memory meanwhile.
    """
    token = object()
    announce_task()
    # Python raises an interrupt as a call returns, so the scope has begun by then.
    try:
        api.fusion_begin()
        in_progress[token] = None
        yield
    finally:
        try:
            announce_task()  # others may have run meanwhile
        finally:
            try:
                api.fusion_end()
            finally:
                in_progress.pop(token, None)
