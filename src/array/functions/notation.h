// Lets a formula over operands be written as one. A C++ number is an untyped constant, as a Python one is.
#pragma once

#include "array/graph/creation.h"
#include "array/graph/joining.h"
#include "array/graph/reductions.h"
#include "array/graph/views.h"
#include "base/error.h"

namespace cupola::array {

template <class T>
Input to_input(const T& value) {
  if constexpr (std::is_integral_v<T>) {
    return Number(static_cast<int64_t>(value));
  } else if constexpr (std::is_floating_point_v<T>) {
    return Number(double{value});
  } else {
    return value;
  }
}

Operand apply_listed(cupola_op op, std::initializer_list<Input> inputs);

template <class... Values>
Operand element(cupola_op op, const Values&... values) {
  return apply_listed(op, {to_input(values)...});
}

#define CUPOLA_NOTATION(name, op)                                          \
  template <class Lhs, class Rhs>                                          \
    requires(std::is_same_v<Lhs, Operand> || std::is_same_v<Rhs, Operand>) \
  Operand name(const Lhs& lhs, const Rhs& rhs) {                           \
    return element(op, lhs, rhs);                                          \
  }
CUPOLA_NOTATION(operator+, CUPOLA_OP_ADD)
CUPOLA_NOTATION(operator-, CUPOLA_OP_SUBTRACT)
CUPOLA_NOTATION(operator*, CUPOLA_OP_MULTIPLY)
CUPOLA_NOTATION(operator/, CUPOLA_OP_DIVIDE)
CUPOLA_NOTATION(operator%, CUPOLA_OP_REMAINDER)
CUPOLA_NOTATION(operator<, CUPOLA_OP_LESS)
CUPOLA_NOTATION(operator<=, CUPOLA_OP_LESS_EQUAL)
CUPOLA_NOTATION(operator>, CUPOLA_OP_GREATER)
CUPOLA_NOTATION(operator>=, CUPOLA_OP_GREATER_EQUAL)
CUPOLA_NOTATION(operator&, CUPOLA_OP_LOGICAL_AND)
CUPOLA_NOTATION(operator|, CUPOLA_OP_LOGICAL_OR)
CUPOLA_NOTATION(equal, CUPOLA_OP_EQUAL)
CUPOLA_NOTATION(unequal, CUPOLA_OP_NOT_EQUAL)
CUPOLA_NOTATION(quotient, CUPOLA_OP_FLOOR_DIVIDE)
CUPOLA_NOTATION(least, CUPOLA_OP_MINIMUM)
CUPOLA_NOTATION(greatest, CUPOLA_OP_MAXIMUM)
#undef CUPOLA_NOTATION

inline Operand operator!(const Operand& operand) { return element(CUPOLA_OP_LOGICAL_NOT, operand); }
inline Operand is_nan(const Operand& operand) { return element(CUPOLA_OP_ISNAN, operand); }
inline Operand size_of(const Operand& operand) { return element(CUPOLA_OP_ABS, operand); }
inline Operand as(cupola_type type, const Operand& operand) { return cast(operand, Type(type)); }
template <class IfTrue, class IfFalse>
Operand where(const Operand& condition, const IfTrue& if_true, const IfFalse& if_false) {
  return element(CUPOLA_OP_WHERE, condition, if_true, if_false);
}
template <class Value>
Operand filled(Type type, const Dims& shape, const Value& value) {
  return full("full", type, shape, to_input(value));
}
// Integers and bool become f64.
inline Operand as_inexact(const Operand& operand) {
  return is_inexact(operand.type()) ? operand : as(CUPOLA_F64, operand);
}

// Axes may be negative here, and must be in range.
inline int64_t size_along(const Operand& operand, int32_t axis) {
  return operand.shape()[to_axis("axis", axis, operand.shape())];
}
inline Operand flat(const Operand& operand) { return reshape(operand, {operand.layout.count()}); }
inline Operand transposed(const Operand& operand) { return operand.viewed(matrix_transpose(operand.layout)); }
inline Operand adjoint(const Operand& operand) { return conjugate(transposed(operand)); }
inline Operand stretched(const Operand& operand, const Dims& shape) {
  return operand.viewed(broadcast_to(operand.layout, shape.from(0)));
}
inline Operand with_axis(const Operand& operand, int32_t axis) {
  return operand.viewed(expand_dims(operand.layout, {&axis, 1}));
}
inline Operand moved(const Operand& operand, int32_t axis, int32_t place) {
  return operand.viewed(moveaxis(operand.layout, {&axis, 1}, {&place, 1}));
}
Operand slice(const Operand& operand, int32_t axis, int64_t start, int64_t count, int64_t step = 1);
// With that axis left out.
Operand slice_at(const Operand& operand, int32_t axis, int64_t position);
Operand joined(std::initializer_list<Operand> parts, int32_t axis);
Operand along(cupola_reduction reduction, const Operand& operand, int32_t axis, bool keepdims = false);
// For indices that are known to be in range.
Operand picked(const Operand& operand, int32_t axis, const Operand& indices);
// From each row of a matrix, the elements at its own row of indices.
Operand picked_in_rows(const Operand& rows, const Operand& indices);

Dims extended(std::span<const int64_t> sizes, std::initializer_list<int64_t> more);
void require_rank(std::string_view operation, const Operand& operand, size_t rank);
void require_real(std::string_view operation, const Operand& operand);
// The place of `given` among the names that an option takes.
size_t choose(std::string_view operation, std::string_view option, std::string_view given,
              std::initializer_list<std::string_view> names);

}  // namespace cupola::array
