"""The class of the element functions, with the methods that NumPy gives them."""

from collections.abc import Callable
from typing import Any

from cupola import _reductions
from cupola._creation import as_array, as_pair, asarray, astype, full
from cupola._errors import InvalidValueError, TypeMismatchError
from cupola._indexing import update_at
from cupola._library import Array, ArrayLike, Axes, api, one_or_many
from cupola._manipulation import checked_axis, concat, moveaxis, reshape, stack
from cupola._results import scalar, stored
from cupola._types import DTypeLike

_apply: Callable[..., Array] = api.apply

_REDUCTIONS: dict[str, Callable[..., Array]] = {
    "add": _reductions.sum,
    "multiply": _reductions.prod,
    "minimum": _reductions.min,
    "maximum": _reductions.max,
    "logical_and": _reductions.all,
    "logical_or": _reductions.any,
}
_SCANS: dict[str, Callable[..., Array]] = {
    "add": _reductions.cumulative_sum,
    "multiply": _reductions.cumulative_prod,
    "minimum": _reductions.cumulative_min,
    "maximum": _reductions.cumulative_max,
}
# The other functions whose operands may be taken in any order, and what each gives for no elements.
_IDENTITIES = {"bitwise_and": -1, "logaddexp": float("-inf"), "fmin": None, "fmax": None, "logical_and": 1}
_IDENTITIES |= dict.fromkeys(["bitwise_or", "bitwise_xor", "logical_or", "logical_xor", "gcd", "hypot"], 0)


class ufunc:
    """An element function, such as `cupola.exp` or `cupola.add`.

    As in NumPy, it computes in `dtype`, and stores in `out` the elements `where` a mask holds.
    """

    nin: int
    nout = 1

    def __init__(self, name: str, doc: str) -> None:
        self._op: int = getattr(api, "OP_" + name.upper())
        self.__name__ = self.__qualname__ = name
        self.__doc__ = doc
        self.__module__ = "cupola"

    def __repr__(self) -> str:
        return f"<cupola.ufunc {self.__name__!r}>"

    def __reduce__(self) -> str:
        return self.__name__

    def _with_options(self, operands: tuple[Any, ...], out: Any, where: ArrayLike, dtype: DTypeLike) -> Array:
        return apply_with_options(self.__name__, self._op, operands, out, where, dtype)


def apply_with_options(
    name: str, op: int, operands: tuple[Any, ...], out: Any, where: ArrayLike, dtype: DTypeLike
) -> Array:
    # The type of a test is that of its result, and not of its operands.
    if dtype is not None and _apply(op, *operands).dtype.kind != "b":
        beside = next((each for each in operands if isinstance(each, Array)), None)
        operands = tuple(astype(as_array(each, beside), dtype, copy=False) for each in operands)
    result = _apply(op, *operands)
    if dtype is not None:
        result = astype(result, dtype, copy=False)
    if type(out) is tuple and len(out) == 1:
        (out,) = out
    if where is not True and out is not None:
        merged = stored(name, result, asarray(out, device=result.device, copy=True), broadcasts=True)
        result = _apply(api.OP_WHERE, where, merged, out)
    return stored(name, result, out, broadcasts=True)


class Unary(ufunc):
    nin = 1

    def __call__(
        self, x: ArrayLike, /, out: ArrayLike = None, *, where: ArrayLike = True, dtype: DTypeLike = None
    ) -> Array:
        if out is None and dtype is None:
            return _apply(self._op, x)
        return self._with_options((x,), out, where, dtype)


class Binary(ufunc):
    nin = 2

    def __call__(
        self,
        x1: ArrayLike,
        x2: ArrayLike,
        /,
        out: ArrayLike = None,
        *,
        where: ArrayLike = True,
        dtype: DTypeLike = None,
    ) -> Array:
        if out is None and dtype is None:
            return _apply(self._op, x1, x2)
        return self._with_options((x1, x2), out, where, dtype)

    def outer(self, a: ArrayLike, b: ArrayLike, /, **options: Any) -> Array:
        """The function of each element of `a` with each of `b`."""
        lhs, rhs = as_pair(a, b)
        return self(reshape(lhs, lhs.shape + (1,) * rhs.ndim), rhs, **options)

    def at(self, a: Array, indices: Any, b: ArrayLike, /) -> None:
        """Updates a[indices] with `b`, once for each time that an element is named.

        With a list of indices it is for add, subtract, minimum and maximum. A sum is the same on each run.
        """
        if not isinstance(a, Array):
            raise TypeMismatchError(f"{self.__name__}.at: it updates a cupola.Array, not {type(a).__name__}")
        update_at(self._op, a, indices, b)

    def reduce(
        self,
        array: ArrayLike,
        /,
        axis: Axes = 0,
        dtype: DTypeLike = None,
        out: ArrayLike = None,
        keepdims: bool = False,
        **options: Any,
    ) -> Array:
        """Folds the elements along axes. A function whose operands have an order takes a step for each."""
        name, values = self.__name__, _reductions.as_type(array, dtype)
        if name in _REDUCTIONS:
            options |= {"dtype": dtype} if name in ("add", "multiply") else {}
            return _REDUCTIONS[name](values, axis, out=out, keepdims=keepdims, **options)
        if options:
            raise TypeMismatchError(f"{name}.reduce: it does not take {', '.join(options)}")
        listed = range(values.ndim) if axis is None else one_or_many(axis)
        axes = sorted({checked_axis(name, each, values) for each in listed}, reverse=True)
        if len(axes) > 1 and name not in _IDENTITIES:
            raise InvalidValueError(f"{name}.reduce: its operands have an order, so it takes one axis")
        shape = [1 if each in axes else size for each, size in enumerate(values.shape)]
        for each in axes:
            values = self._fold(self._lines(values, each))
        return stored(name, scalar(reshape(values, shape, copy=True) if keepdims else values.copy()), out)

    def accumulate(
        self, array: ArrayLike, /, axis: int = 0, dtype: DTypeLike = None, out: ArrayLike = None
    ) -> Array:
        """Each partial result of `reduce` along an axis."""
        name, values = self.__name__, _reductions.as_type(array, dtype)
        if name in _SCANS:
            return stored(name, _reductions.as_type(_SCANS[name](values, axis), dtype), out)
        lines = self._lines(values, axis)
        if name in _IDENTITIES:
            for reach in (1 << power for power in range(max(len(lines) - 1, 0).bit_length())):
                lines = concat([lines[:reach], self(lines[:-reach], lines[reach:])])
        elif len(lines):
            steps = [lines[0]]
            for line in lines[1:]:
                steps.append(self(steps[-1], line))
            lines = stack(steps)
        return stored(name, moveaxis(lines, 0, axis).copy(), out)

    def _lines(self, values: Array, axis: int) -> Array:
        """With that axis first, and of the result's type."""
        return astype(moveaxis(values, axis, 0), self(values, values).dtype, copy=False)

    def _fold(self, lines: Array) -> Array:
        if not len(lines):
            if (identity := _IDENTITIES.get(self.__name__)) is None:
                raise InvalidValueError(f"{self.__name__}.reduce: there is no result for no elements")
            return astype(full(lines.shape[1:], identity, device=lines.device), lines.dtype)
        while self.__name__ in _IDENTITIES and len(lines) > 3:
            half = len(lines) // 2
            lines = concat([self(lines[:half], lines[half : 2 * half]), lines[2 * half :]]).eval()
        result = lines[0]
        for line in lines[1:]:
            result = self(result, line)
        return result
