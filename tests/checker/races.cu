#include <cooperative_groups.h>

#include "cases.h"

namespace cg = cooperative_groups;

BUG(no_barrier_after_write, 2, 64, 0, data_race, "shared `tile[") {
  __shared__ int tile[64];
  tile[threadIdx.x] = in[threadIdx.x];  // here
  if (Fixed) __syncthreads();
  if (threadIdx.x >= 32) out[blockIdx.x * 64 + threadIdx.x] = tile[threadIdx.x - 32];  // here
}

BUG(no_barrier_before_reuse, 1, 64, 0, data_race, "shared `tile[0][") {
  __shared__ int tile[2][32];
  int sum = 0;
  for (int round = 0; round < in[2]; ++round) {
    tile[threadIdx.x / 32][threadIdx.x % 32] = round;  // here
    __syncthreads();
    sum += tile[0][threadIdx.x % 32];  // here
    if (Fixed) __syncthreads();
  }
  out[threadIdx.x] = sum;
}

BUG(inside_a_warp, 1, 32, 0, data_race, "shared `row[") {
  __shared__ int row[32];
  row[threadIdx.x] = 1;  // here
  if (Fixed) __syncwarp();
  out[threadIdx.x] = row[threadIdx.x / 2];  // here
}

BUG(syncwarp_of_too_few_lanes, 1, 32, 0, data_race, "shared `row[") {
  __shared__ int row[32];
  row[threadIdx.x] = 1;  // here
  __syncwarp(Fixed ? ~0U : threadIdx.x < 16 ? 0xffff : 0xffff0000);
  out[threadIdx.x] = row[threadIdx.x ^ 16];  // here
}

BUG(syncwarp_between_warps, 1, 64, 0, data_race, "shared `row[") {
  __shared__ int row[64];
  row[threadIdx.x] = 1;  // here
  Fixed ? __syncthreads() : __syncwarp();
  out[threadIdx.x] = row[threadIdx.x % 32];  // here
}

BUG(volatile_warp_reduction, 1, 32, 0, data_race, "shared `sums[") {
  __shared__ volatile int sums[32];
  sums[threadIdx.x] = in[threadIdx.x];
  __syncwarp();
  for (int step = 16; step > 0; step /= 2) {
    if (threadIdx.x < step) sums[threadIdx.x] = sums[threadIdx.x] + sums[threadIdx.x + step];  // here
    if (Fixed) __syncwarp();
  }
}

BUG(dynamic_shared_bytes, 1, 64, 64, data_race, "element 1 of dynamic shared memory") {
  extern __shared__ char bytes[];
  bytes[threadIdx.x] = 1;  // here
  if (Fixed) __syncthreads();
  if (threadIdx.x == 40) *out = bytes[1];  // here
}

BUG(histogram_with_no_atomic, 1, 64, 0, data_race, "shared `bins[") {
  __shared__ int bins[4];
  if (threadIdx.x < 4) bins[threadIdx.x] = 0;
  __syncthreads();
  Fixed ? atomicAdd(&bins[in[threadIdx.x] % 4], 1) : ++bins[in[threadIdx.x] % 4];  // here
  __syncthreads();
  if (threadIdx.x < 4) out[threadIdx.x] = bins[threadIdx.x];
}

BUG(counter_zeroed_with_no_barrier, 1, 64, 0, data_race, "shared `count`") {
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;  // here
  if (Fixed) __syncthreads();
  atomicAdd(&count, 1);  // here
}

BUG(global_in_a_block, 1, 64, 0, data_race, "element 0 of argument 2") {
  if (threadIdx.x < 32) out[threadIdx.x] = 1;  // here
  if (Fixed) __syncthreads();
  if (threadIdx.x >= 32) fresh[threadIdx.x] = out[threadIdx.x - 32];  // here
}

BUG(sum_over_blocks, 16, 1, 0, data_race, "element 3 of argument 2") {
  Fixed ? atomicAdd(&out[3], 1) : out[3] += in[blockIdx.x];  // here
}

BUG(stencil_in_place, 8, 32, 0, data_race, "of argument 2") {
  const int i = blockIdx.x * 32 + threadIdx.x;
  const int right = out[i + 1];  // here
  __syncthreads();
  (Fixed ? fresh : out)[i] = right;  // here
}

BUG(overlapping_stores, 2, 32, 0, data_race, "element 31 of argument 2") {
  out[blockIdx.x * (Fixed ? 32 : 31) + threadIdx.x] = threadIdx.x + 1;  // here
}

BUG(overlapping_copies, 1, 2, 0, data_race, "of argument 2") {
  memcpy(out + threadIdx.x * (Fixed ? 16 : 8), in + threadIdx.x, 16 * sizeof(int));  // here
}

__device__ int total;
BUG(read_against_atomic, 4, 1, 0, data_race, "global `total`") {
  atomicAdd(&total, 1);                                              // here
  if (blockIdx.x == 3) *out = Fixed ? atomicAdd(&total, 0) : total;  // here
}

BUG(atomic_of_block_scope, 2, 1, 0, data_race, "an atomic of block scope") {
  Fixed ? atomicAdd(out, 1) : atomicAdd_block(out, 1);  // here
}

BUG(flag_with_no_fence, 2, 1, 0, data_race, "element 1 of argument 2") {
  if (blockIdx.x == 0) {
    out[1] = 42;  // here
    if (Fixed) __threadfence();
    atomicExch(out, 1);
  } else {
    while (atomicAdd(out, 0) == 0) {
    }
    __threadfence();
    out[2] = out[1];  // here
  }
}

BUG(volatile_data_with_a_block_fence, 2, 1, 0, data_race, "element 1 of argument 2") {
  volatile int* shared = out;
  if (blockIdx.x == 0) {
    shared[1] = 42;  // here
    Fixed ? __threadfence() : __threadfence_block();
    shared[0] = 1;
  } else {
    while (shared[0] == 0) {
    }
    __threadfence();
    out[2] = shared[1];  // here
  }
}

BUG(write_after_the_fence, 2, 1, 0, data_race, "element 1 of argument 2") {
  if (blockIdx.x == 0) {
    __threadfence();
    out[1] = 42;  // here
    if (Fixed) __threadfence();
    atomicExch(out, 1);
  } else {
    while (atomicAdd(out, 0) == 0) {
    }
    __threadfence();
    out[2] = out[1];  // here
  }
}

BUG(last_block_with_no_fence, 8, 32, 0, data_race, "of argument 3") {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    fresh[blockIdx.x] = 1;  // here
    if (Fixed) __threadfence();
    is_last = atomicAdd(out, 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (is_last && threadIdx.x < gridDim.x) out[1 + threadIdx.x] = fresh[threadIdx.x];  // here
}

__device__ void count_under_lock(int* lock, int* count, bool fence_after_taking, bool fence_before_giving) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  if (fence_after_taking) __threadfence();
  *count += 1;
  if (fence_before_giving) __threadfence();
  atomicExch(lock, 0);
}

BUG(lock_given_back_with_no_fence, 2, 1, 0, data_race, "*count += 1") {
  count_under_lock(out, out + 1, true, Fixed);
}

BUG(lock_taken_first_with_no_fence, 2, 1, 0, data_race, "*count += 1") {
  count_under_lock(out, out + 1, Fixed || blockIdx.x == 1, true);
}

BUG(lock_taken_last_with_no_fence, 2, 1, 0, data_race, "*count += 1") {
  count_under_lock(out, out + 1, Fixed || blockIdx.x == 0, true);
}

BUG(two_locks_for_one_count, 2, 1, 0, data_race, "*count += 1") {
  count_under_lock(out + (Fixed ? 0 : blockIdx.x), out + 2, true, true);
}

BUG(barrier_for_grid_sync, 4, 32, 0, data_race, "of argument 2") {
  out[blockIdx.x * 32 + threadIdx.x] = 1;  // here
  Fixed ? cg::this_grid().sync() : __syncthreads();
  fresh[blockIdx.x * 32 + threadIdx.x] = out[threadIdx.x];  // here
}

WARNING(same_value, 4, 64, 0, data_race, "the same value") {
  if (!Fixed || blockIdx.x + threadIdx.x == 0) *out = 1;  // here
}

WARNING(same_value_and_its_read, 1, 64, 0, data_race, "the same value") {
  __shared__ volatile int count;
  if (!Fixed || threadIdx.x == 0) count = in[5];  // here
  __syncthreads();
  out[threadIdx.x] = count;
}

__device__ unsigned shared_address(const void* pointer) { return __cvta_generic_to_shared(pointer); }

#define COPY_ASYNC(to, from)                                                                                \
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4; cp.async.commit_group;" ::"r"(shared_address(to)), \
               "l"(from)                                                                                    \
               : "memory")

BUG(copy_is_read_before_its_wait, 2, 32, 0, data_race, "has not waited for it") {
  __shared__ int stages[2][32];
  COPY_ASYNC(&stages[0][threadIdx.x], in + threadIdx.x);
  COPY_ASYNC(&stages[1][threadIdx.x], in + threadIdx.x);  // here
  asm volatile("cp.async.wait_group %0;" ::"n"(Fixed ? 0 : 1) : "memory");
  __syncthreads();
  const int first = stages[0][31 - threadIdx.x];
  out[blockIdx.x * 32 + threadIdx.x] = first + stages[1][threadIdx.x];  // here
}

BUG(copy_is_awaited_only_by_its_own_thread, 1, 64, 0, data_race, "shared `tile[") {
  __shared__ int tile[64];
  COPY_ASYNC(tile + threadIdx.x, in + threadIdx.x);  // here
  __syncthreads();
  asm volatile("cp.async.wait_all;" ::: "memory");
  if (Fixed) __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x / 2];  // here
}

BUG(numbered_barrier_leaves_out_the_writer, 2, 96, 0, data_race, "shared `tile[") {
  __shared__ int tile[96];
  tile[threadIdx.x] = in[threadIdx.x];  // here
  if (threadIdx.x < 32) {
    if (Fixed) asm volatile("bar.arrive 1, 96;" ::: "memory");
    return;
  }
  asm volatile("bar.sync 1, %0;" ::"n"(Fixed ? 96 : 64) : "memory");
  out[blockIdx.x * 96 + threadIdx.x] = tile[threadIdx.x - 32];  // here
}

BUG(arriving_is_not_waiting, 1, 64, 0, data_race, "shared `tile[") {
  __shared__ int tile[64];
  tile[threadIdx.x] = in[threadIdx.x];  // here
  if (threadIdx.x >= 32 && !Fixed) {
    asm volatile("bar.arrive 1, 64;" ::: "memory");
  } else {
    asm volatile("bar.sync 1, 64;" ::: "memory");
  }
  out[threadIdx.x] = tile[63 - threadIdx.x];  // here
}

BUG(mbarrier_is_not_waited_for, 2, 64, 0, data_race, "shared `tile[") {
  __shared__ int tile[64];
  __shared__ unsigned long long barrier;
  const unsigned at = shared_address(&barrier);
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 64;" ::"r"(at) : "memory");
  __syncthreads();
  asm volatile("st.shared.u32 [%0], 1;" ::"r"(shared_address(tile + threadIdx.x)) : "memory");  // here
  asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(at) : "memory");
  if (Fixed)
    asm volatile(
        "{ .reg .pred p; again: mbarrier.test_wait.parity.shared.b64 p, [%0], 0; @!p bra again; }" ::"r"(at)
        : "memory");
  out[blockIdx.x * 64 + threadIdx.x] = tile[threadIdx.x / 2];  // here
}

// The checker takes a short cut for a word that many threads have read, which these must not slip through.
BUG(read_by_all_and_then_again_after_a_barrier, 1, 96, 0, data_race, "shared `word`") {
  __shared__ int word;
  if (threadIdx.x == 0) word = 1;
  for (int round = 0; round < in[2]; ++round) {
    __syncthreads();
    out[threadIdx.x] += word;  // here
  }
  if (Fixed) __syncthreads();
  if (threadIdx.x == 95) word = 2;  // here
}

BUG(read_by_a_warp_and_then_by_the_next, 1, 64, 0, data_race, "shared `word`") {
  __shared__ int word;
  if (threadIdx.x == 0) word = 1;
  __syncthreads();
  out[threadIdx.x] = word;  // here
  Fixed ? __syncthreads() : __syncwarp();
  if (threadIdx.x == 0) word = 2;  // here
}
