// A radix-2 FFT in shared memory: one block for each signal, and one thread for each butterfly.
#define _USE_MATH_DEFINES
#include <cmath>

typedef float2 Complex;

static __device__ inline Complex times(Complex a, Complex b) {
  return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

__global__ void fft(Complex* signals, int n) {
  extern __shared__ Complex s[];
  Complex* signal = signals + blockIdx.x * n;
  const int bits = (int)std::round(std::log2(float(n)));
  for (int i = threadIdx.x; i < n; i += blockDim.x) s[__brev(i) >> (32 - bits)] = signal[i];

  for (int half = 1; half < n; half *= 2) {
    __syncthreads();
    const int k = threadIdx.x % half, even = (threadIdx.x - k) * 2 + k;
    Complex twiddle;
    sincosf(-M_PI * k / half, &twiddle.y, &twiddle.x);
    const Complex a = s[even], b = times(s[even + half], twiddle);
    s[even] = make_float2(a.x + b.x, a.y + b.y);
    s[even + half] = make_float2(a.x - b.x, a.y - b.y);
  }
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) signal[i] = s[i];
}
