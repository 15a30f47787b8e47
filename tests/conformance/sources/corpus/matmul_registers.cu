// C = alpha A B + beta C. Each thread keeps a 4 x 4 patch in registers, and reads shared memory as float4.
#include <cassert>
#include <cstdio>
#include <cstdlib>

#define AS_FLOAT4(value) (reinterpret_cast<float4*>(&(value))[0])

template <const int BM, const int BN, const int BK>
__global__ void __launch_bounds__(BM* BN / 16, 2)
    sgemm(int M, int N, int K, float alpha, const float* A, const float* B, float beta, float* C) {
  assert(blockDim.x == BM * BN / 16);
  __shared__ __align__(16) float As[BK][BM];
  alignas(16) __shared__ float Bs[BK][BN];
  const int top = blockIdx.y * BM, left = blockIdx.x * BN;
  const int y = threadIdx.x / (BN / 4) * 4, x = threadIdx.x % (BN / 4) * 4;

  float patch[4][4] = {{0.0f}};
  for (int k0 = 0; k0 < K; k0 += BK) {
    for (uint i = threadIdx.x; i < BM * BK; i += blockDim.x) {
      const int m = top + i / BK, k = k0 + i % BK;
      As[i % BK][i / BK] = m < M && k < K ? A[m * K + k] : 0.0f;
    }
    for (uint i = threadIdx.x; i < BK * BN; i += blockDim.x) {
      const int k = k0 + i / BN, n = left + i % BN;
      Bs[i / BN][i % BN] = k < K && n < N ? B[k * N + n] : 0.0f;
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < BK; ++k) {
      alignas(16) float a[4], b[4];
      AS_FLOAT4(a[0]) = AS_FLOAT4(As[k][y]);
      AS_FLOAT4(b[0]) = AS_FLOAT4(Bs[k][x]);
#pragma unroll
      for (int i = 0; i < 16; ++i) patch[i / 4][i % 4] = __fmaf_rn(a[i / 4], b[i % 4], patch[i / 4][i % 4]);
    }
    __syncthreads();
  }

  for (int i = 0; i < 16; ++i) {
    const int m = top + y + i / 4, n = left + x + i % 4;
    if (m < M && n < N) C[m * N + n] = alpha * patch[i / 4][i % 4] + beta * C[m * N + n];
  }
}

template __global__ void sgemm<32, 64, 8>(int, int, int, float, const float*, const float*, float, float*);
