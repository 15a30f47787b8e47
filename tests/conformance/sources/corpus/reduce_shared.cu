// A tree reduction in dynamic shared memory, unrolled for a block size that is known at compile time.
#include <cuda_runtime.h>
#include <stdio.h>

#include "device_launch_parameters.h"

template <class T>
struct SharedMemory {
  __device__ operator T*() {
    extern __shared__ __align__(8) unsigned char bytes[];
    return reinterpret_cast<T*>(bytes);
  }
};

template <class T, unsigned BlockSize>
__global__ void reduce(const T* in, T* block_sums, unsigned n) {
  T* partial = SharedMemory<T>();
  const unsigned tid = threadIdx.x;

  T sum = 0;
  for (unsigned i = blockIdx.x * BlockSize + tid; i < n; i += BlockSize * gridDim.x) sum += in[i];
  partial[tid] = sum;
  __syncthreads();

#pragma unroll
  for (unsigned half = BlockSize / 2; half > 0; half >>= 1) {
    if (tid < half) partial[tid] += partial[tid + half];
    __syncthreads();
  }
  if (tid == 0) block_sums[blockIdx.x] = partial[0];
}

template __global__ void reduce<int, 128>(const int*, int*, unsigned);
template __global__ void reduce<double, 64>(const double*, double*, unsigned);
