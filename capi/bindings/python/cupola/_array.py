"""The array object: methods over all the other modules, on a compiled base that has its operators."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from cupola import (
    _dlpack,
    _elementwise,
    _indexing,
    _manipulation,
    _printing,
    _products,
    _reductions,
    _searching,
    _types,
)
from cupola._buffer import Slice
from cupola._context import Context
from cupola._creation import Shape, asarray, astype, empty, is_by_columns, operand, zeros
from cupola._current import handle_of
from cupola._defaults import current_stream
from cupola._errors import Error, InvalidValueError, OutOfMemoryError, OutOfRangeError, TypeMismatchError
from cupola._library import ArrayLike, api
from cupola._manipulation import broadcast_to, ravel, reshape
from cupola._numpy import dispatch, selection, shapes
from cupola._stream import Stream
from cupola._type_functions import can_cast, part_of
from cupola._types import DTypeLike

_OPERAND_TYPES = int, float, complex, list, tuple, range, memoryview, np.generic, _types.Scalar
_ARRAY_PROTOCOLS = "__array__", "__dlpack__", "__cuda_array_interface__"


def _is_operand(value: Any) -> bool:
    """An operator leaves anything else to that object's reflected method."""
    return isinstance(value, _OPERAND_TYPES) or any(hasattr(value, name) for name in _ARRAY_PROTOCOLS)


class Array(api.ArrayBase):
    """A type, a shape and strides over storage that its views share. `cupola.asarray` makes one.

    An operation checks its operands at once, and runs, fused with others, when a value is needed. Each
    program gives what it would give in NumPy's order. Calling the class is `cupola.empty`.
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

    __array_ufunc__, __array_function__ = dispatch.call_ufunc, dispatch.call_function

    def __new__(cls, shape: Shape, dtype: DTypeLike = None, *, order: str = "C") -> Self:
        return empty(shape, dtype, order)  # type: ignore[return-value]

    # The base calls these for the operands and keys that it does not take itself.
    _pick, _assign, _update_original = _indexing.pick, _indexing.assign, _indexing.update_original
    _matmul = staticmethod(_products.matmul)

    @staticmethod
    def _operand(value: Any, beside: Array | None, is_operator: bool, is_compared: bool) -> Any:
        return (
            operand(value, beside, is_compared) if not is_operator or _is_operand(value) else NotImplemented
        )

    def _viewed_in_shape(self, shape: Shape) -> Array:
        return reshape(self, shape, copy=False)

    def _flags(self) -> int:
        return int(api.array_get_info(self).flags)

    @property
    def itemsize(self) -> int:
        """One element's size in bytes."""
        return self.dtype.itemsize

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

    def _part(self, index: int) -> Array:
        if self._is_scalar:
            return (_elementwise.real, _elementwise.imag)[index](self)
        if self.dtype.kind == "c":
            return self[..., None].view(part_of(self.dtype))[..., index]
        return self if index == 0 else broadcast_to(zeros((), self.dtype, device=self.device), self.shape)

    @property
    def real(self) -> Array:
        """A view of the real parts. It evaluates a complex array, where `cupola.real` would fuse."""
        return self._part(0)

    @real.setter
    def real(self, value: ArrayLike) -> None:
        self._part(0)[...] = value

    @property
    def imag(self) -> Array:
        """A view of the imaginary parts, or read-only zeros."""
        return self._part(1)

    @imag.setter
    def imag(self, value: ArrayLike) -> None:
        self._part(1)[...] = value

    @property
    def flat(self) -> Any:
        """The elements in row-major order, to index and to loop over."""
        return selection._Flat(self)

    @flat.setter
    def flat(self, value: ArrayLike) -> None:
        self.flat[:] = value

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

    def item(self, *index: Any) -> Any:
        """Its one element as a Python number, or the one at a row-major position or at some coordinates."""
        if index:
            key = index[0] if len(index) == 1 else index
            return (self[key] if isinstance(key, tuple) else self.flat[key]).item()
        if (value := self._plain_item()) is not None:
            return value
        if self.size != 1:
            raise InvalidValueError(f"an array of shape {self.shape} is not one number")
        return self.numpy().item()

    def tolist(self) -> Any:
        """Its elements, as nested lists."""
        return self.numpy().tolist()

    def tobytes(self) -> bytes:
        """The elements' bytes, in row-major order."""
        return self._download().tobytes()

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

    def astype(
        self, dtype: DTypeLike, order: str = "K", casting: str = "unsafe", *, copy: bool = True
    ) -> Array:
        """As `cupola.astype`, if NumPy's rule for `casting` allows it."""
        if casting != "unsafe" and not can_cast(self, dtype, casting):
            raise TypeMismatchError(f"astype: {self.dtype} cannot become {dtype} by the rule {casting!r}")
        return astype(self.T, dtype).T if is_by_columns(order) else astype(self, dtype, copy=copy)

    def copy(self, order: str = "C") -> Array:
        """A contiguous copy."""
        if order != "C" and is_by_columns(order):
            return self.T.copy().T
        copied: Array = api.array_astype(self.device, self, self.dtype._id)
        copied._is_result = self._is_result
        return copied

    def view(self, dtype: DTypeLike = None) -> Array:
        """The same bytes as another type. If the sizes differ, the last axis grows or shrinks."""
        if dtype is None:
            return self[...]
        return api.array_view_as(self.device, self, _types.dtype(dtype)._id)

    def reshape(self, *shape: Any, order: str = "C", copy: bool | None = None) -> Array:
        """As `cupola.reshape`. The sizes may also be given one by one."""
        return reshape(self, shape[0] if len(shape) == 1 else shape, order, copy=copy)

    def transpose(self, *axes: Any) -> Array:
        """As `cupola.transpose`. The axes may also be given one by one."""
        return shapes.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    def flatten(self, order: str = "C") -> Array:
        """A copy of the elements as a vector."""
        return ravel(self, order).copy()

    def fill(self, value: ArrayLike) -> None:
        """Stores one value everywhere."""
        self[...] = value

    def sort(self, axis: int = -1, kind: str | None = None, *, stable: bool | None = None) -> None:
        """Sorts each line along an axis, in place."""
        self[...] = _searching.sort(self, axis)

    def conj(self) -> Array:
        """The complex conjugate."""
        return _elementwise.conj(self)

    def compress(self, condition: ArrayLike, axis: int | None = None) -> Array:
        """As `cupola.compress`."""
        return selection.compress(condition, self, axis)

    conjugate = conj
    sum, prod, min, max = _reductions.sum, _reductions.prod, _reductions.min, _reductions.max
    mean, var, std = _reductions.mean, _reductions.var, _reductions.std
    all, any, argmin, argmax = _reductions.all, _reductions.any, _reductions.argmin, _reductions.argmax
    cumsum, cumprod = _reductions.cumsum, _reductions.cumprod
    clip, round, dot, trace = _elementwise.clip, _elementwise.round, _products.dot, _products.trace
    ravel, squeeze, repeat = _manipulation.ravel, _manipulation.squeeze, _manipulation.repeat
    swapaxes, diagonal = shapes.swapaxes, dispatch.diagonal_of_first_axes
    take, put, choose = _indexing.take, selection.put, selection.choose
    argsort, nonzero, searchsorted = _searching.argsort, _searching.nonzero, _searching.searchsorted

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
        if isinstance(value := self._number(), complex):
            raise TypeMismatchError(f"{value} is no integer")
        if not math.isfinite(value):
            raise OutOfRangeError(f"{value} is no integer")
        return int(value)

    def __float__(self) -> float:
        if isinstance(value := self._number(), complex):
            raise TypeMismatchError(f"{value} is no float")
        return float(value)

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
        if api_version not in (None, "2021.12", "2022.12", "2023.12", "2024.12", "2025.12"):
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
