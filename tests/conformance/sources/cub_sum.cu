#include <stdint.h>

#include <cub/block/block_reduce.cuh>

__global__ void block_sums(const int32_t* in, int32_t* sums) {
  using Reduce = cub::BlockReduce<int32_t, 128>;
  __shared__ Reduce::TempStorage storage;
  const int32_t sum = Reduce(storage).Sum(in[blockIdx.x * 128 + threadIdx.x]);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}
