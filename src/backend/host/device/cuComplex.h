// CUDA's complex numbers, for the host.
#pragma once

#ifndef __CUPOLA_HOST__
#include <cuda_runtime.h>
#include <math.h>
#endif

using cuFloatComplex = float2;
using cuDoubleComplex = double2;
using cuComplex = cuFloatComplex;

// A division scales both operands first, so that the divisor's square does not overflow.
#define CUPOLA_COMPLEX(Type, Part, suffix)                                                               \
  inline Type make_##Type(Part x, Part y) { return {x, y}; }                                             \
  inline Part cuCreal##suffix(Type x) { return x.x; }                                                    \
  inline Part cuCimag##suffix(Type x) { return x.y; }                                                    \
  inline Part cuCabs##suffix(Type x) { return hypot(x.x, x.y); }                                         \
  inline Type cuConj##suffix(Type x) { return {x.x, -x.y}; }                                             \
  inline Type cuCadd##suffix(Type x, Type y) { return {x.x + y.x, x.y + y.y}; }                          \
  inline Type cuCsub##suffix(Type x, Type y) { return {x.x - y.x, x.y - y.y}; }                          \
  inline Type cuCmul##suffix(Type x, Type y) { return {x.x * y.x - x.y * y.y, x.x * y.y + x.y * y.x}; }  \
  inline Type cuCfma##suffix(Type x, Type y, Type z) { return cuCadd##suffix(cuCmul##suffix(x, y), z); } \
  inline Type cuCdiv##suffix(Type x, Type y) {                                                           \
    const Part magnitude = fabs(y.x) + fabs(y.y);                                                        \
    x = {x.x / magnitude, x.y / magnitude};                                                              \
    y = {y.x / magnitude, y.y / magnitude};                                                              \
    const Type product = cuCmul##suffix(x, cuConj##suffix(y));                                           \
    const Part squared = y.x * y.x + y.y * y.y;                                                          \
    return {product.x / squared, product.y / squared};                                                   \
  }
CUPOLA_COMPLEX(cuFloatComplex, float, f)
CUPOLA_COMPLEX(cuDoubleComplex, double, )
#undef CUPOLA_COMPLEX

inline cuComplex make_cuComplex(float x, float y) { return {x, y}; }
inline cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex x) { return {x.x, x.y}; }
inline cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex x) {
  return {static_cast<float>(x.x), static_cast<float>(x.y)};
}
