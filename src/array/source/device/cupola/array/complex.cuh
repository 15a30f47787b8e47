// The element operations on complex numbers. Branch cuts, signed zeros, infinities and NaNs follow C's Annex
// G, as the Array API standard does. The inverse functions use Kahan's formulas ("Branch Cuts for Complex
// Elementary Functions", 1987).
#pragma once

#include <cupola/array/reduce.cuh>
#include <cupola/complex.cuh>

// An unqualified call finds these by its argument. Here they hide the real functions, which are so called
// with `::`.
namespace cupola::numbers {

using array::is_finite;
using array::is_infinite;

#define CUPOLA_COMPLEX_FUNCTION \
  template <class T>            \
  CUPOLA_INLINE complex<T>

constexpr double kLogOf2 = 0.693147180559945309;
constexpr double kHalfPi = 1.57079632679489662;

template <class T>
CUPOLA_INLINE T not_a_number() {
  return array::bit_cast<float>(0x7fc00000U);
}

// Past this, 1 is lost beside a part's square.
template <class T>
CUPOLA_INLINE bool is_huge(complex<T> z) {
  return ::fmax(::fabs(z.re), ::fabs(z.im)) > T(sizeof(T) == 4 ? 0x1p14 : 0x1p28);
}

CUPOLA_COMPLEX_FUNCTION wrapping(complex<T> z) { return z; }
CUPOLA_COMPLEX_FUNCTION conjugate(complex<T> z) { return {z.re, -z.im}; }
CUPOLA_COMPLEX_FUNCTION swapped(complex<T> z) { return {z.im, z.re}; }
CUPOLA_COMPLEX_FUNCTION rint(complex<T> z) { return {::rint(z.re), ::rint(z.im)}; }

template <class T>
CUPOLA_INLINE T real_part(complex<T> z) {
  return z.re;
}

template <class T>
CUPOLA_INLINE T imaginary_part(complex<T> z) {
  return z.im;
}

template <class T>
CUPOLA_INLINE T magnitude(complex<T> z) {
  return ::hypot(z.re, z.im);
}

template <class T>
CUPOLA_INLINE bool is_finite(complex<T> z) {
  return is_finite(z.re) && is_finite(z.im);
}

template <class T>
CUPOLA_INLINE bool is_infinite(complex<T> z) {
  return is_infinite(z.re) || is_infinite(z.im);
}

CUPOLA_COMPLEX_FUNCTION direction(complex<T> z) {
  if (z != z) return {not_a_number<T>(), not_a_number<T>()};
  if (z == T(0)) return T(0);
  if (is_infinite(z.re) != is_infinite(z.im))
    return is_infinite(z.re) ? complex<T>(::copysign(T(1), z.re)) : complex<T>(0, ::copysign(T(1), z.im));
  z = z / ::fmax(::fabs(z.re), ::fabs(z.im));
  return z / magnitude(z);
}

CUPOLA_COMPLEX_FUNCTION sqrt(complex<T> z) {
  if (is_infinite(z.im)) return {::fabs(z.im), z.im};
  if (is_infinite(z.re)) {
    const T zero = z.im - z.im;  // or NaN
    return z.re > 0 ? complex<T>(z.re, ::copysign(zero, z.im)) : complex<T>(zero, ::copysign(z.re, z.im));
  }
  if (z == T(0)) return {0, z.im};
  // The scale keeps the sum from overflowing, and subnormal parts from losing their digits.
  const T root_of_scale = ::fmax(::fabs(z.re), ::fabs(z.im)) < T(0x1p-100) ? T(0x1p30) : T(0.5);
  const T scale = root_of_scale * root_of_scale;
  const T larger = ::sqrt((::fabs(z.re * scale) + ::hypot(z.re * scale, z.im * scale)) / 2) / root_of_scale;
  const T smaller = ::fabs(z.im) / (2 * larger);
  return z.re >= 0 ? complex<T>(larger, ::copysign(smaller, z.im))
                   : complex<T>(smaller, ::copysign(larger, z.im));
}

// e^exponent * z, which may be finite where the first factor is not.
CUPOLA_COMPLEX_FUNCTION times_exp(complex<T> z, T exponent) {
  const bool is_large = exponent > 80;
  const T first = ::exp(is_large ? exponent / 2 : exponent);
  const T second = is_large ? first : 1;
  return {z.re * first * second, z.im * first * second};
}

CUPOLA_COMPLEX_FUNCTION exp(complex<T> z) {
  if (z.im == 0) return {::exp(z.re), z.im};
  if (is_infinite(z.re) && !is_finite(z.im)) return z.re < 0 ? complex<T>(0) : complex<T>(z.re, z.im - z.im);
  return times_exp(complex<T>(::cos(z.im), ::sin(z.im)), z.re);
}

CUPOLA_COMPLEX_FUNCTION expm1(complex<T> z) {
  if (!(::fabs(z.re) < 1)) return exp(z) - T(1);
  const T half_sine = ::sin(z.im / 2);
  return {::expm1(z.re + 0) * ::cos(z.im) - 2 * half_sine * half_sine, ::exp(z.re) * ::sin(z.im)};
}

template <class T>
CUPOLA_INLINE T log_of_size(complex<T> z) {
  const T larger = ::fmax(::fabs(z.re), ::fabs(z.im));
  const T smaller = ::fmin(::fabs(z.re), ::fabs(z.im));
  if (larger > T(0.5) && larger < 2 && z == z)
    return ::log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2;
  const int shift = larger > T(0x1p100) ? -1 : larger < T(0x1p-100) ? 60 : 0;
  return ::log(::hypot(::ldexp(z.re, shift), ::ldexp(z.im, shift))) - shift * T(kLogOf2);
}

CUPOLA_COMPLEX_FUNCTION log(complex<T> z) { return {log_of_size(z), ::atan2(z.im, z.re)}; }
CUPOLA_COMPLEX_FUNCTION log2(complex<T> z) { return log(z) / T(kLogOf2); }
CUPOLA_COMPLEX_FUNCTION log10(complex<T> z) { return log(z) / T(2.30258509299404568); }

CUPOLA_COMPLEX_FUNCTION log1p(complex<T> z) {
  if (!(magnitude(z) < T(0.5))) return log(complex<T>(1 + z.re, z.im));
  return {::log1p(z.re * (2 + z.re) + z.im * z.im) / 2, ::atan2(z.im, 1 + z.re)};
}

CUPOLA_COMPLEX_FUNCTION sinh(complex<T> z) {
  if (z.im == 0) return {::sinh(z.re), z.im};
  if (!is_finite(z.im) && (z.re == 0 || is_infinite(z.re))) return {z.re, z.im - z.im};
  if (::fabs(z.re) > 40)
    return times_exp(complex<T>(::copysign(T(0.5), z.re) * ::cos(z.im), ::sin(z.im) / 2), ::fabs(z.re));
  return {::sinh(z.re) * ::cos(z.im), ::cosh(z.re) * ::sin(z.im)};
}

CUPOLA_COMPLEX_FUNCTION cosh(complex<T> z) {
  if (z.im == 0) return {::cosh(z.re), ::copysign(T(0), z.re) * z.im};
  if (!is_finite(z.im) && z.re == 0) return {z.im - z.im, 0};
  if (!is_finite(z.im) && is_infinite(z.re)) return {::fabs(z.re), z.im - z.im};
  if (::fabs(z.re) > 40)
    return times_exp(complex<T>(::cos(z.im) / 2, ::copysign(T(0.5), z.re) * ::sin(z.im)), ::fabs(z.re));
  return {::cosh(z.re) * ::cos(z.im), ::sinh(z.re) * ::sin(z.im)};
}

CUPOLA_COMPLEX_FUNCTION tanh(complex<T> z) {
  if (z.im == 0) return {::tanh(z.re), z.im};
  if (::fabs(z.re) > 22 && (is_finite(z.im) || is_infinite(z.re))) {
    const T swing = is_finite(z.im) ? 4 * ::sin(z.im) * ::cos(z.im) : ::copysign(T(1), z.im);
    return {::copysign(T(1), z.re), swing * ::exp(-2 * ::fabs(z.re))};
  }
  if (z.re == 0) return {z.re, ::tan(z.im)};
  const T tangent = ::tan(z.im);
  const T sine = ::sinh(z.re);
  const T scaled = (1 + tangent * tangent) * sine;
  return complex<T>(scaled * ::sqrt(1 + sine * sine), tangent) / (1 + scaled * sine);
}

CUPOLA_COMPLEX_FUNCTION sin(complex<T> z) { return swapped(sinh(swapped(z))); }
CUPOLA_COMPLEX_FUNCTION cos(complex<T> z) { return cosh(complex<T>(-z.im, z.re)); }
CUPOLA_COMPLEX_FUNCTION tan(complex<T> z) { return swapped(tanh(swapped(z))); }

CUPOLA_COMPLEX_FUNCTION asin(complex<T> z) {
  if (is_huge(z)) return {::atan2(z.re, ::fabs(z.im)), ::copysign(log_of_size(z) + T(kLogOf2), z.im)};
  if (z.re == 0) return {z.re, ::asinh(z.im)};
  const complex<T> below = sqrt(complex<T>(1 - z.re, -z.im));
  const complex<T> above = sqrt(complex<T>(1 + z.re, z.im));
  return {::atan2(z.re, below.re * above.re - below.im * above.im),
          ::asinh(below.re * above.im - below.im * above.re)};
}

CUPOLA_COMPLEX_FUNCTION acos(complex<T> z) {
  if (is_huge(z)) return {::atan2(::fabs(z.im), z.re), -::copysign(log_of_size(z) + T(kLogOf2), z.im)};
  if (z.re == 0) return {T(kHalfPi), -::asinh(z.im)};
  const complex<T> below = sqrt(complex<T>(1 - z.re, -z.im));
  const complex<T> above = sqrt(complex<T>(1 + z.re, z.im));
  return {2 * ::atan2(below.re, above.re), ::asinh(above.re * below.im - above.im * below.re)};
}

CUPOLA_COMPLEX_FUNCTION asinh(complex<T> z) { return swapped(asin(swapped(z))); }

CUPOLA_COMPLEX_FUNCTION acosh(complex<T> z) {
  const complex<T> turned = acos(z);
  return {::fabs(turned.im), ::copysign(turned.re, z.im)};
}

CUPOLA_COMPLEX_FUNCTION atanh(complex<T> z) {
  if (is_huge(z)) {
    const T size = magnitude(z);
    return {
        is_infinite(size) ? ::copysign(T(0), z.re) : z.re / size / size,
        z.im != z.im ? z.im : ::copysign(T(kHalfPi), z.im) - (is_infinite(size) ? 0 : z.im / size / size)};
  }
  if (z.re == 0) return {z.re, ::atan(z.im)};
  const T across = ::fabs(z.re);
  const T gap = ::hypot(1 - across, z.im);
  const T growth = gap < T(0x1p-40) ? (T(kLogOf2) - ::log(gap)) / 2 : ::log1p(4 * across / gap / gap) / 4;
  return {::copysign(growth, z.re), ::atan2(2 * z.im, (1 - across) * (1 + across) - z.im * z.im) / 2};
}

CUPOLA_COMPLEX_FUNCTION atan(complex<T> z) { return swapped(atanh(swapped(z))); }

// As in NumPy, a small whole power is a product.
CUPOLA_COMPLEX_FUNCTION power(complex<T> base, complex<T> exponent) {
  if (exponent == T(0)) return T(1);
  if (base == T(0)) return exponent.re > 0 ? complex<T>(0) : complex<T>(not_a_number<T>(), not_a_number<T>());
  if (exponent.im != 0 || !(::fabs(exponent.re) < 100) || exponent.re != ::rint(exponent.re))
    return exp(exponent * log(base));
  int rest = static_cast<int>(::fabs(exponent.re));
  for (; rest % 2 == 0; rest /= 2) base *= base;
  complex<T> product = base;
  while ((rest /= 2) != 0) {
    base *= base;
    if (rest % 2 != 0) product *= base;
  }
  return exponent.re < 0 ? T(1) / product : product;
}

#undef CUPOLA_COMPLEX_FUNCTION

}  // namespace cupola::numbers

namespace cupola::array {

namespace math {
using numbers::exp;
using numbers::log;
using numbers::tanh;
}  // namespace math

template <class T>
struct Running<Sum<numbers::complex<T>>> {
  numbers::complex<T> total = T(0);
  Compensated<T> parts[2];

  CUPOLA_INLINE void add(numbers::complex<T> value) {
    parts[0].add(value.re);
    parts[1].add(value.im);
    total = {parts[0].total, parts[1].total};
  }
};

}  // namespace cupola::array
