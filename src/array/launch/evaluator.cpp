#include "array/launch/evaluator.h"

#include <numeric>

#include "array/launch/runner.h"
#include "array/plan/companions.h"
#include "array/source/explanation.h"

namespace cupola::array {
namespace {

bool is_too_long(const Expression& expression) {
  return expression.weight() > kMaxKernelWeight && expression.kernel_weight() > kMaxKernelWeight;
}

// If so, a cut that can be avoided is not worth the risk of storing that term.
bool has_outsize_term(const Expression& expression) {
  expression.tighten_bounds();
  for (size_t term = 0; term < expression.size(); ++term) {
    if (!expression[term].inputs.empty() && dwarfs_its_inputs(expression.node(term))) return true;
  }
  return false;
}

std::vector<NodePtr> still_pending(std::span<const NodePtr> nodes) {
  std::vector<NodePtr> pending;
  std::ranges::copy_if(nodes, std::back_inserter(pending), &Node::is_pending);
  return pending;
}

}  // namespace

void Evaluator::run(std::span<const NodePtr> roots, const Options& options) {
  Expression& expression = engine_.expression;
  expression.assign(roots, expression_options(options));
  std::vector<NodePtr> with_sharers;
  const bool has_sharers =
      (!options.is_frugal || is_too_long(expression)) && assign_with_sharers(roots, with_sharers);
  std::vector<NodePtr> left;
  const bool is_cut = is_too_long(expression) && run_segments(Segmenter::Goal::finish, options);
  if (is_cut) roots = left = still_pending(roots);
  if (roots.empty()) return;
  if (is_cut || has_sharers) expression.assign(roots, expression_options(options));

  std::vector<NodePtr> companions = add_companions(roots, options);
  const CompiledPlan* plan = engine_.plans.find(*stream_.context(), expression);
  // A short expression may be cut too, if a kernel of its own would probably never run again.
  if (plan == nullptr && !is_cut && !options.is_frugal && expression.weight() <= kMaxKernelWeight &&
      !has_outsize_term(expression) && run_segments(Segmenter::Goal::finish, options)) {
    roots = left = still_pending(roots);
    if (roots.empty()) return;
    expression.assign(roots, expression_options(options));
    companions = add_companions(roots, options);
    plan = engine_.plans.find(*stream_.context(), expression);
  }
  plan != nullptr ? run_plan(plan, options) : run_new(roots, options, !companions.empty());
}

// A program that holds other results each time would get a kernel for each mix of them.
void Evaluator::run_new(std::span<const NodePtr> roots, const Options& options, bool has_companions) {
  constexpr size_t kMostMixes = 2;
  if (!has_companions) return run_plan(nullptr, options);
  Context& context = *stream_.context();
  Expression& expression = engine_.expression;
  expression.assign(roots, expression_options(options));
  size_t& mixes = engine_.plans.mixes_of(context, expression);
  if (mixes == kMostMixes) return run_plan(engine_.plans.find(context, expression), options);
  const std::vector<NodePtr> companions = add_companions(roots, options);
  const CompiledPlan& plan = engine_.plans.add(context, expression);
  ++mixes;
  run_plan(&plan, options);
}

void Evaluator::trim(const NodePtr& root, const Options& options) {
  std::vector<NodePtr> with_sharers = {root};
  assign_with_sharers({&root, 1}, with_sharers);
  run_segments(Segmenter::Goal::trim, options);
  engine_.expression.assign(with_sharers);
  engine_.expression.tighten_bounds();
}

std::string Evaluator::explain(const NodePtr& root) {
  Expression& expression = engine_.expression;
  Explanation explanation;
  std::unordered_set<const Node*> evaluated;
  Expression::Options options = expression_options({});
  options.evaluated_first = &evaluated;
  const auto add = [&] {
    const std::vector<PlannedStep> steps = plan(expression, target_for(*stream_.context(), expression));
    explanation.add(expression, steps);
    for (const PlannedStep& step : steps) {
      for (const size_t term : step.terms) evaluated.insert(&expression.node(term));
    }
  };

  std::vector<NodePtr> with_sharers;
  expression.assign({&root, 1});
  assign_with_sharers({&root, 1}, with_sharers);
  if (is_too_long(expression)) {
    const std::vector<NodePtr> operations = in_program_order(expression);
    Segmenter copy = engine_.segmenter;  // since nothing runs, nothing counts toward a later compile
    for (size_t begin = 0; const size_t end : copy.cut(operations, Segmenter::Goal::finish)) {
      expression.assign(results_of(std::span(operations).subspan(begin, end - begin)), options);
      add();
      begin = end;
    }
  }
  expression.assign({&root, 1}, options);
  const std::vector<NodePtr> companions = offer_companions(expression, root->capture.get());
  if (!evaluated.contains(root.get())) add();
  return explanation.text();
}

Expression::Options Evaluator::expression_options(const Options& options) const {
  // Random numbers that take more of the device's memory than this part are drawn again for each use.
  constexpr uint64_t kRoomDivisor = 8;
  return {.room = options.is_frugal ? 0 : stream_.context()->allocator().capacity() / kRoomDivisor,
          .overwritten = options.overwritten};
}

// A loop that logs `sum(x)` in each round holds a short result beside each link of a long chain. Read one at
// a time, each would compute the chain again, so the whole counts as one long expression.
bool Evaluator::assign_with_sharers(std::span<const NodePtr> roots, std::vector<NodePtr>& all) {
  std::vector<NodePtr> sharers = sharers_of(engine_.expression);
  if (sharers.empty()) return false;
  const bool must_be_cut = is_too_long(engine_.expression);
  all = std::move(sharers);
  all.insert(all.end(), roots.begin(), roots.end());
  engine_.expression.assign(all);
  if (!must_be_cut && has_outsize_term(engine_.expression)) engine_.expression.assign(roots);
  return true;
}

std::vector<NodePtr> Evaluator::add_companions(std::span<const NodePtr> roots, const Options& options) {
  if (options.is_frugal || roots[0]->is<ops::Write>()) return {};
  return offer_companions(engine_.expression,
                          options.captured != nullptr ? options.captured->capture() : nullptr);
}

// Gives false, with the Engine's expression as it was, if that is one segment.
bool Evaluator::run_segments(Segmenter::Goal goal, const Options& options) {
  std::vector<NodePtr> operations = in_program_order(engine_.expression);
  // A segment needs room for all its results beside all its inputs. One operation needs no more than it would
  // have with fusion off.
  std::vector<size_t> ends(options.is_frugal ? operations.size() - 1 : 0);
  std::iota(ends.begin(), ends.end(), 1);
  if (!options.is_frugal) ends = engine_.segmenter.cut(operations, goal);
  // A restart of the whole would begin in the middle of a loop's body, and so find other segments.
  bool has_dropped_lock = false;
  for (size_t index = 0, begin = 0; index < ends.size(); begin = ends[index++]) {
    const std::span<NodePtr> segment = std::span(operations).subspan(begin, ends[index] - begin);
    const std::vector<NodePtr> results = results_of(segment);
    std::ranges::fill(segment, nullptr);
    has_dropped_lock |= attempt([&] {
      const std::vector<NodePtr> roots = still_pending(results);
      if (roots.empty()) return;
      engine_.expression.assign(roots, expression_options(options));
      try {
        run_plan(engine_.plans.find(*stream_.context(), engine_.expression), options);
      } catch (Restart& restart) {
        if (!options.is_frugal)
          look_ahead(roots, operations, std::span(ends).subspan(index), restart.missing);
        throw;
      }
    });
    for (const NodePtr& result : results) {
      if (!result->readers.empty()) engine_.inputs.note(result);
    }
  }
  if (has_dropped_lock) throw Restart{};
  return !ends.empty();
}

// Kernels compile side by side, so those of the next segments come almost free with this one's. `ends` starts
// with the end of the segment whose results are `roots`.
void Evaluator::look_ahead(std::span<const NodePtr> roots, std::span<const NodePtr> operations,
                           std::span<const size_t> ends, std::vector<KernelSource>& missing) {
  constexpr size_t kMostSegments = 16;
  std::unordered_set<const Node*> evaluated;
  Expression::Options options = expression_options({});
  options.evaluated_first = &evaluated;
  std::vector<NodePtr> results(roots.begin(), roots.end());
  for (size_t next = 1; next < std::min(ends.size(), kMostSegments); ++next) {
    for (const NodePtr& result : results) evaluated.insert(result.get());
    results = still_pending(results_of(operations.subspan(ends[next - 1], ends[next] - ends[next - 1])));
    if (results.empty()) continue;
    engine_.expression.assign(results, options);
    engine_.plans.prepare(*stream_.context(), engine_.expression, missing);
  }
}

void Evaluator::run_plan(const CompiledPlan* known, const Options& options) {
  Runner runner(engine_, stream_, options.captured);
  runner.run(known != nullptr ? *known : engine_.plans.add(*stream_.context(), engine_.expression));
  touched_shared_memory_ |= runner.touched_shared_memory();
}

}  // namespace cupola::array
