#ifndef CUPOLA_CPP_ARRAY_MATH_HPP
#define CUPOLA_CPP_ARRAY_MATH_HPP

#include <cupola/cpp/array.hpp>

namespace cupola {
inline namespace cpp {

namespace internal {

// For what can be the operands of an operation, so that its name still finds the function for plain numbers.
template <class... Types>
using IfOperands = std::enable_if_t<(std::is_base_of_v<Array, Types> || ...) &&
                                    (std::is_convertible_v<const Types&, Operand> && ...)>;

template <class Function, class Op, size_t Count>
Array apply(Function function, Op op, const Operand (&operands)[Count]) {
  std::array<cupola_arg, Count> raw{};
  const Array* first = nullptr;
  for (size_t i = 0; i < Count; ++i) {
    raw[i] = operands[i].get();
    if (first == nullptr) first = operands[i].array();
  }
  return make_array(function, first->stream(), op, raw.data(), Count);
}

inline Array reduce(cupola_reduction reduction, const Array& array, const Axes& axes, bool keepdims,
                    cupola_type type = CUPOLA_TYPE_NONE, double correction = 0) {
  cupola_reduce_options options{};
  options.struct_size = sizeof options;
  options.axes = axes.data();
  options.axis_count = axes.size();
  options.keepdims = keepdims;
  options.type = type;
  options.correction = correction;
  return make_array(cupola_array_reduce, array.stream(), reduction, array.get(), &options);
}

}  // namespace internal

// Each operation of array_math.h has a function of its name. An operand is an Array or a number (Operand),
// and at least one is an Array.

#define CUPOLA_UNARY(name, op)                                                        \
  inline Array name(const Array& array) {                                             \
    return internal::make_array(cupola_array_unary, array.stream(), op, array.get()); \
  }

#define CUPOLA_BINARY(name, op)                                           \
  template <class Lhs, class Rhs, class = internal::IfOperands<Lhs, Rhs>> \
  Array name(const Lhs& lhs, const Rhs& rhs) {                            \
    return internal::apply(cupola_array_apply, op, {lhs, rhs});           \
  }

#define CUPOLA_ARITHMETIC(symbol, in_place, op) \
  CUPOLA_BINARY(operator symbol, op)            \
  inline void operator in_place(const Array& target, const Operand& operand) { target.update(op, operand); }

CUPOLA_UNARY(abs, CUPOLA_OP_ABS)
CUPOLA_UNARY(negative, CUPOLA_OP_NEGATIVE)
CUPOLA_UNARY(positive, CUPOLA_OP_POSITIVE)
CUPOLA_UNARY(sign, CUPOLA_OP_SIGN)
CUPOLA_UNARY(square, CUPOLA_OP_SQUARE)
CUPOLA_UNARY(sqrt, CUPOLA_OP_SQRT)
CUPOLA_UNARY(exp, CUPOLA_OP_EXP)
CUPOLA_UNARY(expm1, CUPOLA_OP_EXPM1)
CUPOLA_UNARY(log, CUPOLA_OP_LOG)
CUPOLA_UNARY(log1p, CUPOLA_OP_LOG1P)
CUPOLA_UNARY(log2, CUPOLA_OP_LOG2)
CUPOLA_UNARY(log10, CUPOLA_OP_LOG10)
CUPOLA_UNARY(floor, CUPOLA_OP_FLOOR)
CUPOLA_UNARY(ceil, CUPOLA_OP_CEIL)
CUPOLA_UNARY(round, CUPOLA_OP_ROUND)
CUPOLA_UNARY(trunc, CUPOLA_OP_TRUNC)
CUPOLA_UNARY(sin, CUPOLA_OP_SIN)
CUPOLA_UNARY(cos, CUPOLA_OP_COS)
CUPOLA_UNARY(tan, CUPOLA_OP_TAN)
CUPOLA_UNARY(asin, CUPOLA_OP_ASIN)
CUPOLA_UNARY(acos, CUPOLA_OP_ACOS)
CUPOLA_UNARY(atan, CUPOLA_OP_ATAN)
CUPOLA_UNARY(sinh, CUPOLA_OP_SINH)
CUPOLA_UNARY(cosh, CUPOLA_OP_COSH)
CUPOLA_UNARY(tanh, CUPOLA_OP_TANH)
CUPOLA_UNARY(asinh, CUPOLA_OP_ASINH)
CUPOLA_UNARY(acosh, CUPOLA_OP_ACOSH)
CUPOLA_UNARY(atanh, CUPOLA_OP_ATANH)
CUPOLA_UNARY(isnan, CUPOLA_OP_ISNAN)
CUPOLA_UNARY(isinf, CUPOLA_OP_ISINF)
CUPOLA_UNARY(isfinite, CUPOLA_OP_ISFINITE)
CUPOLA_UNARY(logical_not, CUPOLA_OP_LOGICAL_NOT)
CUPOLA_UNARY(bitwise_invert, CUPOLA_OP_BITWISE_INVERT)
CUPOLA_UNARY(signbit, CUPOLA_OP_SIGNBIT)
CUPOLA_UNARY(reciprocal, CUPOLA_OP_RECIPROCAL)

CUPOLA_BINARY(add, CUPOLA_OP_ADD)
CUPOLA_BINARY(subtract, CUPOLA_OP_SUBTRACT)
CUPOLA_BINARY(multiply, CUPOLA_OP_MULTIPLY)
CUPOLA_BINARY(divide, CUPOLA_OP_DIVIDE)
CUPOLA_BINARY(floor_divide, CUPOLA_OP_FLOOR_DIVIDE)
CUPOLA_BINARY(remainder, CUPOLA_OP_REMAINDER)
CUPOLA_BINARY(pow, CUPOLA_OP_POW)
CUPOLA_BINARY(log, CUPOLA_OP_LOG_BASE)
CUPOLA_BINARY(atan2, CUPOLA_OP_ATAN2)
CUPOLA_BINARY(minimum, CUPOLA_OP_MINIMUM)
CUPOLA_BINARY(maximum, CUPOLA_OP_MAXIMUM)
CUPOLA_BINARY(equal, CUPOLA_OP_EQUAL)
CUPOLA_BINARY(not_equal, CUPOLA_OP_NOT_EQUAL)
CUPOLA_BINARY(less, CUPOLA_OP_LESS)
CUPOLA_BINARY(less_equal, CUPOLA_OP_LESS_EQUAL)
CUPOLA_BINARY(greater, CUPOLA_OP_GREATER)
CUPOLA_BINARY(greater_equal, CUPOLA_OP_GREATER_EQUAL)
CUPOLA_BINARY(logical_and, CUPOLA_OP_LOGICAL_AND)
CUPOLA_BINARY(logical_or, CUPOLA_OP_LOGICAL_OR)
CUPOLA_BINARY(logical_xor, CUPOLA_OP_LOGICAL_XOR)
CUPOLA_BINARY(bitwise_and, CUPOLA_OP_BITWISE_AND)
CUPOLA_BINARY(bitwise_or, CUPOLA_OP_BITWISE_OR)
CUPOLA_BINARY(bitwise_xor, CUPOLA_OP_BITWISE_XOR)
CUPOLA_BINARY(bitwise_left_shift, CUPOLA_OP_BITWISE_LEFT_SHIFT)
CUPOLA_BINARY(bitwise_right_shift, CUPOLA_OP_BITWISE_RIGHT_SHIFT)
CUPOLA_BINARY(hypot, CUPOLA_OP_HYPOT)
CUPOLA_BINARY(copysign, CUPOLA_OP_COPYSIGN)
CUPOLA_BINARY(logaddexp, CUPOLA_OP_LOGADDEXP)

CUPOLA_UNARY(operator-, CUPOLA_OP_NEGATIVE)
CUPOLA_UNARY(operator+, CUPOLA_OP_POSITIVE)
CUPOLA_UNARY(operator!, CUPOLA_OP_LOGICAL_NOT)
CUPOLA_UNARY(operator~, CUPOLA_OP_BITWISE_INVERT)

// These give arrays of bool.
CUPOLA_BINARY(operator==, CUPOLA_OP_EQUAL)
CUPOLA_BINARY(operator!=, CUPOLA_OP_NOT_EQUAL)
CUPOLA_BINARY(operator<, CUPOLA_OP_LESS)
CUPOLA_BINARY(operator<=, CUPOLA_OP_LESS_EQUAL)
CUPOLA_BINARY(operator>, CUPOLA_OP_GREATER)
CUPOLA_BINARY(operator>=, CUPOLA_OP_GREATER_EQUAL)

// As in Python, `/` on integers gives floats, and `%` has the divisor's sign.
CUPOLA_ARITHMETIC(+, +=, CUPOLA_OP_ADD)
CUPOLA_ARITHMETIC(-, -=, CUPOLA_OP_SUBTRACT)
CUPOLA_ARITHMETIC(*, *=, CUPOLA_OP_MULTIPLY)
CUPOLA_ARITHMETIC(/, /=, CUPOLA_OP_DIVIDE)
CUPOLA_ARITHMETIC(%, %=, CUPOLA_OP_REMAINDER)
CUPOLA_ARITHMETIC(&, &=, CUPOLA_OP_BITWISE_AND)
CUPOLA_ARITHMETIC(|, |=, CUPOLA_OP_BITWISE_OR)
CUPOLA_ARITHMETIC(^, ^=, CUPOLA_OP_BITWISE_XOR)
CUPOLA_ARITHMETIC(<<, <<=, CUPOLA_OP_BITWISE_LEFT_SHIFT)
CUPOLA_ARITHMETIC(>>, >>=, CUPOLA_OP_BITWISE_RIGHT_SHIFT)

#undef CUPOLA_UNARY
#undef CUPOLA_BINARY
#undef CUPOLA_ARITHMETIC

inline Array where(const Array& condition, const Operand& if_true, const Operand& if_false) {
  return internal::apply(cupola_array_apply, CUPOLA_OP_WHERE, {condition, if_true, if_false});
}

inline Array clip(const Array& array, const Operand& lower, const Operand& upper) {
  return internal::apply(cupola_array_apply, CUPOLA_OP_CLIP, {array, lower, upper});
}

inline Array astype(const Array& array, cupola_type type) {
  return internal::derive_array(cupola_array_astype, array, type);
}

class CustomOp : public Handle<cupola_custom_op, cupola_custom_op_release> {
 public:
  using Handle::Handle;

  template <class... Operands, class = internal::IfOperands<Operands...>>
  Array operator()(const Operands&... operands) const {
    return internal::apply(cupola_array_apply_custom, get(), {operands...});
  }
};

// `body` is the CUDA body of a function of `n`.
inline CustomOp unary_op(const std::string& name, cupola_type input, cupola_type output,
                         const std::string& body) {
  return CustomOp(internal::get<cupola_custom_op>(cupola_custom_op_create, name.c_str(), size_t{1}, input,
                                                  output, body.c_str()));
}

// `body` is the CUDA body of a function of `lhs` and `rhs`.
inline CustomOp binary_op(const std::string& name, cupola_type input, cupola_type output,
                          const std::string& body) {
  return CustomOp(internal::get<cupola_custom_op>(cupola_custom_op_create, name.c_str(), size_t{2}, input,
                                                  output, body.c_str()));
}

inline Array sum(const Array& array, const Axes& axes = {}, bool keepdims = false,
                 cupola_type type = CUPOLA_TYPE_NONE) {
  return internal::reduce(CUPOLA_REDUCE_SUM, array, axes, keepdims, type);
}
inline Array prod(const Array& array, const Axes& axes = {}, bool keepdims = false,
                  cupola_type type = CUPOLA_TYPE_NONE) {
  return internal::reduce(CUPOLA_REDUCE_PROD, array, axes, keepdims, type);
}
inline Array mean(const Array& array, const Axes& axes = {}, bool keepdims = false,
                  cupola_type type = CUPOLA_TYPE_NONE) {
  return internal::reduce(CUPOLA_REDUCE_MEAN, array, axes, keepdims, type);
}

inline Array var(const Array& array, const Axes& axes = {}, bool keepdims = false,
                 cupola_type type = CUPOLA_TYPE_NONE, double correction = 0) {
  return internal::reduce(CUPOLA_REDUCE_VAR, array, axes, keepdims, type, correction);
}
inline Array std(const Array& array, const Axes& axes = {}, bool keepdims = false,
                 cupola_type type = CUPOLA_TYPE_NONE, double correction = 0) {
  return internal::reduce(CUPOLA_REDUCE_STD, array, axes, keepdims, type, correction);
}

inline Array min(const Array& array, const Axes& axes = {}, bool keepdims = false) {
  return internal::reduce(CUPOLA_REDUCE_MIN, array, axes, keepdims);
}
inline Array max(const Array& array, const Axes& axes = {}, bool keepdims = false) {
  return internal::reduce(CUPOLA_REDUCE_MAX, array, axes, keepdims);
}
inline Array all(const Array& array, const Axes& axes = {}, bool keepdims = false) {
  return internal::reduce(CUPOLA_REDUCE_ALL, array, axes, keepdims);
}
inline Array any(const Array& array, const Axes& axes = {}, bool keepdims = false) {
  return internal::reduce(CUPOLA_REDUCE_ANY, array, axes, keepdims);
}
inline Array argmin(const Array& array, const Axes& axes = {}, bool keepdims = false) {
  return internal::reduce(CUPOLA_REDUCE_ARGMIN, array, axes, keepdims);
}
inline Array argmax(const Array& array, const Axes& axes = {}, bool keepdims = false) {
  return internal::reduce(CUPOLA_REDUCE_ARGMAX, array, axes, keepdims);
}

inline Array cumulative_sum(const Array& array, int32_t axis, cupola_type type = CUPOLA_TYPE_NONE,
                            bool include_initial = false) {
  return internal::derive_array(cupola_array_cumulative_sum, array, axis, type, include_initial);
}

// The same for a running CUPOLA_REDUCE_SUM, _PROD, _MIN or _MAX.
inline Array accumulate(cupola_reduction reduction, const Array& array, int32_t axis,
                        cupola_type type = CUPOLA_TYPE_NONE, bool include_initial = false) {
  return internal::make_array(cupola_array_accumulate, array.stream(), reduction, array.get(), axis, type,
                              include_initial);
}

inline Array diff(const Array& array, int32_t axis = -1, int64_t order = 1) {
  return internal::derive_array(cupola_array_diff, array, axis, order);
}

inline Array matmul(const Array& lhs, const Array& rhs) {
  return internal::derive_array(cupola_array_matmul, lhs, rhs.get());
}

}  // namespace cpp
}  // namespace cupola

#endif
