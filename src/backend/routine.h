// What a device's own libraries can be asked for. A routine says what to compute, and has no addresses.
//
// To add one, give it a struct and a place in `Routine` here, a case in each back end that has the library,
// and a function that makes its node, as in array/graph/linalg.cpp. Queues, graphs, captures and the planner
// carry any routine.
#pragma once

#include <cupola/type.h>

#include <cstdint>
#include <optional>
#include <variant>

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

// Square matrices of f32 or f64, one after another, each in column-major order as LAPACK has them. Only their
// lower triangles are read.
struct SquareMatrices {
  cupola_type type;
  int64_t count;
  int64_t order;
};

// The outputs are an i32 status for each matrix, and the factors. Those have no meaning above the diagonal. A
// status is 0, or else the order of the first leading minor that is not positive.
struct Cholesky {
  static constexpr const char* kName = "potrf";
  SquareMatrices input;
};

// The outputs are an i32 status for each symmetric matrix, which is 0 if it converged; the eigenvectors, as
// columns; and the eigenvalues, in rising order.
struct Eigh {
  static constexpr const char* kName = "syevd";
  SquareMatrices input;
};

// A node of the graph calls one of these as it is. A Gemm is instead derived from a fused kernel, whose
// strides and epilogue it takes on.
using NodeRoutine = std::variant<Cholesky, Eigh>;
using Routine = std::variant<Gemm, Cholesky, Eigh>;

inline Routine to_routine(const NodeRoutine& routine) {
  return std::visit([](const auto& each) { return Routine(each); }, routine);
}

// For messages about a fault.
inline const char* name_of(const Routine& routine) {
  return std::visit([]<class Each>(const Each&) { return Each::kName; }, routine);
}

}  // namespace cupola::backend
