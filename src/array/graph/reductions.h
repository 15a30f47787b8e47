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

struct ScanOptions {
  int32_t axis;
  cupola_type type = CUPOLA_TYPE_NONE;
  bool include_initial = false;
};

Operand reduce(cupola_reduction reduction, const Operand& operand, const ReduceOptions& options);
Operand accumulate(cupola_reduction reduction, const Operand& operand, const ScanOptions& options);
Operand diff(const Operand& operand, int32_t axis);
Operand matmul(const Operand& lhs, const Operand& rhs);
Operand vecdot(const Operand& lhs, const Operand& rhs, int32_t axis);

}  // namespace cupola::array
