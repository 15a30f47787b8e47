// nvcuda::wmma against plain loops. The numbers are small enough that every sum is exact.
#include <cuda_bf16.h>
#include <mma.h>

#include "check.cuh"

using namespace nvcuda::wmma;
namespace narrow = experimental::precision;

constexpr int kStride = 48;

__device__ int a_at(int row, int k) { return (row * 7 + k * 3 + row * k + blockIdx.x) % 7; }
__device__ int b_at(int k, int column) { return (k * 5 + column * 2 + k / 4 * column) % 5; }

// For the block's first warp. A and the sums are in one order, and B is in the other.
template <int M, int N, int K, class T, class Stored, class Sum, bool AreRowMajor, class OrderA, class OrderB>
__device__ bool multiplies() {
  __shared__ __align__(32) unsigned char memory[3][32 * kStride * sizeof(double) / (sizeof(Sum) < 8 ? 2 : 4)];
  Stored* const a = reinterpret_cast<Stored*>(memory[0]);
  Stored* const b = reinterpret_cast<Stored*>(memory[1]);
  Sum* const c = reinterpret_cast<Sum*>(memory[2]);
  const auto at = [](int row, int column) {
    return AreRowMajor ? row * kStride + column : column * kStride + row;
  };
  __syncwarp();
  for (int i = own_rank(); i < M * K; i += 32) a[at(i / K, i % K)] = Stored(float(a_at(i / K, i % K)));
  for (int i = own_rank(); i < N * K; i += 32) b[at(i / K, i % K)] = Stored(float(b_at(i % K, i / K)));
  for (int i = own_rank(); i < M * N; i += 32) c[at(i / N, i % N)] = Sum(float(i / N - 3 * (i % N)));
  __syncwarp();

  const layout_t layout = AreRowMajor ? mem_row_major : mem_col_major;
  fragment<matrix_a, M, N, K, T, OrderA> left;
  fragment<matrix_b, M, N, K, T, OrderB> right;
  fragment<accumulator, M, N, K, Sum> sums;
  load_matrix_sync(left, a, kStride);
  load_matrix_sync(right, b, kStride);
  load_matrix_sync(sums, c, kStride, layout);
  mma_sync(sums, left, right, sums);
  for (int i = 0; i < sums.num_elements; ++i) sums.x[i] = Sum(2 * float(sums.x[i]));
  store_matrix_sync(c, sums, kStride, layout);
  __syncwarp();

  bool is_right = true;
  for (int i = own_rank(); i < M * N; i += 32) {
    int sum = i / N - 3 * (i % N);
    for (int k = 0; k < K; ++k) sum += a_at(i / N, k) * b_at(k, i % N);
    is_right &= float(c[at(i / N, i % N)]) == 2 * sum;
  }
  return is_right;
}

#define BY_ROWS true, row_major, col_major
#define BY_COLUMNS false, col_major, row_major

__global__ void halves() {
  if (own_rank() >= 32) return;
  CHECK(multiplies<16, 16, 16, half, half, float, BY_ROWS>());
  CHECK(multiplies<32, 8, 16, half, half, half, BY_COLUMNS>());
}

__global__ void other_floats() {
  if (own_rank() >= 32) return;
  CHECK(multiplies<8, 32, 16, __nv_bfloat16, __nv_bfloat16, float, BY_ROWS>());
  CHECK(multiplies<16, 16, 8, precision::tf32, float, float, BY_COLUMNS>());
  CHECK(__float_to_tf32(1 + 0x1p-11f) == 1 + 0x1p-10f && __float_to_tf32(1 + 0x1p-12f) == 1);
}

__global__ void doubles_and_bytes() {
  if (own_rank() >= 32) return;
  CHECK(multiplies<8, 8, 4, double, double, double, BY_ROWS>());
  CHECK(multiplies<32, 8, 16, signed char, signed char, int, BY_ROWS>());
}

__global__ void narrow_integers() {
  if (own_rank() >= 32) return;
  fragment<accumulator, 8, 8, 32, int> sums;
  fragment<matrix_a, 8, 8, 32, narrow::s4, row_major> a;
  fragment<matrix_b, 8, 8, 32, narrow::s4, col_major> b;
  fill_fragment(a, -3);
  fill_fragment(b, 7);
  fill_fragment(sums, -0x7fffffff);
  mma_sync(sums, a, b, sums, true);
  CHECK(sums.x[0] == -0x7fffffff - 1 && a.num_elements == 8 && a.num_storage_elements == 1);
  fill_fragment(sums, 1);
  mma_sync(sums, a, b, sums);
  CHECK(sums.x[1] == 1 - 21 * 32);

  fragment<accumulator, 8, 8, 128, int> counts;
  fragment<matrix_a, 8, 8, 128, narrow::b1, row_major> ones;
  fragment<matrix_b, 8, 8, 128, narrow::b1, col_major> some;
  fill_fragment(ones, 1);
  some.x[0] = 0x700;
  fill_fragment(counts, 0);
  bmma_sync(counts, ones, some, counts, experimental::bmmaBitOpAND);
  CHECK(counts.x[0] == 4 * 3);
}
