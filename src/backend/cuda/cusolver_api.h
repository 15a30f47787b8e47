// The part of cuSOLVER that Cupola calls. tests/backend/cuda/declarations_test.cpp holds it to cusolverDn.h.
#pragma once

#include "backend/cuda/cublas_api.h"

namespace cupola::cuda {

using CusolverHandle = struct CusolverContext*;
using CusolverParams = struct CusolverOptions*;
using JacobiParams = struct JacobiOptions*;
using EighJacobiParams = struct EighJacobiOptions*;
using BlasHandle = struct BlasContext*;

#define CUPOLA_CUSOLVER_CONSTANTS(X)                        \
  X(kCusolverOutOfMemory, CUSOLVER_STATUS_ALLOC_FAILED, 2)  \
  X(kCusolverLower, CUBLAS_FILL_MODE_LOWER, 0)              \
  X(kCusolverAsItIs, CUBLAS_OP_N, 0)                        \
  X(kCusolverWithoutVectors, CUSOLVER_EIG_MODE_NOVECTOR, 0) \
  X(kCusolverWithVectors, CUSOLVER_EIG_MODE_VECTOR, 1)

#define CUPOLA_CUSOLVER_DEFINE_CONSTANT(name, toolkit_name, value) constexpr int name = value;
CUPOLA_CUSOLVER_CONSTANTS(CUPOLA_CUSOLVER_DEFINE_CONSTANT)
#undef CUPOLA_CUSOLVER_DEFINE_CONSTANT

// The last two are cuBLAS's, which cuSOLVER links.
#define CUPOLA_CUSOLVER_ENTRY_POINTS(X)                                                                      \
  X(create, cusolverDnCreate, (CusolverHandle*))                                                             \
  X(create_params, cusolverDnCreateParams, (CusolverParams*))                                                \
  X(create_jacobi_params, cusolverDnCreateGesvdjInfo, (JacobiParams*))                                       \
  X(create_eigh_jacobi_params, cusolverDnCreateSyevjInfo, (EighJacobiParams*))                               \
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
     void*, size_t, int*))                                                                                   \
  X(syev_batch_workspace, cusolverDnXsyevBatched_bufferSize,                                                 \
    (CusolverHandle, CusolverParams, int, int, int64_t, int, const void*, int64_t, int, const void*, int,    \
     size_t*, size_t*, int64_t))                                                                             \
  X(syev_batch, cusolverDnXsyevBatched,                                                                      \
    (CusolverHandle, CusolverParams, int, int, int64_t, int, void*, int64_t, int, void*, int, void*, size_t, \
     void*, size_t, int*, int64_t))                                                                          \
  X(geqrf_workspace, cusolverDnXgeqrf_bufferSize,                                                            \
    (CusolverHandle, CusolverParams, int64_t, int64_t, int, const void*, int64_t, int, const void*, int,     \
     size_t*, size_t*))                                                                                      \
  X(geqrf, cusolverDnXgeqrf,                                                                                 \
    (CusolverHandle, CusolverParams, int64_t, int64_t, int, void*, int64_t, int, void*, int, void*, size_t,  \
     void*, size_t, int*))                                                                                   \
  X(geev_workspace, cusolverDnXgeev_bufferSize,                                                              \
    (CusolverHandle, CusolverParams, int, int, int64_t, int, const void*, int64_t, int, const void*, int,    \
     const void*, int64_t, int, const void*, int64_t, int, size_t*, size_t*))                                \
  X(geev, cusolverDnXgeev,                                                                                   \
    (CusolverHandle, CusolverParams, int, int, int64_t, int, void*, int64_t, int, void*, int, void*,         \
     int64_t, int, void*, int64_t, int, void*, size_t, void*, size_t, int*))                                 \
  X(gesvd_workspace, cusolverDnXgesvd_bufferSize,                                                            \
    (CusolverHandle, CusolverParams, signed char, signed char, int64_t, int64_t, int, const void*, int64_t,  \
     int, const void*, int, const void*, int64_t, int, const void*, int64_t, int, size_t*, size_t*))         \
  X(gesvd, cusolverDnXgesvd,                                                                                 \
    (CusolverHandle, CusolverParams, signed char, signed char, int64_t, int64_t, int, void*, int64_t, int,   \
     void*, int, void*, int64_t, int, void*, int64_t, int, void*, size_t, void*, size_t, int*))              \
  X(create_blas, cublasCreate_v2, (BlasHandle*))                                                             \
  X(set_blas_stream, cublasSetStream_v2, (BlasHandle, StreamHandle))

// These have a function for each type, whose letter comes between the prefix and the name: cusolverDnSgetrf.
// The second name is that for the complex types.
#define CUPOLA_CUSOLVER_TYPED_ENTRY_POINTS(X)                                                               \
  X(potrf_batch, cusolverDn, potrfBatched, potrfBatched, (CusolverHandle, int, int, void*, int, int*, int)) \
  X(getrf_workspace, cusolverDn, getrf_bufferSize, getrf_bufferSize,                                        \
    (CusolverHandle, int, int, void*, int, int*))                                                           \
  X(getrf, cusolverDn, getrf, getrf, (CusolverHandle, int, int, void*, int, void*, void*, int*))            \
  X(getrs, cusolverDn, getrs, getrs, (CusolverHandle, int, int, int, void*, int, void*, void*, int, void*)) \
  X(getrf_batch, cublas, getrfBatched, getrfBatched, (BlasHandle, int, void*, int, void*, int*, int))       \
  X(getrs_batch, cublas, getrsBatched, getrsBatched,                                                        \
    (BlasHandle, int, int, int, void*, int, void*, void*, int, int*, int))                                  \
  X(orgqr_workspace, cusolverDn, orgqr_bufferSize, ungqr_bufferSize,                                        \
    (CusolverHandle, int, int, int, void*, int, void*, int*))                                               \
  X(orgqr, cusolverDn, orgqr, ungqr, (CusolverHandle, int, int, int, void*, int, void*, void*, int, int*))  \
  X(syevj_batch_workspace, cusolverDn, syevjBatched_bufferSize, heevjBatched_bufferSize,                    \
    (CusolverHandle, int, int, int, void*, int, void*, int*, EighJacobiParams, int))                        \
  X(syevj_batch, cusolverDn, syevjBatched, heevjBatched,                                                    \
    (CusolverHandle, int, int, int, void*, int, void*, void*, int, int*, EighJacobiParams, int))            \
  X(gesvdj_workspace, cusolverDn, gesvdj_bufferSize, gesvdj_bufferSize,                                     \
    (CusolverHandle, int, int, int, int, void*, int, void*, void*, int, void*, int, int*, JacobiParams))    \
  X(gesvdj, cusolverDn, gesvdj, gesvdj,                                                                     \
    (CusolverHandle, int, int, int, int, void*, int, void*, void*, int, void*, int, void*, int, int*,       \
     JacobiParams))                                                                                         \
  X(gesvdj_batch_workspace, cusolverDn, gesvdjBatched_bufferSize, gesvdjBatched_bufferSize,                 \
    (CusolverHandle, int, int, int, void*, int, void*, void*, int, void*, int, int*, JacobiParams, int))    \
  X(gesvdj_batch, cusolverDn, gesvdjBatched, gesvdjBatched,                                                 \
    (CusolverHandle, int, int, int, void*, int, void*, void*, int, void*, int, void*, int, int*,            \
     JacobiParams, int))

}  // namespace cupola::cuda
