// __nv_bfloat16 and __nv_bfloat162, for the host.
#pragma once

#include <cuda_fp16.h>

#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__

#define CUPOLA_ONE __nv_bfloat16
#define CUPOLA_TWO __nv_bfloat162
#define CUPOLA_ONE_RAW __nv_bfloat16_raw
#define CUPOLA_TWO_RAW __nv_bfloat162_raw
#define CUPOLA_OTHER __half
#define CUPOLA_FORMAT cupola_host::kBfloat16Format
#define CUPOLA_NAME(before, after) before##bfloat16##after
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define CUPOLA_CONVERTS
#endif
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
#define CUPOLA_ONE_HAS_OPERATORS
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
#define CUPOLA_TWO_HAS_OPERATORS
#endif
#include <cupola/host/math/float16.inc>

CUPOLA_BUILTIN __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 x) { return {x, x}; }

#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
inline __nv_bfloat16::__nv_bfloat16(__half other) : __nv_bfloat16(__half2float(other)) {}
#endif
#ifndef __CUDA_NO_HALF_CONVERSIONS__
inline __half::__half(__nv_bfloat16 other) : __half(__bfloat162float(other)) {}
#endif

#ifndef CUDA_NO_BFLOAT16
using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;
#endif

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
