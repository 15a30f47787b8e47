// The part of cuBLASLt that Cupola calls. tests/backend/cuda/declarations_test.cpp holds it to cublasLt.h.
#pragma once

#include <cupola/type.h>

#include <optional>

#include "backend/cuda/driver_api.h"

namespace cupola::cuda {

using CublasHandle = struct cublasLtContext*;

struct CublasAlgorithm {
  uint64_t words[8];
};

struct CublasHeuristic {
  CublasAlgorithm algorithm;
  size_t workspace_size;
  int status;
  float waves;
  int reserved[4];
};

#define CUPOLA_CUBLAS_CONSTANTS(X)                                      \
  X(kCublasOutOfMemory, CUBLAS_STATUS_ALLOC_FAILED, 3)                  \
  X(kCublasF32, CUDA_R_32F, 0)                                          \
  X(kCublasF64, CUDA_R_64F, 1)                                          \
  X(kCublasC64, CUDA_C_32F, 4)                                          \
  X(kCublasC128, CUDA_C_64F, 5)                                         \
  X(kCublasF16, CUDA_R_16F, 2)                                          \
  X(kCublasBf16, CUDA_R_16BF, 14)                                       \
  X(kCublasComputeF32, CUBLAS_COMPUTE_32F, 68)                          \
  X(kCublasComputeF64, CUBLAS_COMPUTE_64F, 70)                          \
  X(kCublasTransposed, CUBLAS_OP_T, 1)                                  \
  X(kCublasTransposeA, CUBLASLT_MATMUL_DESC_TRANSA, 3)                  \
  X(kCublasTransposeB, CUBLASLT_MATMUL_DESC_TRANSB, 4)                  \
  X(kCublasEpilogue, CUBLASLT_MATMUL_DESC_EPILOGUE, 7)                  \
  X(kCublasBiasPointer, CUBLASLT_MATMUL_DESC_BIAS_POINTER, 8)           \
  X(kCublasRelu, CUBLASLT_EPILOGUE_RELU, 2)                             \
  X(kCublasBias, CUBLASLT_EPILOGUE_BIAS, 4)                             \
  X(kCublasBatchCount, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 5)           \
  X(kCublasBatchStride, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, 6) \
  X(kCublasMaxWorkspace, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, 1)   \
  X(kCublasReductions, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, 3)   \
  X(kCublasAlignmentA, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, 5)   \
  X(kCublasAlignmentB, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, 6)   \
  X(kCublasAlignmentC, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, 7)   \
  X(kCublasAlignmentD, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, 8)   \
  X(kCublasReduceInAnyWay, CUBLASLT_REDUCTION_SCHEME_MASK, 7)           \
  X(kCublasReduceInComputeType, CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE, 2)

#define CUPOLA_CUBLAS_DEFINE_CONSTANT(name, toolkit_name, value) constexpr int name = value;
CUPOLA_CUBLAS_CONSTANTS(CUPOLA_CUBLAS_DEFINE_CONSTANT)
#undef CUPOLA_CUBLAS_DEFINE_CONSTANT

// NVIDIA's libraries all name types alike.
inline std::optional<int> data_type(cupola_type type) {
  switch (type) {
    case CUPOLA_F16: return kCublasF16;
    case CUPOLA_BF16: return kCublasBf16;
    case CUPOLA_F32: return kCublasF32;
    case CUPOLA_F64: return kCublasF64;
    case CUPOLA_C64: return kCublasC64;
    case CUPOLA_C128: return kCublasC128;
    default: return std::nullopt;
  }
}

#define CUPOLA_CUBLAS_ENTRY_POINTS(X)                                                                    \
  X(create, cublasLtCreate, (CublasHandle*))                                                             \
  X(create_operation, cublasLtMatmulDescCreate, (void*, int, int))                                       \
  X(set_operation, cublasLtMatmulDescSetAttribute, (void*, int, const void*, size_t))                    \
  X(destroy_operation, cublasLtMatmulDescDestroy, (void*))                                               \
  X(create_layout, cublasLtMatrixLayoutCreate, (void*, int, uint64_t, uint64_t, int64_t))                \
  X(set_layout, cublasLtMatrixLayoutSetAttribute, (void*, int, const void*, size_t))                     \
  X(destroy_layout, cublasLtMatrixLayoutDestroy, (void*))                                                \
  X(create_preference, cublasLtMatmulPreferenceCreate, (void*))                                          \
  X(set_preference, cublasLtMatmulPreferenceSetAttribute, (void*, int, const void*, size_t))             \
  X(destroy_preference, cublasLtMatmulPreferenceDestroy, (void*))                                        \
  X(choose, cublasLtMatmulAlgoGetHeuristic,                                                              \
    (CublasHandle, void*, void*, void*, void*, void*, void*, int, CublasHeuristic*, int*))               \
  X(multiply, cublasLtMatmul,                                                                            \
    (CublasHandle, void*, const void*, const void*, void*, const void*, void*, const void*, const void*, \
     void*, void*, void*, const CublasAlgorithm*, void*, size_t, StreamHandle))

}  // namespace cupola::cuda
