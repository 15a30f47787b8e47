#include "array/graph/element_op.h"

#include "array/graph/promotion.h"
#include "base/error.h"

namespace cupola::array {
namespace {

using enum Typing;

struct Row {
  cupola_op id;
  std::string_view name;
  Typing typing;
  std::string_view expression;  // source/device/cupola/array/math.cuh has the functions that CUDA lacks
  cupola_type output = CUPOLA_TYPE_NONE;
};

// clang-format off
constexpr auto kRows = std::to_array<Row>({
  {CUPOLA_OP_ABS,                 "abs",                 any,      "magnitude(n)"},
  {CUPOLA_OP_NEGATIVE,            "negative",            number,   "-wrapping(n)"},
  {CUPOLA_OP_POSITIVE,            "positive",            number,   "n"},
  {CUPOLA_OP_SIGN,                "sign",                number,   "n != n ? n : T((n > 0) - is_negative(n))"},
  {CUPOLA_OP_SQUARE,              "square",              counting, "wrapping(n) * wrapping(n)"},
  {CUPOLA_OP_SQRT,                "sqrt",                floating, "sqrt(n)"},
  {CUPOLA_OP_EXP,                 "exp",                 floating, "math::exp(n)"},
  {CUPOLA_OP_EXPM1,               "expm1",               floating, "expm1(n)"},
  {CUPOLA_OP_LOG,                 "log",                 floating, "math::log(n)"},
  {CUPOLA_OP_LOG1P,               "log1p",               floating, "log1p(n)"},
  {CUPOLA_OP_LOG2,                "log2",                floating, "log2(n)"},
  {CUPOLA_OP_LOG10,               "log10",               floating, "log10(n)"},
  {CUPOLA_OP_FLOOR,               "floor",               rounding, "floor(n)"},
  {CUPOLA_OP_CEIL,                "ceil",                rounding, "ceil(n)"},
  {CUPOLA_OP_ROUND,               "round",               rounding, "rint(n)"},
  {CUPOLA_OP_TRUNC,               "trunc",               rounding, "trunc(n)"},
  {CUPOLA_OP_SIN,                 "sin",                 floating, "sin(n)"},
  {CUPOLA_OP_COS,                 "cos",                 floating, "cos(n)"},
  {CUPOLA_OP_TAN,                 "tan",                 floating, "tan(n)"},
  {CUPOLA_OP_ASIN,                "asin",                floating, "asin(n)"},
  {CUPOLA_OP_ACOS,                "acos",                floating, "acos(n)"},
  {CUPOLA_OP_ATAN,                "atan",                floating, "atan(n)"},
  {CUPOLA_OP_SINH,                "sinh",                floating, "sinh(n)"},
  {CUPOLA_OP_COSH,                "cosh",                floating, "cosh(n)"},
  {CUPOLA_OP_TANH,                "tanh",                floating, "math::tanh(n)"},
  {CUPOLA_OP_ASINH,               "asinh",               floating, "asinh(n)"},
  {CUPOLA_OP_ACOSH,               "acosh",               floating, "acosh(n)"},
  {CUPOLA_OP_ATANH,               "atanh",               floating, "atanh(n)"},
  {CUPOLA_OP_ISNAN,               "isnan",               any,      "n != n",                    CUPOLA_BOOL},
  {CUPOLA_OP_ISINF,               "isinf",               any,      "n == n && !is_finite(n)",   CUPOLA_BOOL},
  {CUPOLA_OP_ISFINITE,            "isfinite",            any,      "is_finite(n)",              CUPOLA_BOOL},
  {CUPOLA_OP_LOGICAL_NOT,         "logical_not",         logical,  "!n"},
  {CUPOLA_OP_BITWISE_INVERT,      "bitwise_invert",      bits,     "invert(n)"},
  {CUPOLA_OP_SIGNBIT,             "signbit",             floating, "copysign(T(1), n) < 0",     CUPOLA_BOOL},
  {CUPOLA_OP_RECIPROCAL,          "reciprocal",          division, "1 / n"},

  {CUPOLA_OP_ADD,                 "add",                 any,      "wrapping(lhs) + wrapping(rhs)"},
  {CUPOLA_OP_SUBTRACT,            "subtract",            number,   "wrapping(lhs) - wrapping(rhs)"},
  {CUPOLA_OP_MULTIPLY,            "multiply",            any,      "wrapping(lhs) * wrapping(rhs)"},
  {CUPOLA_OP_DIVIDE,              "divide",              division, "lhs / rhs"},
  {CUPOLA_OP_FLOOR_DIVIDE,        "floor_divide",        counting, "floor_quotient(lhs, rhs)"},
  {CUPOLA_OP_REMAINDER,           "remainder",           counting, "floor_remainder(lhs, rhs)"},
  {CUPOLA_OP_POW,                 "pow",                 counting, "power(lhs, rhs)"},
  {CUPOLA_OP_LOG_BASE,            "log",                 floating, "math::log(lhs) / math::log(rhs)"},
  {CUPOLA_OP_ATAN2,               "atan2",               floating, "atan2(lhs, rhs)"},
  {CUPOLA_OP_MINIMUM,             "minimum",             any,      "least(lhs, rhs)"},
  {CUPOLA_OP_MAXIMUM,             "maximum",             any,      "greatest(lhs, rhs)"},
  {CUPOLA_OP_EQUAL,               "equal",               any,      "lhs == rhs",                CUPOLA_BOOL},
  {CUPOLA_OP_NOT_EQUAL,           "not_equal",           any,      "lhs != rhs",                CUPOLA_BOOL},
  {CUPOLA_OP_LESS,                "less",                any,      "lhs < rhs",                 CUPOLA_BOOL},
  {CUPOLA_OP_LESS_EQUAL,          "less_equal",          any,      "lhs <= rhs",                CUPOLA_BOOL},
  {CUPOLA_OP_GREATER,             "greater",             any,      "lhs > rhs",                 CUPOLA_BOOL},
  {CUPOLA_OP_GREATER_EQUAL,       "greater_equal",       any,      "lhs >= rhs",                CUPOLA_BOOL},
  {CUPOLA_OP_LOGICAL_AND,         "logical_and",         logical,  "lhs & rhs"},
  {CUPOLA_OP_LOGICAL_OR,          "logical_or",          logical,  "lhs | rhs"},
  {CUPOLA_OP_LOGICAL_XOR,         "logical_xor",         logical,  "lhs ^ rhs"},
  {CUPOLA_OP_BITWISE_AND,         "bitwise_and",         bits,     "lhs & rhs"},
  {CUPOLA_OP_BITWISE_OR,          "bitwise_or",          bits,     "lhs | rhs"},
  {CUPOLA_OP_BITWISE_XOR,         "bitwise_xor",         bits,     "lhs ^ rhs"},
  {CUPOLA_OP_BITWISE_LEFT_SHIFT,  "bitwise_left_shift",  shift,    "shifts_all_out(rhs) ? 0 : wrapping(lhs) << rhs"},
  {CUPOLA_OP_BITWISE_RIGHT_SHIFT, "bitwise_right_shift", shift,    "shifts_all_out(rhs) ? T(-is_negative(lhs)) : T(lhs >> rhs)"},
  {CUPOLA_OP_HYPOT,               "hypot",               floating, "hypot(lhs, rhs)"},
  {CUPOLA_OP_COPYSIGN,            "copysign",            floating, "copysign(lhs, rhs)"},
  {CUPOLA_OP_LOGADDEXP,           "logaddexp",           floating, "greatest(lhs, rhs) + log1p(lhs == rhs ? 1 : math::exp(-fabs(lhs - rhs)))"},

  {CUPOLA_OP_WHERE,               "where",               choice,   "a ? b : c"},
  {CUPOLA_OP_CLIP,                "clip",                any,      "least(greatest(a, b), c)"},
});
// clang-format on

std::shared_ptr<ElementOp> identified(ElementOp op) {
  op.identity = digest_of(concat(op.arity, ' ', static_cast<int>(op.typing), ' ', op.input, ' ', op.output,
                                 ' ', op.name.size(), ' ', op.name, op.body));
  return std::make_shared<ElementOp>(std::move(op));
}

// The hundreds of an id are its arity less one.
struct BuiltIns {
  BuiltIns() {
    for (const Row& row : kRows) {
      by_id.at(static_cast<size_t>(row.id)) =
          identified({std::string(row.name), static_cast<size_t>(row.id / 100 + 1), row.typing,
                      concat("return ", row.expression, ';'), row.output});
    }
  }

  std::array<OpRef, kRows.back().id + 1> by_id;
};

}  // namespace

const OpRef& built_in_op(cupola_op op) {
  const auto& table = per_process<BuiltIns>().by_id;
  if (op < 0 || op >= std::ssize(table) || table[static_cast<size_t>(op)] == nullptr) {
    fail(CUPOLA_ERROR_INVALID_VALUE, op, " is not a CUPOLA_OP_ constant");
  }
  return table[static_cast<size_t>(op)];
}

std::shared_ptr<ElementOp> make_custom_op(std::string_view name, size_t arity, cupola_type input,
                                          cupola_type output, std::string_view body) {
  constexpr size_t kMaxName = 256;
  constexpr size_t kMaxBody = size_t{1} << 20;
  if (name.empty() || name.size() > kMaxName) {
    fail(CUPOLA_ERROR_INVALID_VALUE, "an operation's name must have 1 to ", kMaxName, " bytes, but has ",
         name.size());
  }
  if (body.size() > kMaxBody)
    fail(CUPOLA_ERROR_LIMIT_EXCEEDED, name, ": the body is past the limit of ", kMaxBody, " bytes");
  if (arity != 1 && arity != 2)
    fail(CUPOLA_ERROR_INVALID_VALUE, name, ": an operation takes 1 or 2 operands, not ", arity);
  return identified({std::string(name), arity, fixed, std::string(body), element_type(name, output).id(),
                     element_type(name, input).id()});
}

}  // namespace cupola::array
