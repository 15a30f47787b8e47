// The functions that CUDA shares with the C library, with NVRTC's overloads. The compiler knows most of them
// by name, and so folds and inlines them.
#pragma once

#include <cupola/host/math/conversions.cuh>

#ifndef CUPOLA_WHOLE_FILE

// Declares name(double), namef(float) and name(float). `params(Real)` is the parameter list.
#define CUPOLA_FROM_LIBM(name, params, args)       \
  extern "C" double name params(double) noexcept;  \
  extern "C" float name##f params(float) noexcept; \
  inline float name params(float) { return name##f args; }

#define CUPOLA_X(Real) (Real x)
#define CUPOLA_XY(Real) (Real x, Real y)
#define CUPOLA_XYZ(Real) (Real x, Real y, Real z)
#define CUPOLA_XN(Real) (Real x, int n)
#define CUPOLA_X_LONG(Real) (Real x, long n)
#define CUPOLA_X_EXPONENT(Real) (Real x, int* exponent)
#define CUPOLA_X_WHOLE(Real) (Real x, Real * whole)
#define CUPOLA_XY_QUOTIENT(Real) (Real x, Real y, int* quotient)
#define CUPOLA_UNARY(name) CUPOLA_FROM_LIBM(name, CUPOLA_X, (x))
#define CUPOLA_BINARY(name) CUPOLA_FROM_LIBM(name, CUPOLA_XY, (x, y))

// clang-format off
CUPOLA_UNARY(sin)   CUPOLA_UNARY(cos)   CUPOLA_UNARY(tan)
CUPOLA_UNARY(asin)  CUPOLA_UNARY(acos)  CUPOLA_UNARY(atan)  CUPOLA_BINARY(atan2)
CUPOLA_UNARY(sinh)  CUPOLA_UNARY(cosh)  CUPOLA_UNARY(tanh)
CUPOLA_UNARY(asinh) CUPOLA_UNARY(acosh) CUPOLA_UNARY(atanh)
CUPOLA_UNARY(exp)   CUPOLA_UNARY(exp2)  CUPOLA_UNARY(exp10) CUPOLA_UNARY(expm1)
CUPOLA_UNARY(log)   CUPOLA_UNARY(log2)  CUPOLA_UNARY(log10) CUPOLA_UNARY(log1p) CUPOLA_UNARY(logb)
CUPOLA_UNARY(sqrt)  CUPOLA_UNARY(cbrt)  CUPOLA_BINARY(pow)  CUPOLA_BINARY(hypot)
CUPOLA_UNARY(ceil)  CUPOLA_UNARY(floor) CUPOLA_UNARY(trunc) CUPOLA_UNARY(round)
CUPOLA_UNARY(rint)  CUPOLA_UNARY(nearbyint)
CUPOLA_UNARY(erf)   CUPOLA_UNARY(erfc)  CUPOLA_UNARY(tgamma)
CUPOLA_UNARY(j0)    CUPOLA_UNARY(j1)    CUPOLA_UNARY(y0)    CUPOLA_UNARY(y1)
CUPOLA_UNARY(fabs)  CUPOLA_BINARY(fdim) CUPOLA_BINARY(fmod) CUPOLA_BINARY(remainder)
CUPOLA_BINARY(copysign) CUPOLA_BINARY(nextafter)
CUPOLA_FROM_LIBM(fma, CUPOLA_XYZ, (x, y, z))
CUPOLA_FROM_LIBM(ldexp, CUPOLA_XN, (x, n))
CUPOLA_FROM_LIBM(scalbn, CUPOLA_XN, (x, n))
CUPOLA_FROM_LIBM(scalbln, CUPOLA_X_LONG, (x, n))
CUPOLA_FROM_LIBM(frexp, CUPOLA_X_EXPONENT, (x, exponent))
CUPOLA_FROM_LIBM(modf, CUPOLA_X_WHOLE, (x, whole))
CUPOLA_FROM_LIBM(remquo, CUPOLA_XY_QUOTIENT, (x, y, quotient))
#undef CUPOLA_BINARY
#undef CUPOLA_UNARY
#undef CUPOLA_XY_QUOTIENT
#undef CUPOLA_X_WHOLE
#undef CUPOLA_X_EXPONENT
#undef CUPOLA_X_LONG
#undef CUPOLA_XN
#undef CUPOLA_XYZ
#undef CUPOLA_XY
#undef CUPOLA_X
#undef CUPOLA_FROM_LIBM

extern "C" double nan(const char* tag) noexcept;
// clang-format on
extern "C" float nanf(const char* tag) noexcept;
extern "C" void sincos(double x, double* sine, double* cosine) noexcept;
extern "C" void sincosf(float x, float* sine, float* cosine) noexcept;

inline float pow(float x, int n) { return static_cast<float>(pow(double{x}, static_cast<double>(n))); }
inline double pow(double x, int n) { return pow(x, static_cast<double>(n)); }
inline double copysign(float x, double y) { return copysign(double{x}, y); }
inline double copysign(double x, float y) { return copysign(x, double{y}); }

#define CUPOLA_CLASSIFY(Real, is_nan, is_infinite, is_finite, has_sign) \
  inline int is_nan(Real x) { return __builtin_isnan(x); }              \
  inline int is_infinite(Real x) { return __builtin_isinf(x) != 0; }    \
  inline int is_finite(Real x) { return __builtin_isfinite(x); }        \
  inline int has_sign(Real x) { return __builtin_signbit(x) != 0; }
CUPOLA_CLASSIFY(float, isnan, isinf, isfinite, signbit)
CUPOLA_CLASSIFY(double, isnan, isinf, isfinite, signbit)
CUPOLA_CLASSIFY(float, __isnanf, __isinff, __finitef, __signbitf)
CUPOLA_CLASSIFY(double, __isnan, __isinf, __finite, __signbit)
#undef CUPOLA_CLASSIFY

#endif

inline void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }

inline double rsqrt(double x) { return 1 / sqrt(x); }
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline float rsqrt(float x) { return rsqrtf(x); }

namespace cupola_host {
// Plain lgamma writes to a global, from every thread.
double log_gamma(double x, int* sign) noexcept __asm__("lgamma_r");
// By their other names, since a module may define jn and yn itself.
double bessel_j(int n, double x) noexcept __asm__("jnf64");
double bessel_y(int n, double x) noexcept __asm__("ynf64");
}  // namespace cupola_host

// Where CUDA defines what C leaves open, or defines it otherwise.
#define CUPOLA_AS_CUDA_DEFINES(Real, suffix)                                                           \
  CUPOLA_REPLACES_LIBM long long llrint##suffix(Real x) noexcept { return __double2ll_rn(x); }         \
  CUPOLA_REPLACES_LIBM long long llround##suffix(Real x) noexcept { return __double2ll_rz(round(x)); } \
  CUPOLA_REPLACES_LIBM long lrint##suffix(Real x) noexcept { return __double2ll_rn(x); }               \
  CUPOLA_REPLACES_LIBM long lround##suffix(Real x) noexcept { return __double2ll_rz(round(x)); }       \
  CUPOLA_REPLACES_LIBM int ilogb##suffix(Real x) noexcept { return __double2int_rz(logb(x)); }         \
  CUPOLA_REPLACES_LIBM Real jn##suffix(int n, Real x) noexcept {                                       \
    return n < 0 ? __builtin_nan("") : cupola_host::bessel_j(n, x);                                    \
  }                                                                                                    \
  CUPOLA_REPLACES_LIBM Real yn##suffix(int n, Real x) noexcept {                                       \
    return n < 0 ? __builtin_nan("") : cupola_host::bessel_y(n, x);                                    \
  }                                                                                                    \
  CUPOLA_REPLACES_LIBM Real lgamma##suffix(Real x) noexcept {                                          \
    int sign;                                                                                          \
    return cupola_host::log_gamma(x, &sign);                                                           \
  }
#ifndef CUPOLA_HOST_CODE
CUPOLA_AS_CUDA_DEFINES(double, )
CUPOLA_AS_CUDA_DEFINES(float, f)
#endif
#ifndef CUPOLA_WHOLE_FILE
CUPOLA_AS_CUDA_DEFINES(float, )
#endif
#undef CUPOLA_AS_CUDA_DEFINES
