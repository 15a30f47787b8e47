#include "array/plan/plan.h"

#include <algorithm>

#include "array/plan/access.h"
#include "array/plan/choose.h"
#include "array/plan/loops.h"
#include "array/plan/lower.h"

namespace cupola::array {
namespace {

using Role = Expression::Role;

// A term that costs more is stored rather than computed in two kernels.
constexpr int64_t kMaxSharedCost = 8;
// Each store keeps a vector in registers until the end of the kernel.
constexpr size_t kMostStores = 16;
// Results that share work were made close together, so a term tries to join only the latest steps.
constexpr size_t kMostStepsTried = 8;
// Concats of concats, or along several axes, multiply the windows.
constexpr size_t kMostSplits = 16;
constexpr size_t kMostWindows = 1024;

class Planner {
 public:
  Planner(const Expression& expression, const Target& target)
      : expression_(expression), target_(target), stored_(expression.size()) {
    for (size_t term = 0; term < expression.size(); ++term) {
      stored_[term] = expression[term].role == Role::stored;
      if (expression[term].role == Role::optional) optional_.push_back(term);
    }
  }

  std::vector<PlannedStep> run() {
    std::vector<PlannedStep> steps = plan_required();
    std::erase_if(optional_, [&](size_t term) { return stored_[term]; });
    if (optional_.size() > 1 && try_to_add(optional_, steps)) return steps;
    for (const size_t& term : optional_) try_to_add({&term, 1}, steps);
    return steps;
  }

 private:
  struct Draft {
    PlannedStep step;
    int64_t cost = 0;
    std::vector<size_t> costly_terms;  // that it fuses, once for each kernel
  };

  std::vector<PlannedStep> plan_required() {
    while (true) {
      try {
        return attempt();
      } catch (const MustStore& demand) {
        if (stored_[demand.term]) throw std::logic_error("the planner cannot make progress");
        stored_[demand.term] = true;
      }
    }
  }

  // Replaces `steps` if the terms can be stored too, with no step added.
  bool try_to_add(std::span<const size_t> terms, std::vector<PlannedStep>& steps) {
    const std::vector<bool> stored_before = stored_;
    for (const size_t term : terms) stored_[term] = true;
    if (auto more = unless_refused([&] { return attempt(); }); more && more->size() <= steps.size()) {
      steps = std::move(*more);
      return true;
    }
    stored_ = stored_before;
    return false;
  }

  template <class Make>
  static auto unless_refused(const Make& make) -> std::optional<decltype(make())> {
    try {
      return make();
    } catch (const MustStore&) {
      return std::nullopt;
    } catch (const MustSplit&) {
      return std::nullopt;
    }
  }

  std::vector<PlannedStep> attempt() const {
    std::vector<Draft> drafts;
    std::vector<size_t> step_of(expression_.size());
    for (size_t term = 0; term < expression_.size(); ++term) {
      if (stored_[term]) step_of[term] = place(draft_alone(term), drafts, step_of);
    }

    std::vector<PlannedStep> steps;
    std::map<size_t, int, std::greater<>> costly_uses;  // the last first, which may spare those below it
    for (Draft& draft : drafts) {
      for (const size_t term : draft.costly_terms) ++costly_uses[term];
      steps.push_back(std::move(draft.step));
    }
    for (const auto& [term, uses] : costly_uses) {
      if (uses > 1 && count_readers(term) > 1) throw MustStore{term};
    }
    return steps;
  }

  size_t count_readers(size_t term) const {
    size_t count = 0;
    for (size_t other = term + 1; other < expression_.size(); ++other) {
      count += std::ranges::count(expression_[other].inputs, term) != 0 ? 1 : 0;
    }
    return count;
  }

  // Merges a term's draft into an earlier step or else appends it, and gives the step's index.
  size_t place(Draft alone, std::vector<Draft>& drafts, const std::vector<size_t>& step_of) const {
    if (alone.step.kernels.empty()) {
      drafts.push_back(std::move(alone));
      return drafts.size() - 1;
    }
    // It may join a step whose results it reads, but cannot run before one.
    size_t earliest = drafts.size() - std::min(drafts.size(), kMostStepsTried);
    for (const Value& value : alone.step.kernels[0].kernel.values) {
      if (value.kind == ValueKind::load) earliest = std::max(earliest, step_of[value.term]);
    }
    for (size_t index = drafts.size(); index-- > earliest;) {
      if (std::optional<Draft> both = merged(drafts[index], alone)) {
        drafts[index] = std::move(*both);
        return index;
      }
    }
    drafts.push_back(std::move(alone));
    return drafts.size() - 1;
  }

  std::optional<Draft> merged(const Draft& earlier, const Draft& alone) const {
    const Node& node = expression_.node(alone.step.terms[0]);
    if (node.is<ops::Write>() || node.shape != expression_.node(earlier.step.terms[0]).shape ||
        earlier.step.kernels.size() != 1 || alone.step.kernels.size() != 1 ||
        earlier.step.terms.size() == kMostStores)
      return std::nullopt;
    Draft both{.step = {.terms = earlier.step.terms}};
    both.step.terms.push_back(alone.step.terms[0]);
    const auto shares_work = unless_refused([&] {
      add_kernel(both, Window::whole(node.shape));
      return both.cost < earlier.cost + alone.cost;
    });
    return shares_work.value_or(false) ? std::optional(std::move(both)) : std::nullopt;
  }

  Draft draft_alone(size_t term) const {
    Draft draft{.step = {.terms = {term}}};
    if (expression_.node(term).is<ops::Call>()) {
      for (const size_t input : expression_[term].inputs) {
        if (is_fused(input)) throw MustStore{input};
      }
      return draft;
    }
    std::vector<Window> windows = {Window::whole(expression_.node(term).shape)};
    std::optional<size_t> fused_concat;
    size_t splits = 0;
    while (!windows.empty()) {
      const Window window = std::move(windows.back());
      windows.pop_back();
      try {
        add_kernel(draft, window);
      } catch (const MustSplit& split) {
        if (split.concat != term) fused_concat = split.concat;
        ++splits;
        Window piece = window;
        piece.start[split.axis] += window.shape[split.axis];
        for (size_t i = split.sizes.size(); i-- > 0;) {
          piece.shape[split.axis] = split.sizes[i];
          piece.start[split.axis] -= split.sizes[i];
          windows.push_back(piece);
        }
      }
      if (fused_concat && (splits > kMostSplits || windows.size() + draft.step.kernels.size() > kMostWindows))
        throw MustStore{*fused_concat};
    }
    // Only maps can share a launch. A reduction over a stack would take one for each row.
    const auto is_map = [](const PlannedKernel& each) { return each.kernel.form == KernelForm::map; };
    if (fused_concat && !std::ranges::all_of(draft.step.kernels, is_map)) throw MustStore{*fused_concat};
    return draft;
  }

  void add_kernel(Draft& draft, const Window& window) const {
    auto [kernel, cost, costs] = lower(expression_, target_, stored_, draft.step.terms, window);
    const size_t term = draft.step.terms[0];
    if (expression_.node(term).is<ops::Write>()) check_aliasing(term, kernel);
    if (kernel.form == KernelForm::map && kernel.outer.empty() && !window.shape.empty())
      add_unit_loop(kernel);
    simplify_loops(kernel);
    Schedule schedule = derive(kernel, target_, choose(kernel, window.shape != expression_.node(term).shape));

    draft.step.kernels.push_back({std::move(kernel), std::move(schedule)});
    draft.cost += cost;
    for (const auto& [fused, fused_cost] : costs) {
      if (fused_cost > kMaxSharedCost) draft.costly_terms.push_back(fused);
    }
  }

  bool is_fused(size_t term) const { return expression_[term].role != Role::input && !stored_[term]; }

  // Where a write's source overlaps its target, the source is stored first. If that is not enough, it is the
  // indices.
  void check_aliasing(size_t term, const FusedKernel& kernel) const {
    for (const Value& value : kernel.values) {
      if (value.kind != ValueKind::load) continue;
      const bool is_target = value.term == kernel.store().term;
      if (!expression_[value.term].overlaps_target && (!is_target || !has_hazard(kernel, value))) continue;
      for (const size_t input : expression_[term].inputs) {
        if (is_fused(input)) throw MustStore{input};
      }
    }
  }

  Choices choose(const FusedKernel& kernel, bool is_part) const {
    switch (kernel.form) {
      case KernelForm::map: return choose_for_map(kernel, target_, is_part);
      case KernelForm::reduce: return choose_for_reduce(kernel, target_);
      case KernelForm::scan: return choose_for_scan(kernel, target_);
      case KernelForm::matmul: break;
    }
    std::vector<size_t> unstored;
    for (const size_t input : expression_[kernel[kernel.find(ValueKind::product)].term].inputs)
      unstored.push_back(is_fused(input) ? input : kNoValue);
    return choose_for_matmul(expression_, kernel, target_, unstored);
  }

  const Expression& expression_;
  const Target& target_;
  std::vector<bool> stored_;
  std::vector<size_t> optional_;
};

}  // namespace

std::vector<PlannedStep> plan(const Expression& expression, const Target& target) {
  return Planner(expression, target).run();
}

}  // namespace cupola::array
