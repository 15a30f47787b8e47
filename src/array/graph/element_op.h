#pragma once

#include <cupola/array_math.h>

#include <memory>
#include <string>

#include "base/handle_table.h"
#include "base/hash.h"
#include "types/type.h"

namespace cupola::array {

// How an operation gets from its operands' promoted type to the type that it works in.
enum class Typing : uint8_t {
  any,       // as it is
  number,    // refuses bool
  counting,  // bool becomes i8
  bits,      // refuses floats
  shift,     // refuses floats, and bool becomes i8
  floating,  // others become the narrowest float that holds them
  division,  // others become f64
  rounding,  // leaves others as they are
  logical,   // everything becomes bool
  choice,    // as `any`, but for a first operand of bool
  fixed,     // `input`
};

// About how long one element takes, in additions.
enum class Cost : uint8_t {
  low = 1,
  medium = 4,    // a division or a square root
  high = 12,     // a polynomial with its range reduction
  unknown = 32,  // a user's body, which may have a loop
};

// Outputs that follow from the type that an operation works in: that of its parts, and the complex type that
// has such parts.
constexpr cupola_type kPart = -1;
constexpr cupola_type kPair = -2;

// One row of the table of element operations. A user's own is such a row too.
struct ElementOp {
  using Handle = cupola_custom_op;
  static constexpr HandleKind kHandleKind = HandleKind::custom_op;

  std::string name;
  size_t arity;
  Typing typing;
  // Of a function of `n`; of `lhs` and `rhs`; or of `a`, `b` and `c`. Unless it is fixed, T is their type.
  std::string body;
  cupola_type output = CUPOLA_TYPE_NONE;  // none for the type that it works in
  cupola_type input = CUPOLA_TYPE_NONE;
  Cost cost = Cost::unknown;
  bool takes_complex = true;
  Digest identity{};  // of all that decides its result
};

using OpRef = std::shared_ptr<const ElementOp>;

const OpRef& built_in_op(cupola_op op);

std::shared_ptr<ElementOp> make_custom_op(std::string_view name, size_t arity, cupola_type input,
                                          cupola_type output, std::string_view body);

}  // namespace cupola::array
