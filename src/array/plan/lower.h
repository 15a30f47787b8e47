// Fusing: one stored term, and all that can be computed on the way to it, become one kernel.
#pragma once

#include <map>

#include "array/graph/expression.h"
#include "array/plan/kernel.h"

namespace cupola::array {

// Thrown when a term cannot be fused, or should not be. The planner gives it a kernel of its own, and
// retries.
struct MustStore {
  size_t term;
};

struct Lowered {
  Kernel kernel;
  // What it costs to compute each term that was fused in, with all that it needs.
  std::map<size_t, int64_t> costs;
};

// The terms that are `stored` are read from memory, but for `root`.
Lowered lower(const Expression& expression, const std::vector<bool>& stored, size_t root);

}  // namespace cupola::array
