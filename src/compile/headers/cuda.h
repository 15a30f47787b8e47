// Of the driver's header, a kernel can use only these types.
#pragma once

#include <cupola/std/cuda_version.h>
#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION _CUPOLA_CUDA_VERSION

typedef uint32_t cuuint32_t;
typedef uint64_t cuuint64_t;
typedef unsigned long long CUdeviceptr;

typedef struct CUtensorMap_st {
  alignas(CUDA_VERSION >= 13000 ? 128 : 64) cuuint64_t opaque[16];
} CUtensorMap;
