"""The tuner's choice for a tiled matrix product, against a long timing of every candidate."""

import itertools
import statistics
import time

import numpy as np

import cupola

SOURCE = """
template <int Tile, int Rows>
__global__ void matmul(const float* a, const float* b, float* c, int n) {
  __shared__ float a_tile[Tile][Tile], b_tile[Tile][Tile];
  const int x = threadIdx.x, y = threadIdx.y * Rows;
  const int row = blockIdx.y * Tile + y, column = blockIdx.x * Tile + x;
  float sums[Rows] = {};
  for (int start = 0; start < n; start += Tile) {
    for (int i = 0; i < Rows; ++i) {
      a_tile[y + i][x] = a[(row + i) * n + start + x];
      b_tile[y + i][x] = b[(start + y + i) * n + column];
    }
    __syncthreads();
    for (int k = 0; k < Tile; ++k)
      for (int i = 0; i < Rows; ++i) sums[i] += a_tile[y + i][k] * b_tile[k][x];
    __syncthreads();
  }
  for (int i = 0; i < Rows; ++i) c[(row + i) * n + column] = sums[i];
}"""
PARAMETERS = {"TILE": [8, 16, 32], "ROWS": [1, 2, 4, 8]}
BATCH, ROUNDS = 5, 21


def time_all(module, args, expected):
    """The seconds of each candidate. They take turns, so that all meet the same clocks."""
    *_, c, n = args
    samples = {values: [] for values in itertools.product(*PARAMETERS.values())}
    for tile, rows in samples:
        c[...] = 0
        module.kernel(f"matmul<{tile}, {rows}>").launch((n // tile,) * 2, (tile, tile // rows), *args)
        assert np.array_equal(c.numpy(), expected), (tile, rows)
    for _, (tile, rows) in itertools.product(range(ROUNDS), samples):
        kernel = module.kernel(f"matmul<{tile}, {rows}>")
        start = time.perf_counter()
        for _ in range(BATCH):
            kernel.launch((n // tile,) * 2, (tile, tile // rows), *args)
        module.context.synchronize()
        samples[tile, rows].append((time.perf_counter() - start) / BATCH)
    return {f"TILE={tile}, ROWS={rows}": statistics.median(each) for (tile, rows), each in samples.items()}


def main():
    context = cupola.default_context()
    n = 2048 if context.device.is_gpu else 256
    # Small whole numbers, so that every sum is exact in any order.
    a, b = np.random.default_rng(0).integers(-4, 5, (2, n, n)).astype(np.float32)
    args = cupola.asarray(a), cupola.asarray(b), cupola.zeros((n, n), cupola.float32), n
    options = {"blocks": [("TILE", "TILE / ROWS")], "per_block": ("TILE", "TILE"), "again": True}
    tuned = context.tune(SOURCE, "matmul<TILE, ROWS>", (n, n), *args, parameters=PARAMETERS, **options)
    chosen = tuned.choice((n, n)).values
    times = time_all(context.compile(SOURCE), args, a @ b)
    best = min(times, key=times.get)
    print(f"{context.device.name}: a product of {n} x {n}, with {len(times)} candidates")
    print(f"the best is {best}, at {times[best] * 1e6:.0f} us")
    print(f"the tuner chose {chosen}: {times[chosen] / times[best]:.3f}x the time")


if __name__ == "__main__":
    main()
