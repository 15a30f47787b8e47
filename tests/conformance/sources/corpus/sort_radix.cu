// One pass of a stable radix sort, four bits at a time. Each block is one warp.
#include <cstdint>

static const int RADIX = 16;

// counts[digit * blocks + block], which a scan turns into the places to write at.
__global__ void count_digits(const std::uint32_t* keys, int n, int shift, int* counts) {
  const int i = blockIdx.x * 32 + threadIdx.x;
  const int digit = i < n ? keys[i] >> shift & (RADIX - 1) : RADIX;
  for (int d = 0; d < RADIX; d++) {
    const int count = __syncthreads_count(digit == d);
    if (threadIdx.x == 0) counts[d * gridDim.x + blockIdx.x] = count;
  }
}

__global__ void scatter(const std::uint32_t* keys, int n, int shift, const int* places, std::uint32_t* out) {
  const int i = blockIdx.x * 32 + threadIdx.x;
  const unsigned active = __ballot_sync(UINT32_MAX, i < n);
  if (i < n) {
    const int digit = keys[i] >> shift & (RADIX - 1);
    const unsigned peers = __match_any_sync(active, digit);
    const int rank = __popc(peers << (31 - threadIdx.x)) - 1;
    out[places[digit * gridDim.x + blockIdx.x] + rank] = keys[i];
  }
}
