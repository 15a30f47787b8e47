// The math functions are built in for float and for double. As the standard has it, a call with an integer or
// with mixed types, such as sqrt(n) or fmax(x, 0.0), is made in double.
#pragma once

#include <cupola/std/arithmetic.h>

namespace std {

template <class... _Args>
using _IfPromoted = enable_if_t<_All<is_arithmetic<_Args>::value...>::value &&
                                    !_All<is_same<_Args, float>::value...>::value &&
                                    !_All<is_same<_Args, double>::value...>::value,
                                int>;

}  // namespace std

#define _CUPOLA_PROMOTE_1(__name)                 \
  template <class _Tp, std::_IfPromoted<_Tp> = 0> \
  auto __name(_Tp __x) {                          \
    return __name(static_cast<double>(__x));      \
  }
#define _CUPOLA_PROMOTE_2(__name)                                      \
  template <class _Tp, class _Up, std::_IfPromoted<_Tp, _Up> = 0>      \
  double __name(_Tp __x, _Up __y) {                                    \
    return __name(static_cast<double>(__x), static_cast<double>(__y)); \
  }

_CUPOLA_PROMOTE_1(acos)
_CUPOLA_PROMOTE_1(acosh)
_CUPOLA_PROMOTE_1(asin)
_CUPOLA_PROMOTE_1(asinh)
_CUPOLA_PROMOTE_1(atan)
_CUPOLA_PROMOTE_1(atanh)
_CUPOLA_PROMOTE_1(cbrt)
_CUPOLA_PROMOTE_1(ceil)
_CUPOLA_PROMOTE_1(cos)
_CUPOLA_PROMOTE_1(cosh)
_CUPOLA_PROMOTE_1(erf)
_CUPOLA_PROMOTE_1(erfc)
_CUPOLA_PROMOTE_1(exp)
_CUPOLA_PROMOTE_1(exp2)
_CUPOLA_PROMOTE_1(expm1)
_CUPOLA_PROMOTE_1(fabs)
_CUPOLA_PROMOTE_1(floor)
_CUPOLA_PROMOTE_1(ilogb)
_CUPOLA_PROMOTE_1(lgamma)
_CUPOLA_PROMOTE_1(llrint)
_CUPOLA_PROMOTE_1(llround)
_CUPOLA_PROMOTE_1(log)
_CUPOLA_PROMOTE_1(log10)
_CUPOLA_PROMOTE_1(log1p)
_CUPOLA_PROMOTE_1(log2)
_CUPOLA_PROMOTE_1(logb)
_CUPOLA_PROMOTE_1(lrint)
_CUPOLA_PROMOTE_1(lround)
_CUPOLA_PROMOTE_1(nearbyint)
_CUPOLA_PROMOTE_1(rint)
_CUPOLA_PROMOTE_1(round)
_CUPOLA_PROMOTE_1(sin)
_CUPOLA_PROMOTE_1(sinh)
_CUPOLA_PROMOTE_1(sqrt)
_CUPOLA_PROMOTE_1(tan)
_CUPOLA_PROMOTE_1(tanh)
_CUPOLA_PROMOTE_1(tgamma)
_CUPOLA_PROMOTE_1(trunc)
_CUPOLA_PROMOTE_1(isfinite)
_CUPOLA_PROMOTE_1(isinf)
_CUPOLA_PROMOTE_1(isnan)
_CUPOLA_PROMOTE_1(signbit)

_CUPOLA_PROMOTE_2(atan2)
_CUPOLA_PROMOTE_2(copysign)
_CUPOLA_PROMOTE_2(fdim)
_CUPOLA_PROMOTE_2(fmax)
_CUPOLA_PROMOTE_2(fmin)
_CUPOLA_PROMOTE_2(fmod)
_CUPOLA_PROMOTE_2(hypot)
_CUPOLA_PROMOTE_2(nextafter)
_CUPOLA_PROMOTE_2(pow)
_CUPOLA_PROMOTE_2(remainder)

#undef _CUPOLA_PROMOTE_1
#undef _CUPOLA_PROMOTE_2

template <class _Tp, class _Up, class _Vp, std::_IfPromoted<_Tp, _Up, _Vp> = 0>
double fma(_Tp __x, _Up __y, _Vp __z) {
  return fma(static_cast<double>(__x), static_cast<double>(__y), static_cast<double>(__z));
}

template <class _Tp, std::_IfPromoted<_Tp> = 0>
double ldexp(_Tp __x, int __exponent) {
  return ldexp(static_cast<double>(__x), __exponent);
}
