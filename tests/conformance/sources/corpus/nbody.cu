// Gravity between all pairs, a tile of bodies at a time. A body's w is its mass.
#include <math.h>

#include "vector_math.cuh"

__constant__ float softening_squared = 0.01f;

extern __shared__ float4 tile[];

__device__ float3 pull_of_tile(float3 position) {
  float3 pull = {0.0f, 0.0f, 0.0f};
#pragma unroll 4
  for (unsigned j = 0; j < blockDim.x; j++) {
    const float3 r = xyz(tile[j]) - position;
    const float inverse = rsqrtf(dot(r, r) + softening_squared);
    pull += r * (tile[j].w * inverse * inverse * inverse);
  }
  return pull;
}

__global__ void accelerations(const float4* bodies, float3* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float3 position = xyz(bodies[min(i, n - 1)]);
  float3 sum = make_float3(0, 0, 0);
  for (int j = threadIdx.x; j - (int)threadIdx.x < n; j += blockDim.x) {
    tile[threadIdx.x] = j < n ? bodies[j] : make_float4(0, 0, 0, 0);
    __syncthreads();
    sum += pull_of_tile(position);
    __syncthreads();
  }
  if (i < n) out[i] = sum;
}
