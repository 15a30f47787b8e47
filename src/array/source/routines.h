// The kernels that a routine's node has on a GPU. For a sort, a search or a selection they are all of its
// work. For a factorization of many small matrices, one comes before the library's call, and lists their
// addresses.
#pragma once

#include "array/graph/expression.h"
#include "array/plan/schedule.h"
#include "array/source/params.h"

namespace cupola::array {

struct RoutineKernel {
  std::string name;
  std::string text;
  uint32_t blocks;
  uint32_t threads;
  Params::Packed params;
};

struct RoutineKernels {
  std::vector<RoutineKernel> kernels;
  // They all share one scratch memory, whose start is zeroed before the first.
  size_t zeroed_bytes = 0;
  size_t scratch_bytes = 0;
};

// Whether a GPU needs no library for it.
bool has_own_kernels(const backend::NodeRoutine& routine);

RoutineKernels routine_kernels(const Expression& expression, size_t term, const Target& target);

}  // namespace cupola::array
