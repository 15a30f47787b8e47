// The text of types, conversions and element operations.
#pragma once

#include <set>

#include "array/graph/element_op.h"

namespace cupola::array {

// What holds the type in memory. Another library's bool may be any byte.
std::string memory_type(Type type);
// What arithmetic on the type is done in.
std::string working_type(Type type);

std::string conversion(const std::string& value, Type from, Type to);

// A built-in operation is a template over the type that it works in.
std::string define_op(const ElementOp& op, std::string_view function, std::string_view body,
                      bool inlined = true);

// For headers of cupola/array, by their stems.
std::string include_lines(const std::set<std::string>& names);

// Letters, digits and underscores, to stand for a user's name for an operation.
std::string plain_name(const ElementOp& op);

}  // namespace cupola::array
