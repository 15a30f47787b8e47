#include "array/functions/notation.h"

#include "array/graph/indexing.h"

namespace cupola::array {

Operand apply_listed(cupola_op op, std::initializer_list<Input> inputs) {
  std::vector<Input> copies = inputs;
  return array::apply(built_in_op(op), std::span(copies));
}

Operand slice(const Operand& operand, int32_t axis, int64_t start, int64_t count, int64_t step) {
  return operand.viewed(sliced(operand.layout, to_axis("axis", axis, operand.shape()), start, count, step));
}

Operand slice_at(const Operand& operand, int32_t axis, int64_t position) {
  return operand.viewed(
      without_axis(slice(operand, axis, position, 1).layout, to_axis("axis", axis, operand.shape())));
}

Operand joined(std::initializer_list<Operand> parts, int32_t axis) {
  return concat_parts("concat", parts, axis);
}

Operand along(cupola_reduction reduction, const Operand& operand, int32_t axis, bool keepdims) {
  return reduce(reduction, operand, {std::span(&axis, 1), keepdims});
}

Operand picked(const Operand& operand, int32_t axis, const Operand& indices) {
  return Selection("take", operand, axis, {&indices, 1}).unchecked().gather();
}

Operand picked_in_rows(const Operand& rows, const Operand& indices) {
  return Selection("take", rows, 0, std::array{positions({rows.shape()[0], 1}), indices})
      .unchecked()
      .gather();
}

Dims extended(std::span<const int64_t> sizes, std::initializer_list<int64_t> more) {
  check_rank("the result", sizes.size() + more.size());
  Dims shape(sizes);
  shape.append(more);
  check_shape("the result", shape);
  return shape;
}

void require_rank(std::string_view operation, const Operand& operand, size_t rank) {
  if (operand.layout.rank() != rank)
    fail(CUPOLA_ERROR_INVALID_VALUE, operation, ": expected ", rank, rank == 1 ? " axis" : " axes",
         ", but got shape ", to_string(operand.shape()));
}

void require_real(std::string_view operation, const Operand& operand) {
  require_arithmetic(operation, operand);
  if (operand.type().is_complex())
    fail(CUPOLA_ERROR_TYPE_MISMATCH, operation, ": cannot take ", describe(operand),
         ": it is not defined for complex numbers");
}

size_t choose(std::string_view operation, std::string_view option, std::string_view given,
              std::initializer_list<std::string_view> names) {
  const auto* found = std::ranges::find(names, given);
  if (found == names.end())
    fail(CUPOLA_ERROR_INVALID_VALUE, operation, ": ", option, " must be one of ", join(std::vector(names)),
         ", not ", quote(given));
  return static_cast<size_t>(found - names.begin());
}

}  // namespace cupola::array
