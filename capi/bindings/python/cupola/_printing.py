"""An array's elements as text. Of a large one, only those that are shown are computed and fetched."""

import numpy as np

from cupola._indexing import take
from cupola._library import Array


def elements(array: Array, prefix: str, separator: str) -> str:
    options = np.get_printoptions()
    edge = options["edgeitems"]
    is_large = array.size > options["threshold"]
    for axis, size in enumerate(array.shape):
        if is_large and size > 2 * edge + 1:
            # NumPy leaves out the middle one.
            array = take(array, [*range(edge + 1), *range(-edge, 0)], axis=axis)
    values = array.numpy()
    if array.dtype.kind == "f" and not issubclass(values.dtype.type, np.floating):
        values = values.astype(np.float32)
    return np.array2string(values, separator=separator, prefix=prefix, threshold=0 if is_large else None)
