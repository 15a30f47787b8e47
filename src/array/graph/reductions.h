// Operations that combine the elements along axes.
#pragma once

#include "array/graph/elementwise.h"

namespace cupola::array {

struct ReduceOptions {
  AxisList axes;
  bool keepdims = false;
  cupola_type type = CUPOLA_TYPE_NONE;
  double correction = 0;
};

Operand reduce(cupola_reduction reduction, const Operand& operand, const ReduceOptions& options);
Operand cumulative_sum(const Operand& operand, int32_t axis, cupola_type type);
Operand diff(const Operand& operand, int32_t axis);
Operand matmul(const Operand& lhs, const Operand& rhs);

}  // namespace cupola::array
