#include "params/arg.h"

#include <bit>

#include "base/error.h"

namespace cupola {
namespace {

void validate_alignment(uint64_t alignment) {
  if (alignment != 0 && (!std::has_single_bit(alignment) || alignment > Type::kMaxAlignment)) {
    fail(CUPOLA_ERROR_INVALID_VALUE, "an alignment must be a power of two up to ", Type::kMaxAlignment,
         ", not ", alignment);
  }
}

}  // namespace

Number constant_value(const cupola_arg& constant) {
  if (constant.kind == CUPOLA_ARG_INT) return constant.value.i64;
  if (constant.kind == CUPOLA_ARG_UINT) return constant.value.u64;
  return constant.value.f64;
}

void validate_arg(const cupola_arg& arg) {
  if ((arg.reserved[0] | arg.reserved[1]) != 0) {
    fail(CUPOLA_ERROR_INVALID_VALUE, "its reserved words are not zero");
  }
  switch (arg.kind) {
    case CUPOLA_ARG_SCALAR:
      if (const Type type(arg.type); type.is_opaque()) {
        fail(CUPOLA_ERROR_INVALID_VALUE, "a scalar cannot be of ", type.name(), "; pass its bytes");
      }
      return;
    case CUPOLA_ARG_BYTES:
      if (arg.value.bytes.data == nullptr && arg.value.bytes.size != 0) {
        fail(CUPOLA_ERROR_INVALID_VALUE, "its bytes are at a null pointer");
      }
      return validate_alignment(arg.value.bytes.alignment);
    case CUPOLA_ARG_STRUCT: return validate_alignment(arg.value.members.alignment);
    case CUPOLA_ARG_INT:
    case CUPOLA_ARG_UINT:
    case CUPOLA_ARG_REAL:
    case CUPOLA_ARG_COMPLEX:
    case CUPOLA_ARG_SLICE:
    case CUPOLA_ARG_ADDRESS:
    case CUPOLA_ARG_GROUP:
    case CUPOLA_ARG_PACK:
    case CUPOLA_ARG_TENSOR_MAP:
    case CUPOLA_ARG_ARRAY: return;
    case CUPOLA_ARG_JIT_PARAMETER:
      fail(CUPOLA_ERROR_TYPE_MISMATCH,
           "only array operations take a parameter of jit; pass its value, from cupola_jit_parameter_read");
    default: fail(CUPOLA_ERROR_INVALID_VALUE, arg.kind, " is not a kind of argument");
  }
}

std::string describe_arg(const cupola_arg& arg) {
  switch (arg.kind) {
    case CUPOLA_ARG_SCALAR: return "a scalar of " + Type(arg.type).name();
    case CUPOLA_ARG_INT:
    case CUPOLA_ARG_UINT: return "the integer " + to_string(constant_value(arg));
    case CUPOLA_ARG_REAL: return "the real " + to_string(constant_value(arg));
    case CUPOLA_ARG_COMPLEX: return "a complex number";
    case CUPOLA_ARG_SLICE: return "a slice of " + Type(arg.value.slice.type).name();
    case CUPOLA_ARG_ADDRESS: return arg.value.u64 == 0 ? "a null pointer" : "a raw address";
    case CUPOLA_ARG_BYTES: return count_of(arg.value.bytes.size, "byte");
    case CUPOLA_ARG_STRUCT: return "a struct";
    case CUPOLA_ARG_GROUP: return "a group";
    case CUPOLA_ARG_ARRAY: return "an array";
    case CUPOLA_ARG_TENSOR_MAP: return "a tensor map";
    default: return "a scalar pack";
  }
}

uint64_t constant_bits(const cupola_arg& constant, Type type) {
  if (constant.kind == CUPOLA_ARG_COMPLEX ||
      (constant.kind == CUPOLA_ARG_REAL && type.part().kind() != CUPOLA_KIND_FLOAT)) {
    fail(CUPOLA_ERROR_TYPE_MISMATCH, describe_arg(constant), " cannot become ", type.name());
  }
  return make_scalar(constant_value(constant), type);
}

cupola_arg make_scalar_arg(const Number& number, Type type) {
  cupola_arg arg = cupola_arg_blank(CUPOLA_ARG_SCALAR, type.id());
  arg.value.u64 = make_scalar(number, type);
  return arg;
}

cupola_arg typed_as(const cupola_arg& constant, Type type) {
  cupola_arg arg = cupola_arg_blank(CUPOLA_ARG_SCALAR, type.id());
  if (constant.kind == CUPOLA_ARG_COMPLEX && type.is_complex()) {
    convert(type, &arg.value, Type(CUPOLA_C128), &constant.value, 1);
  } else {
    arg.value.u64 = constant_bits(constant, type);
  }
  return arg;
}

std::span<const std::byte> element_bytes(const cupola_arg& arg, Type type, cupola_arg& storage) {
  validate_arg(arg);
  if (is_constant(arg) || arg.kind == CUPOLA_ARG_COMPLEX) return scalar_bytes(storage = typed_as(arg, type));
  if (arg.kind == CUPOLA_ARG_SCALAR && arg.type == type.id()) return scalar_bytes(arg);
  if (arg.kind == CUPOLA_ARG_BYTES && arg.value.bytes.size == type.size()) return raw_bytes(arg);
  fail(CUPOLA_ERROR_TYPE_MISMATCH, "the value is ", describe_arg(arg), ", but the elements are ",
       type.name());
}

}  // namespace cupola
