"""Collectives among ranks."""

from collections.abc import Iterable
from typing import Any, Literal, Self, TypeAlias

from cupola._buffer import Slice
from cupola._context import Context
from cupola._creation import asarray
from cupola._defaults import Device, context_for
from cupola._dlpack import from_dlpack
from cupola._errors import InvalidValueError, TypeMismatchError
from cupola._library import Array, ArrayLike, Enumeration, Resource, api, data, expect, listed

Reduction: TypeAlias = Literal["sum", "prod", "min", "max", "mean"]
Message: TypeAlias = tuple[Any, int]

_REDUCTIONS = Enumeration("REDUCE_")


def _options(timeout: float) -> tuple[float]:
    if timeout == 0:  # which to the library means its default
        raise InvalidValueError("a time-out must be positive, not 0")
    return (timeout,)


class Communicator(Resource):
    """One rank of several, each with a device. GPUs use NCCL, and the host uses MPI.

    Each rank calls the same collectives in the same order. They are queued on the current stream. Each takes
    an array and gives a new one, or with `out` writes there. A slice needs another slice as `out`.

    `timeout` is how many seconds to wait for the other ranks.
    """

    def __init__(self, handle: api.Handle, context: Context) -> None:
        self._handle = handle
        self.context = context
        info = api.communicator_get_info(handle)
        self.rank: int = info.rank
        self.size: int = info.size

    @classmethod
    def from_mpi(cls, communicator: Any, *, device: Device = None, timeout: float = 600) -> Self:
        """Has the ranks of an mpi4py communicator, each of which calls this."""
        if not (hasattr(communicator, "Get_rank") and hasattr(communicator, "handle")):
            raise TypeMismatchError(
                f"expected a communicator of mpi4py 4 or later, but got {type(communicator).__name__}"
            )
        context = context_for(device)
        return cls(
            api.communicator_from_mpi(context._handle, communicator.handle, _options(timeout)), context
        )

    @staticmethod
    def create_id() -> bytes:
        """NCCL's unique id, which one rank makes and hands to the others for `from_id`."""
        made = bytearray(api.COMMUNICATOR_ID_SIZE)
        api.communicator_create_id(made)
        return bytes(made)

    @classmethod
    def from_id(cls, id: bytes, rank: int, size: int, *, device: Device = None, timeout: float = 600) -> Self:
        """For GPUs with no MPI. Each of the `size` ranks calls this."""
        context = context_for(device)
        return cls(
            api.communicator_from_id(context._handle, data(id), rank, size, _options(timeout)), context
        )

    @classmethod
    def create_all(cls, devices: Iterable[Device] | None = None, *, timeout: float = 600) -> list[Self]:
        """A rank for each of these GPUs, or for all of the process's. Use each from a thread of its own."""
        every = [f"cuda:{number}" for number in range(api.device_count())]
        contexts = [context_for(each) for each in listed(every if devices is None else devices, "devices")]
        handles = api.communicator_create_all(
            [each._handle for each in contexts], _options(timeout), len(contexts)
        )
        return [cls(handle, context) for handle, context in zip(handles, contexts, strict=True)]

    def __repr__(self) -> str:
        return f"<cupola.Communicator: rank {self.rank} of {self.size}, on {self.context.device.id}>"

    def all_reduce(self, x: ArrayLike, op: Reduction = "sum", *, out: Any = None) -> Any:
        """The ranks' `x`, combined element by element. "min" and "max" skip a NaN."""
        return self._run(api.array_all_reduce, api.all_reduce, x, out, _REDUCTIONS.value_of(op, "op"))

    def all_gather(self, x: ArrayLike, *, out: Any = None) -> Any:
        """The ranks' `x`, stacked along a new first axis."""
        return self._run(api.array_all_gather, api.all_gather, x, out)

    def reduce_scatter(self, x: ArrayLike, op: Reduction = "sum", *, out: Any = None) -> Any:
        """For rank r, the ranks' `x[r]`, combined."""
        return self._run(api.array_reduce_scatter, api.reduce_scatter, x, out, _REDUCTIONS.value_of(op, "op"))

    def broadcast(self, x: ArrayLike, root: int = 0, *, out: Any = None) -> Any:
        """The `x` of `root`. The other ranks' have the same shape and type."""
        return self._run(api.array_broadcast, api.broadcast, x, out, root)

    def all_to_all(self, x: ArrayLike, *, out: Any = None) -> Any:
        """For rank r, the ranks' `x[r]`, stacked."""
        return self._run(api.array_all_to_all, api.all_to_all, x, out)

    def exchange(self, send: Iterable[Message] = (), receive: Iterable[Message] = ()) -> None:
        """Sends and receives that proceed together. Each is an array or a slice, and a rank.

        What goes between two ranks is matched in order, and is in one call on each side.
        """
        sends, receives = _pairs(send, "send"), _pairs(receive, "receive")
        sources = [x._arg if isinstance(x, Slice) else self._array(x) for x, _ in sends]
        targets = [x._arg if isinstance(x, Slice) else self._target(x) for x, _ in receives]
        api.exchange(
            self.context,
            self._handle,
            sources,
            [rank for _, rank in sends],
            targets,
            [rank for _, rank in receives],
        )

    def send(self, x: ArrayLike, rank: int) -> None:
        """The stream waits here until that rank receives. For two ranks to swap, use `exchange`."""
        self.exchange(send=[(x, rank)])

    def receive(self, out: Any, rank: int) -> Any:
        """Fills an array, a view or a slice with what that rank sends, and returns it."""
        self.exchange(receive=[(out, rank)])
        return out

    def _array(self, x: ArrayLike) -> Array:
        return x if isinstance(x, Array) else asarray(x, device=self.context)

    def _target(self, out: Any) -> Array:
        return out if isinstance(out, Array) else from_dlpack(out, device=self.context, copy=False)

    def _run(self, over_array: Any, over_slices: Any, x: ArrayLike, out: Any, *more: int) -> Any:
        if isinstance(x, Slice):
            expect(out, Slice, "for a slice, out")
            over_slices(self.context, self._handle, out._arg, x._arg, *more)
            return out
        array = self._array(x)
        target = None if out is None else self._target(out)
        result = over_array(array.device, self._handle, array, *more)
        if target is None:
            return result
        target[...] = result
        return out


def _pairs(messages: Iterable[Message], what: str) -> list[Message]:
    pairs = listed(messages, what)
    if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in pairs):
        raise TypeMismatchError(f"{what} must be a list of pairs, as in [(x, rank)]")
    return pairs
