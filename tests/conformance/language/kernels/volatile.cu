// Code from before __syncwarp(), which counts on a warp's lanes moving together, and loops that spin.
#include "check.cuh"

__device__ void add_up_warp(volatile int* sums, unsigned lane) {
  sums[lane] += sums[lane + 16];
  sums[lane] += sums[lane + 8];
  sums[lane] += sums[lane + 4];
  sums[lane] += sums[lane + 2];
  sums[lane] += sums[lane + 1];
}

__global__ void warp_sum() {
  __shared__ int sums[128];
  const unsigned rank = own_rank();
  sums[rank] = rank < 32 ? rank : 0;
  __syncthreads();
  if (rank < 16) add_up_warp(sums, rank);
  if (rank == 0) CHECK(sums[0] == 31 * 32 / 2);
}

__global__ void warp_sum_in_a_loop_that_lanes_leave() {
  __shared__ volatile int sums[128];
  const unsigned rank = own_rank();
  if (rank >= 32) return;
  sums[rank] = 1;
  for (unsigned half = 16; half > 0; half /= 2) {
    if (rank < half) sums[rank] += sums[rank + half];
  }
  CHECK(sums[0] == 32);
}

__global__ void warp_scan() {
  __shared__ volatile int sums[64];
  const unsigned rank = own_rank();
  if (rank >= 32) return;
  sums[rank] = 0;
  sums[32 + rank] = rank;
  for (unsigned distance = 1; distance < 32; distance *= 2) sums[32 + rank] += sums[32 + rank - distance];
  CHECK(sums[32 + rank] == rank * (rank + 1) / 2);
}

// The host saves some of its waits after a barrier, and must keep these.
__global__ void just_after_a_barrier() {
  __shared__ int plain[64];
  volatile int* const cells = plain;
  const unsigned rank = own_rank(), other = rank < 32 ? rank ^ 1 : rank;
  __syncthreads();
  cells[rank] = rank;
  const int stored = plain[other];
  __syncthreads();
  const int loaded = cells[other];
  cells[rank] = loaded + 100;
  __syncthreads();
  const int swapped = cells[rank];
  __syncthreads();
  if (rank == 20) cells[0] = -1;
  const int late = cells[0];
  CHECK(stored == other && loaded == other && swapped == other + 100);
  CHECK(rank >= 32 || late == -1);
}

__global__ void broadcast_from_a_later_lane() {
  __shared__ volatile int value;
  if (own_rank() >= 32) return;
  if (own_rank() == 20) value = 7 + blockIdx.x;
  CHECK(value == 7 + blockIdx.x);
}

__global__ void spin_until_another_warp_writes() {
  __shared__ volatile int flag;
  if (own_rank() == 0) flag = 0;
  __syncthreads();
  if (own_rank() == 0) {
    while (flag == 0) {
    }
    CHECK(flag == 5);
  }
  if (own_rank() == 32) flag = 5;
}

__global__ void spin_until_another_lane_writes() {
  __shared__ volatile int turn;
  if (own_rank() == 0) turn = 3;
  __syncthreads();
  if (own_rank() > 3) return;
  while (turn != own_rank()) {
  }
  turn = own_rank() - 1;
  CHECK(turn < static_cast<int>(own_rank()));
}

__global__ void atomics_beside_volatile() {
  __shared__ unsigned arrived;
  __shared__ float total;
  if (own_rank() == 0) arrived = 0, total = 0;
  __syncthreads();
  atomicAdd(&total, 1.0f);
  __threadfence_block();
  atomicAdd(&arrived, 1);
  while (*static_cast<volatile unsigned*>(&arrived) != block_size()) {
  }
  CHECK(*static_cast<volatile float*>(&total) == block_size());
}
