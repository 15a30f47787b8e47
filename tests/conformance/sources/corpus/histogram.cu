// A histogram of bytes, read four at a time and counted first in shared memory.
#include <cuda_runtime.h>
#include <vector_types.h>

#define BINS 256

typedef unsigned int uint;
typedef unsigned char uchar;

extern "C" __global__ void histogram(const uchar* bytes, uint n, uint* bins) {
  __shared__ uint local[BINS];
  for (uint bin = threadIdx.x; bin < BINS; bin += blockDim.x) local[bin] = 0;
  __syncthreads();

  const uint id = blockIdx.x * blockDim.x + threadIdx.x;
  for (uint i = id; i < n / 4; i += blockDim.x * gridDim.x) {
    const uchar4 four = ((const uchar4*)bytes)[i];
    atomicAdd(&local[four.x], 1);
    atomicAdd(&local[four.y], 1);
    atomicAdd(&local[four.z], 1);
    atomicAdd(&local[four.w], 1);
  }
  if (id < n % 4) atomicAdd(&local[bytes[n - 1 - id]], 1);
  __syncthreads();

  for (uint bin = threadIdx.x; bin < BINS; bin += blockDim.x) atomicAdd(bins + bin, local[bin]);
}
