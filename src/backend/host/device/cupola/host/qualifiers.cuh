// CUDA's keywords. Those that are defined as themselves are left for translate.cpp.
#pragma once

#define __CUPOLA_HOST__ 1
#define __CUDACC__ 1
#define __CUDACC_RTC__ 1

#define __global__ __global__
#define __device__ __device__
#define __constant__ __constant__
#define __managed__ __managed__
#define __shared__ __shared__
#define __launch_bounds__(...) __launch_bounds__(__VA_ARGS__)

#define __host__
#define __grid_constant__
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
