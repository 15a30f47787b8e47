"""What NumPy's own functions do with an Array: they call Cupola's of the same name, and never download it."""

import sys
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from cupola._errors import MissingFunctionError
from cupola._library import Array, ArrayLike
from cupola._manipulation import diagonal

_NAMESPACES = {
    "numpy": "cupola",
    "numpy.fft": "cupola.fft",
    "numpy.linalg": "cupola.linalg",
    "scipy.special": "cupola",
}


def diagonal_of_first_axes(a: ArrayLike, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    """A read-only view of a diagonal, as the last axis. By default it is that of the first two axes."""
    return diagonal(a, offset, axis1, axis2)


def _own(module: str, name: str, method: str = "__call__") -> Callable[..., Any]:
    if (module, name) == ("numpy", "diagonal"):
        return diagonal_of_first_axes
    namespace = sys.modules.get(_NAMESPACES.get(module, ""))
    if namespace is None or name not in namespace.__all__ or not hasattr(getattr(namespace, name), method):
        shown = f"{module}.{name}.{method}".removesuffix(".__call__").removeprefix(".")
        raise MissingFunctionError(f"Cupola has no {shown}; to run it on the host, pass it x.numpy()")
    return getattr(getattr(namespace, name), method)


def _is_another_librarys(kind: type, protocol: str) -> bool:
    return (
        not issubclass(kind, Array | np.ndarray)
        and hasattr(kind, protocol)
        and kind.__module__[:6] != "cupola"
    )


def call_ufunc(array: Array, function: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
    if any(_is_another_librarys(type(each), "__array_ufunc__") for each in inputs):
        return NotImplemented
    # SciPy's special functions are ufuncs too, and those that Cupola has bear the same names.
    name = function.__name__
    homes = (
        home for home in ("numpy", "scipy.special") if getattr(sys.modules.get(home), name, None) is function
    )
    return _own(next(homes, ""), name, method)(*inputs, **options)


def call_function(
    array: Array, function: Callable[..., Any], types: Iterable[type], args: Any, kwargs: dict[str, Any]
) -> Any:
    if any(_is_another_librarys(kind, "__array_function__") for kind in types):
        return NotImplemented
    return _own(function.__module__, function.__name__)(*args, **kwargs)
