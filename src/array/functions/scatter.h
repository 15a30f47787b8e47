// Updates in which several indices may name one element. Their results are the same on each run.
#pragma once

#include "array/functions/functions.h"
#include "array/launch/operations/writes.h"

namespace cupola::array {

// For each of `count` bins, the sum of the values whose index it is. An index past the bins is left out. The
// indices are a vector, and so are the values.
Operand sums_in_bins(Invocation& invocation, const Operand& indices, const Operand& values, int64_t count);

// `op` is an addition, a subtraction, a minimum or a maximum. The indices are as for `put`.
void update_at(Invocation& invocation, cupola_op op, const Array& target, int32_t axis,
               std::span<const Operand> indices, const Input& value);

}  // namespace cupola::array
