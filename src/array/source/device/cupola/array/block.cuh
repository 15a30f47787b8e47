// Counting across a block, for the kernels that sort and select.
#pragma once

#include <cupola/array/scan.cuh>

namespace cupola::array {

// For all of a block's threads: the sum of `own` over the threads before each, and in `total` over them all.
// A barrier must come between two calls.
template <class T>
CUPOLA_INLINE T sum_before(T own, T& total) {
  __shared__ T of_warps[32];
  const T through = scan_lanes<Sum<T>>(own);
  if (threadIdx.x % 32 == 31) of_warps[threadIdx.x / 32] = through;
  __syncthreads();
  T before = through - own;
  total = 0;
  for (unsigned warp = 0; warp < blockDim.x / 32; ++warp) {
    before += warp < threadIdx.x / 32 ? of_warps[warp] : 0;
    total += of_warps[warp];
  }
  return before;
}

}  // namespace cupola::array
