#include "array/graph/joining.h"

#include "base/error.h"

namespace cupola::array {

Operand concat_parts(std::string_view operation, std::span<const Operand> parts, int32_t axis) {
  if (parts.empty()) fail(CUPOLA_ERROR_INVALID_VALUE, operation, ": it needs at least one array");
  const size_t along = to_axis(operation, axis, parts[0].shape());
  Type type = parts[0].type();
  Dims shape = parts[0].shape();
  for (const Operand& part : parts.subspan(1)) {
    Dims alike = part.shape();
    if (alike.size() == shape.size()) alike[along] = shape[along];
    if (alike != shape) {
      fail(CUPOLA_ERROR_INVALID_VALUE, operation, ": shapes ", to_string(parts[0].shape()), " and ",
           to_string(part.shape()), " differ outside axis ", along);
    }
    shape[along] += part.shape()[along];
    check_shape(operation, shape);
    type = common_type(operation, type, part.type());
  }

  std::vector<Operand> operands;
  for (const Operand& part : parts) {
    if (part.layout.count() > 0) operands.push_back(cast(part, type));
  }
  return make_node(ops::Concat{along}, type, shape, operands);
}

Operand stack(std::span<const Operand> parts, int32_t axis) {
  std::vector<Operand> widened_parts;
  for (const Operand& part : parts) {
    if (part.shape() != parts[0].shape()) {
      fail(CUPOLA_ERROR_INVALID_VALUE, "stack: shapes ", to_string(parts[0].shape()), " and ",
           to_string(part.shape()), " differ");
    }
    check_rank("stack", part.layout.rank() + 1);
    widened_parts.push_back(part.viewed(
        with_new_axis(part.layout, to_axis("stack", axis, part.shape(), part.layout.rank() + 1))));
  }
  return concat_parts("stack", widened_parts, axis);
}

}  // namespace cupola::array
