// The fast-math intrinsics. They are as accurate here as the functions that they approximate.
#pragma once

#include <cupola/host/math/standard.cuh>

inline float __sinf(float x) { return sinf(x); }
inline float __cosf(float x) { return cosf(x); }
inline float __tanf(float x) { return tanf(x); }
inline float __tanhf(float x) { return tanhf(x); }
inline void __sincosf(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
inline float __expf(float x) { return expf(x); }
inline float __exp10f(float x) { return exp10f(x); }
inline float __logf(float x) { return logf(x); }
inline float __log2f(float x) { return log2f(x); }
inline float __log10f(float x) { return log10f(x); }

// A GPU goes by way of the logarithm, so a negative base gives NaN whatever the exponent.
inline float __powf(float x, float y) { return x < 0 ? __builtin_nanf("") : powf(x, y); }

inline float __fdividef(float x, float y) { return x / y; }
inline float fdividef(float x, float y) { return x / y; }
inline double fdivide(double x, double y) { return x / y; }

// NaN becomes 0.
inline float __saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }
