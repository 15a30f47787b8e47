#include "array/graph/formulas.h"

#include <bit>
#include <cmath>

#include "array/graph/elementwise.h"
#include "base/error.h"

namespace cupola::array {
namespace {

// A double has over twice the digits of the narrower floats, so to compute in it and round gives their
// result.
double rounded_to(cupola_type type, double value) {
  return type == CUPOLA_TYPE_NONE || type == CUPOLA_F64 ? value : cupola::rounded_to(Type(type), value);
}

}  // namespace

Real apply_to_reals(cupola_op op, std::span<const Real> operands) {
  const ElementOp& row = *built_in_op(op);
  check_arity(row, operands.size());
  cupola_type type = CUPOLA_TYPE_NONE;
  for (const Real& operand : operands) {
    if (operand.type == CUPOLA_TYPE_NONE) continue;
    type =
        type == CUPOLA_TYPE_NONE ? operand.type : common_type(row.name, Type(type), Type(operand.type)).id();
  }
  const double lhs = rounded_to(type, operands.front().value);
  const double rhs = rounded_to(type, operands.back().value);
  const auto real = [&](double value) { return Real{rounded_to(type, value), type}; };
  const auto truth = [](bool holds) { return Real{holds ? 1.0 : 0.0, CUPOLA_TYPE_NONE}; };
  switch (op) {
    case CUPOLA_OP_ABS: return real(std::abs(lhs));
    case CUPOLA_OP_NEGATIVE: return real(-lhs);
    case CUPOLA_OP_ADD: return real(lhs + rhs);
    case CUPOLA_OP_SUBTRACT: return real(lhs - rhs);
    case CUPOLA_OP_MULTIPLY: return real(lhs * rhs);
    case CUPOLA_OP_DIVIDE: return real(lhs / rhs);
    case CUPOLA_OP_POW: return real(std::pow(lhs, rhs));
    case CUPOLA_OP_EQUAL: return truth(lhs == rhs);
    case CUPOLA_OP_NOT_EQUAL: return truth(lhs != rhs);
    case CUPOLA_OP_LESS: return truth(lhs < rhs);
    case CUPOLA_OP_LESS_EQUAL: return truth(lhs <= rhs);
    case CUPOLA_OP_GREATER: return truth(lhs > rhs);
    case CUPOLA_OP_GREATER_EQUAL: return truth(lhs >= rhs);
    default:
      fail(CUPOLA_ERROR_UNSUPPORTED, row.name, ": it does not take parameters alone; read their values");
  }
}

Formulas::Id Formulas::add(Formula formula) {
  formulas_.push_back(std::move(formula));
  return static_cast<Id>(formulas_.size() - 1);
}

Formulas::Id Formulas::add_argument(Real real) { return add({real}); }

Formulas::Id Formulas::add_number(Real real) {
  const std::pair key(std::bit_cast<uint64_t>(real.value), real.type);
  const auto known = numbers_.find(key);
  return known != numbers_.end() ? known->second : numbers_.emplace(key, add({real})).first->second;
}

Formulas::Id Formulas::add_operation(cupola_op op, std::span<const Id> operands) {
  std::pair key(op, std::vector(operands.begin(), operands.end()));
  if (const auto known = operations_.find(key); known != operations_.end()) return known->second;
  std::vector<Real> given;
  for (const Id operand : operands) given.push_back((*this)[operand]);
  const Id id = add({apply_to_reals(op, given), op, key.second});
  return operations_.emplace(std::move(key), id).first->second;
}

std::optional<std::vector<double>> Formulas::evaluate(std::span<const double> arguments) const {
  std::vector<double> values;
  values.reserve(formulas_.size());
  for (const Formula& formula : formulas_) {
    double value = values.size() < arguments.size() ? arguments[values.size()] : formula.real.value;
    if (formula.op != 0) {
      std::array<Real, 2> given{};
      for (size_t i = 0; const Id operand : formula.operands)
        given.at(i++) = {values[operand], (*this)[operand].type};
      value = apply_to_reals(formula.op, std::span(given).first(formula.operands.size())).value;
      // The function's own language may raise an error where the host gives an infinity or a NaN.
      if (std::isfinite(value) != std::isfinite(formula.real.value)) return std::nullopt;
    }
    if (formula.was_read && std::bit_cast<uint64_t>(value) != std::bit_cast<uint64_t>(formula.real.value))
      return std::nullopt;
    values.push_back(value);
  }
  return values;
}

}  // namespace cupola::array
