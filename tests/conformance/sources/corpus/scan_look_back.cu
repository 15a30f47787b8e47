// An inclusive scan in one pass, by decoupled look-back. Tiles are handed out in the order that blocks start,
// so a block only ever waits for one that is running.
#include <stdint.h>

namespace {

enum class Status : uint32_t { Pending, Aggregate, Prefix };

__device__ __forceinline__ void publish(unsigned long long* slot, Status status, uint32_t sum) {
  atomicExch(slot, static_cast<uint64_t>(status) << 32 | sum);
}

__device__ uint32_t look_back(const volatile unsigned long long* slots, int tile) {
  uint32_t sum = 0;
  while (--tile >= 0) {
    uint64_t word;
    do {
      word = slots[tile];
    } while (static_cast<Status>(word >> 32) == Status::Pending);
    sum += static_cast<uint32_t>(word);
    if (static_cast<Status>(word >> 32) == Status::Prefix) break;
  }
  return sum;
}

}  // namespace

__global__ void scan(const uint32_t* in, uint32_t* out, int n, int* next_tile, unsigned long long* slots) {
  __shared__ int tile;
  __shared__ uint32_t warp_sums[32], before;
  if (threadIdx.x == 0) tile = atomicAdd(next_tile, 1);
  __syncthreads();

  const int i = tile * blockDim.x + threadIdx.x, lane = threadIdx.x & 31, warp = threadIdx.x >> 5;
  uint32_t sum = i < n ? in[i] : 0;
#pragma unroll 5
  for (int delta = 1; delta < 32; delta <<= 1) {
    const uint32_t below = __shfl_up_sync(~0u, sum, delta);
    if (lane >= delta) sum += below;
  }
  if (lane == 31) warp_sums[warp] = sum;
  __syncthreads();
  for (int w = 0; w < warp; ++w) sum += warp_sums[w];

  if (threadIdx.x == blockDim.x - 1) {
    publish(&slots[tile], Status::Aggregate, sum);
    before = look_back(slots, tile);
    publish(&slots[tile], Status::Prefix, before + sum);
  }
  __syncthreads();
  if (i < n) out[i] = before + sum;
}
