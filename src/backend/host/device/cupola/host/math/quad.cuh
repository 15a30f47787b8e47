// The quadruple-precision functions, which the host refuses.
#pragma once

#include <cupola/host/declare.cuh>

#define CUPOLA_QUAD(name) CUPOLA_REFUSE(__nv_fp128_##name, "__nv_fp128_" #name)
// clang-format off
CUPOLA_QUAD(add)    CUPOLA_QUAD(sub)    CUPOLA_QUAD(mul)    CUPOLA_QUAD(div)    CUPOLA_QUAD(fma)
CUPOLA_QUAD(sqrt)   CUPOLA_QUAD(fabs)   CUPOLA_QUAD(fdim)   CUPOLA_QUAD(fmax)   CUPOLA_QUAD(fmin)
CUPOLA_QUAD(fmod)   CUPOLA_QUAD(remainder) CUPOLA_QUAD(hypot)  CUPOLA_QUAD(pow)    CUPOLA_QUAD(exp)
CUPOLA_QUAD(exp2)   CUPOLA_QUAD(exp10)  CUPOLA_QUAD(expm1)  CUPOLA_QUAD(log)    CUPOLA_QUAD(log2)
CUPOLA_QUAD(log10)  CUPOLA_QUAD(log1p)  CUPOLA_QUAD(sin)    CUPOLA_QUAD(cos)    CUPOLA_QUAD(tan)
CUPOLA_QUAD(asin)   CUPOLA_QUAD(acos)   CUPOLA_QUAD(atan)   CUPOLA_QUAD(sinh)   CUPOLA_QUAD(cosh)
CUPOLA_QUAD(tanh)   CUPOLA_QUAD(asinh)  CUPOLA_QUAD(acosh)  CUPOLA_QUAD(atanh)  CUPOLA_QUAD(ceil)
CUPOLA_QUAD(floor)  CUPOLA_QUAD(trunc)  CUPOLA_QUAD(round)  CUPOLA_QUAD(rint)   CUPOLA_QUAD(copysign)
CUPOLA_QUAD(frexp)  CUPOLA_QUAD(ldexp)  CUPOLA_QUAD(ilogb)  CUPOLA_QUAD(modf)   CUPOLA_QUAD(isnan)
CUPOLA_QUAD(isunordered)
// clang-format on
#undef CUPOLA_QUAD
