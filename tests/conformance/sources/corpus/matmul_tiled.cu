// C = A B, a tile at a time. The matrices travel as structs.
#include <cuda_runtime.h>

#ifndef TILE
#define TILE 16
#endif

typedef struct {
  int rows;
  int columns;
  float* elements;
} Matrix;

static __device__ float element_or_zero(const Matrix m, int row, int column) {
  return row < m.rows && column < m.columns ? m.elements[row * m.columns + column] : 0.f;
}

__global__ void matmul(const Matrix A, const Matrix B, Matrix C) {
  const int tx = threadIdx.x, ty = threadIdx.y;
  const int row = blockIdx.y * TILE + ty, column = blockIdx.x * TILE + tx;
  float sum = 0;
  for (int k0 = 0; k0 < A.columns; k0 += TILE) {
    __shared__ float As[TILE][TILE], Bs[TILE][TILE];
    As[ty][tx] = element_or_zero(A, row, k0 + tx);
    Bs[ty][tx] = element_or_zero(B, k0 + ty, column);
    __syncthreads();
    for (int k = 0; k < TILE; ++k) sum += As[ty][k] * Bs[k][tx];
    __syncthreads();
  }
  if (row < C.rows && column < C.columns) C.elements[row * C.columns + column] = sum;
}
