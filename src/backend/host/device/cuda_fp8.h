// The 8-bit floats, for the host.
#pragma once

#include <cupola/host/math/tiny.cuh>

#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

using __nv_fp8_storage_t = unsigned char;
using __nv_fp8x2_storage_t = unsigned short;
using __nv_fp8x4_storage_t = unsigned;
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

namespace cupola_host {
constexpr cupola::FloatFormat format_of(__nv_fp8_interpretation_t kind) {
  return kind == __NV_E4M3 ? tiny_format(4, 3) : tiny_format(5, 2);
}
}  // namespace cupola_host

CUPOLA_TINY_TYPES(8, 4, 3)
CUPOLA_TINY_TYPES(8, 5, 2)
CUPOLA_TINY_TYPES(8, 8, 0)
CUPOLA_TINY_CONVERSIONS(8, __nv_saturation_t, __nv_fp8_interpretation_t,
                        cupola_host::encode_fp8(number, first, cupola_host::format_of(second)))

#define CUPOLA_TO_E8M0(name, twin, One, Two)                                     \
  CUPOLA_TINY_ENCODER(name, twin, One, Two, 8, __nv_saturation_t, cudaRoundMode, \
                      cupola_host::encode_e8m0(number, first, second))
CUPOLA_TO_E8M0(__nv_cvt_float_to_e8m0, __nv_cvt_float2_to_e8m0x2, float, float2)
CUPOLA_TO_E8M0(__nv_cvt_double_to_e8m0, __nv_cvt_double2_to_e8m0x2, double, double2)
CUPOLA_TO_E8M0(__nv_cvt_bfloat16raw_to_e8m0, __nv_cvt_bfloat162raw_to_e8m0x2, __nv_bfloat16_raw,
               __nv_bfloat162_raw)
#undef CUPOLA_TO_E8M0

CUPOLA_BUILTIN __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t x) {
  return __float2bfloat16(cupola::minifloat::decode(cupola_host::tiny_format(8, 0), x));
}
CUPOLA_BUILTIN __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t x) {
  return {__nv_cvt_e8m0_to_bf16raw(x & 0xff).x, __nv_cvt_e8m0_to_bf16raw(x >> 8).x};
}
