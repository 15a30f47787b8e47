// Bit casts, and conversions with a named rounding mode.
#pragma once

#include <cupola/host/math/rounding.cuh>

CUPOLA_BUILTIN int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
CUPOLA_BUILTIN unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
CUPOLA_BUILTIN float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
CUPOLA_BUILTIN float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
CUPOLA_BUILTIN long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
CUPOLA_BUILTIN double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }

CUPOLA_BUILTIN int __double2hiint(double x) { return static_cast<int>(__double_as_longlong(x) >> 32); }
CUPOLA_BUILTIN int __double2loint(double x) { return static_cast<int>(__double_as_longlong(x)); }
CUPOLA_BUILTIN double __hiloint2double(int high, int low) {
  return __longlong_as_double(static_cast<unsigned long long>(high) << 32 | static_cast<unsigned>(low));
}

namespace cupola_host {

inline double to_whole(Rounding mode, double x) {
  switch (mode) {
    case Rounding::rn: return __builtin_rint(x);
    case Rounding::rz: return __builtin_trunc(x);
    case Rounding::ru: return __builtin_ceil(x);
    default: return __builtin_floor(x);
  }
}

// As a GPU converts: it saturates, and NaN becomes 0, or the top bit alone if either type has 64 bits.
template <class Integer>
inline Integer to_integer(Rounding mode, double x, int source_bytes) {
  constexpr auto kTopBit = static_cast<Integer>(1ULL << (8 * sizeof(Integer) - 1));
  constexpr Integer kLowest = kTopBit < 0 ? kTopBit : 0;
  constexpr auto kHighest = static_cast<Integer>(~kLowest);
  if (x != x) return source_bytes == 8 || sizeof(Integer) == 8 ? kTopBit : 0;
  const double whole = to_whole(mode, x);
  return whole <= kLowest ? kLowest : whole >= kHighest ? kHighest : static_cast<Integer>(whole);
}

}  // namespace cupola_host

#define CUPOLA_TO_INTEGER(mode, name, Real, Integer)                                   \
  CUPOLA_BUILTIN Integer name##_##mode(Real x) {                                       \
    return cupola_host::to_integer<Integer>(cupola_host::Rounding::mode, x, sizeof x); \
  }
CUPOLA_EACH_ROUNDING(CUPOLA_TO_INTEGER, __float2int, float, int)
CUPOLA_EACH_ROUNDING(CUPOLA_TO_INTEGER, __float2uint, float, unsigned)
CUPOLA_EACH_ROUNDING(CUPOLA_TO_INTEGER, __float2ll, float, long long)
CUPOLA_EACH_ROUNDING(CUPOLA_TO_INTEGER, __float2ull, float, unsigned long long)
CUPOLA_EACH_ROUNDING(CUPOLA_TO_INTEGER, __double2int, double, int)
CUPOLA_EACH_ROUNDING(CUPOLA_TO_INTEGER, __double2uint, double, unsigned)
CUPOLA_EACH_ROUNDING(CUPOLA_TO_INTEGER, __double2ll, double, long long)
CUPOLA_EACH_ROUNDING(CUPOLA_TO_INTEGER, __double2ull, double, unsigned long long)
#undef CUPOLA_TO_INTEGER

#define CUPOLA_TO_REAL(name, From, Real)                                 \
  CUPOLA_BUILTIN Real name##_rn(From x) { return static_cast<Real>(x); } \
  CUPOLA_BUILTIN Real name##_rz(From x) {                                \
    return cupola_host::narrowed<Real>(cupola_host::Rounding::rz, x);    \
  }                                                                      \
  CUPOLA_BUILTIN Real name##_ru(From x) {                                \
    return cupola_host::narrowed<Real>(cupola_host::Rounding::ru, x);    \
  }                                                                      \
  CUPOLA_BUILTIN Real name##_rd(From x) { return cupola_host::narrowed<Real>(cupola_host::Rounding::rd, x); }
CUPOLA_TO_REAL(__int2float, int, float)
CUPOLA_TO_REAL(__uint2float, unsigned, float)
CUPOLA_TO_REAL(__ll2float, long long, float)
CUPOLA_TO_REAL(__ull2float, unsigned long long, float)
CUPOLA_TO_REAL(__double2float, double, float)
CUPOLA_TO_REAL(__ll2double, long long, double)
CUPOLA_TO_REAL(__ull2double, unsigned long long, double)
#undef CUPOLA_TO_REAL

CUPOLA_BUILTIN double __int2double_rn(int x) { return x; }
CUPOLA_BUILTIN double __uint2double_rn(unsigned x) { return x; }
