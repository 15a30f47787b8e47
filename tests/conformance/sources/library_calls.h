// Calls into the standard library, compiled once with the system's headers and again with the supplied ones.
// `one` is 1, and unknown to the compiler, so that the calls happen at run time.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <new>
#include <numeric>
#include <utility>

namespace calls {

// Pairs of a line of this file and a result.
struct Notes {
  static constexpr int kCapacity = 1024;

  template <class... Values>
  void add(int line, Values... values) {
    ((*next++ = line, *next++ = static_cast<double>(values)), ...);
  }

  double* next;
};

#define NOTE(...) notes.add(__LINE__, __VA_ARGS__)

inline void of_math(Notes& notes, int one) {
  const auto real = static_cast<float>(one);
  NOTE(std::sqrt(2 * one), std::log2(8 * one), std::exp(one), std::pow(3 * one, 2 * one), std::lround(one));
  NOTE(std::fmax(real, 1.5), std::atan2(one, real), std::hypot(3 * one, 4.0F), std::fmod(7 * one, 2.5));
  NOTE(std::fma(real, 0.1, one), std::ldexp(one, 40), std::copysign(2, -real), std::signbit(-one));
  NOTE(std::abs(-2.5F * real), std::abs(-2.5 * one), std::abs(-3 * one), std::abs(-0x100000000LL * one));
  for (const float value : {real, real - 1, FLT_TRUE_MIN * real, INFINITY * real, NAN * real}) {
    NOTE(std::fpclassify(value), std::fpclassify(double{value}), std::isnormal(value), std::isfinite(value));
    NOTE(std::isgreater(value, 1.0), std::isgreaterequal(value, 1.0), std::isless(value, 1.0));
    NOTE(std::islessequal(value, 1.0), std::islessgreater(value, 1.0), std::isunordered(value, 1.0));
  }
  NOTE(std::div(-7 * one, 2).quot, std::div(-7 * one, 2).rem, std::ldiv(one, 2).rem, std::lldiv(9, one).quot);
  NOTE(std::gcd(-12 * one, 18L), std::gcd(one - 1, 0), std::lcm(4 * one, -6), std::lcm(one - 1, 5));
}

template <class Unsigned>
void of_bits(Notes& notes, Unsigned x) {
  NOTE(std::popcount(x), std::bit_width(x), std::has_single_bit(x), std::bit_floor(x));
  NOTE(std::countl_zero(x), std::countl_one(x), std::countr_zero(x), std::countr_one(x));
  NOTE(std::bit_ceil(Unsigned(x / 2)), std::rotl(x, 3) % 1021, std::rotr(x, -67) % 1021);
}

inline void of_strings(Notes& notes, int one) {
  const auto sign = [](int order) { return (order > 0) - (order < 0); };
  char text[16] = "_kernel\xe9";
  const char* word = text + one;
  NOTE(std::strlen(word), std::strchr(word, 'e') - word, std::strchr(word, 0) - word,
       !std::strchr(word, '_'));
  NOTE(sign(std::strcmp(word, "kernel")), sign(std::strcmp(word, "kernelz")), sign(std::strcmp(word, "l")));
  NOTE(sign(std::strncmp(word, "kerb", 3)), sign(std::strncmp(word, "kerb", 4)),
       sign(std::memcmp(word, "kf", 2)));
  NOTE(static_cast<const char*>(std::memchr(word, 'n', 4)) - word, !std::memchr(word, 'n', 3));

  std::memmove(text + one, text, 5);
  NOTE(text[1], text[2], text[5], text[6]);
  std::memmove(text, text + one, 5);
  NOTE(text[0], text[1], text[4], text[5]);
  std::strncpy(text, &"ab"[one], 4);
  NOTE(text[0], text[1], text[3], text[4]);
  std::strcat(std::strcpy(text, &"abc"[one]), "de");
  NOTE(text[0], text[1], text[2], text[3], text[4]);
}

inline void of_searches(Notes& notes, int one) {
  const std::array<int, 7> values = {3, one, 4, one, 9, 2, 9};
  const int *first = values.data(), *last = first + values.size();
  const auto odd = [](int value) { return value % 2 != 0; };
  NOTE(std::min_element(first, last) - first, std::max_element(first, last) - first);
  NOTE(std::min(one, 2), std::max(one, 2), std::min({4, one, 2}), std::max({4, one, 2}, std::greater<>()));
  NOTE(std::minmax(values[0], one).first, std::clamp(one, 2, 5), std::clamp(one, 0, 5),
       std::clamp(one, -2, 0));
  NOTE(std::find(first, last, 9) - first, std::find(first, last, 0) - first, std::count(first, last, 9));
  NOTE(std::find_if(first + 2, last, odd) - first, std::find_if_not(first, last, odd) - first);
  NOTE(std::all_of(first, last, odd), std::all_of(first, first + 2, odd), std::count_if(first, last, odd));
  NOTE(std::any_of(first, last, odd), std::none_of(first, last, odd), std::none_of(first, first, odd));
  NOTE(std::equal(first + 1, first + 2, first + 3), std::equal(first + 1, first + 3, first + 3));
  NOTE(std::lexicographical_compare(first, first + 2, first, last));
  NOTE(std::accumulate(first, last, 0.5), std::accumulate(first, last, 1, std::multiplies<>()));
  NOTE(std::inner_product(first, last, first, 0));

  const int sorted[] = {one, 3, 3, 5};
  for (int wanted = 0; wanted < 7; ++wanted) {
    NOTE(std::lower_bound(sorted, sorted + 4, wanted) - sorted,
         std::upper_bound(sorted, sorted + 4, wanted) - sorted);
    NOTE(std::binary_search(sorted, sorted + 4, wanted));
  }
}

inline void of_changes(Notes& notes, int one) {
  std::array<int, 5> a{}, b{};
  const auto digits = [](const auto& values) {
    return std::accumulate(values.begin(), values.end(), 0,
                           [](int all, int digit) { return all * 10 + digit; });
  };
  std::iota(a.begin(), a.end(), one);
  std::reverse(a.begin() + 1, a.end());
  b.fill(7);
  NOTE(digits(a), digits(b), a.front(), a.back(), a.at(one), std::get<2>(a), a.size(), a.empty());
  NOTE(a == b, a != b, a<b, a <= b, a> b, a >= b);
  std::copy_n(a.begin(), 2, std::fill_n(b.begin(), 2, 0));
  a.swap(b);
  NOTE(digits(a), digits(b));
  std::transform(a.begin(), a.end(), b.begin(), a.begin(), std::bit_xor<>());
  std::transform(b.begin(), b.end(), b.begin(), std::negate<int>());
  NOTE(digits(a), digits(b));
  std::copy_if(a.begin(), a.end(), b.begin(), [](int value) { return value > 1; });
  std::for_each(a.begin(), a.end(), [](int& value) { ++value; });
  NOTE(digits(a), digits(b));

  auto low = std::make_pair(one, 2.5), high = std::make_pair(one, 3.5);
  NOTE(low == high, low != high, low < high, low >= high);
  std::swap(low, high);
  NOTE(low.second, std::exchange(high.second, 9));
  NOTE(*std::addressof(high.second), *std::launder(new (&high.first) int(4 * one)));
}

template <template <class> class... Operations>
void of_operations(Notes& notes, int a, int b) {
  NOTE(Operations<int>()(a, b)..., Operations<void>()(b, b)...);
}

inline void of_everything(Notes notes, int one) {
  of_math(notes, one);
  of_bits<std::uint8_t>(notes, 0xe3 * one);
  of_bits<std::uint16_t>(notes, 0x40 * one);
  of_bits<std::uint32_t>(notes, one - 1);
  of_bits<std::uint32_t>(notes, 0x80000007U * one);
  of_bits<std::uint64_t>(notes, 0xfff0000000000100U * one);
  of_strings(notes, one);
  of_searches(notes, one);
  of_changes(notes, one);
  of_operations<std::plus, std::minus, std::multiplies, std::divides, std::modulus, std::bit_and, std::bit_or,
                std::bit_xor, std::equal_to, std::not_equal_to, std::less, std::less_equal, std::greater,
                std::greater_equal, std::logical_and, std::logical_or>(notes, 29 * one, 6);
  NOTE(std::bit_not<>()(one), std::logical_not<int>()(one));
}

#undef NOTE

}  // namespace calls
