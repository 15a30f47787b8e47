"""What a function under `jit` gets in place of a float."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from cupola._library import Array, api

_FLOATS = float, np.float16, np.float32, np.float64


class Parameter:
    """It acts as the float that it stands for. Arithmetic gives another, and any other use reads its value.

    It is no subclass of float, since compiled code would read one of those unseen.
    """

    __slots__ = ("_formula", "_stream", "_value")

    def __init__(self, stream: api.Handle, formula: api.Arg, value: Any) -> None:
        self._stream, self._formula, self._value = stream, formula, value

    @property  # type: ignore[misc]
    def __class__(self) -> type:  # so that isinstance() holds
        return type(self._value)

    def _read(self) -> Any:
        api.jit_parameter_read(self._stream, self._formula)
        return self._value

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._value if name in ("dtype", "shape", "ndim") else self._read(), name)

    def __bool__(self) -> bool:
        return bool(operator.ne(self, 0))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
        return np.asarray(self._read(), dtype)

    def __array_ufunc__(self, function: Any, method: str, *inputs: Any, **options: Any) -> Any:
        """NumPy's scalars come here for their operators too."""
        if method == "__call__" and not options and function.__name__ in _BY_NUMPYS_NAME:
            # The function itself would give one of NumPy's scalars.
            typed = [each * np.float64(1) if all(map(_is_untyped, inputs)) else each for each in inputs]
            return _apply(*_BY_NUMPYS_NAME[function.__name__], *typed)
        return getattr(function, method)(*map(value_of, inputs), **options)


def value_of(value: Any) -> Any:
    return value._read() if type(value) is Parameter else value


def _is_untyped(value: Any) -> bool:
    return not isinstance(value, np.generic | np.ndarray)


def _apply(op: int, function: Callable[..., Any], *operands: Any) -> Any:
    if any(isinstance(each, Array) for each in operands):
        return NotImplemented
    own = next(each for each in operands if type(each) is Parameter)
    is_plain = all(
        (type(each) is Parameter and each._stream is own._stream)
        or type(each) in _FLOATS
        or (type(each) is int and abs(each) <= 2**53)
        for each in operands
    )
    if is_plain:
        # Python says what the result is, and raises its own errors.
        try:
            value = function(*(each._value if type(each) is Parameter else each for each in operands))
        except ArithmeticError:
            value = None
        if type(value) in (*_FLOATS, bool, np.bool_):
            given = [each._formula if type(each) is Parameter else each for each in operands]
            result = Parameter(own._stream, api.jit_parameter_apply(own._stream, op, given), value)
            return result if type(value) in _FLOATS else result._read()
    return function(*map(value_of, operands))


_BY_NUMPYS_NAME: dict[str, tuple[int, Callable[..., Any]]] = {}


def _define(name: str, op: int, numpys_name: str, *, is_reflected_too: bool = False) -> None:
    function = getattr(operator, name)
    _BY_NUMPYS_NAME[numpys_name] = op, function
    setattr(Parameter, f"__{name}__", lambda *operands: _apply(op, function, *operands))
    if is_reflected_too:
        setattr(Parameter, f"__r{name}__", lambda self, other: _apply(op, function, other, self))


def _define_by_value(name: str, function: Callable[..., Any], *, is_reflected: bool = False) -> None:
    def method(*operands: Any) -> Any:
        if any(isinstance(each, Array) for each in operands):
            return NotImplemented
        return function(*map(value_of, reversed(operands) if is_reflected else operands))

    setattr(Parameter, f"__{name}__", method)


_define("add", api.OP_ADD, "add", is_reflected_too=True)
_define("sub", api.OP_SUBTRACT, "subtract", is_reflected_too=True)
_define("mul", api.OP_MULTIPLY, "multiply", is_reflected_too=True)
_define("truediv", api.OP_DIVIDE, "divide", is_reflected_too=True)
_define("pow", api.OP_POW, "power", is_reflected_too=True)
_define("neg", api.OP_NEGATIVE, "negative")
_define("abs", api.OP_ABS, "absolute")
_define("eq", api.OP_EQUAL, "equal")
_define("ne", api.OP_NOT_EQUAL, "not_equal")
_define("lt", api.OP_LESS, "less")
_define("le", api.OP_LESS_EQUAL, "less_equal")
_define("gt", api.OP_GREATER, "greater")
_define("ge", api.OP_GREATER_EQUAL, "greater_equal")
for _name, _function in ("floordiv", operator.floordiv), ("mod", operator.mod), ("divmod", divmod):
    _define_by_value(_name, _function)
    _define_by_value("r" + _name, _function, is_reflected=True)
for _conversion in float, int, complex, round, hash, repr, str, format, operator.pos, math.trunc:
    _define_by_value(_conversion.__name__, _conversion)
