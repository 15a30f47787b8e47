// What the floats of 8, 6 and 4 bits have in common. They are only converted, never computed with.
#pragma once

#include <cuda_bf16.h>

enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };

namespace cupola_host {

constexpr cupola::FloatFormat tiny_format(int exponent_bits, int mantissa_bits) {
  using cupola::FloatSpecials;
  return {exponent_bits, mantissa_bits,
          exponent_bits == 8                   ? FloatSpecials::power_of_two
          : exponent_bits == 5                 ? FloatSpecials::ieee
          : exponent_bits + mantissa_bits == 7 ? FloatSpecials::nan_only
                                               : FloatSpecials::none};
}

// From one element of a packed value to the next.
constexpr int stride_of(cupola::FloatFormat format) {
  return format.exponent_bits + format.mantissa_bits < 4 ? 4 : 8;
}

inline double roundable(__half x) { return __half2float(x); }
inline double roundable(__nv_bfloat16 x) { return __bfloat162float(x); }

// To e4m3 or e5m2. The code after the largest is NaN in one and infinity in the other.
inline unsigned encode_fp8(double x, __nv_saturation_t saturation, cupola::FloatFormat format) {
  using namespace cupola::minifloat;
  const unsigned code = encode(format, x);
  const cupola::FloatFormat unbounded = {8, format.mantissa_bits, cupola::FloatSpecials::ieee};
  const bool overflows =
      decode(unbounded, encode(unbounded, ::fabs(x))) > decode(format, largest_code(format));
  return code + (saturation == __NV_NOSAT && overflows);
}

// Upward, or else toward zero.
inline unsigned encode_e8m0(double x, __nv_saturation_t saturation, cudaRoundMode mode) {
  constexpr cupola::FloatFormat kFormat = tiny_format(8, 0);
  const unsigned upward = cupola::minifloat::encode(kFormat, x);
  const double power = cupola::minifloat::decode(kFormat, upward);
  if (mode != cudaRoundPosInf && power > ::fabs(x) && upward > 0) return upward - 1;
  const bool overflows = mode == cudaRoundPosInf ? ::fabs(x) > power : ::isinf(x);
  return upward + (saturation == __NV_NOSAT && overflows);
}

// To a format of 6 or 4 bits, which has only finite values.
inline unsigned encode_finite(double x, cupola::FloatFormat format, cudaRoundMode mode) {
  const double largest = cupola::minifloat::decode(format, cupola::minifloat::largest_code(format));
  return encode_rounded(format, rounding_of(mode), ::fmax(::fmin(x, largest), -largest));
}

inline float decode_element(cupola::FloatFormat format, unsigned packed, int index) {
  return cupola::minifloat::decode(format, packed >> stride_of(format) * index);
}

// The bits of one or more elements, the first lowest.
template <int ExponentBits, int MantissaBits, class StorageType>
struct TinyStorage {
  StorageType __x;

 protected:
  template <class... NumberTypes>
  void store(NumberTypes... numbers) {
    constexpr cupola::FloatFormat kFormat = tiny_format(ExponentBits, MantissaBits);
    const unsigned codes[] = {cupola::minifloat::encode(kFormat, roundable(numbers))...};
    __x = 0;
    for (unsigned index = 0; index < sizeof...(numbers); ++index)
      __x |= codes[index] << stride_of(kFormat) * index;
  }
  float element(int index) const {
    return decode_element(tiny_format(ExponentBits, MantissaBits), __x, index);
  }
};

template <class BaseType>
struct TinyOne : BaseType {
  TinyOne() = default;
  template <class NumberType, class = decltype(roundable(NumberType()))>
  explicit TinyOne(NumberType x) {
    this->store(x);
  }

  explicit operator float() const { return this->element(0); }
  explicit operator double() const { return this->element(0); }
  explicit operator __half() const { return __float2half(this->element(0)); }
  explicit operator __nv_bfloat16() const { return __float2bfloat16(this->element(0)); }
  explicit operator bool() const { return this->element(0) != 0; }
  template <class IntegerType, class = decltype(IntegerType() % 1)>
  explicit operator IntegerType() const {
    return to_integer<IntegerType>(Rounding::rz, this->element(0), 1);
  }
};

template <class BaseType>
struct TinyTwo : BaseType {
  TinyTwo() = default;
  explicit TinyTwo(__half2 x) { this->store(x.x, x.y); }
  explicit TinyTwo(__nv_bfloat162 x) { this->store(x.x, x.y); }
  explicit TinyTwo(float2 x) { this->store(x.x, x.y); }
  explicit TinyTwo(double2 x) { this->store(x.x, x.y); }

  explicit operator float2() const { return {this->element(0), this->element(1)}; }
  explicit operator __half2() const { return __float22half2_rn(operator float2()); }
  explicit operator __nv_bfloat162() const { return __float22bfloat162_rn(operator float2()); }
};

template <class BaseType>
struct TinyFour : BaseType {
  TinyFour() = default;
  explicit TinyFour(__half2 x, __half2 y) { this->store(x.x, x.y, y.x, y.y); }
  explicit TinyFour(__nv_bfloat162 x, __nv_bfloat162 y) { this->store(x.x, x.y, y.x, y.y); }
  template <class VectorType, class = decltype(VectorType::w)>
  explicit TinyFour(VectorType x) {
    this->store(x.x, x.y, x.z, x.w);
  }

  explicit operator float4() const {
    return {this->element(0), this->element(1), this->element(2), this->element(3)};
  }
};

}  // namespace cupola_host

// __nv_fp8_e4m3, __nv_fp8x2_e4m3 and __nv_fp8x4_e4m3, for example.
#define CUPOLA_TINY_TYPE(stem, Shape, exponent, mantissa)                                    \
  struct stem##_e##exponent##m##mantissa                                                     \
      : cupola_host::Shape<cupola_host::TinyStorage<exponent, mantissa, stem##_storage_t>> { \
    using Shape::Shape;                                                                      \
  };
#define CUPOLA_TINY_TYPES(bits, exponent, mantissa)                \
  CUPOLA_TINY_TYPE(__nv_fp##bits, TinyOne, exponent, mantissa)     \
  CUPOLA_TINY_TYPE(__nv_fp##bits##x2, TinyTwo, exponent, mantissa) \
  CUPOLA_TINY_TYPE(__nv_fp##bits##x4, TinyFour, exponent, mantissa)

// A __nv_cvt_ function and its twin for pairs. The last arguments are an expression for the code of `number`.
#define CUPOLA_TINY_ENCODER(name, twin, One, Two, bits, First, Second, ...)                      \
  CUPOLA_BUILTIN __nv_fp##bits##_storage_t name(One x, First first, Second second) {             \
    const double number = cupola_host::roundable(x);                                             \
    return __VA_ARGS__;                                                                          \
  }                                                                                              \
  CUPOLA_BUILTIN __nv_fp##bits##x2_storage_t twin(Two x, First first, Second second) {           \
    return name(One{x.x}, first, second) | name(One{x.y}, first, second) << (bits == 4 ? 4 : 8); \
  }
#define CUPOLA_TINY_CONVERSIONS(bits, ...)                                                                  \
  CUPOLA_TINY_ENCODER(__nv_cvt_float_to_fp##bits, __nv_cvt_float2_to_fp##bits##x2, float, float2, bits,     \
                      __VA_ARGS__)                                                                          \
  CUPOLA_TINY_ENCODER(__nv_cvt_double_to_fp##bits, __nv_cvt_double2_to_fp##bits##x2, double, double2, bits, \
                      __VA_ARGS__)                                                                          \
  CUPOLA_TINY_ENCODER(__nv_cvt_halfraw_to_fp##bits, __nv_cvt_halfraw2_to_fp##bits##x2, __half_raw,          \
                      __half2_raw, bits, __VA_ARGS__)                                                       \
  CUPOLA_TINY_ENCODER(__nv_cvt_bfloat16raw_to_fp##bits, __nv_cvt_bfloat16raw2_to_fp##bits##x2,              \
                      __nv_bfloat16_raw, __nv_bfloat162_raw, bits, __VA_ARGS__)                             \
  CUPOLA_BUILTIN __half_raw __nv_cvt_fp##bits##_to_halfraw(__nv_fp##bits##_storage_t x,                     \
                                                           __nv_fp##bits##_interpretation_t kind) {         \
    return __float2half(cupola_host::decode_element(cupola_host::format_of(kind), x, 0));                   \
  }                                                                                                         \
  CUPOLA_BUILTIN __half2_raw __nv_cvt_fp##bits##x2_to_halfraw2(__nv_fp##bits##x2_storage_t x,               \
                                                               __nv_fp##bits##_interpretation_t kind) {     \
    const cupola::FloatFormat format = cupola_host::format_of(kind);                                        \
    return __floats2half2_rn(cupola_host::decode_element(format, x, 0),                                     \
                             cupola_host::decode_element(format, x, 1));                                    \
  }
