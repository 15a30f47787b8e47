// The functions for float and for double are built in, on both back ends. This adds the rest.
#pragma once

#include <cupola/std/non_finite.h>
#include <cupola/std/promotions.h>
#include <cupola/std/redefinitions.h>

typedef float float_t;
typedef double double_t;

// A source's own definition of one of these wins, as it does under nvcc.
#ifndef INFINITY
#define INFINITY _CUPOLA_INFINITY_F
#endif
#ifndef NAN
#define NAN _CUPOLA_QUIET_NAN_F
#endif
#ifndef M_PI
#define M_PI 3.141592653589793
#endif

#define HUGE_VALF _CUPOLA_INFINITY_F
#define HUGE_VAL _CUPOLA_INFINITY
#define MAXFLOAT 3.40282347e+38F

#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define FP_ILOGB0 (-2147483647 - 1)
#define FP_ILOGBNAN (-2147483647 - 1)

template <class _Tp>
int fpclassify(_Tp __x) {
  if (isnan(__x)) return FP_NAN;
  if (isinf(__x)) return FP_INFINITE;
  if (__x == 0) return FP_ZERO;
  return ilogb(__x) < (sizeof(_Tp) == sizeof(float) ? -126 : -1022) ? FP_SUBNORMAL : FP_NORMAL;
}

template <class _Tp>
bool isnormal(_Tp __x) {
  return fpclassify(__x) == FP_NORMAL;
}

// A device raises no floating-point exception, so the quiet comparisons are the plain ones.
template <class _Tp, class _Up>
bool isgreater(_Tp __x, _Up __y) {
  return __x > __y;
}
template <class _Tp, class _Up>
bool isgreaterequal(_Tp __x, _Up __y) {
  return __x >= __y;
}
template <class _Tp, class _Up>
bool isless(_Tp __x, _Up __y) {
  return __x < __y;
}
template <class _Tp, class _Up>
bool islessequal(_Tp __x, _Up __y) {
  return __x <= __y;
}
template <class _Tp, class _Up>
bool islessgreater(_Tp __x, _Up __y) {
  return __x < __y || __x > __y;
}
template <class _Tp, class _Up>
bool isunordered(_Tp __x, _Up __y) {
  return isnan(__x) || isnan(__y);
}

// Last, because a using-declaration takes only the overloads that precede it.
#include <cupola/std/math_names.h>
