// CUDA's vector types, with their sizes and alignments, for the system's C and C++ compilers.
#pragma once

// clang-format off
#ifdef __cplusplus
#define CUPOLA_MAKER(name, params, ...) constexpr name make_##name params { return {__VA_ARGS__}; }
#else
#define CUPOLA_MAKER(name, params, ...) static inline name make_##name params { return (name){__VA_ARGS__}; }
#endif

#define CUPOLA_VECTOR(name, T, alignment, params, ...)                             \
  typedef struct __attribute__((aligned(alignment))) name { T __VA_ARGS__; } name; \
  CUPOLA_MAKER(name, params, __VA_ARGS__)

#define CUPOLA_VECTOR4(name, T, alignment) CUPOLA_VECTOR(name, T, alignment, (T x, T y, T z, T w), x, y, z, w)

#define CUPOLA_VECTORS(name, T)                                  \
  CUPOLA_VECTOR(name##1, T, sizeof(T), (T x), x)                 \
  CUPOLA_VECTOR(name##2, T, 2 * sizeof(T), (T x, T y), x, y)     \
  CUPOLA_VECTOR(name##3, T, sizeof(T), (T x, T y, T z), x, y, z) \
  CUPOLA_VECTOR4(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16)

#define CUPOLA_WIDE_VECTORS(name, T) \
  CUPOLA_VECTORS(name, T)            \
  CUPOLA_VECTOR4(name##4_16a, T, 16) \
  CUPOLA_VECTOR4(name##4_32a, T, 32)
// clang-format on

CUPOLA_VECTORS(char, signed char)
CUPOLA_VECTORS(uchar, unsigned char)
CUPOLA_VECTORS(short, short)
CUPOLA_VECTORS(ushort, unsigned short)
CUPOLA_VECTORS(int, int)
CUPOLA_VECTORS(uint, unsigned)
CUPOLA_VECTORS(float, float)
CUPOLA_WIDE_VECTORS(long, long)
CUPOLA_WIDE_VECTORS(ulong, unsigned long)
CUPOLA_WIDE_VECTORS(longlong, long long)
CUPOLA_WIDE_VECTORS(ulonglong, unsigned long long)
CUPOLA_WIDE_VECTORS(double, double)

#undef CUPOLA_MAKER
#undef CUPOLA_VECTOR
#undef CUPOLA_VECTOR4
#undef CUPOLA_VECTORS
#undef CUPOLA_WIDE_VECTORS

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
#endif
} dim3;
