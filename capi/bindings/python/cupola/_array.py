"""The array object: methods over all the other modules, on a compiled base that has its operators."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from cupola import _dlpack, _indexing, _printing, _reductions, _types
from cupola._buffer import Slice
from cupola._context import Context
from cupola._creation import asarray, astype, operand
from cupola._current import handle_of
from cupola._defaults import current_stream
from cupola._errors import Error, InvalidValueError, OutOfMemoryError, OutOfRangeError, TypeMismatchError
from cupola._library import ArrayLike, Axes, api
from cupola._manipulation import reshape
from cupola._stream import Stream
from cupola._types import DTypeLike

_OPERAND_TYPES = int, float, complex, list, tuple, range, memoryview, np.generic, _types.Scalar
_ARRAY_PROTOCOLS = "__array__", "__dlpack__", "__cuda_array_interface__"


def _is_operand(value: Any) -> bool:
    """An operator leaves anything else to that object's reflected method."""
    return isinstance(value, _OPERAND_TYPES) or any(hasattr(value, name) for name in _ARRAY_PROTOCOLS)


def _method(name: str) -> Callable[..., Array]:
    function = getattr(_reductions, name)

    def method(
        self: Array, axis: Axes = None, *, dtype: DTypeLike | None = None, out: None = None, **options: Any
    ) -> Array:
        if out is not None:
            raise TypeMismatchError(f"{name}: there is no `out`; assign the result")
        if "ddof" in options:
            options["correction"] = options.pop("ddof")
        if name in ("sum", "prod"):
            options["dtype"] = dtype
        elif dtype is not None:
            self = self.astype(dtype, copy=False)
        result: Array = function(self, axis=axis, **options)
        return result

    method.__doc__ = f"As `cupola.{name}`. It takes NumPy's keywords too, so `np.{name}` can call it."
    return method


class Array(api.ArrayBase):
    """A type, a shape and strides over storage that its views share. `cupola.asarray` makes one.

    An operation checks its operands at once, and runs, fused with others, when a value is needed. Each
    program gives what it would give in NumPy's order.
    """

    __slots__ = ("__weakref__", "_export", "_picked_from")
    _export: Any
    # Only a read-only copy that stands in for a view has this. `_indexing.pick` says why.
    _picked_from: tuple[Array, tuple[Any, ...]]

    if TYPE_CHECKING:  # These are the base's, whose stub does not know their types.

        @property
        def dtype(self) -> _types.DType: ...
        @property
        def device(self) -> Context: ...

    # NumPy's operators then leave the work to this class's reflected ones.
    __array_ufunc__ = None

    def __new__(cls, *args: object) -> Self:
        raise TypeMismatchError("an Array is made by cupola.asarray, or by a function such as cupola.zeros")

    # The base calls these for the operands and keys that it does not take itself.
    _pick, _assign, _update_original = _indexing.pick, _indexing.assign, _indexing.update_original
    _matmul = staticmethod(_reductions.matmul)

    @staticmethod
    def _operand(value: Any, beside: Array | None, is_operator: bool) -> Any:
        return operand(value, beside) if not is_operator or _is_operand(value) else NotImplemented

    def _flags(self) -> int:
        return int(api.array_get_info(self).flags)

    @property
    def nbytes(self) -> int:
        """The elements' size in bytes."""
        return self.size * self.dtype.itemsize

    @property
    def strides(self) -> tuple[int, ...]:
        """The step along each axis, in bytes."""
        return tuple(stride * self.dtype.itemsize for stride in api.array_get_info(self).strides)

    @property
    def is_contiguous(self) -> bool:
        """Whether it is in row-major order with no gaps, as a kernel's pointer needs."""
        return bool(self._flags() & api.ARRAY_CONTIGUOUS)

    @property
    def is_read_only(self) -> bool:
        """Whether writing to it is refused, as for a broadcast or a diagonal."""
        return bool(self._flags() & api.ARRAY_READ_ONLY)

    @property
    def is_pending(self) -> bool:
        """Whether its work has yet to be queued."""
        return bool(self._flags() & api.ARRAY_PENDING)

    @property
    def mT(self) -> Array:
        """A view with the last two axes swapped."""
        return api.array_matrix_transpose(self)

    def eval(self, stream: Stream | None = None) -> Self:
        """Queues its pending work, and does not wait."""
        if stream is None:
            return self._evaluate()
        api.array_eval(handle_of(stream, self.device), self)
        return self

    def _download(self, stream: Stream | None = None) -> np.ndarray[Any, Any]:
        try:
            values = np.empty(self.shape, self.dtype._stored)
        except MemoryError as error:
            raise OutOfMemoryError(str(error)) from None
        api.array_download(handle_of(stream, self.device), values, self)
        return values

    def numpy(self, stream: Stream | None = None) -> np.ndarray[Any, Any]:
        """A copy on the host. Without ml_dtypes, the floats that NumPy lacks are float32."""
        return _types.convert(self._download(stream), self.dtype, self.dtype._shown)

    def item(self) -> Any:
        """Its one element, as a Python number."""
        if (value := self._plain_item()) is not None:
            return value
        if self.size != 1:
            raise InvalidValueError(f"an array of shape {self.shape} is not one number")
        return self.numpy().item()

    def tolist(self) -> Any:
        """Its elements, as nested lists."""
        return self.numpy().tolist()

    def as_slice(self) -> Slice:
        """The elements of a contiguous array, with no copy."""
        return Slice(self.device, api.array_get_slice(self.device, self), self.dtype, self)

    def explain(self) -> str:
        """The kernels that `eval` would launch now, and their source."""
        return str(api.array_explain(self.device, self))

    def to_device(self, device: Context | str, /, *, stream: Stream | None = None) -> Array:
        """The array on that device, which may be itself."""
        if stream is not None and not isinstance(stream, Stream):
            raise TypeMismatchError(
                f"to_device: the stream must be a cupola.Stream, not {type(stream).__name__}"
            )
        with stream or current_stream(device):
            return asarray(self, device=device)

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> Array:
        """As `cupola.astype`."""
        return astype(self, dtype, copy=copy)

    def copy(self) -> Array:
        """A contiguous copy."""
        copied: Array = api.array_astype(self.device, self, self.dtype._id)
        copied._is_result = self._is_result
        return copied

    def reshape(self, *shape: Any) -> Array:
        """As `cupola.reshape`. The sizes may also be given one by one."""
        return reshape(self, shape[0] if len(shape) == 1 else shape)

    sum, prod, min, max = map(_method, ["sum", "prod", "min", "max"])
    mean, var, std = map(_method, ["mean", "var", "std"])
    all, any, argmin, argmax = map(_method, ["all", "any", "argmin", "argmax"])

    def __divmod__(self, other: ArrayLike) -> tuple[Array, Array]:
        return self // other, self % other

    def __rdivmod__(self, other: ArrayLike) -> tuple[Array, Array]:
        return other // self, other % self

    def __contains__(self, value: ArrayLike) -> bool:
        return _is_operand(value) and bool(_reductions.any(self == value))

    def __round__(self, digits: int | None = None) -> Any:
        return round(self._number(), digits)

    def __imatmul__(self, other: ArrayLike) -> Self:
        product = self @ other
        if product.shape != self.shape:
            raise InvalidValueError(
                f"matmul: a result of shape {product.shape} cannot be stored in place in {self.shape}"
            )
        if product.dtype.kind != self.dtype.kind:
            raise TypeMismatchError(
                f"matmul: a result of {product.dtype} cannot be stored in place in {self.dtype}"
            )
        self[...] = product
        return self

    def __len__(self) -> int:
        if not self.shape:
            raise TypeMismatchError("an array of no axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Array]:
        return map(self.__getitem__, range(len(self)))

    def __bool__(self) -> bool:
        if self.size != 1:
            raise InvalidValueError(
                f"the truth of an array of shape {self.shape} is ambiguous; use any or all"
            )
        return bool(self.item())

    def _number(self) -> Any:
        if self.size != 1:
            raise TypeMismatchError(f"an array of shape {self.shape} is not one number")
        return self.item()

    def __int__(self) -> int:
        if not math.isfinite(value := self._number()):
            raise OutOfRangeError(f"{value} is no integer")
        return int(value)

    def __float__(self) -> float:
        return float(self._number())

    def __complex__(self) -> complex:
        return complex(self._number())

    def __index__(self) -> int:
        if self.shape or self.dtype.kind not in "iu":
            raise TypeMismatchError(f"an array of {self.dtype} and shape {self.shape} is not an index")
        return int(self)

    def __format__(self, spec: str) -> str:
        return format(self.item(), spec) if spec and not self.shape else format(str(self), spec)

    def __str__(self) -> str:
        return _printing.elements(self, "", " ")

    def __repr__(self) -> str:
        try:
            elements = _printing.elements(self, "Array(", ", ")
        except Error as error:
            elements = f"<{error}>"
        return f"Array({elements}, shape={self.shape}, dtype={self.dtype}, device={self.device.device.id!r})"

    def __copy__(self) -> Array:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Array:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the values, and is loaded on the default context."""
        return asarray, (self.numpy(), self.dtype)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
        if copy is not False:
            return np.asarray(self.numpy(), dtype)
        if self.device._is_gpu:
            raise InvalidValueError("an array on a GPU cannot become NumPy's without a copy")
        return np.asarray(np.from_dlpack(self), dtype, copy=False)

    def __array_namespace__(self, *, api_version: str | None = None) -> ModuleType:
        if api_version not in (None, "2021.12", "2022.12", "2023.12", "2024.12"):
            raise InvalidValueError(
                f"Cupola does not follow version {api_version!r} of the Array API standard"
            )
        return sys.modules["cupola"]

    def __dlpack_device__(self) -> tuple[int, int]:
        return _dlpack.device_of(self.device)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        return _dlpack.export(self, stream, max_version, dl_device, copy)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return _dlpack.cuda_interface(self)


api.set_hooks(array_type=Array)
