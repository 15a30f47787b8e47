#include "array/plan/epilogue.h"

#include "array/plan/gemm.h"

namespace cupola::array {
namespace {

class EpilogueMatcher {
 public:
  EpilogueMatcher(const Expression& expression, const FusedKernel& kernel)
      : expression_(expression), kernel_(kernel), gemm_(kernel) {}

  std::optional<Epilogue> run() && {
    const Value& store = kernel_.store();
    if (kernel_.stores.size() > 1 || store.inputs.size() > 1 || !gemm_.result_matrix(store, false))
      return std::nullopt;
    ValueId result = store.inputs[0];
    if (kernel_[result].kind == ValueKind::product) return epilogue_;
    if (gemm_.product().type.is_complex()) return std::nullopt;
    // A narrower product is rounded to its type before the next operation, and the library would skip that.
    if (gemm_.product().type.size() < sizeof(float)) return std::nullopt;

    if (const auto other = beside_constant(result, CUPOLA_OP_MAXIMUM);
        other && zeroness(other->first) == Zeroness::zero) {
      epilogue_.rectifies = true;
      result = other->second;
    }
    const bool subtracts = is_op(result, CUPOLA_OP_SUBTRACT);
    if (!subtracts && !is_op(result, CUPOLA_OP_ADD))
      return take_product(result, false) ? std::optional(epilogue_) : std::nullopt;
    const ValueId first = kernel_[result].inputs[0];
    const ValueId second = kernel_[result].inputs[1];
    const bool matches = (take_product(first, false) && take_addend(second, subtracts)) ||
                         (take_product(second, subtracts) && take_addend(first, false));
    return matches ? std::optional(epilogue_) : std::nullopt;
  }

 private:
  bool is_op(ValueId id, cupola_op op) const {
    return kernel_[id].kind == ValueKind::element &&
           expression_.node(kernel_[id].term).as<ops::Element>().op == built_in_op(op);
  }
  Zeroness zeroness(ValueId constant) const { return zeroness_of(expression_.node(kernel_[constant].term)); }

  // For `op` of a constant and another value, in either order: those two.
  std::optional<std::pair<ValueId, ValueId>> beside_constant(ValueId id, cupola_op op) const {
    if (!is_op(id, op)) return std::nullopt;
    const std::vector<ValueId>& inputs = kernel_[id].inputs;
    for (size_t side = 0; side < 2; ++side) {
      if (kernel_[inputs[side]].kind == ValueKind::constant) return std::pair(inputs[side], inputs[1 - side]);
    }
    return std::nullopt;
  }

  // Gives the value that is scaled. A library does not read what it scales by 0, and so would lose a NaN.
  ValueId unscaled(ValueId id, bool is_negated, Epilogue::Scale& scale) const {
    scale = {.is_negated = is_negated};
    const auto factors = beside_constant(id, CUPOLA_OP_MULTIPLY);
    if (!factors || zeroness(factors->first) != Zeroness::not_zero) return id;
    scale.constant = factors->first;
    return factors->second;
  }

  bool take_product(ValueId id, bool is_negated) {
    return kernel_[unscaled(id, is_negated, epilogue_.product_scale)].kind == ValueKind::product;
  }

  bool take_addend(ValueId id, bool is_negated) {
    epilogue_.addend = unscaled(id, is_negated, epilogue_.addend_scale);
    const Value& addend = kernel_[epilogue_.addend];
    return addend.kind == ValueKind::load && gemm_.result_matrix(addend, epilogue_.addend_scale.is_one());
  }

  const Expression& expression_;
  const FusedKernel& kernel_;
  const GemmShape gemm_;
  Epilogue epilogue_;
};

}  // namespace

std::optional<Epilogue> library_epilogue(const Expression& expression, const FusedKernel& kernel) {
  return EpilogueMatcher(expression, kernel).run();
}

}  // namespace cupola::array
