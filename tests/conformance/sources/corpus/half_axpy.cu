// y = a x + y in half precision, two values at a time.
#include <cuda_fp16.h>

__global__ void haxpy(int n, float a, const half* x, half* y) {
  const int first = threadIdx.x + blockDim.x * blockIdx.x;
  const half2* x2 = (const half2*)x;
  half2* y2 = (half2*)y;
  const half2 a2 = __float2half2_rn(a);
  for (int i = first; i < n / 2; i += blockDim.x * gridDim.x) y2[i] = __hfma2(a2, x2[i], y2[i]);
  if (first == 0 && n % 2) y[n - 1] = __hfma(__float2half(a), x[n - 1], y[n - 1]);
}
