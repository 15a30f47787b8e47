// What the table's references are written with: the C library, plain arithmetic, and the toolkit's own host
// code. Only the generated table includes it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cfenv>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <numbers>

#ifdef CUPOLA_TEST_HAS_TOOLKIT
#include <cuComplex.h>
#include <cuda_fp4.h>
#include <math_constants.h>
#define WITH_TOOLKIT(...) __VA_ARGS__
#else
#define WITH_TOOLKIT(...) nullptr
#endif

#include "conformance/math/table.h"

namespace cupola::test {

constexpr long double kPi = std::numbers::pi_v<long double>;

inline float __int_as_float(unsigned bits) { return std::bit_cast<float>(bits); }
inline double __longlong_as_double(uint64_t bits) { return std::bit_cast<double>(bits); }

template <class Compute>
auto with_rounding(int mode, const Compute& compute) {
  std::fesetround(mode);
  const volatile auto result = compute();
  std::fesetround(FE_TONEAREST);
  return result;
}

// Rounded to odd, which makes a second rounding harmless.
inline double odd_fma(double x, double y, double z) {
  const double below = with_rounding(FE_DOWNWARD, [&] { return std::fma(x, y, z); });
  const double above = with_rounding(FE_UPWARD, [&] { return std::fma(x, y, z); });
  return std::bit_cast<uint64_t>(below) % 2 == 1 ? below : above;
}

template <class Integer>
Integer clamped(long double x) {
  return static_cast<Integer>(
      std::clamp<long double>(x, std::numeric_limits<Integer>::min(), std::numeric_limits<Integer>::max()));
}

// Where the increasing function `of` reaches `target`, by bisection of the magnitude.
template <class Function>
long double solve(const Function& of, long double target) {
  const long double sign = of(0) < target ? 1 : -1;
  long double low = 1e-330L;
  long double high = 40;
  for (int step = 0; step < 72; ++step) {
    const long double middle = std::sqrt(low * high);
    (sign * of(sign * middle) < sign * target ? low : high) = middle;
  }
  return sign * low;
}

// Applies `function` to the fields of three words.
template <class Field, class Function>
unsigned each(unsigned x, unsigned y, unsigned z, const Function& function) {
  using Fields = std::array<Field, 4 / sizeof(Field)>;
  Fields result{};
  for (size_t i = 0; i < result.size(); ++i) {
    const auto at = [&](unsigned word) { return int64_t{std::bit_cast<Fields>(word)[i]}; };
    result[i] = static_cast<Field>(function(at(x), at(y), at(z)));
  }
  return std::bit_cast<unsigned>(result);
}

template <class Function>
uint64_t sum_over(int count, const Function& term) {
  uint64_t total = 0;
  for (int i = 0; i < count; ++i) total += static_cast<uint64_t>(term(i));
  return total;
}

template <class Field>
int64_t field(unsigned word, int index) {
  return static_cast<Field>(word >> 8 * sizeof(Field) * static_cast<size_t>(index));
}

// What __fns finds.
inline unsigned nth_set_bit(unsigned mask, int base, int offset) {
  std::vector<unsigned> candidates;
  for (int bit = 0; bit < 32; ++bit) {
    const bool is_on_the_way = offset > 0 ? bit >= base : offset < 0 ? bit <= base : bit == base;
    if (is_on_the_way && (mask >> bit & 1) != 0) candidates.push_back(static_cast<unsigned>(bit));
  }
  if (offset < 0) std::ranges::reverse(candidates);
  const auto index = static_cast<size_t>(std::max(std::abs(offset), 1) - 1);
  return index < candidates.size() ? candidates[index] : ~0U;
}

}  // namespace cupola::test
