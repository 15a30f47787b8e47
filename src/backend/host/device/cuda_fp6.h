// The 6-bit floats, for the host. Each takes a byte.
#pragma once

#include <cuda_fp8.h>

#define __CUDA_FP6_H__
#define __CUDA_FP6_TYPES_EXIST__

using __nv_fp6_storage_t = unsigned char;
using __nv_fp6x2_storage_t = unsigned short;
using __nv_fp6x4_storage_t = unsigned;
enum __nv_fp6_interpretation_t { __NV_E2M3, __NV_E3M2 };

namespace cupola_host {
constexpr cupola::FloatFormat format_of(__nv_fp6_interpretation_t kind) {
  return kind == __NV_E2M3 ? tiny_format(2, 3) : tiny_format(3, 2);
}
}  // namespace cupola_host

CUPOLA_TINY_TYPES(6, 2, 3)
CUPOLA_TINY_TYPES(6, 3, 2)
CUPOLA_TINY_CONVERSIONS(6, __nv_fp6_interpretation_t, cudaRoundMode,
                        cupola_host::encode_finite(number, cupola_host::format_of(first), second))
