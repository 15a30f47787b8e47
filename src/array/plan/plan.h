#pragma once

#include "array/graph/expression.h"
#include "array/plan/schedule.h"

namespace cupola::array {

struct PlannedKernel {
  size_t term;  // that it evaluates
  Kernel kernel;
  Schedule schedule;
};

// The kernels that evaluate an expression's root, in the order in which they run. It needs no device.
std::vector<PlannedKernel> plan(const Expression& expression, const Target& target);

}  // namespace cupola::array
