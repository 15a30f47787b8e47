// The index of the largest value, by warp shuffles and one 64-bit atomic for each block.
#include <cfloat>
#include <climits>
#include <cstdint>

#define FULL_MASK 0xffffffff

__inline__ __device__ void warpArgMax(float& value, int& index) {
  for (int offset = warpSize / 2; offset > 0; offset /= 2) {
    const float other_value = __shfl_down_sync(FULL_MASK, value, offset);
    const int other_index = __shfl_down_sync(FULL_MASK, index, offset);
    if (other_value > value || (other_value == value && other_index < index)) {
      value = other_value;
      index = other_index;
    }
  }
}

// Floats compare as these integers do.
__device__ uint32_t ordered(float value) {
  const uint32_t bits = __float_as_uint(value);
  return bits >> 31 ? ~bits : bits | UINT32_C(0x80000000);
}

// The low half of *best ends as the complement of the index.
extern "C" __global__ void argmax(const float* __restrict__ in, int n, unsigned long long* best) {
  static __shared__ float values[32];
  static __shared__ int indices[32];
  const int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;

  float value = -FLT_MAX;
  int index = INT_MAX;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
    if (in[i] > value) value = in[i], index = i;
  }
  warpArgMax(value, index);
  if (lane == 0) values[warp] = value, indices[warp] = index;
  __syncthreads();

  if (warp != 0) return;
  const bool has_warp = lane < blockDim.x / warpSize;
  value = has_warp ? values[lane] : -FLT_MAX;
  index = has_warp ? indices[lane] : INT_MAX;
  warpArgMax(value, index);
  if (lane == 0) atomicMax(best, uint64_t{ordered(value)} << 32 | ~uint32_t(index));
}
