// Softmax of each row in two passes: the first keeps a running maximum and a sum that is scaled to it.
#include <float.h>
#include <math.h>

struct __align__(8) Running {
  float peak;
  float sum;
};

__device__ __forceinline__ Running combine(Running a, Running b) {
  const float peak = fmaxf(a.peak, b.peak);
  return {peak, a.sum * __expf(a.peak - peak) + b.sum * __expf(b.peak - peak)};
}

__global__ void softmax(const float* __restrict__ logits, float* __restrict__ out, int width) {
  __shared__ Running of_warp[32];
  const float* row = logits + (size_t)blockIdx.x * width;

  Running r = {-FLT_MAX, 0.0f};
  for (int i = threadIdx.x; i < width; i += blockDim.x) r = combine(r, {row[i], 1.0f});
  for (int mask = 1; mask < warpSize; mask *= 2) {
    r = combine(r, {__shfl_xor_sync(0xffffffff, r.peak, mask), __shfl_xor_sync(0xffffffff, r.sum, mask)});
  }
  if (threadIdx.x % warpSize == 0) of_warp[threadIdx.x / warpSize] = r;
  __syncthreads();

  r = of_warp[0];
  for (int w = 1; w < blockDim.x / warpSize; w++) r = combine(r, of_warp[w]);
  for (int i = threadIdx.x; i < width; i += blockDim.x) {
    out[(size_t)blockIdx.x * width + i] =
        row[i] == -INFINITY ? 0.0f : __fdividef(expf(row[i] - r.peak), r.sum);
  }
}
