"""Runs tensor_cores.cu, and checks it against NumPy. On the host, CUPOLA_CHECK=1 also looks for races."""

from pathlib import Path

import numpy as np

import cupola

ROWS, COLUMNS, DEPTH = 64, 96, 128

rng = np.random.default_rng(1)
a, b = (rng.normal(size=shape).astype(np.float16) for shape in [(ROWS, DEPTH), (DEPTH, COLUMNS)])

context = cupola.default_context()
matmul = context.compile_file(Path(__file__).with_suffix(".cu")).kernel("matmul")
c = cupola.empty((ROWS, COLUMNS), cupola.float32)
matmul.launch((COLUMNS // 32, ROWS // 32), 128, c, cupola.asarray(a), cupola.asarray(b), COLUMNS, DEPTH)

np.testing.assert_allclose(c.numpy(), a.astype(float) @ b.astype(float), atol=1e-3)
print(f"{c.size} sums are right on {context.device.id}")
