// The runtime API for C, as far as Cupola has it.
#pragma once

// Sources test these to see whether the API is declared.
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__

#define CUDART_VERSION 13000
#define CUDARTAPI
#define CUDART_CB

#include <cupola/vector_types.h>
#include <limits.h>

#include "cupola/runtime/types.h"

// A C or C++ file may share headers with CUDA files.
#ifndef __CUDACC__
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#endif

#ifdef __cplusplus
#define CUPOLA_OR(value) = value
extern "C" {
#else
#define CUPOLA_OR(value)
#endif

#define CUPOLA_QUERY(Result, name, parameters) Result name parameters;
#define CUPOLA_CALL(name, parameters) CUPOLA_QUERY(cudaError_t, name, parameters)
#include "cupola/runtime/calls.inc"
#undef CUPOLA_CALL
#undef CUPOLA_QUERY

static inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t* exec, cudaGraph_t graph,
                                               unsigned long long flags CUPOLA_OR(0)) {
  return cudaGraphInstantiateWithFlags(exec, graph, flags);
}
#undef CUPOLA_OR

#ifdef __cplusplus
}
#endif

// The names that these had until CUDA 13.
#define cudaThreadSynchronize cudaDeviceSynchronize
#define cudaThreadExit cudaDeviceReset
