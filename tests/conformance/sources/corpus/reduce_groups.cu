// A dot product with cooperative groups.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

__global__ void dot(const float* a, const float* b, float* result, size_t n) {
  __shared__ float block_sum;
  cg::thread_block block = cg::this_thread_block();
  cg::thread_block_tile<32> tile = cg::tiled_partition<32>(block);
  if (block.thread_rank() == 0) block_sum = 0.0f;
  block.sync();

  float sum = 0.0f;
  for (size_t i = block.group_index().x * block.size() + block.thread_rank(); i < n;
       i += gridDim.x * block.size()) {
    sum += a[i] * b[i];
  }
  sum = cg::reduce(tile, sum, cg::plus<float>());
  if (tile.thread_rank() == 0) atomicAdd(&block_sum, sum);
  cg::sync(block);
  if (block.thread_rank() == 0) atomicAdd(result, block_sum);
}
