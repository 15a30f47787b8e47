#include "array/plan/access.h"

#include <algorithm>

#include "array/graph/expression.h"

namespace cupola::array {
namespace {

bool moves_along(const FusedKernel& kernel, const Value& value, ValueId loop) {
  const auto varies = [&](const Summand& summand) {
    return (kernel[summand.variable].loops & kernel[loop].loops) != 0;
  };
  return (value.is_fetched() || value.kind == ValueKind::store) &&
         std::ranges::any_of(value.at.summands, varies);
}

}  // namespace

const Value* main_load(const FusedKernel& kernel) {
  const Value* best = nullptr;
  int64_t most = 0;
  for (const Value& value : kernel.values) {
    const int64_t bytes = value.kind == ValueKind::load
                              ? kernel.volume(value.loops) * static_cast<int64_t>(value.type.size())
                              : 0;
    if (bytes > most) std::tie(best, most) = std::pair(&value, bytes);
  }
  return best;
}

ValueId fastest_loop(const FusedKernel& kernel, const Affine& at) {
  const LoopSet candidates = kernel.set_of(kernel.outer) | kernel.set_of(kernel.inner);
  Summand best{kNoValue, INT64_MAX};
  for (const auto& [variable, coefficient] : at.summands) {
    const Value& loop = kernel[variable];
    if (loop.kind == ValueKind::loop && (loop.loops & candidates) != 0 &&
        std::abs(coefficient) < best.coefficient) {
      best = {variable, std::abs(coefficient)};
    }
  }
  return best.variable;
}

bool walks_inner(const FusedKernel& kernel) {
  const Value* main = main_load(kernel);
  if (main == nullptr || kernel.outer.empty()) return true;
  const ValueId fastest = fastest_loop(kernel, main->at);
  return fastest == kNoValue || std::ranges::count(kernel.inner, fastest) != 0;
}

bool is_vector(const FusedKernel& kernel, const Value& access, ValueId loop, int64_t lanes) {
  const auto size = static_cast<int64_t>(access.type.size());
  const auto keeps_alignment = [&](const Summand& summand) {
    return summand.variable == loop ||
           (summand.coefficient % lanes == 0 && (kernel[summand.variable].loops & kernel[loop].loops) == 0);
  };
  const auto guards_one_lane = [&](ValueId input) {
    return input != access.inputs[0] && (kernel[input].loops & kernel[loop].loops) != 0;
  };
  return lanes > 1 && access.at.coefficient(loop) == 1 &&
         std::ranges::none_of(access.inputs, guards_one_lane) && access.combiner == Combiner::none &&
         (static_cast<int64_t>(access.misalignment) + access.at.offset * size) % (lanes * size) == 0 &&
         std::ranges::all_of(access.at.summands, keeps_alignment);
}

int64_t choose_lanes(const FusedKernel& kernel, const Value* leader, ValueId loop, bool ragged) {
  for (int64_t lanes = static_cast<int64_t>(Expression::kVectorBytes) / widest_along(kernel, loop); lanes > 1;
       lanes /= 2) {
    if (!ragged && kernel[loop].extent % lanes != 0) continue;
    if (leader != nullptr && !is_vector(kernel, *leader, loop, lanes)) continue;
    int balance = 0;
    for (const Value& value : kernel.values) {
      if (moves_along(kernel, value, loop)) balance += is_vector(kernel, value, loop, lanes) ? 1 : -1;
    }
    if (balance >= 0) return lanes;
  }
  return 1;
}

int64_t widest_along(const FusedKernel& kernel, ValueId loop) {
  size_t widest = 0;
  for (const Value& value : kernel.values) {
    if (moves_along(kernel, value, loop)) widest = std::max(widest, value.type.size());
  }
  return static_cast<int64_t>(widest != 0 ? widest : sizeof(float));
}

bool has_own_loops(const FusedKernel& kernel) {
  return std::ranges::any_of(kernel.values, [](const Value& value) { return value.own_loop != kNoValue; });
}

bool needs_wide_index(const FusedKernel& kernel) {
  // Leaves room for the counters that run past a loop's end.
  constexpr int64_t kLimit = (int64_t{1} << 31) - (int64_t{1} << 26);
  const auto is_wide = [&](const Value& value) {
    // A pointer takes up the offset of a load or a store.
    const int64_t base =
        value.kind == ValueKind::load || value.kind == ValueKind::store ? value.at.offset : 0;
    const auto [lowest, highest] = kernel.bounds(value.at);
    return std::max({highest - base, base - lowest, value.extent, value.divisor}) > kLimit;
  };
  return kernel.volume(kernel.outer) > kLimit || kernel.volume(kernel.inner) > kLimit ||
         std::ranges::any_of(kernel.values, is_wide);
}

bool has_hazard(const FusedKernel& kernel, const Value& load) {
  const Value& store = kernel.store();
  const auto reach = [&](const Affine& at) {
    Layout layout{.offset = at.offset};
    for (const auto& [variable, coefficient] : at.summands)
      layout.add_axis(kernel[variable].extent, coefficient);
    return layout;
  };
  if (std::max(load.at.summands.size(), store.at.summands.size()) <= CUPOLA_MAX_RANK &&
      are_disjoint(reach(store.at), reach(load.at)))
    return false;
  // A thread past the end repeats another's loads and drops the result, but it would report a bad index.
  return load.at != store.at || std::ranges::any_of(kernel.values, [](const Value& value) {
           return value.kind == ValueKind::index;
         });
}

}  // namespace cupola::array
