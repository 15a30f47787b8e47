// Enough for a source to include this and use it only under __CUDA_ARCH__.
#pragma once

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
namespace precision {
struct tf32;
}

template <class _Use, int _Rows, int _Columns, int _Depth, class _Element, class _Layout = void>
struct fragment {
  static_assert(_Rows < 0,
                "tensor cores (nvcuda::wmma) cannot run on the host; guard them with __CUDA_ARCH__");
};

}  // namespace wmma
}  // namespace nvcuda
