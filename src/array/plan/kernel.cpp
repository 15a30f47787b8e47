#include "array/plan/kernel.h"

#include <algorithm>

namespace cupola::array {

void Affine::add(ValueId variable, int64_t coefficient) {
  auto place = std::ranges::lower_bound(summands, variable, {}, &Summand::variable);
  if (place == summands.end() || place->variable != variable) place = summands.insert(place, {variable, 0});
  place->coefficient += coefficient;
  if (place->coefficient == 0) summands.erase(place);
}

int64_t Affine::coefficient(ValueId variable) const {
  const auto found = std::ranges::find(summands, variable, &Summand::variable);
  return found != summands.end() ? found->coefficient : 0;
}

ValueId FusedKernel::find(ValueKind kind) const {
  return static_cast<ValueId>(std::ranges::find(values, kind, &Value::kind) - values.begin());
}

int FusedKernel::passes() const {
  int most = 0;
  for (const ValueId store : stores) most = std::max(most, values[store].stage);
  return most;
}

LoopSet FusedKernel::set_of(const std::vector<ValueId>& loops) const {
  LoopSet set = 0;
  for (const ValueId loop : loops) set |= values[loop].loops;
  return set;
}

int64_t FusedKernel::volume(const std::vector<ValueId>& loops) const { return volume(set_of(loops)); }

int64_t FusedKernel::volume(LoopSet loops) const {
  int64_t product = 1;
  for (const Value& value : values) {
    if (value.kind != ValueKind::loop || (value.loops & loops) == 0) continue;
    if (__builtin_mul_overflow(product, value.extent, &product) || product > kMaxCount) return kMaxCount;
  }
  return product;
}

std::pair<int64_t, int64_t> FusedKernel::bounds(const Affine& at) const {
  std::pair range(at.offset, at.offset);
  for (const auto& [variable, coefficient] : at.summands) {
    (coefficient < 0 ? range.first : range.second) += coefficient * (values[variable].extent - 1);
  }
  return range;
}

}  // namespace cupola::array
