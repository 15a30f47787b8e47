// RMS normalization of bfloat16 rows, one warp to a row, summed in float.
#include <cuda_bf16.h>
#include <math.h>
#include <stdint.h>

using bf16 = __nv_bfloat16;

__global__ void rms_norm(bf16* out, const bf16* in, const bf16* weight, int rows, int width, float epsilon) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= rows) return;
  in += row * width;
  out += row * width;

  float squares = 0.f;
  for (int i = threadIdx.x; i < width / 2; i += 32) {
    const float2 pair = __bfloat1622float2(reinterpret_cast<const __nv_bfloat162*>(in)[i]);
    squares += pair.x * pair.x + pair.y * pair.y;
  }
  for (int mask = 16; mask > 0; mask >>= 1) squares += __shfl_xor_sync(uint32_t(-1), squares, mask);

  const float scale = rsqrtf(squares / width + epsilon);
  for (int i = threadIdx.x; i < width; i += 32) out[i] = __float2bfloat16((float)in[i] * scale) * weight[i];
}
