// The functions that take their rounding mode as an argument.
#pragma once

#include <cupola/host/math/conversions.cuh>

enum cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };

namespace cupola_host {

constexpr Rounding rounding_of(cudaRoundMode mode) {
  return mode == cudaRoundZero     ? Rounding::rz
         : mode == cudaRoundPosInf ? Rounding::ru
         : mode == cudaRoundMinInf ? Rounding::rd
                                   : Rounding::rn;
}

}  // namespace cupola_host

CUPOLA_BUILTIN double fma(double x, double y, double z, cudaRoundMode mode) {
  return cupola_host::rounded(cupola_host::rounding_of(mode), cupola_host::Arithmetic::fma, x, y, z);
}

#define CUPOLA_ARITHMETIC(operation)                                                                       \
  CUPOLA_BUILTIN double d##operation(double x, double y, cudaRoundMode mode = cudaRoundNearest) {          \
    return cupola_host::rounded(cupola_host::rounding_of(mode), cupola_host::Arithmetic::operation, x, y); \
  }
CUPOLA_ARITHMETIC(add)
CUPOLA_ARITHMETIC(sub)
CUPOLA_ARITHMETIC(mul)
#undef CUPOLA_ARITHMETIC

#define CUPOLA_CONVERSIONS(word, Integer)                                                 \
  CUPOLA_BUILTIN Integer double2##word(double x, cudaRoundMode mode = cudaRoundZero) {    \
    return cupola_host::to_integer<Integer>(cupola_host::rounding_of(mode), x, sizeof x); \
  }                                                                                       \
  CUPOLA_BUILTIN double word##2double(Integer x, cudaRoundMode mode = cudaRoundNearest) { \
    return cupola_host::narrowed<double>(cupola_host::rounding_of(mode), x);              \
  }
CUPOLA_CONVERSIONS(int, int)
CUPOLA_CONVERSIONS(uint, unsigned)
CUPOLA_CONVERSIONS(ll, long long)
CUPOLA_CONVERSIONS(ull, unsigned long long)
#undef CUPOLA_CONVERSIONS

CUPOLA_BUILTIN double float2double(float x, cudaRoundMode = cudaRoundNearest) { return x; }
