"""The array object. Its operators take short paths, since a call can cost as much as a launch."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator
from ctypes import byref, sizeof
from types import ModuleType
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np

import cupola
from cupola import _abi, _types
from cupola._abi import ARG_ARRAY, ARG_INT, ARG_REAL, Op
from cupola._arguments import integer_arg, numpy_arg, real_arg, signed_arg, unsigned_arg
from cupola._current import entered, handle_of, in_progress, stream_of
from cupola._errors import Error, InvalidValueError, OutOfRangeError, TypeMismatchError
from cupola._handle import ArrayHandle, Handle
from cupola._library import api, bare, error_for, packed
from cupola._types import DType, DTypeLike

if TYPE_CHECKING:
    from cupola._context import Context
    from cupola._stream import Stream

ArrayLike: TypeAlias = Any
"""An Array, or anything that `asarray` takes. As an operand, a Python number takes the others' type."""
Axes: TypeAlias = int | tuple[int, ...] | None

_apply, _eval, _update = bare("array_apply"), bare("array_eval"), bare("array_update")
_get_info, _Info = bare("array_get_info"), _abi.STRUCTS["array_info"]
_INFO_SIZE = sizeof(_Info)
_astype, _permute_dims = bare("array_astype"), bare("array_permute_dims")
_new = object.__new__
_OPERAND_TYPES = int, float, complex, list, tuple, range, memoryview, np.generic, _types.Scalar
_ARRAY_PROTOCOLS = "__array__", "__dlpack__", "__cuda_array_interface__"
_BOOLS = _types.bool(False)._arg, _types.bool(True)._arg


@functools.cache
def _reversed_axes(rank: int) -> bytes:
    return packed("i", reversed(range(rank)), "an axis")


def adopt(handle: Handle, context: Context, is_result: bool = False) -> Array:
    """With `is_result`, NumPy would give a scalar for it if it has no axes."""
    array = _new(Array)
    array._handle = handle
    array._arg = unsigned_arg(ARG_ARRAY, handle.value)
    array._context = context
    array._layout = None
    array._is_result = is_result
    return array


def operand(value: Any, beside: Array | None, kept: list[Array]) -> bytes:
    """`beside` is an array that it meets, and `kept` gets any array that had to be made."""
    kind = type(value)
    if kind is Array or kind is _types.Scalar:
        return value._arg  # type: ignore[no-any-return]
    if kind is bool:
        return _BOOLS[value]
    if isinstance(value, np.generic):
        return numpy_arg(value)
    if isinstance(value, float):
        return real_arg(ARG_REAL, value)
    if isinstance(value, int):
        is_huge = 64 <= value.bit_length() < 1024 and beside is not None and beside.dtype.kind == "f"
        return real_arg(ARG_REAL, value) if is_huge else integer_arg(value)
    kept.append(as_array(value, beside))
    return kept[-1]._arg


def _is_operand(value: Any) -> bool:
    """An operator leaves anything else to that object's reflected method."""
    return isinstance(value, _OPERAND_TYPES) or any(hasattr(value, name) for name in _ARRAY_PROTOCOLS)


def _operator(op: Op, *, reflected: bool = False) -> Callable[[Array, ArrayLike], Array]:
    code = int(op)

    def method(self: Array, other: ArrayLike) -> Array:
        context = self._context
        kind = type(other)
        if kind is Array:
            arg = other._arg
        elif kind is float:
            arg = real_arg(ARG_REAL, other)
        elif kind is int and -(2**63) <= other < 2**63:
            arg = signed_arg(ARG_INT, other)
        elif not _is_operand(other):
            return NotImplemented  # type: ignore[no-any-return]
        else:
            kept: list[Array] = []
            arg = operand(other, self, kept)
        if entered() is None and not in_progress:
            stream = context._stream_handle
        else:
            stream, context = stream_of(context)
        out = ArrayHandle()
        if status := _apply(stream, code, arg + self._arg if reflected else self._arg + arg, 2, byref(out)):
            raise error_for(status)
        return adopt(out, context, True)

    return method


def _in_place(op: Op) -> Callable[[Array, ArrayLike], Array]:
    code, plain = int(op), _operator(op)

    def method(self: Array, other: ArrayLike) -> Array:
        if self._is_result and not self.shape:
            return plain(self, other)
        kept: list[Array] = []
        if status := _update(stream_of(self._context)[0], code, self._handle, operand(other, self, kept)):
            if not hasattr(self, "_picked_from"):
                raise error_for(status)
            array, key = self._picked_from
            array[key] = method(self.copy(), other)
            return array[key]
        return self

    return method


def _operators(op: Op) -> tuple[Callable[[Array, ArrayLike], Array], ...]:
    return _operator(op), _operator(op, reflected=True), _in_place(op)


def _method(name: str) -> Callable[..., Array]:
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
        result: Array = getattr(cupola, name)(self, axis=axis, **options)
        return result

    method.__doc__ = f"As `cupola.{name}`. It takes NumPy's keywords too, so `np.{name}` can call it."
    return method


class Array:
    """A type, a shape and strides over storage that its views share. `cupola.asarray` makes one.

    An operation checks its operands at once, and runs, fused with others, when a value is needed. Each
    program gives what it would give in NumPy's order.
    """

    __slots__ = (
        "__weakref__",
        "_arg",
        "_context",
        "_export",
        "_handle",
        "_is_result",
        "_layout",
        "_picked_from",
    )
    _handle: Handle
    _arg: bytes
    _context: Context
    _layout: tuple[tuple[int, ...], DType] | None
    _is_result: bool
    _export: Any
    # Only a read-only copy that stands in for a view has this. `_indexing.get` says why.
    _picked_from: tuple[Array, tuple[Any, ...]]

    # NumPy's operators then leave the work to this class's reflected ones.
    __array_ufunc__ = None

    def __new__(cls, *args: object) -> Self:
        raise TypeMismatchError("an Array is made by cupola.asarray, or by a function such as cupola.zeros")

    def _describe(self) -> tuple[tuple[int, ...], DType]:
        info = _Info(_INFO_SIZE)
        if status := _get_info(self._handle, byref(info)):
            raise error_for(status)
        self._layout = tuple(info.shape[: info.rank]), _types.from_id(info.type)
        return self._layout

    def _flags(self) -> int:
        return int(api.array_get_info(self._handle).flags)

    @property
    def shape(self) -> tuple[int, ...]:
        """The size of each axis."""
        return (self._layout or self._describe())[0]

    @property
    def dtype(self) -> DType:
        """The elements' type."""
        return (self._layout or self._describe())[1]

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        """The elements' size in bytes."""
        return self.size * self.dtype.itemsize

    @property
    def strides(self) -> tuple[int, ...]:
        """The step along each axis, in bytes."""
        info = api.array_get_info(self._handle)
        return tuple(stride * self.dtype.itemsize for stride in info.strides[: info.rank])

    @property
    def device(self) -> Context:
        """The context that it was made in."""
        return self._context

    @property
    def is_contiguous(self) -> bool:
        """Whether it is in row-major order with no gaps, as a kernel's pointer needs."""
        return bool(self._flags() & _abi.ARRAY_CONTIGUOUS)

    @property
    def is_read_only(self) -> bool:
        """Whether writing to it is refused, as for a broadcast or a diagonal."""
        return bool(self._flags() & _abi.ARRAY_READ_ONLY)

    @property
    def is_pending(self) -> bool:
        """Whether its work has yet to be queued."""
        return bool(self._flags() & _abi.ARRAY_PENDING)

    @property
    def T(self) -> Array:
        """A view with the axes in reverse order."""
        shape, dtype = self._layout or self._describe()
        out = ArrayHandle()
        if status := _permute_dims(self._handle, _reversed_axes(len(shape)), len(shape), byref(out)):
            raise error_for(status)
        view = adopt(out, self._context)
        view._layout = shape[::-1], dtype
        return view

    @property
    def mT(self) -> Array:
        """A view with the last two axes swapped."""
        return cupola.matrix_transpose(self)

    def eval(self, stream: Stream | None = None) -> Self:
        """Queues its pending work, and does not wait."""
        handle = (
            self._context._stream_handle
            if stream is None and entered() is None and not in_progress
            else handle_of(stream, self._context)
        )
        if status := _eval(handle, self._handle):
            raise error_for(status)
        return self

    def _download(self, stream: Stream | None = None) -> np.ndarray[Any, Any]:
        try:
            values = np.empty(self.shape, self.dtype._stored)
        except MemoryError as error:
            raise cupola.OutOfMemoryError(str(error)) from None
        api.array_download(handle_of(stream, self._context), values.ctypes.data, values.nbytes, self._handle)
        return values

    def numpy(self, stream: Stream | None = None) -> np.ndarray[Any, Any]:
        """A copy on the host. Without ml_dtypes, the floats that NumPy lacks are float32."""
        return _types.convert(self._download(stream), self.dtype, self.dtype._shown)

    def item(self) -> Any:
        """Its one element, as a Python number."""
        if self.size != 1:
            raise InvalidValueError(f"an array of shape {self.shape} is not one number")
        return self.numpy().item()

    def tolist(self) -> Any:
        """Its elements, as nested lists."""
        return self.numpy().tolist()

    def as_slice(self) -> cupola.Slice:
        """The elements of a contiguous array, with no copy."""
        return cupola.Slice(
            self._context, api.array_get_slice(stream_of(self._context)[0], self._handle), self.dtype, self
        )

    def explain(self) -> str:
        """The kernels that `eval` would launch now, and their source."""
        return str(api.array_explain(stream_of(self._context)[0], self._handle))

    def to_device(self, device: Context | str, /, *, stream: Stream | None = None) -> Array:
        """The array on that device, which may be itself."""
        if stream is not None and not isinstance(stream, cupola.Stream):
            raise TypeMismatchError(
                f"to_device: the stream must be a cupola.Stream, not {type(stream).__name__}"
            )
        with stream or cupola.current_stream(device):
            return cupola.asarray(self, device=device)

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> Array:
        """As `cupola.astype`."""
        return cupola.astype(self, dtype, copy=copy)

    def copy(self) -> Array:
        """A contiguous copy."""
        copied = call_bare(_astype, self._context, self._handle, (self._layout or self._describe())[1]._id)
        copied._is_result = self._is_result
        return copied

    def reshape(self, *shape: Any) -> Array:
        """As `cupola.reshape`. The sizes may also be given one by one."""
        return cupola.reshape(self, shape[0] if len(shape) == 1 else shape)

    sum, prod, min, max = map(_method, ["sum", "prod", "min", "max"])
    mean, var, std = map(_method, ["mean", "var", "std"])
    all, any, argmin, argmax = map(_method, ["all", "any", "argmin", "argmax"])

    __add__, __radd__, __iadd__ = _operators(Op.ADD)
    __sub__, __rsub__, __isub__ = _operators(Op.SUBTRACT)
    __mul__, __rmul__, __imul__ = _operators(Op.MULTIPLY)
    __truediv__, __rtruediv__, __itruediv__ = _operators(Op.DIVIDE)
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators(Op.FLOOR_DIVIDE)
    __mod__, __rmod__, __imod__ = _operators(Op.REMAINDER)
    __pow__, __rpow__, __ipow__ = _operators(Op.POW)
    __and__, __rand__, __iand__ = _operators(Op.BITWISE_AND)
    __or__, __ror__, __ior__ = _operators(Op.BITWISE_OR)
    __xor__, __rxor__, __ixor__ = _operators(Op.BITWISE_XOR)
    __lshift__, __rlshift__, __ilshift__ = _operators(Op.BITWISE_LEFT_SHIFT)
    __rshift__, __rrshift__, __irshift__ = _operators(Op.BITWISE_RIGHT_SHIFT)
    __lt__, __le__ = _operator(Op.LESS), _operator(Op.LESS_EQUAL)
    __gt__, __ge__ = _operator(Op.GREATER), _operator(Op.GREATER_EQUAL)
    __eq__, __ne__ = _operator(Op.EQUAL), _operator(Op.NOT_EQUAL)  # type: ignore[assignment]

    def __neg__(self) -> Array:
        return cupola.negative(self)

    def __pos__(self) -> Array:
        return cupola.positive(self)

    def __abs__(self) -> Array:
        return cupola.abs(self)

    def __invert__(self) -> Array:
        return cupola.bitwise_invert(self)

    def __divmod__(self, other: ArrayLike) -> tuple[Array, Array]:
        return self // other, self % other

    def __rdivmod__(self, other: ArrayLike) -> tuple[Array, Array]:
        return other // self, other % self

    def __contains__(self, value: ArrayLike) -> bool:
        return _is_operand(value) and bool(cupola.any(self == value))

    def __round__(self, digits: int | None = None) -> Any:
        return round(self._number(), digits)

    def __matmul__(self, other: ArrayLike) -> Array:
        return cupola.matmul(self, other)

    def __rmatmul__(self, other: ArrayLike) -> Array:
        return cupola.matmul(other, self)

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

    def __getitem__(self, key: Any) -> Array:
        return cupola._indexing.get(self, key)

    def __setitem__(self, key: Any, value: ArrayLike) -> None:
        cupola._indexing.assign(self, key, value)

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
        return cupola._printing.elements(self, "", " ")

    def __repr__(self) -> str:
        try:
            elements = cupola._printing.elements(self, "Array(", ", ")
        except Error as error:
            elements = f"<{error}>"
        return (
            f"Array({elements}, shape={self.shape}, dtype={self.dtype}, device={self._context.device.id!r})"
        )

    def __copy__(self) -> Array:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Array:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the values, and is loaded on the default context."""
        return cupola.asarray, (self.numpy(), self.dtype)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
        if copy is not False:
            return np.asarray(self.numpy(), dtype)
        if self._context._is_gpu:
            raise InvalidValueError("an array on a GPU cannot become NumPy's without a copy")
        return np.asarray(np.from_dlpack(self), dtype, copy=False)

    def __array_namespace__(self, *, api_version: str | None = None) -> ModuleType:
        if api_version not in (None, "2021.12", "2022.12", "2023.12", "2024.12"):
            raise InvalidValueError(
                f"Cupola does not follow version {api_version!r} of the Array API standard"
            )
        return cupola

    def __dlpack_device__(self) -> tuple[int, int]:
        return cupola._dlpack.device_of(self._context)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        return cupola._dlpack.export(self, stream, max_version, dl_device, copy)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return cupola._dlpack.cuda_interface(self)


def as_array(value: ArrayLike, beside: ArrayLike = None) -> Array:
    """The argument of a function that takes an array. A conversion goes to the device of `beside`."""
    if type(value) is Array:
        return value
    return cupola.asarray(value, device=beside._context if type(beside) is Array else None)


def call(function: Callable[..., Any], context: Context, *args: Any) -> Array:
    """Calls a function that takes a stream first, and gives an array."""
    stream, context = stream_of(context)
    return adopt(function(stream, *args), context)


def as_result(array: Array) -> Array:
    """Marks a new array as one that acts as NumPy's scalar does, if it has no axes."""
    array._is_result = True
    return array


def call_bare(function: Any, context: Context, *args: Any) -> Array:
    """The same, for a bare function of at most six parameters, which so all travel in registers."""
    if entered() is None and not in_progress:
        stream = context._stream_handle
    else:
        stream, context = stream_of(context)
    out = ArrayHandle()
    if status := function(stream, *args, byref(out)):
        raise error_for(status)
    return adopt(out, context)
