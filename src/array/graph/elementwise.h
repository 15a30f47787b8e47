#pragma once

#include <complex>

#include <variant>

#include "array/graph/node.h"
#include "types/convert.h"

namespace cupola::array {

// All but an Operand is an untyped constant, which takes its type from the other operands.
using Complex = std::complex<double>;
using Input = std::variant<Operand, Number, Complex>;

void check_arity(const ElementOp& op, size_t count);

// Checks, promotes and broadcasts the inputs, and moves from them.
Operand apply(const OpRef& op, std::span<Input> inputs);

template <class... Inputs>
Operand apply(cupola_op op, Inputs... inputs) {
  std::array<Input, sizeof...(Inputs)> all = {Input(std::move(inputs))...};
  return apply(built_in_op(op), std::span<Input>(all));
}

// `value` as an assignment converts it. An integer constant must fit an integer type, and a complex value
// keeps both parts.
Operand converted(std::string_view operation, Input value, Type type);

// These two add no work for a real operand beyond the plain one.
Operand conjugate(Operand operand);
Operand squared_size(Operand operand);

// Fails for the floats that can only be stored and cast.
void require_arithmetic(std::string_view operation, const Operand& operand);

// Fails where two types have no common one.
Type common_type(std::string_view operation, Type a, Type b);

// The same for any number of types, beside untyped constants of which the highest is of `constant_kind`: 0
// for none, or CUPOLA_KIND_SIGNED, _FLOAT or _COMPLEX.
Type common_type(std::string_view operation, std::span<const Type> types, cupola_type_kind constant_kind = 0);

// "f32 (3, 4)".
std::string describe(const Operand& operand);

}  // namespace cupola::array
