#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_fp16.h>

#include "cases.h"

namespace cg = cooperative_groups;

CORRECT(return_before_a_barrier, 1, 64, 0, 39) {
  __shared__ int row[40];
  if (threadIdx.x >= 40) return;
  row[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = row[39 - threadIdx.x];
}

__device__ int sum_of_block(int value) {
  __shared__ int sums[32];
  for (int step = 16; step > 0; step /= 2) value += __shfl_down_sync(~0U, value, step);
  __syncthreads();
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = value;
  __syncthreads();
  value = 0;
  for (int warp = 0; warp < blockDim.x / 32; ++warp) value += sums[warp];
  return value;
}

CORRECT(atomic_sum, 16, 64, 0, 523776) {
  const int sum = sum_of_block(in[blockIdx.x * 64 + threadIdx.x]);
  if (threadIdx.x == 0) atomicAdd(out, sum);
}

__device__ unsigned finished;
CORRECT(last_block_reduction, 16, 64, 0, 523776) {
  __shared__ bool is_last;
  const int sum = sum_of_block(in[blockIdx.x * 64 + threadIdx.x]);
  if (threadIdx.x == 0) {
    fresh[blockIdx.x] = sum;
    __threadfence();
    is_last = atomicInc(&finished, gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last) return;
  const int total = sum_of_block(threadIdx.x < gridDim.x ? fresh[threadIdx.x] : 0);
  if (threadIdx.x == 1) *out = total, finished = 0;
}

CORRECT(each_thread_fences_and_one_signals, 16, 64, 0, 523776) {
  __shared__ bool is_last;
  fresh[blockIdx.x * 64 + threadIdx.x] = in[blockIdx.x * 64 + threadIdx.x];
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) is_last = atomicAdd(out + 1, 1) == gridDim.x - 1;
  __syncthreads();
  for (int i = threadIdx.x; is_last && i < kCount; i += 64) atomicAdd(out, fresh[i]);
}

CORRECT(lock_for_each_thread, 4, 64, 0, 256) {
  while (atomicCAS(out + 1, 0, 1) != 0) {
  }
  __threadfence();
  *out += 1;
  __threadfence();
  atomicExch(out + 1, 0);
}

CORRECT(lock_for_each_block, 8, 64, 0, 8) {
  while (threadIdx.x == 0 && atomicCAS(out + 100, 0, 1) != 0) {
  }
  __syncthreads();
  __threadfence();
  out[63 - threadIdx.x] += 1;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) *static_cast<volatile int*>(out + 100) = 0;
}

CORRECT(ticket_lock, 4, 32, 0, 128) {
  const int ticket = atomicAdd(out + 1, 1);
  while (*static_cast<volatile int*>(out + 2) != ticket) {
  }
  __threadfence();
  *out += 1;
  __threadfence();
  atomicAdd(out + 2, 1);
}

CORRECT(lock_in_shared_memory, 1, 64, 0, 64) {
  __shared__ int lock, count;
  if (threadIdx.x == 0) lock = count = 0;
  __syncthreads();
  while (atomicCAS(&lock, 0, 1) != 0) {
  }
  __threadfence_block();
  ++count;
  __threadfence_block();
  atomicExch(&lock, 0);
  __syncthreads();
  if (threadIdx.x == 0) *out = count;
}

CORRECT(volatile_flag_from_a_later_block, 2, 1, 0, 42) {
  volatile int* flag = out + 1;
  if (blockIdx.x == 1) {
    *fresh = 42;
    __threadfence();
    *flag = 1;
  } else {
    while (*flag == 0) {
    }
    __threadfence();
    *out = *fresh;
  }
}

CORRECT(flag_with_orders, 2, 1, 0, 42) {
  if (blockIdx.x == 0) {
    *fresh = 42;
    __nv_atomic_store_n(out + 1, 1, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_DEVICE);
  } else {
    while (__nv_atomic_load_n(out + 1, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_DEVICE) == 0) {
    }
    *out = *fresh;
  }
}

CORRECT(slot_claimed_and_then_published, 4, 8, 0, 224) {
  enum { kEmpty, kBusy, kReady };
  if (atomicCAS(out + 1, kEmpty, kBusy) == kEmpty) {
    *fresh = 7;
    __threadfence();
    atomicExch(out + 1, kReady);
  }
  while (atomicAdd(out + 1, 0) != kReady) {
  }
  __threadfence();
  atomicAdd(out, *fresh);
}

CORRECT(look_back_with_fences, 16, 64, 0, 523776) {
  enum { kNothing, kOwnSum, kPrefix };
  __shared__ int tile;
  volatile int *states = out + 16, *sums = fresh, *prefixes = fresh + 16;
  if (threadIdx.x == 0) tile = atomicAdd(out + 1, 1);
  __syncthreads();
  int sum = sum_of_block(in[tile * 64 + threadIdx.x]);
  if (threadIdx.x != 0) return;
  sums[tile] = sum;
  __threadfence();
  states[tile] = kOwnSum;
  for (int before = tile - 1, state = kOwnSum; before >= 0 && state != kPrefix; --before) {
    while ((state = states[before]) == kNothing) {
    }
    __threadfence();
    sum += state == kPrefix ? prefixes[before] : sums[before];
  }
  prefixes[tile] = sum;
  __threadfence();
  states[tile] = kPrefix;
  if (tile == gridDim.x - 1) *out = sum;
}

CORRECT(look_back_with_packed_words, 16, 64, 0, 523776) {
  enum { kNothing, kOwnSum, kPrefix };
  __shared__ int tile;
  volatile int* words = out + 16;
  if (threadIdx.x == 0) tile = atomicAdd(out + 1, 1);
  __syncthreads();
  int sum = sum_of_block(in[tile * 64 + threadIdx.x]);
  if (threadIdx.x != 0) return;
  words[tile] = sum * 4 + kOwnSum;
  for (int before = tile - 1, word = kOwnSum; before >= 0 && word % 4 != kPrefix; --before) {
    while ((word = words[before]) == kNothing) {
    }
    sum += word / 4;
  }
  words[tile] = sum * 4 + kPrefix;
  if (tile == gridDim.x - 1) *out = sum;
}

CORRECT(barrier_of_atomics, 4, 32, 0, 12) {
  int value = 0;
  for (int round = 1; round <= 3; ++round) {
    fresh[round * 128 + blockIdx.x * 32 + threadIdx.x] = value + 4;
    __syncthreads();
    if (threadIdx.x == 0) {
      __threadfence();
      atomicAdd(out + 1, 1);
      while (*static_cast<volatile int*>(out + 1) < round * gridDim.x) {
      }
      __threadfence();
    }
    __syncthreads();
    value = fresh[round * 128 + (blockIdx.x + 1) % 4 * 32 + 31 - threadIdx.x];
  }
  if (blockIdx.x + threadIdx.x == 0) *out = value;
}

CORRECT(rotation_with_grid_sync, 4, 32, 0, 99) {
  const cg::grid_group grid = cg::this_grid();
  const int i = grid.thread_rank();
  out[i] = in[i];
  for (int round = 0; round < 3; ++round) {
    grid.sync();
    const int next = out[(i + 33) % 128];
    grid.sync();
    out[i] = next;
  }
}

CORRECT(tiles_and_coalesced_groups, 1, 64, 0, 44) {
  __shared__ int row[64];
  const auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  row[threadIdx.x] = cg::inclusive_scan(tile, 1);
  tile.sync();
  const int sum = cg::reduce(tile, row[threadIdx.x ^ 7], cg::plus<int>());
  if (threadIdx.x == 0) atomicAdd(out, sum);
  if (threadIdx.x % 8 == 3) {
    const cg::coalesced_group active = cg::coalesced_threads();
    if (active.thread_rank() == 0) atomicAdd(out, active.size());
  }
}

CORRECT(handed_from_lane_to_lane, 1, 3, 0, 5) {
  if (threadIdx.x == 0) *fresh = 5;
  if (threadIdx.x != 2) __syncwarp(0b011);
  if (threadIdx.x != 0) __syncwarp(0b110);
  if (threadIdx.x == 2) *out = *fresh;
}

struct Padded {
  char tag;
  alignas(16) double value;
  short count;
};

CORRECT(struct_with_padding, 1, 2, 0, 6) {
  __shared__ Padded staged[2];
  Padded* all = reinterpret_cast<Padded*>(fresh);
  all[threadIdx.x].tag = 1, all[threadIdx.x].value = 2, all[threadIdx.x].count = 2;
  __syncthreads();
  Padded own = all[1 - threadIdx.x];
  own.count += 1;
  staged[threadIdx.x] = own;
  __syncthreads();
  all[2 + threadIdx.x] = staged[1 - threadIdx.x];
  if (threadIdx.x == 0) *out = all[2].tag + all[2].value + all[2].count;
}

CORRECT(neighbouring_bytes_and_halves, 2, 64, 0, 16843009) {
  const int i = blockIdx.x * 64 + threadIdx.x;
  reinterpret_cast<char*>(out)[i] = 1;
  reinterpret_cast<__half*>(fresh)[i] = __float2half(i);
  atomicAdd(reinterpret_cast<__half*>(out + 100) + i % 2, __float2half(1));
}

CORRECT(guarded_reads, 1, 64, 0, 3) {
  __shared__ int seldom, row[4];
  if (threadIdx.x == 5) seldom = 1;
  if (threadIdx.x < 4) row[threadIdx.x] = 1;
  int sum = 0;
  for (int i = 0; i < in[3]; ++i) sum += threadIdx.x == 5 ? seldom : threadIdx.x < 4 ? row[threadIdx.x] : 0;
  out[threadIdx.x] = sum;
}

CORRECT(pointers_from_memory, 4, 32, 0, 8128) {
  atomicAdd(out, more.table[0][blockIdx.x * 32 + threadIdx.x]);
}

CORRECT(heap_through_shared_memory, 4, 32, 0, 124) {
  __shared__ int* heap;
  if (threadIdx.x == 0) heap = new int[32];
  __syncthreads();
  heap[threadIdx.x] = threadIdx.x;
  __syncthreads();
  if (threadIdx.x != 0) return;
  atomicAdd(out, heap[31]);
  delete[] heap;
}

// The last block's printf comes after the others have added, and they must not add twice.
CORRECT(output_late_in_the_grid, 256, 1, 0, 256) {
  atomicAdd(out, 1);
  out[1 + blockIdx.x] += 1;
  if (out[1 + blockIdx.x] != 1) atomicAdd(out, 1000);
  if (blockIdx.x == 255) printf("once\n");
}

CORRECT(asking_for_address_spaces, 2, 1, 0, 2) {
  __shared__ int own;
  atomicAdd(out, __isShared(&own) && __isGlobal(in) && !__isConstant(in));
}
