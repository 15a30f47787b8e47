// The element operations that CUDA lacks, with NumPy's results.
#pragma once

#include <cupola/array/core.cuh>

#ifdef __CUPOLA_HOST__
#include <cupola/array/host_math.cuh>
#endif

namespace cupola::array {

namespace math {
#ifdef __CUPOLA_HOST__
CUPOLA_INLINE double exp(double x) { return ::exp(x); }
CUPOLA_INLINE double log(double x) { return ::log(x); }
CUPOLA_INLINE double tanh(double x) { return ::tanh(x); }
#else
using ::exp;
using ::log;
using ::tanh;
#endif
}  // namespace math

// An integer as an unsigned one of at least 32 bits, whose overflow is defined.
template <class T>
CUPOLA_INLINE auto wrapping(T value) {
  if constexpr (kIsReal<T>) {
    return value;
  } else {
    return static_cast<Bits<(sizeof(T) > 4 ? 8 : 4)>>(value);
  }
}

template <class T>
CUPOLA_INLINE bool is_negative(T value) {
  return value < T(0);
}

template <class T>
CUPOLA_INLINE bool is_finite(T value) {
  return wrapping(value) - wrapping(value) == 0;
}

template <class T>
CUPOLA_INLINE T magnitude(T value) {
  if constexpr (kIsReal<T>) {
    return fabs(value);
  } else {
    return is_negative(value) ? T(-wrapping(value)) : value;
  }
}

template <class T>
CUPOLA_INLINE bool is_infinite(T value) {
  return value == value && !is_finite(value);
}

template <class T>
CUPOLA_INLINE T direction(T value) {
  return value != value ? value : T((value > 0) - is_negative(value));
}

template <class T>
CUPOLA_INLINE T real_part(T value) {
  return value;
}

template <class T>
CUPOLA_INLINE T imaginary_part(T) {
  return T(0);
}

template <class T>
CUPOLA_INLINE T conjugate(T value) {
  return value;
}

// The lowest value has no absolute one in its own type.
template <class T>
CUPOLA_INLINE u64 unsigned_magnitude(T value) {
  return is_negative(value) ? -static_cast<u64>(value) : static_cast<u64>(value);
}

template <class T>
CUPOLA_INLINE int count_bits(T value) {
  return __popcll(unsigned_magnitude(value));
}

template <class T>
CUPOLA_INLINE T common_divisor(T a, T b) {
  u64 divisor = unsigned_magnitude(a);
  for (u64 rest = unsigned_magnitude(b); rest != 0;) {
    const u64 next = divisor % rest;
    divisor = rest;
    rest = next;
  }
  return T(divisor);
}

template <class T>
CUPOLA_INLINE T truncated_remainder(T a, T b) {
  if constexpr (kIsReal<T>) {
    return fmod(a, b);
  } else {
    return b == 0 || (is_negative(b) && b == T(-1)) ? T(0) : T(a % b);
  }
}

template <class T>
CUPOLA_INLINE T invert(T value) {
  return kIsSame<T, bool> ? T(!value) : T(~wrapping(value));
}

template <class T>
CUPOLA_INLINE bool shifts_all_out(T count) {
  return static_cast<u64>(count) >= 8 * sizeof(T);
}

// These two give NaN if either is.
template <class T>
CUPOLA_INLINE T least(T a, T b) {
  return (a < b) | (a != a) ? a : b;
}
template <class T>
CUPOLA_INLINE T greatest(T a, T b) {
  return (a > b) | (a != a) ? a : b;
}

#if __CUDA_ARCH__ >= 800 && !defined __CUPOLA_HOST__
CUPOLA_INLINE float least(float a, float b) {
  asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
CUPOLA_INLINE float greatest(float a, float b) {
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
#endif

template <class T>
CUPOLA_INLINE T floor_remainder(T a, T b) {
  T rest;
  if constexpr (kIsReal<T>) {
    rest = fmod(a, b);
    if (rest == 0) return copysign(T(0), b);
  } else {
    // The lowest value over -1 would trap.
    if (b == 0 || (is_negative(b) && b == T(-1))) return 0;
    rest = a % b;
  }
  return rest != 0 && is_negative(rest) != is_negative(b) ? T(rest + b) : rest;
}

template <class T>
CUPOLA_INLINE T floor_quotient(T a, T b) {
  if constexpr (kIsReal<T>) {
    if (b == 0) return a / b;
    // Flooring a / b itself would be wrong where that rounds up to a whole number.
    const T rest = fmod(a, b);
    const T quotient = (a - rest) / b - (rest != 0 && is_negative(rest) != is_negative(b) ? 1 : 0);
    if (quotient == 0) return copysign(T(0), a / b);
    const T below = floor(quotient);
    return quotient - below > T(0.5) ? below + 1 : below;
  } else {
    if (b == 0) return 0;
    if (is_negative(b) && b == T(-1)) return T(-wrapping(a));
    return T(a / b - (a % b != 0 && is_negative(a) != is_negative(b) ? 1 : 0));
  }
}

// An integer to a negative power is truncated, and so is 0 unless the base is 1 or -1.
template <class T>
CUPOLA_INLINE T power(T base, T exponent) {
  if constexpr (kIsReal<T>) {
    return pow(base, exponent);
  } else {
    if (is_negative(exponent)) return base == 1 || base == T(-1) ? ((exponent & 1) != 0 ? base : T(1)) : T(0);
    auto result = wrapping(T(1));
    for (auto factor = wrapping(base); exponent != 0; exponent >>= 1, factor *= factor) {
      if ((exponent & 1) != 0) result *= factor;
    }
    return T(result);
  }
}

}  // namespace cupola::array
