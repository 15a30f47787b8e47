// A sum in one launch: the last block to finish adds up the results of all.
#include <cuda.h>
#include <cuda_runtime_api.h>

#include <iostream>
#include <vector>

using namespace std;

constexpr int kThreads = 96;

__device__ unsigned int finished = 0;
__shared__ bool is_last;

template <typename T>
__device__ int64_t strided_total(const volatile T* values, int first, int step, int n) {
  __shared__ int64_t sums[kThreads];
  int64_t sum = 0;
  for (int i = first; i < n; i += step) sum += values[i];
  sums[threadIdx.x] = sum;
  __syncthreads();
  for (int step = 1; step < kThreads; step *= 2) {
    if (threadIdx.x % (2 * step) == 0 && threadIdx.x + step < kThreads)
      sums[threadIdx.x] += sums[threadIdx.x + step];
    __syncthreads();
  }
  return sums[0];
}

__global__ void __launch_bounds__(kThreads) total(const int* in, int n, volatile int64_t* results) {
  const int64_t mine = strided_total(in, blockIdx.x * kThreads + threadIdx.x, gridDim.x * kThreads, n);
  if (threadIdx.x == 0) {
    results[blockIdx.x] = mine;
    __threadfence();
    // The counter wraps to zero, ready for the next launch.
    is_last = atomicInc(&finished, gridDim.x - 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (is_last) {
    const int64_t all = strided_total(results, threadIdx.x, kThreads, gridDim.x);
    if (threadIdx.x == 0) results[0] = all;
  }
}
