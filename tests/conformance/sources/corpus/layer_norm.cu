// Layer normalization, with a tile of 16 threads to a row and streaming loads and stores.
#include <assert.h>
#include <cooperative_groups.h>
#include <cuda_runtime.h>

using namespace cooperative_groups;

template <unsigned Size, typename Term>
__device__ float mean_of(thread_block_tile<Size> tile, int count, Term&& term) {
  float sum = 0.0f;
  for (int i = tile.thread_rank(); i < count; i += tile.size()) sum += term(i);
  for (int delta = tile.size() / 2; delta > 0; delta /= 2) sum += tile.shfl_down(sum, delta);
  return tile.shfl(sum, 0) / count;
}

__global__ void layer_norm(float* out, const float* in, const float* gamma, const float* beta, int N, int C) {
  auto tile = tiled_partition<16>(this_thread_block());
  const int row = blockIdx.x * tile.meta_group_size() + tile.meta_group_rank();
  if (row >= N) return;
  const float* x = in + row * C;

  const float mean = mean_of<16>(tile, C, [&](int i) { return x[i]; });
  const float variance = mean_of<16>(tile, C, [&](int i) { return (x[i] - mean) * (x[i] - mean); });
  const float scale = 1.0f / std::sqrt(variance + 1e-5f);
  for (int i = tile.thread_rank(); i < C; i += tile.size()) {
    __stcs(out + row * C + i, (__ldcs(x + i) - mean) * scale * gamma[i] + beta[i]);
  }
}
