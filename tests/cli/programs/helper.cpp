#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <numeric>
#include <vector>

#include "check.h"

#ifdef __CUDACC__
#error "this is not a CUDA file"
#endif

float helper_sum(const float* on_device, int count) {
  std::vector<float> values(count);
  OK(cudaMemcpy(values.data(), on_device, sizeof(float) * count, cudaMemcpyDeviceToHost));
  EXPECT(__half2float(__float2half(2049)) == 2048 && __bfloat162float(__float2bfloat16(257)) == 256);
  EXPECT(cuCabsf(make_cuComplex(3, 4)) == 5);
  return std::accumulate(values.begin(), values.end(), 0.f);
}
