// A transpose through a padded tile, so that both the reads and the writes are coalesced.
#include <stdio.h>

const int TILE = 32;
const int ROWS_AT_ONCE = 8;

__global__ void transpose(float* out, const float* in, int rows, int columns) {
  __shared__ float tile[TILE][TILE + 1];
  const dim3 corner(blockIdx.x * TILE, blockIdx.y * TILE);

  for (int r = threadIdx.y; r < TILE; r += ROWS_AT_ONCE) {
    const int row = corner.y + r, column = corner.x + threadIdx.x;
    if (row < rows && column < columns) tile[r][threadIdx.x] = in[row * columns + column];
  }
  __syncthreads();
  for (int c = threadIdx.y; c < TILE; c += ROWS_AT_ONCE) {
    const int row = corner.y + threadIdx.x, column = corner.x + c;
    if (row < rows && column < columns) out[column * rows + row] = tile[threadIdx.x][c];
  }
}
