// CUDA's keywords and predefined macros. Those that are defined as themselves are left for the translator.
#pragma once

#define __CUPOLA_HOST__ 1
#define __CUDACC__ 1
#ifndef CUPOLA_WHOLE_FILE
#define __CUDACC_RTC__ 1
#define CUDART_VERSION 13000
#endif

// The release whose built-ins these are. Sources test it to choose between __shfl and __shfl_sync.
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0

#define __CUDA_ARCH_LIST__ CUPOLA_ARCHITECTURE
#ifndef CUPOLA_HOST_CODE
#define __CUDA_ARCH__ CUPOLA_ARCHITECTURE
#endif

#define __global__ __global__
#define __device__ __device__
#define __host__ __host__
#define __constant__ __constant__
#define __managed__ __managed__
#define __shared__ __shared__
#define __noinline__ __noinline__
#define __launch_bounds__(...) __launch_bounds__(__VA_ARGS__)
#define __cluster_dims__(...) __cluster_dims__(__VA_ARGS__)
#define __block_size__(...) __cluster_dims__(__VA_ARGS__)

#define __grid_constant__
#define __forceinline__ inline
#define __inline_hint__
#define __nv_pure__
#define __no_return__ __attribute__((noreturn))
#define __maxnreg__(count)
#define __local_maxnreg__(count)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)

// What holds on a GPU, such as a pointer's address space, is no help here.
#define __builtin_assume(...) static_cast<void>(sizeof(!(__VA_ARGS__)))

// NVRTC accepts what these warn of.
#pragma GCC diagnostic ignored "-Wnarrowing"
#pragma GCC diagnostic ignored "-Wregister"

// More than kMaxLocalBytes could overflow a fiber's stack. No one flag makes that an error in both compilers.
// Clang also compiles a whole file's host functions, which may have more.
#if defined CUPOLA_HOST_CODE || (defined __clang__ && defined CUPOLA_WHOLE_FILE)
#elif defined __clang__
#pragma GCC diagnostic error "-Wframe-larger-than"
#else
#pragma GCC diagnostic error "-Wframe-larger-than=524288"
#endif

#ifdef __clang__
// Clang would keep what such a pointer points to in a register while other threads run.
#define __restrict__
#define __restrict
#endif
