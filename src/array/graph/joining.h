#pragma once

#include "array/graph/elementwise.h"

namespace cupola::array {

Operand concat_parts(std::string_view operation, std::span<const Operand> parts, int32_t axis);
Operand stack(std::span<const Operand> parts, int32_t axis);
// The elements of `old`, but with `value` in those that `part` views. Nothing unless that is a box within
// some row-major shape.
std::optional<Operand> with_part_replaced(const NodePtr& old, const Layout& part, Operand value);
// For a difference that starts or ends with other values. One with no axes fills a slice of the array.
Operand with_ends(const Operand& operand, int32_t axis, const std::optional<Operand>& before,
                  const std::optional<Operand>& after);

}  // namespace cupola::array
