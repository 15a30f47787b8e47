// Each block sorts one segment, padded to a power of two.
#include <limits>
#include <type_traits>

template <typename T>
constexpr T kLast =
    std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity() : std::numeric_limits<T>::max();

template <typename T>
__device__ inline void swap(T& a, T& b) {
  const T held = a;
  a = b;
  b = held;
}

template <typename T, int N>
__global__ void bitonic_sort(T* keys, int segment, int n) {
  static_assert(std::is_arithmetic<T>::value && (N & (N - 1)) == 0, "numbers, and a power of two");
  __shared__ T s[N];
  const int t = threadIdx.x, i = blockIdx.x * segment + t;
  const bool inside = t < segment && i < n;
  s[t] = inside ? keys[i] : kLast<T>;
  __syncthreads();

  for (int k = 2; k <= N; k <<= 1) {
    for (int j = k >> 1; j > 0; j >>= 1) {
      const int partner = t ^ j;
      if (partner > t && (s[t] > s[partner]) == ((t & k) == 0)) swap(s[t], s[partner]);
      __syncthreads();
    }
  }
  if (inside) keys[i] = s[t];
}

template __global__ void bitonic_sort<float, 256>(float*, int, int);
