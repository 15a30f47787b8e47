// One tile of a matrix product. `lhs(row, k)` and `rhs(k, column)` give the factors' elements, and
// `put(row, column, value)` takes the result's.
#pragma once

#include <cupola/array/math.cuh>

namespace cupola::array {

template <class Index>
struct Product {
  Index first_row, rows;
  Index first_column, columns;
  Index depth;
};

template <class T>
CUPOLA_INLINE T multiply_add(T a, T b, T total) {
#if !defined(__CUPOLA_HOST__) || defined(__FP_FAST_FMA)
  if constexpr (kIsReal<T>) return fma(a, b, total);
#endif
  return T(wrapping(a) * wrapping(b) + wrapping(total));
}

// 256 threads, each with 4 x 4 results.
template <class T, int Columns, int Rows, class Index, class Lhs, class Rhs, class Put>
CUPOLA_INLINE void multiply_in_block(Product<Index> product, Lhs lhs, Rhs rhs, Put put) {
  static_assert(Rows == 64 && Columns == 64);
  constexpr int kDepth = 16;
  __shared__ T left[kDepth][Rows + 4];
  __shared__ T right[kDepth][Columns];
  const int x = threadIdx.x % 16;
  const int y = threadIdx.x / 16;

  T totals[4][4] = {};
  for (Index start = 0; start < product.depth; start += kDepth) {
    CUPOLA_UNROLL
    for (int i = 0; i < 4; ++i) {
      const Index row = product.first_row + y + 16 * i;
      const Index column = product.first_column + x + 16 * i;
      left[x][y + 16 * i] = row < product.rows && start + x < product.depth ? lhs(row, start + x) : T(0);
      right[y][x + 16 * i] =
          column < product.columns && start + y < product.depth ? rhs(start + y, column) : T(0);
    }
    __syncthreads();
    CUPOLA_UNROLL
    for (int k = 0; k < kDepth; ++k) {
      CUPOLA_UNROLL
      for (int i = 0; i < 16; ++i)
        totals[i / 4][i % 4] =
            multiply_add(left[k][4 * y + i / 4], right[k][x + 16 * (i % 4)], totals[i / 4][i % 4]);
    }
    __syncthreads();
  }
  CUPOLA_UNROLL
  for (int i = 0; i < 16; ++i) {
    const Index row = product.first_row + 4 * y + i / 4;
    const Index column = product.first_column + x + 16 * (i % 4);
    if (row < product.rows && column < product.columns) put(row, column, totals[i / 4][i % 4]);
  }
}

// One thread, which reads each row of `rhs` once for all of its own rows.
template <class T, int Columns, int Rows, class Index, class Lhs, class Rhs, class Put>
CUPOLA_INLINE void multiply_alone(Product<Index> product, Lhs lhs, Rhs rhs, Put put) {
  const Index height = smaller<Index>(Rows, product.rows - product.first_row);
  const Index width = smaller<Index>(Columns, product.columns - product.first_column);
  T totals[Rows][Columns];
  T right[Columns];
  for (Index y = 0; y < height; ++y) {
    for (Index x = 0; x < width; ++x) totals[y][x] = T(0);
  }
  for (Index k = 0; k < product.depth; ++k) {
    for (Index x = 0; x < width; ++x) right[x] = rhs(k, product.first_column + x);
    for (Index y = 0; y < height; ++y) {
      const T left = lhs(product.first_row + y, k);
      for (Index x = 0; x < width; ++x) totals[y][x] = multiply_add(left, right[x], totals[y][x]);
    }
  }
  for (Index y = 0; y < height; ++y) {
    for (Index x = 0; x < width; ++x) put(product.first_row + y, product.first_column + x, totals[y][x]);
  }
}

}  // namespace cupola::array
