#include "array/graph/elementwise.h"

#include <bit>

#include "base/error.h"
#include "base/process.h"

namespace cupola::array {
namespace {

using Operands = boost::container::small_vector<Operand, 3>;

bool is_op(const OpRef& op, cupola_op id) { return op == built_in_op(id); }

// Null for a number, and for a parameter of jit that stands for one.
const Operand* typed_operand(const Input& input) {
  const auto* operand = std::get_if<Operand>(&input);
  const auto* constant =
      operand != nullptr ? std::get_if<ops::Constant>(&operand->node->operation()) : nullptr;
  return constant != nullptr && constant->is_untyped.value ? nullptr : operand;
}

// For an input that is not typed.
bool is_real(const Input& input) {
  const auto* number = std::get_if<Number>(&input);
  return number == nullptr || std::holds_alternative<double>(*number);
}

bool is_comparison(const ElementOp& op) {
  return op.arity == 2 && op.typing == Typing::any && op.output == CUPOLA_BOOL;
}

bool is_negative(const Number& number) {
  const auto* integer = std::get_if<int64_t>(&number);
  return integer != nullptr && *integer < 0;
}

// For an integer constant.
bool fits(const Number& number, Type type) {
  if (!is_integer(type) && !is_bool(type)) return true;
  const uint64_t highest =
      is_bool(type) ? 1 : UINT64_MAX >> (64 - 8 * type.size() + (type.kind() == CUPOLA_KIND_SIGNED ? 1 : 0));
  const uint64_t bits = cast_number(number, Type(CUPOLA_U64));
  return is_negative(number) ? type.kind() == CUPOLA_KIND_SIGNED && ~bits <= highest : bits <= highest;
}

[[noreturn]] void refuse_types(const ElementOp& op, std::span<const Input> inputs, std::string_view why) {
  std::vector<std::string> given;
  for (const Input& input : inputs) {
    const auto* operand = std::get_if<Operand>(&input);
    const auto* number = std::get_if<Number>(&input);
    given.push_back(operand != nullptr  ? describe(*operand)
                    : number != nullptr ? cupola::to_string(*number)
                                        : "a complex number");
  }
  fail(CUPOLA_ERROR_TYPE_MISMATCH, op.name, ": cannot take ", join(given, " and "), ": ", why);
}

Type promoted_type(const ElementOp& op, std::span<const Input> inputs) {
  boost::container::small_vector<Type, 3> types;
  cupola_type_kind constant_kind = 0;
  for (const Input& input : inputs.subspan(op.typing == Typing::choice ? 1 : 0)) {
    if (const Operand* operand = typed_operand(input)) {
      if (op.typing != Typing::choice) require_arithmetic(op.name, *operand);
      types.push_back(operand->type());
    } else if (std::holds_alternative<Complex>(input)) {
      constant_kind = CUPOLA_KIND_COMPLEX;
    } else if (constant_kind == 0 || constant_kind == CUPOLA_KIND_SIGNED) {
      constant_kind = is_real(input) ? CUPOLA_KIND_FLOAT : CUPOLA_KIND_SIGNED;
    }
  }
  return common_type(op.name, {types.data(), types.size()}, constant_kind);
}

Type fixed_type(const ElementOp& op, std::span<const Input> inputs) {
  const Type type(op.input);
  for (const Input& input : inputs) {
    const Operand* operand = typed_operand(input);
    const bool suits = operand != nullptr ? promote(operand->type(), type) == type
                                          : type.is_complex() ||
                                                (is_float(type) && !std::holds_alternative<Complex>(input)) ||
                                                !is_real(input);
    if (!suits) refuse_types(op, inputs, concat("it takes ", type.name(), "; cast with astype"));
  }
  return type;
}

// NumPy looks for a float that holds each operand, and that may be narrower than one that holds their common
// type.
Type floating_type(Type promoted, std::span<const Input> inputs) {
  if (is_inexact(promoted)) return promoted;
  Type type(CUPOLA_F16);
  for (const Input& input : inputs) {
    const auto* operand = std::get_if<Operand>(&input);
    type = *promote(type, float_for(operand != nullptr ? operand->type() : promoted));
  }
  return type;
}

Type working_type(const ElementOp& op, std::span<const Input> inputs) {
  if (op.typing == Typing::fixed) return fixed_type(op, inputs);
  const Type type = promoted_type(op, inputs);
  if (op.typing == Typing::number && is_bool(type)) refuse_types(op, inputs, "it is not defined for bool");
  if (((op.typing == Typing::bits || op.typing == Typing::shift) && is_float(type)) ||
      (type.is_complex() && !op.takes_complex)) {
    refuse_types(op, inputs, concat("it is not defined for ", type.name()));
  }
  switch (op.typing) {
    case Typing::counting:
    case Typing::shift: return is_bool(type) ? Type(CUPOLA_I8) : type;
    case Typing::floating:
      return op.output == kPair ? widened(floating_type(type, inputs)) : floating_type(type, inputs);
    case Typing::division: return is_inexact(type) ? type : Type(CUPOLA_F64);
    case Typing::logical: return Type(CUPOLA_BOOL);
    default: return type;
  }
}

Dims common_shape(const ElementOp& op, std::span<const Input> inputs) {
  std::optional<Dims> shape = Dims();
  for (const Input& input : inputs) {
    if (const auto* operand = std::get_if<Operand>(&input);
        operand != nullptr && shape && operand->shape() != *shape) {
      shape = broadcast_shapes(*shape, operand->shape());
    }
  }
  if (shape) {
    check_shape(op.name, *shape);
    return *shape;
  }
  std::vector<std::string> shapes;
  for (const Input& input : inputs) {
    if (const auto* operand = std::get_if<Operand>(&input)) shapes.push_back(to_string(operand->shape()));
  }
  fail(CUPOLA_ERROR_INVALID_VALUE, op.name, ": shapes ", join(shapes, " and "), " do not broadcast");
}

// Integers compare by their true values, even where no type holds both.
std::optional<Operand> compare_exactly(const OpRef& op, std::span<Input> inputs, Type type) {
  for (Input& input : inputs) {
    if (const auto* number = std::get_if<Number>(&input); number != nullptr && !fits(*number, type)) {
      input = converted(op->name, *number, Type(is_negative(*number) ? CUPOLA_I64 : CUPOLA_U64));
      return apply(op, inputs);
    }
  }
  const auto* lhs = std::get_if<Operand>(&inputs.front());
  const auto* rhs = std::get_if<Operand>(&inputs.back());
  if (!is_float(type) || lhs == nullptr || rhs == nullptr || is_float(lhs->type()) || is_float(rhs->type()))
    return std::nullopt;

  const auto compare = [&](Input a, Input b) {
    std::array pair = {std::move(a), std::move(b)};
    return apply(op, std::span<Input>(pair));
  };
  const bool signed_first = lhs->type().kind() == CUPOLA_KIND_SIGNED;
  const Type u64(CUPOLA_U64);
  return apply(CUPOLA_OP_WHERE, apply(CUPOLA_OP_LESS, signed_first ? *lhs : *rhs, Number(int64_t{0})),
               compare(Number(int64_t{signed_first ? 0 : 1}), Number(int64_t{signed_first ? 1 : 0})),
               compare(cast(*lhs, u64), cast(*rhs, u64)));
}

// As in NumPy, a power of exactly 2 is a square. A third or fourth takes two products, which is within the
// error of pow, except in a narrow float, where the first product is rounded too coarsely.
std::optional<Operand> simple_power(std::span<Input> inputs, Type type) {
  const auto* exponent = std::get_if<Number>(&inputs[1]);
  if (exponent == nullptr) return std::nullopt;
  if (!is_inexact(type) && is_negative(*exponent)) {
    fail(CUPOLA_ERROR_INVALID_VALUE, "pow: ", type.name(), " cannot be raised to a negative power");
  }
  const auto is = [&](int wanted) {
    return std::visit([&](auto value) { return static_cast<double>(value) == wanted; }, *exponent);
  };
  const bool is_narrow_float = is_float(type) && type.size() < sizeof(float);
  if (!is(2) && (is_narrow_float || !(is(3) || is(4)))) return std::nullopt;
  const Operand base = converted("pow", std::move(inputs[0]), type);
  Operand square = apply(CUPOLA_OP_SQUARE, base);
  if (is(2)) return square;
  return is(3) ? apply(CUPOLA_OP_MULTIPLY, std::move(square), base)
               : apply(CUPOLA_OP_SQUARE, std::move(square));
}

// A narrow float is computed as f32, whose next value would round back to where it was.
struct NarrowNeighbours {
  static OpRef make(cupola_type id) {
    const FloatFormat format = Type(id).row().format;
    return make_custom_op(
        "nextafter", 2, id, id,
        concat("if (!(lhs < rhs || lhs > rhs)) return lhs == rhs ? rhs : lhs + rhs;\n",
               "if (isinf(lhs)) return copysignf(float(", Type(id).info().highest, "), lhs);\n",
               "const float next = nextafterf(lhs, rhs);\n", "const int unit = max(ilogbf(next), ",
               1 - minifloat::bias(format), ") - ", format.mantissa_bits, ";\n",
               "return ldexpf(rhs > lhs ? ceilf(ldexpf(next, -unit)) : floorf(ldexpf(next, -unit)), unit);"));
  }
  OpRef of_f16 = make(CUPOLA_F16);
  OpRef of_bf16 = make(CUPOLA_BF16);
};

Type result_type(const ElementOp& op, Type working) {
  if (op.output == kPart) return working.part();
  if (op.output == kPair) return complex_for(working);
  return op.output != CUPOLA_TYPE_NONE ? Type(op.output) : working;
}

// A bound that no value of the type can pass is as good as none.
void drop_loose_bounds(std::span<Input> inputs, Type type) {
  for (const size_t bound : {1, 2}) {
    const auto* number = std::get_if<Number>(&inputs[bound]);
    if (number == nullptr || fits(*number, type) || is_negative(*number) != (bound == 1)) continue;
    inputs[bound] = bound == 1 ? Number(type.info().integer_min) : Number(type.info().integer_max);
  }
}

}  // namespace

void check_arity(const ElementOp& op, size_t count) {
  if (count != op.arity)
    fail(CUPOLA_ERROR_TYPE_MISMATCH, op.name, ": takes ", cupola::count_of(op.arity, "operand"), ", but got ",
         count);
}

Operand apply(const OpRef& op, std::span<Input> inputs) {
  check_arity(*op, inputs.size());
  const Type type = working_type(*op, inputs);
  const Dims shape = common_shape(*op, inputs);
  if (op->typing == Typing::rounding && !is_inexact(type))
    return converted(op->name, std::move(inputs[0]), type);
  if (is_op(op, CUPOLA_OP_CLIP)) drop_loose_bounds(inputs, type);
  if (auto result = is_comparison(*op) ? compare_exactly(op, inputs, type) : std::nullopt)
    return std::move(*result);
  if (auto result = is_op(op, CUPOLA_OP_POW) ? simple_power(inputs, type) : std::nullopt)
    return std::move(*result);

  if (is_op(op, CUPOLA_OP_NEXTAFTER) && widened(type) != type) {
    const auto& narrow = per_process<NarrowNeighbours>();
    return apply(type.id() == CUPOLA_F16 ? narrow.of_f16 : narrow.of_bf16, inputs);
  }

  Operands operands;
  for (Input& input : inputs) {
    const bool is_condition = op->typing == Typing::choice && operands.empty();
    Operand& operand =
        operands.emplace_back(converted(op->name, std::move(input), is_condition ? Type(CUPOLA_BOOL) : type));
    if (operand.shape() != shape) operand.layout = *broadcast(operand.layout, shape);
  }
  return make_node(ops::Element{op}, result_type(*op, type), shape, {operands.data(), operands.size()});
}

Operand converted(std::string_view operation, Input value, Type type) {
  const auto* complex = std::get_if<Complex>(&value);
  const Operand* typed = typed_operand(value);
  if ((complex != nullptr || (typed != nullptr && typed->type().is_complex())) && !type.is_complex() &&
      !is_bool(type)) {
    fail(CUPOLA_ERROR_TYPE_MISMATCH, operation, ": ", type.name(),
         " cannot hold a complex number; take its real part");
  }
  if (complex != nullptr) {
    const Type part = type.is_complex() ? type.part() : Type(CUPOLA_F64);
    return cast(apply(CUPOLA_OP_MAKE_COMPLEX, constant(part, cast_number(complex->real(), part)),
                      constant(part, cast_number(complex->imag(), part))),
                type);
  }
  if (typed != nullptr) return cast(std::get<Operand>(std::move(value)), type);
  if (const auto* parameter = std::get_if<Operand>(&value)) {
    const auto& [bits, formula, is_untyped] = parameter->node->as<ops::Constant>();
    return make_node(ops::Constant{{cast_number(std::bit_cast<double>(bits.value), type)}, formula}, type,
                     {});
  }
  const Number& number = std::get<Number>(value);
  if (is_integer(type) && !std::holds_alternative<double>(number) && !fits(number, type)) {
    fail(CUPOLA_ERROR_OUT_OF_RANGE, operation, ": ", cupola::to_string(number), " does not fit ",
         type.name());
  }
  return constant(type, cast_number(number, type));
}

Operand conjugate(Operand operand) {
  return operand.type().is_complex() ? apply(CUPOLA_OP_CONJ, std::move(operand)) : std::move(operand);
}

Operand squared_size(Operand operand) {
  if (!operand.type().is_complex()) return apply(CUPOLA_OP_SQUARE, std::move(operand));
  return apply(CUPOLA_OP_ADD, squared_size(apply(CUPOLA_OP_REAL, operand)),
               squared_size(apply(CUPOLA_OP_IMAG, operand)));
}

void require_arithmetic(std::string_view operation, const Operand& operand) {
  if (has_arithmetic(operand.type())) return;
  fail(CUPOLA_ERROR_TYPE_MISMATCH, operation, ": cannot take ", describe(operand),
       ": that type can only be stored and cast; use astype");
}

Type common_type(std::string_view operation, Type a, Type b) {
  if (const auto type = promote(a, b)) return *type;
  fail(CUPOLA_ERROR_TYPE_MISMATCH, operation, ": ", a.name(), " and ", b.name(),
       " have no common type; use astype");
}

// It starts from a float, as NumPy does: f16 holds both i8 and u8, but not their common type.
Type common_type(std::string_view operation, std::span<const Type> types, cupola_type_kind constant_kind) {
  const auto first_float = std::ranges::find_if(types, is_inexact);
  Type common = first_float != types.end() ? *first_float : Type(CUPOLA_BOOL);
  for (const Type type : types) common = common_type(operation, common, type);
  if (constant_kind == CUPOLA_KIND_COMPLEX)
    return is_inexact(common) ? complex_for(common) : Type(CUPOLA_C128);
  if (constant_kind == CUPOLA_KIND_FLOAT && !is_inexact(common)) return Type(CUPOLA_F64);
  return constant_kind != 0 && is_bool(common) ? Type(CUPOLA_I64) : common;
}

std::string describe(const Operand& operand) {
  return concat(operand.type().name(), ' ', to_string(operand.shape()));
}

}  // namespace cupola::array
