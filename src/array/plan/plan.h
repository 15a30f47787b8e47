// Decides which terms of an expression are stored, and which kernel stores each. It needs no device.
//
// It starts by fusing everything into the roots. Whatever cannot or should not be fused names a term, which
// is then stored too, and planning starts again. Stored terms of one shape that share a load or an operation
// get one kernel. So `v = v - sin(x); x = x + v` is one kernel with two stores, while a stored `y` and
// `y[::-1] + 1` take two, since a thread cannot read what its neighbour is still to store.
#pragma once

#include "array/graph/expression.h"
#include "array/plan/schedule.h"

namespace cupola::array {

struct PlannedKernel {
  FusedKernel kernel;
  Schedule schedule;
};

struct PlannedStep {
  std::vector<size_t> terms;  // that it evaluates
  // More than one where each covers the stretch of a single term that reads one part of a concat. None for
  // a Call.
  std::vector<PlannedKernel> kernels;
};

// In the order in which they run.
std::vector<PlannedStep> plan(const Expression& expression, const Target& target);

}  // namespace cupola::array
