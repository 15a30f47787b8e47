"""Tensor maps."""

from collections.abc import Sequence
from typing import Any

from cupola._buffer import Slice
from cupola._dlpack import from_dlpack
from cupola._errors import TypeMismatchError
from cupola._library import Array, Resource, api


class TensorMap(Resource):
    """An argument for a `CUtensorMap`, through which a kernel copies boxes of `source`.

    `source` is an array, a view, or another library's tensor; or a buffer or a slice, with a `shape` and
    perhaps `strides` in elements. The map keeps it alive. `box` and `steps` have a size for each axis, in the
    array's order, which is the reverse of PTX's.

    With `read_only`, kernels only load through it. With `nan_fill`, floats outside the array read as NaN.
    """

    def __init__(
        self,
        source: Any,
        box: Sequence[int],
        *,
        shape: Sequence[int] | None = None,
        strides: Sequence[int] | None = None,
        steps: Sequence[int] | None = None,
        swizzle_bytes: int = 0,
        l2_promotion_bytes: int = 0,
        read_only: bool = False,
        nan_fill: bool = False,
    ) -> None:
        flags = (api.TENSOR_MAP_READ_ONLY if read_only else 0) | (api.TENSOR_MAP_NAN_FILL if nan_fill else 0)
        options = (steps, swizzle_bytes, l2_promotion_bytes, flags)
        if isinstance(source, Slice):
            sizes = [len(source)] if shape is None else shape
            self._handle = api.tensor_map_from_slice(source._arg, sizes, strides, box, options)
        elif shape is None and strides is None:
            array = source if isinstance(source, Array) else from_dlpack(source)
            self._handle = api.tensor_map_from_array(array.device, array, box, options)
        else:
            raise TypeMismatchError("an array has its own shape and strides; pass a view of it")
        self._arg = api.words_arg(api.ARG_TENSOR_MAP, self._handle.value, 0)
