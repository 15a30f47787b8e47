// The three commonest f32 functions for the host, without branches, so that a loop over them vectorizes. The
// C library's vector forms round differently from its scalar ones, and so would let fusing change a result.
#pragma once

#include <cupola/array/core.cuh>

namespace cupola::array::math {

// ln 2 in two parts, of which the first times any exponent is exact.
constexpr float kLn2High = 0.693145751953125F;
constexpr float kLn2Low = 1.42860682e-6F;

CUPOLA_INLINE float power_of_two(int exponent) { return bit_cast<float>((exponent + 127) << 23); }

// x = exponent * ln 2 + r, and `fraction` is e^r - 1.
struct Reduced {
  int exponent;
  float fraction;
};

CUPOLA_INLINE Reduced reduce_for_exp(float x) {
  constexpr float kRounder = 0x1.8p23F;
  const float whole = x * 1.44269504F + kRounder - kRounder;
  const float r = x - whole * kLn2High - whole * kLn2Low;
  const float series =
      1.0F / 2 + r * (1.0F / 6 + r * (1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720 + r * (1.0F / 5040)))));
  return {static_cast<int>(whole), r + r * r * series};
}

CUPOLA_INLINE float exp(float x) {
  const float above = x > -104.0F ? x : -104.0F;
  const Reduced parts = reduce_for_exp(above < 89.0F ? above : 89.0F);
  // In two steps, since 2^exponent may be out of range where the result is not.
  const int half = parts.exponent >> 1;
  const float result = (1 + parts.fraction) * power_of_two(half) * power_of_two(parts.exponent - half);
  return x != x ? x : result;
}

CUPOLA_INLINE float tanh(float x) {
  const float size = fabsf(x);
  const Reduced parts = reduce_for_exp(size < 10.0F ? 2 * size : 20.0F);
  const float scale = power_of_two(parts.exponent);
  const float grown = scale * parts.fraction + (scale - 1);  // e^2x - 1
  return x != x ? x : copysignf(grown / (grown + 2), x);
}

CUPOLA_INLINE float log(float x) {
  constexpr int kRootOfHalf = 0x3f3504f3;
  const bool is_tiny = x < 0x1p-126F;
  const int bits = bit_cast<int>(is_tiny ? x * 0x1p23F : x) & 0x7fffffff;
  const int exponent = (bits - kRootOfHalf) >> 23;
  // x = 2^exponent * (1 + f), and log(1 + f) = 2 atanh(s).
  const float f = bit_cast<float>(bits - exponent * (1 << 23)) - 1;
  const float s = f / (2 + f);
  const float z = s * s;
  const float tail = z * (2.0F / 3 + z * (2.0F / 5 + z * (2.0F / 7 + z * (2.0F / 9))));
  const auto whole = static_cast<float>(exponent - (is_tiny ? 23 : 0));
  const float result = whole * kLn2High + (f - (s * (f - tail) - whole * kLn2Low));
  const float special = x == 0 ? -highest<float>() : (x < 0 ? bit_cast<float>(0x7fc00000U) : x);
  return (x > 0) & (x < highest<float>()) ? result : special;
}

}  // namespace cupola::array::math
