// One cupola_arg, on its own.
#pragma once

#include <cupola/arg.h>

#include <span>
#include <string>

#include "types/convert.h"

namespace cupola {

// Fails on an unknown kind, a reserved word in use, or a value that its kind cannot have.
void validate_arg(const cupola_arg& arg);

// "a slice of f64", "the integer 3". For a valid argument.
std::string describe_arg(const cupola_arg& arg);

inline bool is_constant(const cupola_arg& arg) {
  return arg.kind == CUPOLA_ARG_INT || arg.kind == CUPOLA_ARG_UINT || arg.kind == CUPOLA_ARG_REAL;
}
inline bool is_complex(const cupola_arg& arg) {
  return arg.kind == CUPOLA_ARG_COMPLEX || (arg.kind == CUPOLA_ARG_SCALAR && Type(arg.type).is_complex());
}
inline bool has_members(const cupola_arg& arg) {
  return arg.kind == CUPOLA_ARG_STRUCT || arg.kind == CUPOLA_ARG_GROUP;
}

inline std::span<const std::byte> scalar_bytes(const cupola_arg& scalar) {
  return {reinterpret_cast<const std::byte*>(&scalar.value), Type(scalar.type).size()};
}
inline std::span<const std::byte> raw_bytes(const cupola_arg& bytes) {
  return {static_cast<const std::byte*>(bytes.value.bytes.data), bytes.value.bytes.size};
}

Number constant_value(const cupola_arg& constant);

// The bits of an untyped constant as a `type`. A real never becomes an integer.
uint64_t constant_bits(const cupola_arg& constant, Type type);

cupola_arg make_scalar_arg(const Number& number, Type type);

// An untyped constant, real or complex, as a scalar of `type`.
cupola_arg typed_as(const cupola_arg& constant, Type type);

// One element of `type`, from a scalar, a constant or bytes. `storage` may be what the result points to.
std::span<const std::byte> element_bytes(const cupola_arg& arg, Type type, cupola_arg& storage);

}  // namespace cupola
