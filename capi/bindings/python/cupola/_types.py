"""Element types, and typed scalars."""

import builtins
import contextlib
import functools
import importlib
import importlib.util
import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from cupola._errors import Error, InvalidValueError, OutOfRangeError, TypeMismatchError
from cupola._library import Enumeration, api

DTypeLike: TypeAlias = Any
"""A DType, a name such as "f16" or "float16", or anything that NumPy takes as a dtype."""

_KINDS = Enumeration("KIND_")
_NUMPYS_KINDS = {"float": "f", "complex": "c", "signed": "i", "unsigned": "u", "bool": "b", "opaque": "V"}


@dataclass(frozen=True, eq=False)
class Scalar:
    """A typed scalar, as `cupola.float16(1.5)` makes. It is a kernel's argument or an array's operand.

    Its arithmetic with other numbers is that of NumPy's scalars, and gives one of those.
    """

    dtype: "DType"
    _bytes: bytes

    @property
    def _arg(self) -> Any:
        return api.scalar_arg(self.dtype._id, self._bytes)

    def tobytes(self) -> bytes:
        """The value as a kernel gets it."""
        return self._bytes

    def __array__(self, dtype: Any = None, copy: builtins.bool | None = None) -> "np.ndarray[Any, Any]":
        values = convert(np.frombuffer(self._bytes, self.dtype._stored), self.dtype, self.dtype._shown)
        return np.array(values[0], dtype)

    def item(self) -> Any:
        """The value as a Python number."""
        return self.__array__().item()

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __bool__(self) -> builtins.bool:
        return builtins.bool(self.item())

    def __eq__(self, other: object) -> Any:
        return self.item() == other

    def __hash__(self) -> int:
        return hash(self.item())

    def __repr__(self) -> str:
        return f"cupola.{self.dtype}({self.item()})"

    def __format__(self, spec: str) -> str:
        return format(self.item(), spec) if spec else str(self)


def _give_scalars(name: str, function: Callable[..., Any], *, is_reflected: builtins.bool = False) -> None:
    def method(*operands: Any) -> Any:
        if any(isinstance(each, api.ArrayBase) for each in operands):
            return NotImplemented
        numbers = [each.__array__()[()] if isinstance(each, Scalar) else each for each in operands]
        return function(*(reversed(numbers) if is_reflected else numbers))

    setattr(Scalar, f"__{name}__", method)


for _name in "add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift":
    _give_scalars(_name, getattr(operator, f"__{_name}__"))
    _give_scalars(f"r{_name}", getattr(operator, f"__{_name}__"), is_reflected=True)
for _name in "lt", "le", "gt", "ge", "neg", "pos", "abs", "invert", "index":
    _give_scalars(_name, getattr(operator, _name))
_give_scalars("complex", complex)
_give_scalars("round", round)


class DType:
    """An element type. Calling it makes a typed scalar of a number, and an array of a list or an array."""

    def __init__(self, number: int, name: str = "", record: "np.dtype[Any] | None" = None) -> None:
        info = self._info = api.type_get_info(number)
        self._id = number
        self._record = record
        self.name: str = name or info.name.decode()
        """NumPy's or ml_dtypes' name."""
        self.kind = _NUMPYS_KINDS[_KINDS.names[info.kind]]
        """As in NumPy: "f", "c" for complex, "i" and "u" for integers, "b" for bool, and "V" for opaque."""
        self.itemsize: int = info.size
        self.bits: int = info.bits
        self.alignment: int = info.alignment
        self.packing: int = info.packing
        """The values in `itemsize` bytes."""

    @functools.cached_property
    def _numpy(self) -> "np.dtype[Any] | None":
        if self.kind == "V":
            return self._record or np.dtype((np.void, self.itemsize))
        if self.name in ("flex32", "tf32") or self.packing > 1:
            return np.dtype(np.float32 if self.packing == 1 else np.uint8)
        if hasattr(np, self.name):
            return np.dtype(self.name)
        extra = importlib.import_module("ml_dtypes") if importlib.util.find_spec("ml_dtypes") else None
        return np.dtype(getattr(extra, self.name)) if hasattr(extra, self.name) else None

    @property
    def _stored(self) -> "np.dtype[Any]":
        """A NumPy type that holds the bits."""
        return self._numpy if self._numpy is not None else np.dtype(f"u{self.itemsize}")

    @property
    def _shown(self) -> "DType":
        """The type in which NumPy can have the values."""
        return self if self._numpy is not None else float32

    @property
    def dtype(self) -> "np.dtype[Any]":
        """The same type in NumPy, which so takes this object wherever it takes a dtype."""
        if self._numpy is None:
            raise TypeMismatchError(f"NumPy has no {self} without the ml_dtypes package")
        return self._numpy

    @property
    def type(self) -> "DType":
        """What makes a scalar of this type, as in NumPy."""
        return self

    def __call__(self, value: Any = 0) -> Any:
        if isinstance(value, api.ArrayBase | np.ndarray | list | tuple | range):
            return importlib.import_module("cupola").asarray(value, self, copy=True)
        if isinstance(value, Scalar):
            value = value.item()
        if self.kind in "iu" and isinstance(value, float | np.floating) and math.isfinite(value):
            value = int(value)
        if self.kind == "c" and isinstance(value, int | float | complex | np.number | np.bool_):
            return Scalar(self, np.array(value, self.dtype).tobytes())
        if isinstance(value, builtins.bool | np.bool_):
            raw = api.scalar_from_bool(self._id, int(value))
        elif isinstance(value, int | np.integer):
            raw = (api.scalar_from_int if value < 0 else api.scalar_from_uint)(self._id, value)
        elif isinstance(value, float | np.generic) and not isinstance(value, np.complexfloating):
            raw = api.scalar_from_real(self._id, float(value))
        else:
            raise TypeMismatchError(f"a scalar of {self} needs a number, not {type(value).__name__}")
        return Scalar(self, raw.bytes[: self.itemsize])

    def __eq__(self, other: object) -> builtins.bool:
        try:
            return other is not None and self._id == dtype(other)._id
        except Error:
            return False

    def __hash__(self) -> int:
        return hash(np.dtype(self.name)) if hasattr(np, self.name) else self._id

    def __reduce__(self) -> tuple[Any, ...]:
        return dtype, (self._record or self.name,)

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"cupola.opaque({self.itemsize}, {self.alignment})" if self.kind == "V" else f"cupola.{self}"


_by_id: dict[int, DType] = {}
_by_name: dict[str, DType] = {}


def _define(name: str) -> DType:
    made = DType(api.type_parse(name), name)
    _by_id[made._id] = _by_name[name] = made
    return made


bool = _define("bool")
int8, int16, int32, int64 = map(_define, ["int8", "int16", "int32", "int64"])
uint8, uint16, uint32, uint64 = map(_define, ["uint8", "uint16", "uint32", "uint64"])
float16, bfloat16, float32, float64 = map(_define, ["float16", "bfloat16", "float32", "float64"])
complex64, complex128 = map(_define, ["complex64", "complex128"])
flex32, tf32 = map(_define, ["flex32", "tf32"])
float8_e4m3fn, float8_e5m2, float8_e8m0fnu = map(_define, ["float8_e4m3fn", "float8_e5m2", "float8_e8m0fnu"])
float6_e2m3fn, float6_e3m2fn = map(_define, ["float6_e2m3fn", "float6_e3m2fn"])
float4_e2m1fn, float4_e2m1fn_x2 = map(_define, ["float4_e2m1fn", "float4_e2m1fn_x2"])


def from_id(number: int) -> DType:
    return _by_id.get(number) or DType(number)


api.set_hooks(
    dtype_of=from_id,
    scalar_types={np.dtype(code).type: _by_name[np.dtype(code).name]._id for code in "?bBhHiIlLqQefdFD"},
)


def opaque(size: int, alignment: int) -> DType:
    """The element type of a struct of your own. A NumPy structured dtype serves as one too."""
    return DType(api.type_opaque(size, alignment))


@functools.lru_cache(maxsize=256)
def from_numpy(given: "np.dtype[Any]") -> DType:
    if given.name in _by_name:
        return _by_name[given.name]
    if given.type is np.void and not given.hasobject and given.itemsize > 0:
        return DType(api.type_opaque(given.itemsize, given.alignment), record=given)
    raise TypeMismatchError(f"Cupola has no element type for NumPy's {given}")


@functools.lru_cache(maxsize=256)
def _named(name: str) -> DType:
    """NumPy's meaning comes first, so "float" is float64."""
    if name in ("i8", "u8"):
        word = "int" if name == "i8" else "uint"
        raise TypeMismatchError(
            f'"{name}" is 8 bytes in NumPy and 8 bits in C; write "{word}64" or "{word}8"'
        )
    with contextlib.suppress(TypeError, ValueError, SyntaxError):
        return from_numpy(np.dtype(name))
    try:
        return from_id(api.type_parse(name))
    except Error as error:
        raise TypeMismatchError(str(error)) from None


def dtype(value: DTypeLike) -> DType:
    """The element type that `value` stands for."""
    if isinstance(value, DType):
        return value
    if isinstance(value, str):
        return _named(value)
    try:
        if value is None:
            raise TypeError
        given = np.dtype(value)
    except (TypeError, ValueError):
        raise TypeMismatchError(f"{value!r} is not an element type") from None
    return from_numpy(given)


def contiguous(values: "np.ndarray[Any, Any]") -> "np.ndarray[Any, Any]":
    """In row-major order and this machine's byte order."""
    return np.asarray(values, None if values.dtype.isnative else values.dtype.newbyteorder("="), order="C")


def convert(values: "np.ndarray[Any, Any]", source: DType, target: DType) -> "np.ndarray[Any, Any]":
    """Contiguous `values`, which hold the bits of `source`, as those of `target`."""
    if source == target:
        return values
    count = values.size * source.packing
    result = np.empty(
        values.shape if source.packing == target.packing else count // target.packing, target._stored
    )
    api.convert(target._id, result, source._id, values, count)
    return result


def refuse_masked(value: object) -> None:
    if type(value).__name__ == "MaskedArray":
        raise TypeMismatchError("a masked array would lose its mask; pass its .filled() values")


def to_numpy(value: Any, wanted: DType | None) -> "tuple[np.ndarray[Any, Any], DType]":
    """Whatever NumPy users hold, as contiguous memory of the type that is wanted, or else of its own."""
    refuse_masked(value)
    is_numpys = wanted is not None and (hasattr(np, wanted.name) or wanted._record is not None)
    try:
        values = contiguous(np.asarray(value, wanted.dtype if wanted is not None and is_numpys else None))
    except Error:
        raise
    except OverflowError as error:
        raise OutOfRangeError(str(error)) from None
    except (TypeError, ValueError) as error:
        raise (TypeMismatchError if isinstance(error, TypeError) else InvalidValueError)(str(error)) from None
    own = from_numpy(values.dtype)
    return (values, own) if wanted is None else (convert(values, own, wanted), wanted)
