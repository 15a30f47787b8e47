// The fast-math intrinsics. They are as accurate here as the functions that they approximate.
#pragma once

#include <cupola/host/math/standard.cuh>

CUPOLA_BUILTIN float __sinf(float x) { return sinf(x); }
CUPOLA_BUILTIN float __cosf(float x) { return cosf(x); }
CUPOLA_BUILTIN float __tanf(float x) { return tanf(x); }
CUPOLA_BUILTIN float __tanhf(float x) { return tanhf(x); }
CUPOLA_BUILTIN void __sincosf(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
CUPOLA_BUILTIN float __expf(float x) { return expf(x); }
CUPOLA_BUILTIN float __exp10f(float x) { return exp10f(x); }
CUPOLA_BUILTIN float __logf(float x) { return logf(x); }
CUPOLA_BUILTIN float __log2f(float x) { return log2f(x); }
CUPOLA_BUILTIN float __log10f(float x) { return log10f(x); }

// A GPU goes by way of the logarithm, so a negative base gives NaN whatever the exponent.
CUPOLA_BUILTIN float __powf(float x, float y) { return x < 0 ? __builtin_nanf("") : powf(x, y); }

CUPOLA_BUILTIN float __fdividef(float x, float y) { return x / y; }
CUPOLA_BUILTIN float fdividef(float x, float y) { return x / y; }
CUPOLA_BUILTIN double fdivide(double x, double y) { return x / y; }

// NaN becomes 0.
CUPOLA_BUILTIN float __saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }
