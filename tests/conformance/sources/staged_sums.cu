// libcu++'s barrier, pipeline and atomics. Each kernel adds `tiles` rows of 64 numbers to `total`.
#include <cooperative_groups.h>

#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>

__device__ void add_to(int* total, int value) {
  cuda::atomic_ref<int, cuda::thread_scope_device>(*total).fetch_add(value, cuda::memory_order_relaxed);
}

__global__ void with_barrier(const int* rows, int tiles, int* total) {
  __shared__ __align__(16) int tile[64];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  const auto block = cooperative_groups::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, 64);
  block.sync();
  for (int i = 0; i < tiles; ++i) {
    cuda::memcpy_async(block, tile, rows + 64 * i, cuda::aligned_size_t<16>(sizeof tile), barrier);
    barrier.arrive_and_wait();
    add_to(total, tile[63 - threadIdx.x]);
    barrier.arrive_and_wait();
  }
}

__global__ void with_pipeline(const int* rows, int tiles, int* total) {
  __shared__ int stages[2][64];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  const auto block = cooperative_groups::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  for (int i = 0, fetched = 0; i < tiles; ++i) {
    for (; fetched < tiles && fetched < i + 2; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, stages[fetched % 2], rows + 64 * fetched, sizeof stages[0], pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    add_to(total, stages[i % 2][63 - threadIdx.x]);
    pipeline.consumer_release();
  }
}
