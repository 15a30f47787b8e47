// Keeps the positive values, in any order, with one atomic for each warp.
#include <cuda_runtime.h>

__global__ void keep_positive(const int* __restrict__ in, int n, int* __restrict__ out, int* count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int value = i < n ? __ldg(in + i) : 0;
  const unsigned keepers = __ballot_sync(0xFFFFFFFFu, value > 0);
  if (value <= 0) return;

  const int lane = threadIdx.x % 32, leader = __ffs(keepers) - 1;
  int first = 0;
  if (lane == leader) first = atomicAdd(count, __popc(keepers));
  first = __shfl_sync(keepers, first, leader);
  out[first + __popc(keepers & ((1u << lane) - 1))] = value;
}
