// Every kernel in this folder takes no arguments and checks itself. The test then reads which lines' checks
// held and which failed.
#pragma once

constexpr int kMostLines = 512;
__device__ unsigned char held[kMostLines];
__device__ unsigned char failed[kMostLines];

#define CHECK(...) (((__VA_ARGS__) ? held : failed)[__LINE__] = 1)

template <class A, class B>
constexpr bool same_type = false;
template <class A>
constexpr bool same_type<A, A> = true;

template <class T>
__device__ bool same_bits(const T& a, const T& b) {
  for (unsigned i = 0; i < sizeof(T); ++i) {
    if (reinterpret_cast<const char*>(&a)[i] != reinterpret_cast<const char*>(&b)[i]) return false;
  }
  return true;
}

inline __device__ unsigned own_rank() { return threadIdx.y * blockDim.x + threadIdx.x; }
inline __device__ unsigned block_size() { return blockDim.x * blockDim.y; }
inline __device__ bool is_first_thread() { return blockIdx.x == 0 && own_rank() == 0; }
