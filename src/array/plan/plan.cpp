#include "array/plan/plan.h"

#include <algorithm>

#include "array/plan/access.h"
#include "array/plan/loops.h"
#include "array/plan/lower.h"

namespace cupola::array {
namespace {

// A term that costs more is stored rather than computed in two kernels.
constexpr int64_t kMaxSharedCost = 8;

// It starts by fusing everything, and stores one more term each time that fails.
class Planner {
 public:
  Planner(const Expression& expression, const Target& target)
      : expression_(expression), target_(target), stored_(expression.size()) {
    for (size_t term = 0; term < expression.size(); ++term) {
      const NodeKind kind = expression.node(term).kind;
      stored_[term] = expression[term].wants_storing || kind == NodeKind::scan || kind == NodeKind::matmul ||
                      term == expression.root();
    }
  }

  std::vector<PlannedKernel> run() {
    while (true) {
      try {
        return attempt();
      } catch (const MustStore& demand) {
        if (stored_[demand.term]) throw std::logic_error("the planner cannot make progress");
        stored_[demand.term] = true;
      }
    }
  }

 private:
  std::vector<PlannedKernel> attempt() const {
    std::vector<PlannedKernel> kernels;
    std::map<size_t, int> costly_uses;
    for (size_t term = 0; term < expression_.size(); ++term) {
      if (!stored_[term]) continue;
      auto [kernel, costs] = lower(expression_, stored_, term);
      for (const auto& [fused, cost] : costs) costly_uses[fused] += cost > kMaxSharedCost ? 1 : 0;
      Schedule schedule = prepare(term, kernel);
      kernels.push_back({term, std::move(kernel), std::move(schedule)});
    }
    for (const auto& [term, uses] : costly_uses) {
      if (uses > 1 && count_readers(term) > 1) throw MustStore{term};
    }
    return kernels;
  }

  size_t count_readers(size_t term) const {
    size_t count = 0;
    for (size_t other = term + 1; other < expression_.size(); ++other) {
      count += std::ranges::count(expression_[other].inputs, term) != 0 ? 1 : 0;
    }
    return count;
  }

  Schedule prepare(size_t term, Kernel& kernel) const {
    const Node& node = expression_.node(term);
    if (node.kind == NodeKind::write) check_aliasing(term, kernel);
    if (kernel.form == KernelForm::map && kernel.outer.empty() && !node.shape.empty()) add_unit_loop(kernel);
    simplify_loops(kernel);
    Schedule schedule = choose_schedule(term, kernel);
    schedule.wide_index = !target_.is_gpu || needs_wide_index(kernel);
    return schedule;
  }

  // Where a write's source overlaps its target, the source is stored first. If that is not enough, it is the
  // indices.
  void check_aliasing(size_t term, Kernel& kernel) const {
    for (const Value& value : kernel.values) {
      if (value.kind != ValueKind::load) continue;
      const bool is_target = value.term == kernel.store().term;
      kernel.reads_target |= is_target;
      if (!expression_[value.term].overlaps_target && (!is_target || !has_hazard(kernel, value))) continue;
      for (const size_t input : expression_[term].inputs) {
        if (expression_.node(input).is_pending() && !stored_[input]) throw MustStore{input};
      }
    }
  }

  Schedule choose_schedule(size_t term, const Kernel& kernel) const {
    switch (kernel.form) {
      case KernelForm::map: return schedule_map(kernel, target_);
      case KernelForm::reduce: return schedule_reduce(kernel, target_);
      case KernelForm::scan: return schedule_scan(kernel, target_);
      case KernelForm::matmul: break;
    }
    std::vector<size_t> unstored;
    for (const size_t input : expression_[term].inputs)
      unstored.push_back(stored_[input] || !expression_.node(input).is_pending() ? kNoValue : input);
    return schedule_matmul(kernel, target_, unstored);
  }

  const Expression& expression_;
  const Target& target_;
  std::vector<bool> stored_;
};

}  // namespace

std::vector<PlannedKernel> plan(const Expression& expression, const Target& target) {
  return Planner(expression, target).run();
}

}  // namespace cupola::array
