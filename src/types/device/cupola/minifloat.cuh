// Encoding and decoding of the floats that are narrower than f32. The library, GPU kernels and host kernels
// all compile this one file, so they agree on every bit. It includes nothing, and avoids names that kernels
// tend to define as macros.
#pragma once

#ifdef __CUDACC__
#define CUPOLA_PORTABLE __host__ __device__ inline
#else
#define CUPOLA_PORTABLE inline
#endif

namespace cupola {

// What the largest exponent field means.
enum class FloatSpecials : unsigned char {
  none,          // ordinary values
  nan_only,      // ordinary values, but for NaN at all ones
  ieee,          // infinity and NaN
  power_of_two,  // as nan_only, in a format with no sign and no zero
};

struct FloatFormat {
  int exponent_bits;
  int mantissa_bits;
  FloatSpecials specials;
};

namespace minifloat {

template <class RealType>
struct Layout;
template <>
struct Layout<float> {
  using BitsType = unsigned;
  static constexpr int kMantissaBits = 23;
  static constexpr int kBias = 127;
};
template <>
struct Layout<double> {
  using BitsType = unsigned long long;
  static constexpr int kMantissaBits = 52;
  static constexpr int kBias = 1023;
};

template <class ToType, class FromType>
CUPOLA_PORTABLE ToType cast_bits(FromType from) {
  union {
    FromType from;
    ToType to;
  } both{from};
  return both.to;
}

CUPOLA_PORTABLE constexpr int bias(FloatFormat f) { return (1 << (f.exponent_bits - 1)) - 1; }
CUPOLA_PORTABLE constexpr unsigned sign_bit(FloatFormat f) {
  return 1U << (f.exponent_bits + f.mantissa_bits);
}

CUPOLA_PORTABLE constexpr unsigned largest_code(FloatFormat f) {
  if (f.specials == FloatSpecials::none) return sign_bit(f) - 1;
  if (f.specials == FloatSpecials::ieee) return sign_bit(f) - (1U << f.mantissa_bits) - 1;
  return sign_bit(f) - 2;
}

// Rounds to nearest even, or up for a power of two. Formats of 8 bits or fewer saturate. As in CUDA, NaN
// becomes the positive code of all ones, which is the largest value where the format has no NaN.
template <class RealType>
CUPOLA_PORTABLE unsigned encode(FloatFormat f, RealType value) {
  using BitsType = typename Layout<RealType>::BitsType;
  constexpr int kMantissaBits = Layout<RealType>::kMantissaBits;
  constexpr int kBias = Layout<RealType>::kBias;
  constexpr BitsType kOne = BitsType{1} << kMantissaBits;

  const BitsType bits = cast_bits<BitsType>(value);
  const BitsType magnitude = bits & (~BitsType{0} >> 1);
  if (magnitude > BitsType{2 * kBias + 1} << kMantissaBits) return sign_bit(f) - 1;

  const int field = static_cast<int>(magnitude >> kMantissaBits);
  const int exponent = (field == 0 ? 1 : field) - kBias;
  const BitsType significand = (magnitude & (kOne - 1)) | (field == 0 ? 0 : kOne);
  const unsigned largest = largest_code(f);

  if (f.specials == FloatSpecials::power_of_two) {
    const int code = exponent + bias(f) + (significand > kOne ? 1 : 0) - (significand <= kOne / 2 ? 1 : 0);
    if (code < 0) return 0;
    return static_cast<unsigned>(code) > largest ? largest : static_cast<unsigned>(code);
  }

  const unsigned sign = bits == magnitude ? 0 : sign_bit(f);
  const int kept_exponent = exponent < 1 - bias(f) ? 1 - bias(f) : exponent;
  const int dropped = kMantissaBits - f.mantissa_bits + kept_exponent - exponent;
  if (dropped > kMantissaBits + 1) return sign;
  const BitsType rounded =
      (significand + (BitsType{1} << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;

  // The leading one, and any carry out of the mantissa, add into the exponent field.
  const unsigned code = (static_cast<unsigned>(kept_exponent + bias(f) - 1) << f.mantissa_bits) +
                        static_cast<unsigned>(rounded);
  if (code <= largest) return sign | code;
  return sign | (sign_bit(f) <= 0x80 ? largest : largest + 1);
}

// Exact: every narrow value is an f32.
CUPOLA_PORTABLE float decode(FloatFormat f, unsigned code) {
  constexpr unsigned kInfinity = 0x7f800000;
  constexpr unsigned kNan = 0x7fffffff;
  const unsigned magnitude = code & (sign_bit(f) - 1);
  const unsigned aligned = magnitude << (23 - f.mantissa_bits);
  if (f.specials == FloatSpecials::power_of_two) {
    if (magnitude > largest_code(f)) return cast_bits<float>(kNan);
    return cast_bits<float>(magnitude == 0 ? 1U << 22 : aligned);
  }

  const unsigned sign = (code & sign_bit(f)) != 0 ? 1U << 31 : 0;
  if (f.exponent_bits == 8) return cast_bits<float>(sign | aligned);
  if (magnitude > largest_code(f)) {
    const bool infinite = f.specials == FloatSpecials::ieee && magnitude == largest_code(f) + 1;
    return cast_bits<float>(infinite ? sign | kInfinity : kNan);
  }
  const unsigned rebias = static_cast<unsigned>(127 - bias(f)) << 23;
  if (magnitude >> f.mantissa_bits != 0) return cast_bits<float>(sign | (aligned + rebias));
  const auto step = cast_bits<float>(static_cast<unsigned>(128 - bias(f) - f.mantissa_bits) << 23);
  return cast_bits<float>(sign | cast_bits<unsigned>(static_cast<float>(magnitude) * step));
}

// Keeps a trace of the bits that a double cannot hold, so that rounding it again is like rounding once.
CUPOLA_PORTABLE double widen(unsigned long long value) {
  constexpr unsigned long long kLow = 0x7ff;
  if (value >> 53 != 0 && (value & kLow) != 0) value = (value & ~kLow) | (kLow + 1);
  return static_cast<double>(value);
}

CUPOLA_PORTABLE double widen(long long value) {
  const auto bits = static_cast<unsigned long long>(value);
  return value < 0 ? -widen(0 - bits) : widen(bits);
}

}  // namespace minifloat
}  // namespace cupola
