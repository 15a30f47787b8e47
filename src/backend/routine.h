// What a device's own libraries can be asked for. A routine says what to compute, and has no addresses.
//
// To add one, give it a struct and a place in `Routine` here, a case in each back end that has the library,
// and a function that makes its node, as in array/functions/factors.cpp. Queues, graphs, captures and the
// planner carry any routine.
#pragma once

#include <cupola/type.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

namespace cupola::backend {

// For a batch of row-major matrices, `alpha * (lhs @ rhs) + beta * addend`. The inputs are in that order, and
// the scalars are alpha and beta.
struct Gemm {
  static constexpr const char* kName = "cublasLtMatmul";

  struct Matrix {
    int64_t leading;  // elements from one stored row to the next
    int64_t batch_stride;
    bool transposed;  // its transpose is what is stored

    bool operator==(const Matrix&) const = default;
  };

  cupola_type type;
  int64_t batches, rows, columns, depth;
  Matrix lhs, rhs, out;
  // With a `leading` of 0 it is a bias: one row for all, whose beta is 1.
  std::optional<Matrix> addend;
  bool rectifies = false;  // negative results become 0
};

// Matrices of f32, f64, c64 or c128, one after another, each in column-major order as LAPACK has them.
//
// A factorization takes them as its first input. Its first output is an i32 status for each matrix, which is
// 0 for success, and its second a copy of the matrices that it has worked on in place.
struct Matrices {
  cupola_type type;
  int64_t count;
  int64_t rows;
  int64_t columns;

  int64_t diagonal() const { return std::min(rows, columns); }
  // NVIDIA's routines for many small matrices take lists of their addresses.
  bool are_many_and_small() const { return count >= 4 && count <= INT32_MAX && rows <= 128; }
};

// It reads the lower triangles, and leaves the factors there. A status is the order of the first leading
// minor that is not positive.
struct Cholesky {
  static constexpr const char* kName = "potrf";
  Matrices input;
};

// It leaves the factors, and its third output is the pivots, as i32 from 1. With `right_sides`, the second
// input has that many columns for each matrix, and the fourth output the solutions. A status is the place of
// a pivot that is 0.
struct Lu {
  static constexpr const char* kName = "getrf";
  Matrices input;
  int64_t right_sides;
};

// It leaves R in the upper triangles. The third output is the reflectors' scales, and the fourth Q.
struct Qr {
  static constexpr const char* kName = "geqrf";
  Matrices input;
  int64_t columns_of_q;  // 0 for none
};

// It reads the lower triangles, and may leave the eigenvectors as columns. The third output is the
// eigenvalues, in rising order.
struct Eigh {
  static constexpr const char* kName = "syevd";
  Matrices input;
  bool has_vectors;
};

// For complex matrices. The third output is the eigenvalues, and the fourth the eigenvectors as columns.
struct Eig {
  static constexpr const char* kName = "geev";
  Matrices input;
};

// For matrices with no more columns than rows. The next outputs are the singular values in falling order, U,
// and the conjugate transpose of V. Jacobi's method, which only a GPU has, gives V itself.
struct Svd {
  static constexpr const char* kName = "gesvd";
  Matrices input;
  int64_t columns_of_u;  // 0 for no vectors
  bool is_by_jacobi;

  // One call then takes all the matrices, and gives the whole of U.
  bool is_batched() const {
    return is_by_jacobi && input.count > 1 && input.count <= INT32_MAX && input.rows <= 32;
  }
};

// Unscaled Fourier transforms of `count` row-major arrays. A real array's transform has only the first
// n / 2 + 1 values along the last axis.
struct Fft {
  static constexpr const char* kName = "fft";
  enum class Kind : uint8_t {
    forward,
    inverse,
    from_real,
    to_real,  // which may overwrite its input
  };

  cupola_type type;  // c64 or c128
  Kind kind;
  int64_t count;
  std::vector<int64_t> sizes;  // of one to three axes
};

// The host has the next four in C++. For a GPU they become Cupola's own kernels: see array/source/routines.h.

// A stable sort of each line, in the order of types/device/cupola/sort_key.cuh. The output is the elements,
// or their positions as i64.
struct Sort {
  static constexpr const char* kName = "sort";
  cupola_type type;
  int64_t lines;
  int64_t length;
  bool is_descending;
  bool gives_positions;
};

// For each element of the second input, the i64 count of those in the sorted first that are smaller.
struct Search {
  static constexpr const char* kName = "search";
  cupola_type type;
  int64_t length;
  int64_t count;
  bool counts_equal;  // too
};

// For each chunk of a mask, the i64 count of its bytes that are not 0.
struct CountTrue {
  static constexpr const char* kName = "count_true";
  static constexpr int64_t kTile = 4096;
  int64_t length;
  int64_t chunk;  // a multiple of kTile

  int64_t chunks() const { return (length + chunk - 1) / chunk; }
};

// From a mask and its counts, the i64 positions where it is true. With an `element_size`, the elements of a
// third input at those positions.
struct Compact {
  static constexpr const char* kName = "compact";
  CountTrue mask;
  size_t element_size;
};

// A node of the graph calls one of these as it is. A Gemm is instead derived from a fused kernel, whose
// strides and epilogue it takes on.
using NodeRoutine = std::variant<Cholesky, Lu, Qr, Eigh, Eig, Svd, Fft, Sort, Search, CountTrue, Compact>;
using Routine = std::variant<Gemm, Cholesky, Lu, Qr, Eigh, Eig, Svd, Fft, Sort, Search, CountTrue, Compact>;

template <class Each>
concept Factorization = std::is_same_v<decltype(Each::input), Matrices>;

inline Routine to_routine(const NodeRoutine& routine) {
  return std::visit([](const auto& each) { return Routine(each); }, routine);
}

// For messages about a fault.
inline const char* name_of(const Routine& routine) {
  return std::visit([]<class Each>(const Each&) { return Each::kName; }, routine);
}

}  // namespace cupola::backend
