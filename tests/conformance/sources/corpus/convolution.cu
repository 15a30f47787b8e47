// A 5 x 5 filter from constant memory, with the image's edges repeated.
#include <cuda_runtime.h>
#include <device_launch_parameters.h>

#include <string>

#define RADIUS 2
#define SIDE (2 * RADIUS + 1)

__constant__ float c_filter[SIDE * SIDE];

inline __host__ __device__ int clamp(int value, int low, int high) { return max(low, min(value, high)); }

__global__ void convolve(const unsigned char* image, float* out, int width, int height) {
  const int x = __mul24(blockIdx.x, blockDim.x) + threadIdx.x;
  const int y = __mul24(blockIdx.y, blockDim.y) + threadIdx.y;
  if (x >= width || y >= height) return;
  float sum = 0;
  for (int dy = -RADIUS; dy <= RADIUS; dy++)
    for (int dx = -RADIUS; dx <= RADIUS; dx++)
      sum += c_filter[(dy + RADIUS) * SIDE + dx + RADIUS] *
             image[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
  out[y * width + x] = sum;
}
