// What a device's own libraries can be asked for. A routine says what to compute, and has no addresses.
//
// To add one, give it a struct and a place in `Routine` here, and a case in a back end that has the library.
// Queues, graphs and captures carry any routine as a LibraryCall.
#pragma once

#include <cupola/type.h>

#include <cstdint>
#include <variant>

namespace cupola::backend {

// A batch of products of row-major matrices. Its inputs are the two factors, and its output is contiguous.
struct Gemm {
  static constexpr const char* kName = "cublasLtMatmul";

  struct Factor {
    int64_t leading;  // elements from one stored row to the next
    int64_t batch_stride;
    bool transposed;  // its transpose is what is stored
  };

  cupola_type type;
  int64_t batches, rows, columns, depth;
  Factor lhs, rhs;
};

using Routine = std::variant<Gemm>;

// For messages about a fault.
inline const char* name_of(const Routine& routine) {
  return std::visit([]<class Each>(const Each&) { return Each::kName; }, routine);
}

}  // namespace cupola::backend
