// What kernels get for an element type that C++ lacks. <cupola/types.cuh> names one for each.
#pragma once

#include <cupola/minifloat.cuh>

namespace cupola {

// A float that is stored narrow and computed as f32: an expression is rounded when it is assigned.
template <int ExponentBits, int MantissaBits, FloatSpecials Specials, class BitsType>
struct narrow_float {
  BitsType bits;

  narrow_float() = default;
  __device__ narrow_float(float value) : bits(encode(value)) {}
  __device__ narrow_float(double value) : bits(static_cast<BitsType>(minifloat::encode(format(), value))) {}
  __device__ narrow_float(int value) : narrow_float(static_cast<double>(value)) {}
  __device__ narrow_float(unsigned value) : narrow_float(static_cast<double>(value)) {}
  __device__ narrow_float(long value) : narrow_float(static_cast<long long>(value)) {}
  __device__ narrow_float(unsigned long value) : narrow_float(static_cast<unsigned long long>(value)) {}
  __device__ narrow_float(long long value) : narrow_float(minifloat::widen(value)) {}
  __device__ narrow_float(unsigned long long value) : narrow_float(minifloat::widen(value)) {}

  __device__ operator float() const { return decode(bits); }

  __device__ narrow_float& operator+=(float other) { return *this = *this + other; }
  __device__ narrow_float& operator-=(float other) { return *this = *this - other; }
  __device__ narrow_float& operator*=(float other) { return *this = *this * other; }
  __device__ narrow_float& operator/=(float other) { return *this = *this / other; }

  __device__ static constexpr FloatFormat format() { return {ExponentBits, MantissaBits, Specials}; }

  __device__ static BitsType encode(float value) {
#if defined __CUDA_ARCH__ && !defined __CUPOLA_HOST__
    unsigned short code;
    if (ExponentBits == 5 && MantissaBits == 10) {
      asm("cvt.rn.f16.f32 %0, %1;" : "=h"(code) : "f"(value));
      return static_cast<BitsType>(code);
    }
#if __CUDA_ARCH__ >= 800
    if (ExponentBits == 8 && MantissaBits == 7) {
      asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(code) : "f"(value));
      return static_cast<BitsType>(code);
    }
#endif
#endif
    return static_cast<BitsType>(minifloat::encode(format(), value));
  }

  __device__ static float decode(BitsType code) {
#if defined __CUDA_ARCH__ && !defined __CUPOLA_HOST__
    if (ExponentBits == 5 && MantissaBits == 10) {
      float value;
      asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(static_cast<unsigned short>(code)));
      return value;
    }
#endif
    return minifloat::decode(format(), code);
  }
};

// Two 4-bit values in a byte, the first in the low bits.
template <class ValueType>
struct packed_pair {
  unsigned char bits;

  packed_pair() = default;
  __device__ packed_pair(ValueType first, ValueType second)
      : bits(static_cast<unsigned char>((first.bits & 15) | second.bits << 4)) {}

  __device__ ValueType operator[](int index) const {
    ValueType value;
    value.bits = bits >> (4 * index) & 15;
    return value;
  }
};

template <unsigned long ByteSize, unsigned long ByteAlignment>
struct alignas(ByteAlignment) opaque {
  unsigned char bytes[ByteSize];
};

// The 16-bit floats' atomic add.
template <int ExponentBits, int MantissaBits, FloatSpecials Specials>
__device__ float atomicAdd(narrow_float<ExponentBits, MantissaBits, Specials, unsigned short>* address,
                           float value) {
  using Narrow = narrow_float<ExponentBits, MantissaBits, Specials, unsigned short>;
  const unsigned short addend = Narrow::encode(value);
  unsigned short old;
#if defined __CUDA_ARCH__ && !defined __CUPOLA_HOST__
#if __CUDA_ARCH__ >= 700
  if (MantissaBits == 10) {
    asm volatile("atom.add.noftz.f16 %0, [%1], %2;" : "=h"(old) : "l"(address), "h"(addend) : "memory");
    return Narrow::decode(old);
  }
#endif
#if __CUDA_ARCH__ >= 900
  if (MantissaBits == 7) {
    asm volatile("atom.add.noftz.bf16 %0, [%1], %2;" : "=h"(old) : "l"(address), "h"(addend) : "memory");
    return Narrow::decode(old);
  }
#endif
#endif
  unsigned short seen = *static_cast<volatile unsigned short*>(&address->bits);
  do {
    old = seen;
    seen = ::atomicCAS(&address->bits, old, Narrow::encode(Narrow::decode(old) + Narrow::decode(addend)));
  } while (seen != old);
  return Narrow::decode(old);
}

}  // namespace cupola

// CUDA adds 64-bit integers only as unsigned ones. A template, so that a user's own overload wins.
template <class = void>
__device__ long long atomicAdd(long long* address, long long value) {
  using Unsigned = unsigned long long;
  return static_cast<long long>(
      atomicAdd(reinterpret_cast<Unsigned*>(address), static_cast<Unsigned>(value)));
}
