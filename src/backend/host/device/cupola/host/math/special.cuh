// The functions that CUDA has and the C library lacks. They work in long double, whose extra bits and range
// let plain formulas give a double that is right to the last place or so.
#pragma once

#include <cupola/host/math/standard.cuh>

namespace cupola_host {
namespace special {

using Wide = long double;
constexpr Wide kPi = 3.14159265358979323846264338327950288L;
constexpr Wide kRootPi = 1.77245385090551602729816748334114518L;
constexpr Wide kRootTwo = 1.41421356237309504880168872420969808L;

// The argument is reduced before it meets pi, so that the zeros are exact.
inline Wide sin_pi(double x) {
  const Wide turn = remainder(x, 2.0);
  const Wide folded = turn > 0.5 ? 1 - turn : turn < -0.5 ? -1 - turn : turn;
  return folded == 0 ? copysign(0.0, x) : __builtin_sinl(kPi * folded);
}
inline Wide cos_pi(double x) { return __builtin_sinl(kPi * (0.5L - fabs(remainder(x, 2.0)))); }

// The inverse of erf at `x`, by Newton's method. `tail` is 1 - |x|, which the caller may know more exactly.
inline Wide inverse_erf(Wide x, Wide tail) {
  if (tail == 0) return x * __builtin_inf();
  const bool is_central = tail > 0.5;
  Wide root = is_central ? __builtin_fabsl(x) * kRootPi / 2 : __builtin_sqrtl(-__builtin_logl(tail));
  for (int step = 0; step < 5; ++step) {
    // In the tail it follows log(erfc), which is nearly a parabola.
    const Wide rest = __builtin_erfcl(root);
    const Wide error =
        is_central ? __builtin_fabsl(x) - __builtin_erfl(root) : rest * __builtin_logl(rest / tail);
    root += error * __builtin_expl(root * root) * kRootPi / 2;
  }
  return __builtin_copysignl(root, x);
}
inline Wide inverse_erfc(Wide x) { return inverse_erf(1 - x, x < 1 ? x : 2 - x); }

inline Wide normal_cdf(Wide x) { return __builtin_erfcl(-x / kRootTwo) / 2; }
inline Wide inverse_normal_cdf(Wide x) { return 0 - kRootTwo * inverse_erfc(2 * x); }
inline Wide reciprocal_cube_root(Wide x) { return 1 / __builtin_cbrtl(x); }

inline Wide scaled_erfc(Wide x) {
  if (x < 26) return __builtin_expl(x * x) * __builtin_erfcl(x);
  Wide series = 1;  // the asymptotic one
  for (int odd = 19; odd > 0; odd -= 2) series = 1 - odd * series / (2 * x * x);
  return series / (x * kRootPi);
}

// Of order 0 or 1, by its power series. The terms have one sign, so nothing cancels.
inline Wide bessel_i(int order, Wide x) {
  Wide term = order == 0 ? 1 : x / 2;
  if (!(__builtin_fabsl(x) < 720)) return term * x * x * __builtin_inf();
  Wide sum = term;
  for (int k = 1; sum + term != sum; ++k) sum += term *= x * x / (4 * k * (k + order));
  return sum;
}

// As in hypot, an infinity outweighs a NaN.
template <class Real>
Wide length(int count, const Real* values) {
  Wide sum = 0;
  for (int i = 0; i < count; ++i) {
    if (__builtin_isinf(values[i])) return __builtin_inf();
    sum += Wide{values[i]} * values[i];
  }
  return __builtin_sqrtl(sum);
}
inline Wide length(double x, double y, double z = 0, double w = 0) {
  const double values[] = {x, y, z, w};
  return length(4, values);
}

}  // namespace special
}  // namespace cupola_host

#define CUPOLA_SPECIAL(name, helper)                                    \
  inline double name(double x) { return cupola_host::special::helper; } \
  inline float name##f(float x) { return name(double{x}); }             \
  inline float name(float x) { return name(double{x}); }
CUPOLA_SPECIAL(sinpi, sin_pi(x))
CUPOLA_SPECIAL(cospi, cos_pi(x))
CUPOLA_SPECIAL(rcbrt, reciprocal_cube_root(x))
CUPOLA_SPECIAL(erfinv, inverse_erf(x, 1.0L - fabs(x)))
CUPOLA_SPECIAL(erfcinv, inverse_erfc(x))
CUPOLA_SPECIAL(erfcx, scaled_erfc(x))
CUPOLA_SPECIAL(normcdf, normal_cdf(x))
CUPOLA_SPECIAL(normcdfinv, inverse_normal_cdf(x))
CUPOLA_SPECIAL(cyl_bessel_i0, bessel_i(0, x))
CUPOLA_SPECIAL(cyl_bessel_i1, bessel_i(1, x))
#undef CUPOLA_SPECIAL

#define CUPOLA_SINCOSPI(name, Real)                    \
  inline void name(Real x, Real* sine, Real* cosine) { \
    *sine = sinpi(x);                                  \
    *cosine = cospi(x);                                \
  }
CUPOLA_SINCOSPI(sincospi, double)
CUPOLA_SINCOSPI(sincospi, float)
CUPOLA_SINCOSPI(sincospif, float)
#undef CUPOLA_SINCOSPI

#define CUPOLA_LENGTH(Real, name, params, ...)                                  \
  inline Real name params { return cupola_host::special::length(__VA_ARGS__); } \
  inline Real r##name params { return 1 / cupola_host::special::length(__VA_ARGS__); }
#define CUPOLA_LENGTHS(Real, suffix)                                                            \
  inline Real rhypot##suffix(Real x, Real y) { return 1 / cupola_host::special::length(x, y); } \
  CUPOLA_LENGTH(Real, norm3d##suffix, (Real x, Real y, Real z), x, y, z)                        \
  CUPOLA_LENGTH(Real, norm4d##suffix, (Real x, Real y, Real z, Real w), x, y, z, w)             \
  CUPOLA_LENGTH(Real, norm##suffix, (int count, const Real* values), count, values)
CUPOLA_LENGTHS(double, )
CUPOLA_LENGTHS(float, f)
#undef CUPOLA_LENGTHS
#undef CUPOLA_LENGTH
