// __half and __half2, for the host.
#pragma once

#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

#define CUPOLA_ONE __half
#define CUPOLA_TWO __half2
#define CUPOLA_ONE_RAW __half_raw
#define CUPOLA_TWO_RAW __half2_raw
#define CUPOLA_OTHER __nv_bfloat16
#define CUPOLA_FORMAT cupola_host::kHalfFormat
#define CUPOLA_NAME(before, after) before##half##after
#ifndef __CUDA_NO_HALF_CONVERSIONS__
#define CUPOLA_CONVERTS
#endif
#ifndef __CUDA_NO_HALF_OPERATORS__
#define CUPOLA_ONE_HAS_OPERATORS
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
#define CUPOLA_TWO_HAS_OPERATORS
#endif
#include <cupola/host/math/float16.inc>

CUPOLA_BUILTIN __half2 __half2half2(__half x) { return {x, x}; }

using __nv_half = __half;
using __nv_half2 = __half2;
using __nv_half_raw = __half_raw;
using __nv_half2_raw = __half2_raw;
#ifndef CUDA_NO_HALF
using half = __half;
using half2 = __half2;
using nv_half = __half;
using nv_half2 = __half2;
#endif

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
