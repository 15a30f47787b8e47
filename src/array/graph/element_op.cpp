#include "array/graph/element_op.h"

#include "array/graph/promotion.h"
#include "base/error.h"

namespace cupola::array {
namespace {

using enum Cost;
using enum Typing;

struct Row {
  cupola_op id;
  std::string_view name;
  Typing typing;
  Cost cost;
  std::string_view expression;  // source/device/cupola/array/math.cuh has the functions that CUDA lacks
  cupola_type output = CUPOLA_TYPE_NONE;
};

// clang-format off
constexpr auto kRows = std::to_array<Row>({
  {CUPOLA_OP_ABS,                 "abs",                 any,      low, "magnitude(n)"},
  {CUPOLA_OP_NEGATIVE,            "negative",            number,   low, "-wrapping(n)"},
  {CUPOLA_OP_POSITIVE,            "positive",            number,   low, "n"},
  {CUPOLA_OP_SIGN,                "sign",                number,   low, "n != n ? n : T((n > 0) - is_negative(n))"},
  {CUPOLA_OP_SQUARE,              "square",              counting, low, "wrapping(n) * wrapping(n)"},
  {CUPOLA_OP_SQRT,                "sqrt",                floating, medium, "sqrt(n)"},
  {CUPOLA_OP_EXP,                 "exp",                 floating, high, "math::exp(n)"},
  {CUPOLA_OP_EXPM1,               "expm1",               floating, high, "expm1(n)"},
  {CUPOLA_OP_LOG,                 "log",                 floating, high, "math::log(n)"},
  {CUPOLA_OP_LOG1P,               "log1p",               floating, high, "log1p(n)"},
  {CUPOLA_OP_LOG2,                "log2",                floating, high, "log2(n)"},
  {CUPOLA_OP_LOG10,               "log10",               floating, high, "log10(n)"},
  {CUPOLA_OP_FLOOR,               "floor",               rounding, low, "floor(n)"},
  {CUPOLA_OP_CEIL,                "ceil",                rounding, low, "ceil(n)"},
  {CUPOLA_OP_ROUND,               "round",               rounding, low, "rint(n)"},
  {CUPOLA_OP_TRUNC,               "trunc",               rounding, low, "trunc(n)"},
  {CUPOLA_OP_SIN,                 "sin",                 floating, high, "sin(n)"},
  {CUPOLA_OP_COS,                 "cos",                 floating, high, "cos(n)"},
  {CUPOLA_OP_TAN,                 "tan",                 floating, high, "tan(n)"},
  {CUPOLA_OP_ASIN,                "asin",                floating, high, "asin(n)"},
  {CUPOLA_OP_ACOS,                "acos",                floating, high, "acos(n)"},
  {CUPOLA_OP_ATAN,                "atan",                floating, high, "atan(n)"},
  {CUPOLA_OP_SINH,                "sinh",                floating, high, "sinh(n)"},
  {CUPOLA_OP_COSH,                "cosh",                floating, high, "cosh(n)"},
  {CUPOLA_OP_TANH,                "tanh",                floating, high, "math::tanh(n)"},
  {CUPOLA_OP_ASINH,               "asinh",               floating, high, "asinh(n)"},
  {CUPOLA_OP_ACOSH,               "acosh",               floating, high, "acosh(n)"},
  {CUPOLA_OP_ATANH,               "atanh",               floating, high, "atanh(n)"},
  {CUPOLA_OP_ISNAN,               "isnan",               any,      low, "n != n",                    CUPOLA_BOOL},
  {CUPOLA_OP_ISINF,               "isinf",               any,      low, "n == n && !is_finite(n)",   CUPOLA_BOOL},
  {CUPOLA_OP_ISFINITE,            "isfinite",            any,      low, "is_finite(n)",              CUPOLA_BOOL},
  {CUPOLA_OP_LOGICAL_NOT,         "logical_not",         logical,  low, "!n"},
  {CUPOLA_OP_BITWISE_INVERT,      "bitwise_invert",      bits,     low, "invert(n)"},
  {CUPOLA_OP_SIGNBIT,             "signbit",             floating, low, "copysign(T(1), n) < 0",     CUPOLA_BOOL},
  {CUPOLA_OP_RECIPROCAL,          "reciprocal",          division, medium, "1 / n"},

  {CUPOLA_OP_ADD,                 "add",                 any,      low, "wrapping(lhs) + wrapping(rhs)"},
  {CUPOLA_OP_SUBTRACT,            "subtract",            number,   low, "wrapping(lhs) - wrapping(rhs)"},
  {CUPOLA_OP_MULTIPLY,            "multiply",            any,      low, "wrapping(lhs) * wrapping(rhs)"},
  {CUPOLA_OP_DIVIDE,              "divide",              division, medium, "lhs / rhs"},
  {CUPOLA_OP_FLOOR_DIVIDE,        "floor_divide",        counting, high, "floor_quotient(lhs, rhs)"},
  {CUPOLA_OP_REMAINDER,           "remainder",           counting, high, "floor_remainder(lhs, rhs)"},
  {CUPOLA_OP_POW,                 "pow",                 counting, high, "power(lhs, rhs)"},
  {CUPOLA_OP_LOG_BASE,            "log",                 floating, high, "math::log(lhs) / math::log(rhs)"},
  {CUPOLA_OP_ATAN2,               "atan2",               floating, high, "atan2(lhs, rhs)"},
  {CUPOLA_OP_MINIMUM,             "minimum",             any,      low, "least(lhs, rhs)"},
  {CUPOLA_OP_MAXIMUM,             "maximum",             any,      low, "greatest(lhs, rhs)"},
  {CUPOLA_OP_EQUAL,               "equal",               any,      low, "lhs == rhs",                CUPOLA_BOOL},
  {CUPOLA_OP_NOT_EQUAL,           "not_equal",           any,      low, "lhs != rhs",                CUPOLA_BOOL},
  {CUPOLA_OP_LESS,                "less",                any,      low, "lhs < rhs",                 CUPOLA_BOOL},
  {CUPOLA_OP_LESS_EQUAL,          "less_equal",          any,      low, "lhs <= rhs",                CUPOLA_BOOL},
  {CUPOLA_OP_GREATER,             "greater",             any,      low, "lhs > rhs",                 CUPOLA_BOOL},
  {CUPOLA_OP_GREATER_EQUAL,       "greater_equal",       any,      low, "lhs >= rhs",                CUPOLA_BOOL},
  {CUPOLA_OP_LOGICAL_AND,         "logical_and",         logical,  low, "lhs & rhs"},
  {CUPOLA_OP_LOGICAL_OR,          "logical_or",          logical,  low, "lhs | rhs"},
  {CUPOLA_OP_LOGICAL_XOR,         "logical_xor",         logical,  low, "lhs ^ rhs"},
  {CUPOLA_OP_BITWISE_AND,         "bitwise_and",         bits,     low, "lhs & rhs"},
  {CUPOLA_OP_BITWISE_OR,          "bitwise_or",          bits,     low, "lhs | rhs"},
  {CUPOLA_OP_BITWISE_XOR,         "bitwise_xor",         bits,     low, "lhs ^ rhs"},
  {CUPOLA_OP_BITWISE_LEFT_SHIFT,  "bitwise_left_shift",  shift,    low, "shifts_all_out(rhs) ? 0 : wrapping(lhs) << rhs"},
  {CUPOLA_OP_BITWISE_RIGHT_SHIFT, "bitwise_right_shift", shift,    low, "shifts_all_out(rhs) ? T(-is_negative(lhs)) : T(lhs >> rhs)"},
  {CUPOLA_OP_HYPOT,               "hypot",               floating, high, "hypot(lhs, rhs)"},
  {CUPOLA_OP_COPYSIGN,            "copysign",            floating, low, "copysign(lhs, rhs)"},
  {CUPOLA_OP_LOGADDEXP,           "logaddexp",           floating, high, "greatest(lhs, rhs) + log1p(lhs == rhs ? 1 : math::exp(-fabs(lhs - rhs)))"},

  {CUPOLA_OP_WHERE,               "where",               choice,   low, "a ? b : c"},
  {CUPOLA_OP_CLIP,                "clip",                any,      low, "least(greatest(a, b), c)"},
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
                      concat("return ", row.expression, ';'), row.output, CUPOLA_TYPE_NONE, row.cost});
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
