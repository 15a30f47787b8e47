// A work-efficient exclusive scan. Each block takes two values a thread, padded against bank conflicts.
#include <stddef.h>
#include <stdlib.h>

#define THREADS 64
#define SPAN (2 * THREADS)
#define PADDED(i) ((i) + ((i) >> 5))

extern "C" {

__global__ void scan_blocks(uint* data, uint* totals, int n) {
  __shared__ uint tree[PADDED(SPAN)];
  const int t = threadIdx.x, base = blockIdx.x * SPAN;
  for (int i = t; i < SPAN; i += THREADS) tree[PADDED(i)] = base + i < n ? data[base + i] : 0;

  for (int stride = 1; stride < SPAN; stride <<= 1) {
    __syncthreads();
    const int right = 2 * stride * (t + 1) - 1;
    if (right < SPAN) tree[PADDED(right)] += tree[PADDED(right - stride)];
  }
  if (t == 0) {
    if (totals != NULL) totals[blockIdx.x] = tree[PADDED(SPAN - 1)];
    tree[PADDED(SPAN - 1)] = 0;
  }
  for (int stride = THREADS; stride > 0; stride >>= 1) {
    __syncthreads();
    const int right = 2 * stride * (t + 1) - 1;
    if (right < SPAN) {
      const uint left_sum = tree[PADDED(right - stride)];
      tree[PADDED(right - stride)] = tree[PADDED(right)];
      tree[PADDED(right)] += left_sum;
    }
  }
  __syncthreads();
  for (int i = t; i < SPAN && base + i < n; i += THREADS) data[base + i] = tree[PADDED(i)];
}

__global__ void add_offsets(uint* data, const uint* offsets, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] += offsets[i / SPAN];
}
}
