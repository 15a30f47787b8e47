// CUDA's vector types, with their sizes and alignments.
#pragma once

// clang-format off
#define CUPOLA_VECTOR4(name, T, alignment)          \
  struct alignas(alignment) name { T x, y, z, w; }; \
  inline name make_##name(T x, T y, T z, T w) { return {x, y, z, w}; }

#define CUPOLA_VECTORS(name, T)                                      \
  struct name##1 { T x; };                                           \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                 \
  struct name##3 { T x, y, z; };                                     \
  inline name##1 make_##name##1(T x) { return {x}; }                 \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }         \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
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

#undef CUPOLA_VECTOR4
#undef CUPOLA_VECTORS
#undef CUPOLA_WIDE_VECTORS

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};
