#include "array/graph/promotion.h"

#include "base/error.h"

namespace cupola::array {
namespace {

int kind_order(Type type) {
  switch (type.kind()) {
    case CUPOLA_KIND_BOOL: return 0;
    case CUPOLA_KIND_UNSIGNED: return 1;
    case CUPOLA_KIND_SIGNED: return 2;
    case CUPOLA_KIND_COMPLEX: return 4;
    default: return 3;
  }
}

}  // namespace

Type element_type(std::string_view operation, cupola_type id) {
  const Type type(id);
  if (type.is_opaque() || type.packing() != 1) {
    fail(CUPOLA_ERROR_TYPE_MISMATCH, operation, ": an array cannot hold ", type.name(), "; use a buffer");
  }
  return type;
}

bool has_arithmetic(Type type) {
  return is_bool(type) || ((type.row().uses & CUPOLA_USE_ARITHMETIC) != 0 && type.id() != CUPOLA_FLEX32);
}

std::optional<Type> promote(Type a, Type b) {
  if (a == b) return a;
  if (!has_arithmetic(a) || !has_arithmetic(b)) return std::nullopt;
  if (a.is_complex() || b.is_complex()) return complex_for(*promote(a.part(), b.part()));
  if (std::pair(kind_order(a), a.size()) > std::pair(kind_order(b), b.size())) std::swap(a, b);

  if (is_bool(a) || a.size() < b.size()) return b;
  if (is_float(a)) return Type(CUPOLA_F32);  // f16 and bf16
  if (is_float(b)) return float_for(a);
  // An unsigned type, and a signed one that is no wider.
  switch (a.size()) {
    case 1: return Type(CUPOLA_I16);
    case 2: return Type(CUPOLA_I32);
    case 4: return Type(CUPOLA_I64);
    default: return Type(CUPOLA_F64);
  }
}

Type float_for(Type type) {
  if (is_float(type)) return type;
  if (type.size() == 1) return Type(CUPOLA_F16);
  return Type(type.size() == 2 ? CUPOLA_F32 : CUPOLA_F64);
}

Type complex_for(Type type) {
  return Type(float_for(type.part()).id() == CUPOLA_F64 ? CUPOLA_C128 : CUPOLA_C64);
}

Type widened(Type type) { return is_float(type) && type.id() != CUPOLA_F64 ? Type(CUPOLA_F32) : type; }

bool keeps_kind(Type from, Type to) { return kind_order(from) <= kind_order(to); }

}  // namespace cupola::array
