// Which type an operation works in: the Array API standard's rules, and NumPy 2's where those are silent.
#pragma once

#include "types/type.h"

namespace cupola::array {

inline bool is_float(Type type) { return type.kind() == CUPOLA_KIND_FLOAT; }
// A float or a complex number.
inline bool is_inexact(Type type) { return is_float(type.part()); }
inline bool is_integer(Type type) {
  return type.kind() == CUPOLA_KIND_SIGNED || type.kind() == CUPOLA_KIND_UNSIGNED;
}
inline bool is_bool(Type type) { return type.id() == CUPOLA_BOOL; }

// Fails unless an array can hold that type.
Type element_type(std::string_view operation, cupola_type id);

// False for the floats that can only be stored and cast.
bool has_arithmetic(Type type);

// Nothing for two different types of which one has no arithmetic.
std::optional<Type> promote(Type a, Type b);

// The narrowest float that holds every value of `type`, or else f64.
Type float_for(Type type);

// The narrowest complex type that holds every value of `type`, or else c128.
Type complex_for(Type type);
// f32 for the narrower floats, whose arithmetic is done in it.
Type widened(Type type);

// Whether going from one to the other keeps to the order bool, unsigned, signed, float, complex.
bool keeps_kind(Type from, Type to);

}  // namespace cupola::array
