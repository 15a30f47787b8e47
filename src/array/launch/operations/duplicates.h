// Finds the indices of a `put` that name the same element, so that the last value stays on every device.
#pragma once

#include "array/graph/indexing.h"
#include "array/launch/session.h"

namespace cupola::array {

// For each index, the position of the last one that names its element. The memory that it takes is in step
// with the indices, however large the array is.
Operand last_of_each(Session& session, const Selection& selection, std::span<const Operand> indices);

}  // namespace cupola::array
