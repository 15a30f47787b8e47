// How the floats of a function under jit follow from its float arguments.
//
// For `x * (dt / 2)`, the formulas are the argument dt, the number 2 and their quotient. The kernel's
// constant names the last, and each call works it out again on the host.
#pragma once

#include <cupola/array_math.h>

#include <map>
#include <optional>
#include <span>
#include <vector>

namespace cupola::array {

// A float's type is f16, f32 or f64, or CUPOLA_TYPE_NONE for an untyped one.
struct Real {
  double value;
  cupola_type type;
};

// Fails for an operation that the host does not do.
Real apply_to_reals(cupola_op op, std::span<const Real> operands);

class Formulas {
 public:
  using Id = uint32_t;

  // The arguments must come before all else.
  Id add_argument(Real real);
  // These two give the same formula again if there is one.
  Id add_number(Real real);
  Id add_operation(cupola_op op, std::span<const Id> operands);

  size_t size() const { return formulas_.size(); }
  // As it was when the function was recorded.
  Real operator[](Id id) const { return formulas_[id].real; }
  // The function has seen this value, and so may have depended on it.
  void note_read(Id id) { formulas_[id].was_read = true; }

  // The value of each for other arguments, or nothing if the function might have done something else with
  // those.
  std::optional<std::vector<double>> evaluate(std::span<const double> arguments) const;

 private:
  struct Formula {
    Real real;
    cupola_op op = 0;  // none for an argument or a number
    std::vector<Id> operands;
    bool was_read = false;
  };

  Id add(Formula formula);

  std::vector<Formula> formulas_;
  std::map<std::pair<uint64_t, cupola_type>, Id> numbers_;
  std::map<std::pair<cupola_op, std::vector<Id>>, Id> operations_;
};

}  // namespace cupola::array
