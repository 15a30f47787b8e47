"""The Array API standard's questions about types."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from cupola import _types
from cupola._errors import InvalidValueError, TypeMismatchError
from cupola._library import Array, api
from cupola._types import DType, DTypeLike

__all__ = [
    "FloatInfo",
    "IntegerInfo",
    "can_cast",
    "finfo",
    "iinfo",
    "isdtype",
    "promote_types",
    "result_type",
]

# Each is of a higher kind than the ones before it.
_CONSTANT_KINDS = {bool: 0, int: api.KIND_SIGNED, float: api.KIND_FLOAT, complex: api.KIND_COMPLEX}


@dataclass(frozen=True)
class FloatInfo:
    """The limits of a float type."""

    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    smallest_subnormal: float
    has_infinity: bool
    has_nan: bool
    dtype: DType

    @property
    def tiny(self) -> float:
        """NumPy's name for `smallest_normal`."""
        return self.smallest_normal

    @property
    def precision(self) -> int:
        """About how many decimal digits it keeps."""
        return int(-math.log10(self.eps))

    @property
    def resolution(self) -> float:
        """10 to the power of minus `precision`."""
        return 10.0**-self.precision


@dataclass(frozen=True)
class IntegerInfo:
    """The limits of an integer type."""

    bits: int
    max: int
    min: int
    dtype: DType


def _type_of(value: Any) -> DType:
    return _types.dtype(
        value.dtype if isinstance(value, Array | _types.Scalar | np.ndarray | np.generic) else value
    )


def part_of(dtype: DType) -> DType:
    """The type of the real part."""
    return _types.dtype(f"float{dtype.bits // 2}") if dtype.kind == "c" else dtype


def finfo(type: DTypeLike | Array, /) -> FloatInfo:
    """The limits of a float type, of a complex type's parts, or of an array's."""
    found = _type_of(type)
    if found.kind == "c":
        found = part_of(found)
    if found.kind != "f":
        raise InvalidValueError(f"finfo: {found} is not a float type")
    info = found._info
    return FloatInfo(
        info.bits // found.packing,
        info.epsilon,
        info.highest,
        info.lowest,
        info.smallest_normal,
        info.smallest_positive,
        bool(info.has_infinity),
        bool(info.has_nan),
        found,
    )


def iinfo(type: DTypeLike | Array, /) -> IntegerInfo:
    """The limits of an integer type, or of an array's."""
    found = _type_of(type)
    if found.kind not in "iu":
        raise InvalidValueError(f"iinfo: {found} is not an integer type")
    return IntegerInfo(found.bits, found._info.integer_max, found._info.integer_min, found)


def result_type(*arrays_and_dtypes: Any) -> DType:
    """The type in which these arrays, types and Python numbers would be added."""
    if not arrays_and_dtypes:
        raise InvalidValueError("result_type: it needs at least one array or type")
    numbers = {type(value) for value in arrays_and_dtypes} & _CONSTANT_KINDS.keys()
    ids = [_type_of(value)._id for value in arrays_and_dtypes if type(value) not in numbers]
    kinds = [kind for number, kind in _CONSTANT_KINDS.items() if number in numbers]
    return _types.from_id(api.type_promote_all(ids, kinds[-1] if kinds else 0))


def promote_types(type1: DTypeLike, type2: DTypeLike, /) -> DType:
    """The type in which arrays of the two would be added."""
    return result_type(_types.dtype(type1), _types.dtype(type2))


def can_cast(from_: DTypeLike | Array, to: DTypeLike, /, casting: str = "safe") -> bool:
    """Whether promotion takes the one type to the other. "same_kind" also lets a type become narrower."""
    source, target = _type_of(from_), _type_of(to)
    if casting not in ("no", "equiv", "safe", "same_kind", "unsafe"):
        raise InvalidValueError(f"can_cast: there is no casting rule {casting!r}")
    if casting in ("no", "equiv") or "V" in (source.kind, target.kind):
        return source == target
    if casting != "safe":
        return casting == "unsafe" or "buifc".index(source.kind) <= "buifc".index(target.kind)
    try:
        return result_type(source, target) == target
    except TypeMismatchError:
        return False


_KINDS = {
    "bool": "b",
    "signed integer": "i",
    "unsigned integer": "u",
    "integral": "iu",
    "real floating": "f",
    "complex floating": "c",
    "numeric": "iufc",
}


def isdtype(dtype: DTypeLike, kind: DType | str | tuple[DType | str, ...]) -> bool:
    """Whether a type is of a kind, such as "integral" or "real floating", or of any in a tuple."""
    if isinstance(kind, tuple):
        return any(isdtype(dtype, each) for each in kind)
    if not isinstance(kind, str):
        return _types.dtype(dtype) == kind
    if kind not in _KINDS:
        raise InvalidValueError(f"isdtype: {kind!r} is not one of {', '.join(_KINDS)}")
    return _types.dtype(dtype).kind in _KINDS[kind]
