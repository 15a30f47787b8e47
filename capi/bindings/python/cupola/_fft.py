"""The functions of cupola.fft."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from cupola import _types
from cupola._creation import arange, as_array, astype
from cupola._defaults import Device
from cupola._errors import InvalidValueError
from cupola._library import Array, ArrayLike, Axes, api, integer, one_or_many
from cupola._manipulation import checked_axis, roll

# fmt: off
__all__ = [
    "fft", "fft2", "fftfreq", "fftn", "fftshift", "hfft", "ifft", "ifft2", "ifftn", "ifftshift", "ihfft",
    "irfft", "irfft2", "irfftn", "rfft", "rfft2", "rfftfreq", "rfftn",
]
# fmt: on

_Sizes: TypeAlias = Sequence[int] | None


def _transform(
    function: Callable[..., Array], x: ArrayLike, sizes: _Sizes, axes: _Sizes, norm: str | None, *more: bool
) -> Array:
    array = as_array(x)
    return function(array.device, array, sizes, axes, "backward" if norm is None else norm, *more)


def _listed(size: int | None) -> _Sizes:
    if size is not None and integer(size, "n") < 1:
        raise InvalidValueError(f"a transform cannot have {size} points")
    return None if size is None else (size,)


def _reversed(norm: str | None) -> str | None:
    return {None: "forward", "backward": "forward", "forward": "backward"}.get(norm, norm)


def fftn(x: ArrayLike, /, s: _Sizes = None, axes: _Sizes = None, norm: str | None = "backward") -> Array:
    """The transform along some axes, or all."""
    return _transform(api.array_fft, x, s, axes, norm, False)


def fft2(x: ArrayLike, /, s: _Sizes = None, axes: _Sizes = (-2, -1), norm: str | None = "backward") -> Array:
    """`fftn` along two axes."""
    return fftn(x, s, axes, norm)


def fft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: str | None = "backward") -> Array:
    """`fftn` along one axis."""
    return fftn(x, _listed(n), (axis,), norm)


def ifftn(x: ArrayLike, /, s: _Sizes = None, axes: _Sizes = None, norm: str | None = "backward") -> Array:
    """The inverse transform along some axes, or all."""
    return _transform(api.array_fft, x, s, axes, norm, True)


def ifft2(x: ArrayLike, /, s: _Sizes = None, axes: _Sizes = (-2, -1), norm: str | None = "backward") -> Array:
    """`ifftn` along two axes."""
    return ifftn(x, s, axes, norm)


def ifft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: str | None = "backward") -> Array:
    """`ifftn` along one axis."""
    return ifftn(x, _listed(n), (axis,), norm)


def rfftn(x: ArrayLike, /, s: _Sizes = None, axes: _Sizes = None, norm: str | None = "backward") -> Array:
    """The transform of real values, without its negative frequencies, along some axes, or all."""
    return _transform(api.array_rfft, x, s, axes, norm)


def rfft2(x: ArrayLike, /, s: _Sizes = None, axes: _Sizes = (-2, -1), norm: str | None = "backward") -> Array:
    """`rfftn` along two axes."""
    return rfftn(x, s, axes, norm)


def rfft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: str | None = "backward") -> Array:
    """`rfftn` along one axis."""
    return rfftn(x, _listed(n), (axis,), norm)


def irfftn(x: ArrayLike, /, s: _Sizes = None, axes: _Sizes = None, norm: str | None = "backward") -> Array:
    """The real values that have such a transform along some axes, or all."""
    return _transform(api.array_irfft, x, s, axes, norm)


def irfft2(
    x: ArrayLike, /, s: _Sizes = None, axes: _Sizes = (-2, -1), norm: str | None = "backward"
) -> Array:
    """`irfftn` along two axes."""
    return irfftn(x, s, axes, norm)


def irfft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: str | None = "backward") -> Array:
    """`irfftn` along one axis."""
    return irfftn(x, _listed(n), (axis,), norm)


def hfft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: str | None = "backward") -> Array:
    """The real transform of a Hermitian signal, of which `x` is the first half."""
    return irfft(api.apply(api.OP_CONJ, x), n, axis, _reversed(norm))


def ihfft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: str | None = "backward") -> Array:
    """The inverse of `hfft`."""
    return api.apply(api.OP_CONJ, rfft(x, n, axis, _reversed(norm)))


def fftfreq(n: int, /, d: float = 1.0, *, dtype: _types.DTypeLike = None, device: Device = None) -> Array:
    """The frequency of each element of a transform of `n` points that are `d` apart."""
    _listed(n)
    cycles = (arange(n, device=device) + n // 2) % n - n // 2
    return astype(cycles * (1 / (n * d)), _types.float64 if dtype is None else dtype)


def rfftfreq(n: int, /, d: float = 1.0, *, dtype: _types.DTypeLike = None, device: Device = None) -> Array:
    """The same for `rfft`."""
    _listed(n)
    return astype(
        arange(n // 2 + 1, device=device) * (1 / (n * d)), _types.float64 if dtype is None else dtype
    )


def _shifted(name: str, x: ArrayLike, axes: Axes, sign: int) -> Array:
    array = as_array(x)
    listed = tuple(range(array.ndim)) if axes is None else one_or_many(axes)
    shifts = tuple(sign * (array.shape[checked_axis(name, axis, array)] // 2) for axis in listed)
    return roll(array, shifts, listed) if listed else array.copy()


def fftshift(x: ArrayLike, /, axes: Axes = None) -> Array:
    """With frequency 0 in the middle of the axes."""
    return _shifted("fftshift", x, axes, 1)


def ifftshift(x: ArrayLike, /, axes: Axes = None) -> Array:
    """The inverse of `fftshift`."""
    return _shifted("ifftshift", x, axes, -1)
