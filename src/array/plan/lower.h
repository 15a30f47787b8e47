// Fusing: some stored terms of one shape, and all that can be computed on the way to them, become one kernel.
//
// Lowering starts from the position that the kernel stores, as a sum of loop counters times strides, and asks
// each operand for its element there. A view only changes that sum. So in `(x * 2).T + 1`, the store at
// 3i + j asks the product for its element i + 4j, which becomes a load of x at i + 4j and a multiplication.
#pragma once

#include <map>

#include "array/graph/expression.h"
#include "array/plan/schedule.h"

namespace cupola::array {

// A box within the shape of the terms that a kernel stores.
struct Window {
  Dims start;
  Dims shape;

  static Window whole(const Dims& shape) { return {Dims::filled(shape.size(), 0), shape}; }
};

// Thrown when the window covers several parts of a concat. The planner cuts it, and lowers each piece.
struct MustSplit {
  size_t concat;
  size_t axis;
  std::vector<int64_t> sizes;  // of the pieces along `axis`
};

struct Lowered {
  FusedKernel kernel;
  int64_t cost = 0;  // of all its values
  // What it costs to compute each term that was fused in, with all that it needs.
  std::map<size_t, int64_t> costs;
};

// The terms that are `stored` are read from memory, but for the kernel's own `results`, which are in order.
// It throws MustStore or MustSplit where it cannot, or should not.
Lowered lower(const Expression& expression, const Target& target, const std::vector<bool>& stored,
              std::span<const size_t> results, const Window& window);

}  // namespace cupola::array
