#pragma once

#include "array/graph/elementwise.h"

namespace cupola::array {

Operand concat_parts(std::string_view operation, std::span<const Operand> parts, int32_t axis);
Operand stack(std::span<const Operand> parts, int32_t axis);

}  // namespace cupola::array
