// An inclusive scan of each row, with two buffers in shared memory.
#include <assert.h>

__global__ void scan_rows(const int* in, int* out, int width) {
  extern __shared__ int buffers[];
  assert(width <= blockDim.x);
  const int x = threadIdx.x;
  if (x >= width) return;

  int* from = buffers;
  int* to = buffers + width;
  from[x] = in[blockIdx.x * width + x];
  __syncthreads();
  for (int offset = 1; offset < width; offset *= 2) {
    to[x] = x >= offset ? from[x] + from[x - offset] : from[x];
    __syncthreads();
    int* const written = to;
    to = from;
    from = written;
  }
  out[blockIdx.x * width + x] = from[x];
}
