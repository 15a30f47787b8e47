// A transpose by the tensor copy engine, which needs compute capability 9.0. The engine moves whole tiles,
// and clips them at the matrix's edges, so the kernel has no sizes and no bounds checks.
#include <cuda.h>

constexpr int kTile = 32;

__device__ unsigned in_shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

// One block of kTile by kTile threads for each tile. A map's coordinates start with the contiguous axis.
__global__ void transpose(const __grid_constant__ CUtensorMap to, const __grid_constant__ CUtensorMap from) {
  __shared__ alignas(128) float loaded[kTile][kTile];
  __shared__ alignas(128) float turned[kTile][kTile];
  __shared__ unsigned long long barrier;
  const int column = blockIdx.x * kTile, row = blockIdx.y * kTile;
  const bool leads = threadIdx.x == 0 && threadIdx.y == 0;

  if (leads) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(in_shared(&barrier)) : "memory");
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }
  __syncthreads();

  // In a dependent launch, all of the above overlaps the kernel before this one. The next one may now start.
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();

  if (leads) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(in_shared(&barrier)),
                 "n"(sizeof loaded)
                 : "memory");
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], "
        "[%4];" ::"r"(in_shared(loaded)),
        "l"(&from), "r"(column), "r"(row), "r"(in_shared(&barrier))
        : "memory");
  }
  for (unsigned has_arrived = 0; !has_arrived;) {
    asm volatile(
        "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
        : "=r"(has_arrived)
        : "r"(in_shared(&barrier))
        : "memory");
  }

  turned[threadIdx.y][threadIdx.x] = loaded[threadIdx.x][threadIdx.y];
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();

  if (leads) {
    asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];" ::"l"(&to),
                 "r"(row), "r"(column), "r"(in_shared(turned))
                 : "memory");
    asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
  }
}
