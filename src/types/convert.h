#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "types/type.h"

namespace cupola {

// Holds a value of any type but an opaque one, exactly.
using Number = std::variant<int64_t, uint64_t, double>;

std::string to_string(const Number& number);

// The bits of `number` as a `type`, rounded, saturated or wrapped as cupola_convert says. Both halves of a
// packed pair get the value. For a complex type they are those of the real part.
uint64_t cast_number(const Number& number, Type type);

// `value` as that type would hold it.
double rounded_to(Type type, double value);

// As cast_number, but fails on an integer outside the type's range, and on a real that an integer type
// cannot hold exactly.
uint64_t make_scalar(const Number& number, Type type);

void convert(Type to, void* destination, Type from, const void* source, size_t count);

}  // namespace cupola
