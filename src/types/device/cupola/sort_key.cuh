// The order in which elements sort. The library and a GPU's kernels both compile this file.
#pragma once

#ifdef __CUDACC__
#define CUPOLA_SORT_KEY __host__ __device__ inline
#else
#define CUPOLA_SORT_KEY inline
#endif

namespace cupola {

// An element's bits, as an unsigned number that has the element's order. All NaNs come last, and the two
// zeros are equal. `sign` is 0 for an unsigned type, and `infinity` is 0 for any integer.
template <class Key>
CUPOLA_SORT_KEY Key sort_key(Key bits, Key sign, Key infinity) {
  if (infinity == 0) return bits ^ sign;
  const Key size = bits & (sign - 1);
  return size > infinity ? sign + (sign - 1) : (bits & sign) != 0 ? sign - size : sign + size;
}

}  // namespace cupola
