// The part of cuFFT that Cupola calls. tests/backend/cuda/declarations_test.cpp holds it to cufftXt.h.
#pragma once

#include "backend/cuda/driver_api.h"

namespace cupola::cuda {

#define CUPOLA_CUFFT_CONSTANTS(X)             \
  X(kCufftOutOfMemory, CUFFT_ALLOC_FAILED, 2) \
  X(kCufftForward, CUFFT_FORWARD, -1)         \
  X(kCufftInverse, CUFFT_INVERSE, 1)

#define CUPOLA_CUFFT_DEFINE_CONSTANT(name, toolkit_name, value) constexpr int name = value;
CUPOLA_CUFFT_CONSTANTS(CUPOLA_CUFFT_DEFINE_CONSTANT)
#undef CUPOLA_CUFFT_DEFINE_CONSTANT

#define CUPOLA_CUFFT_ENTRY_POINTS(X)                                                                         \
  X(create, cufftCreate, (int*))                                                                             \
  X(destroy, cufftDestroy, (int))                                                                            \
  X(set_auto_allocation, cufftSetAutoAllocation, (int, int))                                                 \
  X(make_plan, cufftXtMakePlanMany,                                                                          \
    (int, int, int64_t*, int64_t*, int64_t, int64_t, int, int64_t*, int64_t, int64_t, int, int64_t, size_t*, \
     int))                                                                                                   \
  X(set_stream, cufftSetStream, (int, StreamHandle))                                                         \
  X(set_workspace, cufftSetWorkArea, (int, void*))                                                           \
  X(execute, cufftXtExec, (int, void*, void*, int))

}  // namespace cupola::cuda
