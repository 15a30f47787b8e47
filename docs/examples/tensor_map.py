"""Transposes a matrix there and back with tensor_map.cu, on a GPU of compute capability 9.0 or later."""

from pathlib import Path

import numpy as np

import cupola

ROWS, COLUMNS, TILE = 1000, 600, 32

values = np.random.default_rng(1).normal(size=(ROWS, COLUMNS)).astype(np.float32)
arrays = [
    cupola.asarray(values),
    cupola.empty((COLUMNS, ROWS), cupola.float32),
    cupola.empty(values.shape, cupola.float32),
]
first, turned, back = (cupola.TensorMap(array, box=(TILE, TILE)) for array in arrays)

context = cupola.default_context()
transpose = context.compile_file(Path(__file__).with_suffix(".cu")).kernel("transpose")
across, down = -(-COLUMNS // TILE), -(-ROWS // TILE)
transpose.launch((across, down), (TILE, TILE), turned, first)
transpose.launch((down, across), (TILE, TILE), back, turned, dependent=True)

np.testing.assert_array_equal(arrays[1].numpy(), values.T)
np.testing.assert_array_equal(arrays[2].numpy(), values)
print(f"{values.size} elements are right on {context.device.id}")
