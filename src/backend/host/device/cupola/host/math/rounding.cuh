// The four rounding modes that the suffixes _rn, _rz, _ru and _rd name.
#pragma once

#include <cupola/host/declare.cuh>

namespace cupola_host {

// The values are <fenv.h>'s.
#if defined(__x86_64__)
enum class Rounding { rn = 0, rz = 0xc00, ru = 0x800, rd = 0x400 };
#define CUPOLA_FLOAT_REGISTER "+x"
#elif defined(__aarch64__)
enum class Rounding { rn = 0, rz = 0xc00000, ru = 0x400000, rd = 0x800000 };
#define CUPOLA_FLOAT_REGISTER "+w"
#else
#error "the host back end runs on x86-64 and AArch64"
#endif

int set_rounding(Rounding mode) noexcept __asm__("fesetround");

// Hides where a value comes from, so that a multiply before it and an add after it are not fused.
template <class Real>
inline Real unfused(Real value) {
  __asm__("" : CUPOLA_FLOAT_REGISTER(value));
  return value;
}
#undef CUPOLA_FLOAT_REGISTER

enum class Arithmetic { add, sub, mul, div, sqrt, fma };

template <class Real>
inline Real compute(Arithmetic operation, Real x, Real y, Real z) {
  constexpr bool kSingle = sizeof(Real) == sizeof(float);
  switch (operation) {
    case Arithmetic::add: return unfused(x) + unfused(y);
    case Arithmetic::sub: return unfused(x) - unfused(y);
    case Arithmetic::mul: return unfused(x * y);
    case Arithmetic::div: return unfused(x / y);  // by a power of two, it may become a multiply
    case Arithmetic::sqrt: return kSingle ? __builtin_sqrtf(x) : __builtin_sqrt(x);
    default: return kSingle ? __builtin_fmaf(x, y, z) : __builtin_fma(x, y, z);
  }
}

// The compiler takes the mode for a constant. Volatile operands and results keep the work between the calls
// that change it.
template <class Real>
inline Real rounded(Rounding mode, Arithmetic operation, Real x, Real y = 0, Real z = 0) {
  if (mode == Rounding::rn) return compute(operation, x, y, z);
  const volatile Real operands[] = {x, y, z};
  set_rounding(mode);
  const volatile Real result = compute<Real>(operation, operands[0], operands[1], operands[2]);
  set_rounding(Rounding::rn);
  return result;
}

// A long double holds every double and every 64-bit integer.
template <class Real>
Real narrowed(Rounding mode, long double exact) {
  const volatile long double operand = exact;
  set_rounding(mode);
  const volatile Real result = static_cast<Real>(operand);
  set_rounding(Rounding::rn);
  return result;
}

}  // namespace cupola_host

// Expands `define(mode, ...)` for each mode.
#define CUPOLA_EACH_ROUNDING(define, ...) \
  define(rn, __VA_ARGS__) define(rz, __VA_ARGS__) define(ru, __VA_ARGS__) define(rd, __VA_ARGS__)
