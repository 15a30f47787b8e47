#pragma once

#include <variant>

#include "array/graph/node.h"
#include "types/convert.h"

namespace cupola::array {

// A Number is an untyped constant, which takes its type from the other operands.
using Input = std::variant<Operand, Number>;

void check_arity(const ElementOp& op, size_t count);

// Checks, promotes and broadcasts the inputs, and moves from them.
Operand apply(const OpRef& op, std::span<Input> inputs);

template <class... Inputs>
Operand apply(cupola_op op, Inputs... inputs) {
  std::array<Input, sizeof...(Inputs)> all = {Input(std::move(inputs))...};
  return apply(built_in_op(op), std::span<Input>(all));
}

// `value` as an assignment converts it. An integer constant must fit an integer type.
Operand converted(std::string_view operation, Input value, Type type);

// Fails for the floats that can only be stored and cast.
void require_arithmetic(std::string_view operation, const Operand& operand);

// Fails where two types have no common one.
Type common_type(std::string_view operation, Type a, Type b);

// The same for any number of types, beside untyped constants of which the highest is of `constant_kind`: 0
// for none, or CUPOLA_KIND_SIGNED or CUPOLA_KIND_FLOAT.
Type common_type(std::string_view operation, std::span<const Type> types, cupola_type_kind constant_kind = 0);

// "f32 (3, 4)".
std::string describe(const Operand& operand);

}  // namespace cupola::array
