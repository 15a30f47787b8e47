#include "array/plan/loops.h"

#include <algorithm>

#include "array/plan/access.h"

namespace cupola::array {
namespace {

// `still` stands for the stride of a loop along which `at` does not move.
void order_by(std::vector<ValueId>& loops, const Affine& at, int64_t still = INT64_MAX) {
  std::ranges::stable_sort(loops, std::greater{}, [&](ValueId loop) {
    const int64_t stride = std::abs(at.coefficient(loop));
    return stride == 0 ? still : stride;
  });
}

bool can_merge(const FusedKernel& kernel, ValueId slow, ValueId fast) {
  return std::ranges::all_of(kernel.values, [&](const Value& value) {
    return value.at.coefficient(slow) == value.at.coefficient(fast) * kernel[fast].extent;
  });
}

// All but the last `spared` of `loops` may be merged into the next.
void merge(FusedKernel& kernel, std::vector<ValueId>& loops, size_t spared) {
  for (size_t i = 0; i + spared < loops.size();) {
    const ValueId slow = loops[i];
    if (!can_merge(kernel, slow, loops[i + 1])) {
      ++i;
      continue;
    }
    kernel.values[loops[i + 1]].extent *= std::exchange(kernel.values[slow].extent, 1);
    const LoopSet gone = kernel[slow].loops;
    for (Value& value : kernel.values) {
      value.at.add(slow, -value.at.coefficient(slow));
      value.loops &= ~gone;
    }
    std::erase(loops, slow);
  }
}

}  // namespace

void simplify_loops(FusedKernel& kernel) {
  const Value* main = main_load(kernel);
  if (kernel.form == KernelForm::reduce && !kernel.stores_inner() && main != nullptr) {
    // Neighbouring rows that read the same elements share them in the cache.
    order_by(kernel.outer, main->at, walks_inner(kernel) ? 0 : INT64_MAX);
    order_by(kernel.inner, main->at);
  } else if (kernel.form != KernelForm::matmul) {
    order_by(kernel.outer, kernel.store().at);
    order_by(kernel.inner, kernel.store().at);
  }
  merge(kernel, kernel.outer, kernel.form == KernelForm::matmul ? 2 : 1);
  merge(kernel, kernel.inner, 1);
}

void add_unit_loop(FusedKernel& kernel) {
  if (std::ranges::any_of(kernel.values, [](const Value& value) { return !value.at.summands.empty(); }))
    return;
  const ValueId loop = kernel.values.size();
  kernel.values.push_back({.kind = ValueKind::loop, .type = Type(CUPOLA_I64), .extent = 1, .loops = 1});
  kernel.outer = {loop};
  for (Value& value : kernel.values) {
    if (value.kind != ValueKind::constant) value.loops = 1;
    if (value.is_fetched() || value.kind == ValueKind::position || value.kind == ValueKind::store)
      value.at.add(loop, 1);
  }
}

}  // namespace cupola::array
