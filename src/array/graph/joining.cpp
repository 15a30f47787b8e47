#include "array/graph/joining.h"

#include "base/error.h"

namespace cupola::array {

Operand concat_parts(std::string_view operation, std::span<const Operand> parts, int32_t axis) {
  if (parts.empty()) fail(CUPOLA_ERROR_INVALID_VALUE, operation, ": it needs at least one array");
  const size_t along = to_axis(operation, axis, parts[0].shape());
  std::vector<Type> types = {parts[0].type()};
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
    types.push_back(part.type());
  }

  const Type type = common_type(operation, types);
  std::vector<Operand> operands;
  std::vector<int64_t> ends;
  for (const Operand& part : parts) {
    if (part.layout.count() == 0) continue;
    operands.push_back(cast(part, type));
    ends.push_back((ends.empty() ? 0 : ends.back()) + part.shape()[along]);
  }
  return make_node(ops::Concat{along, std::move(ends)}, type, shape, operands);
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

std::optional<Operand> with_part_replaced(const NodePtr& old, const Layout& part, Operand value) {
  if (part.rank() == 0 || part.strides.back() != 1) return std::nullopt;
  // The box grows to the whole shape, an axis at a time.
  Layout box = part;
  for (size_t axis = part.rank(); axis-- > 0;) {
    const int64_t stride = part.strides[axis];
    const int64_t span = axis > 0 ? part.strides[axis - 1] : old->count();
    if (span <= 0 || span % stride != 0) return std::nullopt;
    const int64_t start = part.offset % span / stride;
    const int64_t end = start + part.shape[axis];
    if (end > span / stride) return std::nullopt;
    box.offset -= start * stride;
    box.shape[axis] = span / stride;
    if (box.shape[axis] == part.shape[axis]) continue;
    const std::array parts = {Operand{old, sliced(box, axis, 0, start)}, std::move(value),
                              Operand{old, sliced(box, axis, end, box.shape[axis] - end)}};
    value = concat_parts("assign", parts, static_cast<int32_t>(axis));
  }
  return value;
}

Operand with_ends(const Operand& operand, int32_t axis, const std::optional<Operand>& before,
                  const std::optional<Operand>& after) {
  Dims slice = operand.shape();
  slice[to_axis("diff", axis, slice)] = 1;
  std::vector<Operand> parts;
  for (const std::optional<Operand>& part : {before, std::optional(operand), after}) {
    if (part) parts.push_back(part->shape().empty() ? part->viewed(*broadcast(part->layout, slice)) : *part);
  }
  return concat_parts("diff", parts, axis);
}

}  // namespace cupola::array
