// PTX's float instructions, conversions and comparisons. The approximate ones are as accurate as the C
// library.
#pragma once

#include <cupola/host/math/conversions.cuh>
#include <cupola/host/ptx/types.cuh>

namespace cupola_host {
namespace ptx {

constexpr Rounding rounding(Modifiers modifiers) {
  return modifiers & (dot_rz | dot_rzi)   ? Rounding::rz
         : modifiers & (dot_rm | dot_rmi) ? Rounding::rd
         : modifiers & (dot_rp | dot_rpi) ? Rounding::ru
                                          : Rounding::rn;
}

// An operand, as C++ can compute with it. `.ftz` turns a subnormal into a zero.
template <class T>
T operand(Modifiers, T value) {
  return value;
}
inline float operand(Modifiers modifiers, float value) {
  return modifiers & dot_ftz && __builtin_fabsf(value) < __FLT_MIN__ ? __builtin_copysignf(0, value) : value;
}
template <int Exponent, int Mantissa, int Count>
double operand(Modifiers modifiers, Narrow<Exponent, Mantissa, Count> value, int index = 0) {
  const unsigned exponent = value.bits >> (value.kBits * index + Mantissa) & ((1 << Exponent) - 1);
  return modifiers & dot_ftz && exponent == 0 ? __builtin_copysignf(0, value.at(index)) : value.at(index);
}

template <class Real>
Real limited(Modifiers modifiers, Real value) {
  if (modifiers & dot_sat) return value > 0 ? (value < 1 ? value : 1) : 0;
  return modifiers & dot_relu && value <= 0 ? 0 : value;
}

// A result of type T, from a value that may have more precision.
template <class T>
struct Result {
  template <class Number>
  static T of(Modifiers modifiers, Number exact) {
    const Rounding mode = rounding(modifiers);
    const T value =
        mode == Rounding::rn || __is_same(T, Number) ? static_cast<T>(exact) : narrowed<T>(mode, exact);
    const T result = limited(modifiers, operand(modifiers, value));
    return sizeof(T) == 4 && result != result ? from_bits<T>(0x7fffffff) : result;  // a GPU has one f32 NaN
  }
};

template <int Exponent, int Mantissa, int Count>
struct Result<Narrow<Exponent, Mantissa, Count>> {
  using T = Narrow<Exponent, Mantissa, Count>;

  template <class Number>
  static T of(Modifiers modifiers, Number exact) {
    constexpr unsigned kSign = cupola::minifloat::sign_bit(T::format());
    constexpr unsigned kLargest = cupola::minifloat::largest_code(T::format());
    const double value = limited<double>(modifiers, roundable(+exact));
    unsigned code = encode_rounded(T::format(), rounding(modifiers), value);
    if (modifiers & dot_satfinite && value == value && code % kSign > kLargest)
      code = (code & kSign) | kLargest;
    return from_bits<T>(code);
  }
};

template <class T, class Number>
T pair_of(Modifiers modifiers, Number low, Number high) {
  return from_bits<T>(Result<T>::of(modifiers, low).bits | u64{Result<T>::of(modifiers, high).bits}
                                                               << T::kBits);
}

template <class Operation, class Real, class... Rest>
Real apply(Modifiers modifiers, Real first, Rest... rest) {
  return Result<Real>::of(modifiers,
                          Operation::of(modifiers, operand(modifiers, first), operand(modifiers, rest)...));
}

// A double holds enough of a result that rounding it again is like rounding once.
template <class Operation, int Exponent, int Mantissa, int Count, class... Rest>
auto apply(Modifiers modifiers, Narrow<Exponent, Mantissa, Count> first, Rest... rest) {
  using T = decltype(first);
  u64 bits = 0;
  for (int i = 0; i < Count; ++i) {
    const T one = Result<T>::of(
        modifiers, Operation::of(modifiers, operand(modifiers, first, i), operand(modifiers, rest, i)...));
    bits |= u64{Result<T>::of(0, operand(modifiers, one)).bits} << T::kBits * i;
  }
  return from_bits<T>(bits);
}

#define CUPOLA_OPERATION(Name, result)                                                         \
  struct Name {                                                                                \
    template <class Real>                                                                      \
    static Real of(Modifiers modifiers, Real x, Real y = 0, Real z = 0) {                      \
      return static_cast<void>(modifiers), static_cast<void>(y), static_cast<void>(z), result; \
    }                                                                                          \
  };
#define CUPOLA_ROUNDED(Name, operation) \
  CUPOLA_OPERATION(Name, rounded(rounding(modifiers), Arithmetic::operation, x, y, z))

CUPOLA_ROUNDED(Add, add)
CUPOLA_ROUNDED(Subtract, sub)
CUPOLA_ROUNDED(Multiply, mul)
CUPOLA_ROUNDED(Divide, div)
CUPOLA_ROUNDED(Sqrt, sqrt)
CUPOLA_ROUNDED(Fma, fma)
CUPOLA_OPERATION(NarrowFma, roundable_fma(x, y, z))
CUPOLA_OPERATION(Rsqrt, 1 / __builtin_sqrt(x))
CUPOLA_OPERATION(Sin, __builtin_sinf(x))
CUPOLA_OPERATION(Cos, __builtin_cosf(x))
CUPOLA_OPERATION(Log2, __builtin_log2f(x))
CUPOLA_OPERATION(Exp2, __builtin_exp2f(x))
CUPOLA_OPERATION(Tanh, __builtin_tanhf(x))
CUPOLA_OPERATION(Negate, -x)
CUPOLA_OPERATION(Magnitude, __builtin_fabs(x))
CUPOLA_OPERATION(Min, (modifiers & dot_NaN && __builtin_isunordered(x, y) ? x + y : ::min(x, y)))
CUPOLA_OPERATION(Max, (modifiers & dot_NaN && __builtin_isunordered(x, y) ? x + y : ::max(x, y)))

#undef CUPOLA_ROUNDED
#undef CUPOLA_OPERATION

// In a conversion, `.ftz` is only for an f32.
template <class U>
auto converted_operand(Modifiers modifiers, U value) {
  return operand(sizeof(U) == 4 ? modifiers : 0, value);
}

template <class T, class U>
T real_to_integer(Modifiers modifiers, U value) {
  return to_integer<T>(rounding(modifiers), converted_operand(modifiers, value), sizeof(U));
}

template <class T, class U>
T integer_to_real(Modifiers modifiers, U value) {
  return Result<T>::of(modifiers, value);
}

template <class T, class U>
T real_to_real(Modifiers modifiers, U value) {
  auto exact = converted_operand(modifiers, value);
  if (modifiers & (dot_rni | dot_rzi | dot_rmi | dot_rpi)) exact = to_whole(rounding(modifiers), exact);
  return Result<T>::of(modifiers, exact);
}

// Ties go away from zero.
CUPOLA_BUILTIN tf32 nearest_tf32(float value) {
  constexpr u32 kDropped = 0x1fff;
  return (value != value ? 0x7fffffff : to_bits(value) + (kDropped + 1) / 2) & ~kDropped;
}

template <class T>
bool holds(Modifiers modifiers, T left, T right) {
  const auto a = operand(modifiers, left), b = operand(modifiers, right);
  constexpr Modifiers kEither = dot_ne | dot_neu | dot_num;
  constexpr Modifiers kOrLess = dot_le | dot_ls | dot_leu, kOrGreater = dot_ge | dot_hs | dot_geu;
  if (a < b) return modifiers & (dot_lt | dot_lo | dot_ltu | kOrLess | kEither);
  if (a > b) return modifiers & (dot_gt | dot_hi | dot_gtu | kOrGreater | kEither);
  if (a == b) return modifiers & (dot_eq | dot_equ | dot_num | kOrLess | kOrGreater);
  return modifiers & (dot_equ | dot_neu | dot_ltu | dot_leu | dot_gtu | dot_geu | dot_nan);
}

// The comparison and its opposite, each combined with `other`.
template <class T>
WithPredicate<bool> set_predicates(Modifiers modifiers, T left, T right, bool other = true) {
  const bool result = holds(modifiers, left, right);
  if (modifiers & dot_or) return {result || other, !result || other};
  if (modifiers & dot_xor) return {result != other, result == other};
  return {result && other, !result && other};
}

}  // namespace ptx
}  // namespace cupola_host
