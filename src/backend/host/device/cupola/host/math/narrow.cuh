// Rounding to the floats that are narrower than f32. Like the other headers that a user's source includes, it
// avoids names that kernels tend to define as macros.
#pragma once

// clang-format off
#include <cupola/host/plain_cpp.cuh>
#include <cupola/minifloat.cuh>
// clang-format on

namespace cupola_host {

constexpr cupola::FloatFormat kHalfFormat = {5, 10, cupola::FloatSpecials::ieee};
constexpr cupola::FloatFormat kBfloat16Format = {8, 7, cupola::FloatSpecials::ieee};

// A value that rounds to a narrow float as `x` itself would.
inline float roundable(float x) { return x; }
inline double roundable(double x) { return x; }
inline double roundable(int x) { return x; }
inline double roundable(unsigned x) { return x; }
inline double roundable(long long x) { return cupola::minifloat::widen(x); }
inline double roundable(unsigned long long x) { return cupola::minifloat::widen(x); }
inline double roundable(long x) { return roundable(static_cast<long long>(x)); }
inline double roundable(unsigned long x) { return roundable(static_cast<unsigned long long>(x)); }

// Codes are in order of magnitude, so a directed rounding is at most one step from the nearest.
template <class NumberType>
inline unsigned short encode_rounded(cupola::FloatFormat format, Rounding mode, NumberType number) {
  const auto x = roundable(number);
  const unsigned nearest = cupola::minifloat::encode(format, x);
  if (mode == Rounding::rn) return nearest;
  const float magnitude = ::fabsf(cupola::minifloat::decode(format, nearest));
  const bool is_outward = mode == (x < 0 ? Rounding::rd : Rounding::ru);
  return is_outward ? nearest + (magnitude < ::fabs(x)) : nearest - (magnitude > ::fabs(x));
}

// x * y + z for narrow operands, whose product is exact. An inexact sum is made odd, so that rounding it
// again is like rounding once.
inline double roundable_fma(double x, double y, double z) {
  const double product = x * y;
  const double total = product + z;
  const double lost = ::fabs(product) > ::fabs(z) ? z - (total - product) : product - (total - z);
  if (lost == 0 || !::isfinite(total)) return total;
  return __longlong_as_double((__double_as_longlong(total) - ((lost < 0) != (total < 0))) | 1);
}

}  // namespace cupola_host
