// Minimum, maximum and absolute value.
#pragma once

#include <cupola/host/math/conversions.cuh>

// NaN loses to a number, and -0 is less than +0. The C library's would be calls, and leave the zeros open.
#define CUPOLA_REAL_MIN_MAX(Real, suffix, to_bits, from_bits)                        \
  CUPOLA_REPLACES_LIBM Real fmin##suffix(Real x, Real y) noexcept {                  \
    return x == y ? from_bits(to_bits(x) | to_bits(y)) : (x < y) | (y != y) ? x : y; \
  }                                                                                  \
  CUPOLA_REPLACES_LIBM Real fmax##suffix(Real x, Real y) noexcept {                  \
    return x == y ? from_bits(to_bits(x) & to_bits(y)) : (x > y) | (y != y) ? x : y; \
  }
#ifndef CUPOLA_HOST_CODE
CUPOLA_REAL_MIN_MAX(float, f, __float_as_int, __int_as_float)
CUPOLA_REAL_MIN_MAX(double, , __double_as_longlong, __longlong_as_double)
#endif
#undef CUPOLA_REAL_MIN_MAX

inline float min(float x, float y) { return fminf(x, y); }
inline float max(float x, float y) { return fmaxf(x, y); }
#define CUPOLA_REAL_OVERLOADS(Left, Right)                                  \
  inline double min(Left x, Right y) { return fmin(double{x}, double{y}); } \
  inline double max(Left x, Right y) { return fmax(double{x}, double{y}); }
CUPOLA_REAL_OVERLOADS(double, double)
CUPOLA_REAL_OVERLOADS(float, double)
CUPOLA_REAL_OVERLOADS(double, float)
#undef CUPOLA_REAL_OVERLOADS

#define CUPOLA_MIN_MAX(prefix, Left, Right)                          \
  inline auto prefix##min(Left x, Right y) { return x < y ? x : y; } \
  inline auto prefix##max(Left x, Right y) { return x > y ? x : y; }
// A signed and an unsigned operand are compared as unsigned.
#define CUPOLA_INTEGER_OVERLOADS(Integer)              \
  CUPOLA_MIN_MAX(, Integer, Integer)                   \
  CUPOLA_MIN_MAX(, unsigned Integer, unsigned Integer) \
  CUPOLA_MIN_MAX(, Integer, unsigned Integer)          \
  CUPOLA_MIN_MAX(, unsigned Integer, Integer)
CUPOLA_INTEGER_OVERLOADS(int)
CUPOLA_INTEGER_OVERLOADS(long)
CUPOLA_INTEGER_OVERLOADS(long long)
CUPOLA_MIN_MAX(u, unsigned, unsigned)
CUPOLA_MIN_MAX(ll, long long, long long)
CUPOLA_MIN_MAX(ull, unsigned long long, unsigned long long)
#undef CUPOLA_INTEGER_OVERLOADS
#undef CUPOLA_MIN_MAX

#ifndef CUPOLA_WHOLE_FILE
inline float fmin(float x, float y) { return fminf(x, y); }
inline float fmax(float x, float y) { return fmaxf(x, y); }

// The lowest value is its own absolute value.
inline int abs(int x) { return x < 0 ? 0 - static_cast<unsigned>(x) : x; }
inline long abs(long x) { return x < 0 ? 0 - static_cast<unsigned long>(x) : x; }
inline long long abs(long long x) { return abs(static_cast<long>(x)); }
inline long labs(long x) { return abs(x); }
inline long long llabs(long long x) { return abs(x); }
inline float abs(float x) { return __builtin_fabsf(x); }
inline double abs(double x) { return __builtin_fabs(x); }
#endif
