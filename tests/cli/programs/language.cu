// Launches and variables as people write them, with twin.cu, helper.cpp and plain.c.
#include <cassert>
#include <complex>
#include <string>
#include <vector>

#include "check.h"

int failures = 0;

int twin_value(int bias);
float helper_sum(const float* on_device, int count);
extern "C" int plain_round_trip(int value);

__managed__ int result = -1, results[3];
__device__ int counter = 5;

// twin.cu has these names too.
static __constant__ int bias;
__constant__ int factor = 2;
static __global__ void biased(int* out) { *out = (bias + 1) * factor; }

template <class T>
__device__ T scale_of = T(3);

namespace kernels {
template <class T, int N>
__global__ void times(T value) {
  result = static_cast<int>(value * N * scale_of<T>);
}
}  // namespace kernels

template <class T>
__global__ void deduced(const T* __restrict__, T value, unsigned) {
  result = value + sizeof(T);
}
__global__ void overloaded(int) { result = 1; }
__global__ void overloaded(double) { result = 2; }
__global__ void with_default(int value = 7) { result = value; }
extern "C" __global__ void plain(long value) {
  if (blockIdx.x == 0) result = static_cast<int>(value);
}
__global__ void shape() {
  if (threadIdx.x + blockIdx.x == 0) result = gridDim.x * 100 + blockDim.x;
}
__global__ void count() { atomicAdd(&counter, 1); }

template <class... Values>
__global__ void sum(Values... values) {
  result = (values + ... + 0);
}
template <class Function>
__global__ void each(Function function) {
  results[threadIdx.x] = function(threadIdx.x);
}

struct Padded {
  char tag;
  double value;
};
__global__ void structs(char first, Padded padded, float4 vector) {
  result = first + padded.tag + padded.value + vector.w;
}

__host__ __device__ int side() {
#ifdef __CUDA_ARCH__
  return 1;
#else
  return 0;
#endif
}
__global__ void which_side() { result = side(); }

int finished() {
  OK(cudaDeviceSynchronize());
  return result;
}

int launched_before_main = (plain<<<1, 1>>>(11), finished());

void launches() {
  kernels::times<float, 2><<<1, 1>>>(1.5f);
  EXPECT(finished() == 9);
  deduced<<<1, 1>>>(static_cast<short*>(nullptr), short{5}, 0);
  EXPECT(finished() == 7);
  overloaded<<<1, 1>>>(1.f);
  EXPECT(finished() == 2);
  // clang-format off
  if (result == 2) with_default << < 1, 1 >> > ();
  // clang-format on
  EXPECT(finished() == 7);
  void (*table[])(int) = {with_default, overloaded};
  table[1]<<<1, 1>>>(0);
  EXPECT(finished() == 1);
  if (result == 1) (*table[0])<<<dim3(1, 1), {1}, 0, 0>>>('a');
  EXPECT(finished() == 97);
  result == 0 ? ::plain<<<1, 1>>>(1) : ::plain<<<1, 1>>>(2);
  EXPECT(finished() == 2);
  int n = 3;
  plain<<<n++, 1>>>(n);
  EXPECT(finished() == 4);
  shape<<<(8 >> 1), std::vector<std::vector<int>>(5).size()>>>();
  EXPECT(finished() == 405);
  sum<<<1, 1>>>(1, short{2}, 3L);
  EXPECT(finished() == 6);
  structs<<<1, 1>>>(1, {2, 3}, make_float4(0, 0, 0, 4));
  EXPECT(finished() == 10);
  each<<<1, 3>>>([n] __device__(int i) { return i * n; });
  finished();
  EXPECT(results[2] == 8);
  which_side<<<1, 1>>>();
  EXPECT(finished() == 1 && side() == 0);

  long value = 12;
  void* arguments[] = {&value};
  OK(cudaLaunchKernel(reinterpret_cast<void*>(plain), 1, 1, arguments));
  EXPECT(finished() == 12);
  const cudaLaunchConfig_t config = {1, 1};
  OK(cudaLaunchKernelEx(&config, kernels::times<int, 5>, 2.f));
  EXPECT(finished() == 30);
}

void variables() {
  int value = 0;
  count<<<2, 3>>>();
  OK(cudaMemcpyFromSymbol(&value, counter, sizeof value));
  EXPECT(value == 11);
  GIVES(cudaErrorInvalidValue, cudaMemcpyFromSymbol(&value, counter, sizeof value, 1));
  GIVES(cudaErrorInvalidSymbol, cudaMemcpyToSymbol(failures, &value, sizeof value));
  OK(cudaMemcpyToSymbol(result, &value, sizeof value));
  EXPECT(result == 11);

  const float scale = 10;
  OK(cudaMemcpyToSymbol(scale_of<float>, &scale, sizeof scale));
  kernels::times<float, 2><<<1, 1>>>(1.5f);
  EXPECT(finished() == 30);

  OK(cudaMemcpyToSymbol(bias, &value, sizeof value));
  EXPECT(twin_value(100) == 306);
  biased<<<1, 1>>>(&result);
  EXPECT(finished() == 24);
}

int main() {
  EXPECT(launched_before_main == 11);
  launches();
  variables();

  const std::vector<float> values = {1, 2, 4};
  float* on_device;
  OK(cudaMalloc(&on_device, sizeof(float) * 3));
  OK(cudaMemcpy(on_device, values.data(), sizeof(float) * 3, cudaMemcpyHostToDevice));
  EXPECT(helper_sum(on_device, 3) == 7);
  EXPECT(plain_round_trip(42) == 42);
  return failures;
}
