#include "check.h"

static __constant__ int bias;
__constant__ int factor = 3;
static __global__ void biased(int* out) { *out = (bias + 2) * factor; }

int twin_value(int new_bias) {
  int* out;
  OK(cudaMallocManaged(&out, sizeof *out));
  OK(cudaMemcpyToSymbol(bias, &new_bias, sizeof new_bias));
  biased<<<1, 1>>>(out);
  OK(cudaDeviceSynchronize());
  return *out;
}
