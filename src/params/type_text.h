// What the text of a type says about a parameter. None of these sets an offset.
#pragma once

#include <string_view>

#include "params/param.h"

namespace cupola {

// From a demangled name. The text of a class or an enumeration gives no size, so such a parameter's kind is
// unknown, and a pointer to one takes any slice.
Param param_from_demangled(std::string_view text);

// Whether the compiler could add nothing to that.
bool is_fully_described(std::string_view demangled_text);

// From a user's declaration, such as "const u64*". Fails on a type that it does not know.
Param param_from_declaration(std::string_view text);

}  // namespace cupola
