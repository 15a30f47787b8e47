// Enough to compile a kernel that uses tensor cores, which is then refused.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}
namespace experimental {
namespace precision {
struct u4;
struct s4;
struct b1;
}  // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
}  // namespace experimental

// clang-format off
template <class _Element> struct storage_of { using type = _Element; };
template <> struct storage_of<precision::tf32> { using type = float; };
template <> struct storage_of<experimental::precision::u4> { using type = unsigned; };
template <> struct storage_of<experimental::precision::s4> { using type = int; };
template <> struct storage_of<experimental::precision::b1> { using type = unsigned; };
// clang-format on

template <class _Use, int _Rows, int _Columns, int _Depth, class _Element, class _Layout = void>
struct fragment {
  using element_type = _Element;
  using storage_element_type = typename storage_of<_Element>::type;
  enum { num_elements = _Rows * _Columns / warpSize, num_storage_elements = num_elements };

  fragment() { CUPOLA_REFUSED("tensor cores (nvcuda::wmma)"); }

  storage_element_type x[num_elements];
};

#define CUPOLA_TENSOR_CORES(Result, name) CUPOLA_REFUSE_RETURNING(Result, name, "tensor cores (nvcuda::wmma)")
CUPOLA_TENSOR_CORES(void, fill_fragment)
CUPOLA_TENSOR_CORES(void, load_matrix_sync)
CUPOLA_TENSOR_CORES(void, store_matrix_sync)
CUPOLA_TENSOR_CORES(void, mma_sync)
CUPOLA_TENSOR_CORES(void, bmma_sync)
CUPOLA_TENSOR_CORES(float, __float_to_tf32)
#undef CUPOLA_TENSOR_CORES

}  // namespace wmma
}  // namespace nvcuda
