// How a row of the table takes its operands and gives its result. Kernels and the test program both compile
// it.
#pragma once

#ifdef __CUDACC__
#define ON_EITHER __device__ inline
#else
#define ON_EITHER inline
#endif

// Each value is in the low bytes of its word.
struct Operands {
  unsigned long long x, y, z;
};

struct Result {
  unsigned long long values[2];  // the second is for pairs
  int bits;
  int mantissa_bits;  // 0 for an unsigned integer, and -1 for a signed one
};

template <class To, class From>
ON_EITHER To low_bytes(From from) {
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

template <class Integer>
ON_EITHER Result result_of(Integer x) {
  static_assert(!__is_class(Integer), "this type needs an overload");
  return {{static_cast<unsigned long long>(x), 0}, 8 * sizeof x, Integer(-1) < Integer(0) ? -1 : 0};
}
ON_EITHER Result result_of(Result x) { return x; }
ON_EITHER Result result_of(float x) { return {{low_bytes<unsigned>(x), 0}, 32, 23}; }
ON_EITHER Result result_of(double x) { return {{low_bytes<unsigned long long>(x), 0}, 64, 52}; }
#ifdef __CUDA_BF16_TYPES_EXIST__
ON_EITHER Result result_of(__half x) { return {{low_bytes<unsigned short>(x), 0}, 16, 10}; }
ON_EITHER Result result_of(__nv_bfloat16 x) { return {{low_bytes<unsigned short>(x), 0}, 16, 7}; }
#endif

template <class Value>
ON_EITHER Result both(Value x, Value y) {
  Result result = result_of(x);
  result.values[1] = result_of(y).values[0];
  return result;
}
template <class Pair>
ON_EITHER Result pair(Pair x) {
  return both(x.x, x.y);
}
template <class Quad>
ON_EITHER Result ends(Quad x) {
  return both(x.x, x.w);
}
