// The part of cuSOLVER that Cupola calls. tests/backend/cuda/declarations_test.cpp holds it to cusolverDn.h.
#pragma once

#include "backend/cuda/cublas_api.h"

namespace cupola::cuda {

using CusolverHandle = struct CusolverContext*;
using CusolverParams = struct CusolverOptions*;

#define CUPOLA_CUSOLVER_CONSTANTS(X)                       \
  X(kCusolverOutOfMemory, CUSOLVER_STATUS_ALLOC_FAILED, 2) \
  X(kCusolverLower, CUBLAS_FILL_MODE_LOWER, 0)             \
  X(kCusolverWithVectors, CUSOLVER_EIG_MODE_VECTOR, 1)

#define CUPOLA_CUSOLVER_DEFINE_CONSTANT(name, toolkit_name, value) constexpr int name = value;
CUPOLA_CUSOLVER_CONSTANTS(CUPOLA_CUSOLVER_DEFINE_CONSTANT)
#undef CUPOLA_CUSOLVER_DEFINE_CONSTANT

#define CUPOLA_CUSOLVER_ENTRY_POINTS(X)                                                                      \
  X(create, cusolverDnCreate, (CusolverHandle*))                                                             \
  X(create_params, cusolverDnCreateParams, (CusolverParams*))                                                \
  X(set_stream, cusolverDnSetStream, (CusolverHandle, StreamHandle))                                         \
  X(potrf_workspace, cusolverDnXpotrf_bufferSize,                                                            \
    (CusolverHandle, CusolverParams, int, int64_t, int, const void*, int64_t, int, size_t*, size_t*))        \
  X(potrf, cusolverDnXpotrf,                                                                                 \
    (CusolverHandle, CusolverParams, int, int64_t, int, void*, int64_t, int, void*, size_t, void*, size_t,   \
     int*))                                                                                                  \
  X(syevd_workspace, cusolverDnXsyevd_bufferSize,                                                            \
    (CusolverHandle, CusolverParams, int, int, int64_t, int, const void*, int64_t, int, const void*, int,    \
     size_t*, size_t*))                                                                                      \
  X(syevd, cusolverDnXsyevd,                                                                                 \
    (CusolverHandle, CusolverParams, int, int, int64_t, int, void*, int64_t, int, void*, int, void*, size_t, \
     void*, size_t, int*))

}  // namespace cupola::cuda
