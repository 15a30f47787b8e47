// The 4-bit float, for the host. One alone takes a byte, and so does a pair.
#pragma once

#include <cuda_fp6.h>

#define __CUDA_FP4_H__
#define __CUDA_FP4_TYPES_EXIST__

using __nv_fp4_storage_t = unsigned char;
using __nv_fp4x2_storage_t = unsigned char;
using __nv_fp4x4_storage_t = unsigned short;
enum __nv_fp4_interpretation_t { __NV_E2M1 };

namespace cupola_host {
constexpr cupola::FloatFormat format_of(__nv_fp4_interpretation_t) { return tiny_format(2, 1); }
}  // namespace cupola_host

CUPOLA_TINY_TYPES(4, 2, 1)
CUPOLA_TINY_CONVERSIONS(4, __nv_fp4_interpretation_t, cudaRoundMode,
                        cupola_host::encode_finite(number, cupola_host::format_of(first), second))
