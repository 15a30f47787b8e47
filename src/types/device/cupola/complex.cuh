// What kernels get for c64 and c128. They are laid out as cuFloatComplex and cuDoubleComplex are.
#pragma once

namespace cupola {
// In a namespace of its own, so that its functions hide none of CUDA's.
namespace numbers {

template <class T>
struct alignas(2 * sizeof(T)) complex {
  T re, im;

  complex() = default;
  __device__ complex(T real, T imaginary = 0) : re(real), im(imaginary) {}
  template <class Other>
  __device__ explicit complex(complex<Other> other) : re(T(other.re)), im(T(other.im)) {}

  friend __device__ complex operator-(complex z) { return {-z.re, -z.im}; }
  friend __device__ complex operator+(complex a, complex b) { return {a.re + b.re, a.im + b.im}; }
  friend __device__ complex operator-(complex a, complex b) { return {a.re - b.re, a.im - b.im}; }
  friend __device__ complex operator*(complex a, complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  // Smith's method, which squares no part of the divisor, and so does not overflow on the way.
  friend __device__ complex operator/(complex a, complex b) {
    if (b.im == 0) return {a.re / b.re, a.im / b.re};
    if (fabs(b.re) < fabs(b.im)) {
      a = {a.im, -a.re};
      b = {b.im, -b.re};
    }
    const T ratio = b.im / b.re;
    const T divisor = b.re + b.im * ratio;
    return {(a.re + a.im * ratio) / divisor, (a.im - a.re * ratio) / divisor};
  }
  __device__ complex& operator+=(complex other) { return *this = *this + other; }
  __device__ complex& operator-=(complex other) { return *this = *this - other; }
  __device__ complex& operator*=(complex other) { return *this = *this * other; }
  __device__ complex& operator/=(complex other) { return *this = *this / other; }
  friend __device__ bool operator==(complex a, complex b) { return a.re == b.re && a.im == b.im; }
  friend __device__ bool operator!=(complex a, complex b) { return !(a == b); }
};

}  // namespace numbers

using c64 = numbers::complex<float>;
using c128 = numbers::complex<double>;

}  // namespace cupola
