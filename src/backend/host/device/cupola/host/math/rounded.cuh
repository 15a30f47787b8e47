// Arithmetic with a named rounding mode, from __fadd_rn to __dsqrt_rd. None of it is ever fused.
#pragma once

#include <cupola/vector_types.h>
#include <cupola/host/math/rounding.cuh>

#define CUPOLA_ROUNDED(mode, operation, ...) \
  cupola_host::rounded(cupola_host::Rounding::mode, cupola_host::Arithmetic::operation, __VA_ARGS__)

#define CUPOLA_ARITHMETIC(mode, Real, prefix, fused)                                                 \
  CUPOLA_BUILTIN Real prefix##add_##mode(Real x, Real y) { return CUPOLA_ROUNDED(mode, add, x, y); } \
  CUPOLA_BUILTIN Real prefix##sub_##mode(Real x, Real y) { return CUPOLA_ROUNDED(mode, sub, x, y); } \
  CUPOLA_BUILTIN Real prefix##mul_##mode(Real x, Real y) { return CUPOLA_ROUNDED(mode, mul, x, y); } \
  CUPOLA_BUILTIN Real prefix##div_##mode(Real x, Real y) { return CUPOLA_ROUNDED(mode, div, x, y); } \
  CUPOLA_BUILTIN Real prefix##rcp_##mode(Real x) { return prefix##div_##mode(1, x); }                \
  CUPOLA_BUILTIN Real prefix##sqrt_##mode(Real x) { return CUPOLA_ROUNDED(mode, sqrt, x); }          \
  CUPOLA_BUILTIN Real fused##_##mode(Real x, Real y, Real z) { return CUPOLA_ROUNDED(mode, fma, x, y, z); }
CUPOLA_EACH_ROUNDING(CUPOLA_ARITHMETIC, float, __f, __fmaf)
CUPOLA_EACH_ROUNDING(CUPOLA_ARITHMETIC, double, __d, __fma)

// These ignore --ftz, as everything on the host does.
#define CUPOLA_IEEE_FMA(mode, name) \
  CUPOLA_BUILTIN float name##_ieee_##mode(float x, float y, float z) { return name##_##mode(x, y, z); }
CUPOLA_EACH_ROUNDING(CUPOLA_IEEE_FMA, __fmaf)

#define CUPOLA_ON_PAIRS(mode, Pair)                                      \
  CUPOLA_BUILTIN Pair __fadd2_##mode(Pair x, Pair y) {                   \
    return {__fadd_##mode(x.x, y.x), __fadd_##mode(x.y, y.y)};           \
  }                                                                      \
  CUPOLA_BUILTIN Pair __fmul2_##mode(Pair x, Pair y) {                   \
    return {__fmul_##mode(x.x, y.x), __fmul_##mode(x.y, y.y)};           \
  }                                                                      \
  CUPOLA_BUILTIN Pair __ffma2_##mode(Pair x, Pair y, Pair z) {           \
    return {__fmaf_##mode(x.x, y.x, z.x), __fmaf_##mode(x.y, y.y, z.y)}; \
  }
CUPOLA_EACH_ROUNDING(CUPOLA_ON_PAIRS, float2)

#undef CUPOLA_ON_PAIRS
#undef CUPOLA_IEEE_FMA
#undef CUPOLA_ARITHMETIC
#undef CUPOLA_ROUNDED

CUPOLA_BUILTIN float __frsqrt_rn(float x) { return static_cast<float>(1 / __builtin_sqrt(x)); }
