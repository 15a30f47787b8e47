// y = x / sqrt(mean(x * x) + epsilon) * weight, with one block of whole warps for each row.

// Each thread of the block gets the sum.
__device__ float block_sum(float value) {
  __shared__ float by_warp[32];
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(~0U, value, step);
  __syncthreads();  // an earlier call may still be reading
  if (threadIdx.x % 32 == 0) by_warp[threadIdx.x / 32] = value;
  __syncthreads();
  float sum = 0;
  for (unsigned warp = 0; warp < blockDim.x / 32; ++warp) sum += by_warp[warp];
  return sum;
}

__device__ float scale_of(const float* row, int columns, float epsilon) {
  float squares = 0;
  for (int i = threadIdx.x; i < columns; i += blockDim.x) squares += row[i] * row[i];
  return rsqrtf(block_sum(squares) / columns + epsilon);
}

__global__ void rms_norm(float* y, const float* x, const float* weight, int columns, float epsilon) {
  const size_t start = size_t(blockIdx.x) * columns;
  const float scale = scale_of(x + start, columns, epsilon);
  for (int i = threadIdx.x; i < columns; i += blockDim.x) y[start + i] = x[start + i] * scale * weight[i];
}

// grad_weight must start as zeros.
__global__ void rms_norm_backward(float* grad_x, float* grad_weight, const float* grad_y, const float* x,
                                  const float* weight, int columns, float epsilon) {
  const size_t start = size_t(blockIdx.x) * columns;
  grad_x += start, grad_y += start, x += start;
  const float scale = scale_of(x, columns, epsilon);
  float along = 0;
  for (int i = threadIdx.x; i < columns; i += blockDim.x) along += grad_y[i] * weight[i] * x[i];
  along = block_sum(along) * scale * scale / columns;
  for (int i = threadIdx.x; i < columns; i += blockDim.x) {
    grad_x[i] = (grad_y[i] * weight[i] - x[i] * along) * scale;
    atomicAdd(&grad_weight[i], grad_y[i] * x[i] * scale);
  }
}
