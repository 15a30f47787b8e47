// The runtime API with its helpers, and with its overloads for C++.
#pragma once

#define __CUDA_RUNTIME_H__

#include "cuda_runtime_api.h"

static inline cudaPitchedPtr make_cudaPitchedPtr(void* address, size_t pitch, size_t width, size_t height) {
  const cudaPitchedPtr memory = {address, pitch, width, height};
  return memory;
}
static inline cudaPos make_cudaPos(size_t x, size_t y, size_t z) {
  const cudaPos position = {x, y, z};
  return position;
}
static inline cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
  const cudaExtent extent = {width, height, depth};
  return extent;
}

#ifdef __cplusplus
#include "cupola/runtime/overloads.h"
#endif
