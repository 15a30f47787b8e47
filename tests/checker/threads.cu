#include <cooperative_groups.h>

#include "cases.h"

namespace cg = cooperative_groups;

BUG(barrier_in_each_branch, 1, 64, 0, barrier, "different barriers") {
  if (Fixed || threadIdx.x < 32) {
    __syncthreads();  // here
  } else {
    __syncthreads();  // here
  }
}

BUG(barrier_in_one_branch, 1, 64, 0, barrier, "different barriers") {
  if (Fixed || threadIdx.x < 32) __syncthreads();  // here
  out[threadIdx.x] = 1;
  __syncthreads();  // here
}

BUG(barrier_in_an_uneven_loop, 1, 64, 0, barrier, "different barriers") {
  const cg::thread_block block = cg::this_thread_block();
  for (int i = threadIdx.x; i < in[Fixed ? 128 : 100]; i += 64) block.sync();  // here
  out[threadIdx.x] = 1;
  block.sync();  // here
}

BUG(mask_without_its_caller, 1, 32, 0, warp_operation, "leaves out its caller, lane 16") {
  if (threadIdx.x < (Fixed ? 16 : 17)) __syncwarp(0xffff);  // here
}

BUG(shuffle_mask_without_its_caller, 1, 32, 0, warp_operation, "leaves out its caller, lane 0") {
  out[threadIdx.x] = __shfl_sync(Fixed ? ~0U : ~1U, 1, threadIdx.x);  // here
}

BUG(lane_that_waits_at_a_barrier, 1, 32, 0, warp_operation, "has lane 16, which never arrives") {
  if (threadIdx.x < 16) out[threadIdx.x] = __ballot_sync(Fixed ? 0xffff : ~0U, 1);  // here
  __syncthreads();                                                                  // here
}

BUG(division_by_zero, 1, 32, 0, arithmetic, "division by zero") {
  out[threadIdx.x] = 100 / in[threadIdx.x + Fixed];  // here
}

BUG(remainder_by_zero, 2, 1, 0, arithmetic, "division by zero") {
  out[blockIdx.x] = 100ULL % (unsigned long long)in[1 + Fixed - blockIdx.x];  // here
}

WARNING(shuffle_from_an_absent_lane, 1, 32, 0, warp_operation, "takes no part") {
  if (!Fixed && threadIdx.x >= 20) return;
  out[threadIdx.x] = __shfl_down_sync(~0U, 1, 16);  // here
}

WARNING(wide_shift, 2, 64, 0, arithmetic, "a shift") {
  out[blockIdx.x * 64 + threadIdx.x] = 1U << threadIdx.x % (Fixed ? 32 : 64);  // here
}

WARNING(cast_out_of_range, 1, 32, 0, arithmetic, "a cast") {
  out[threadIdx.x] = static_cast<int>(in[threadIdx.x] * (Fixed ? 1e3F : 1e12F));  // here
}
