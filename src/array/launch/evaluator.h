// Takes pending nodes through the stages: it gathers their expression, cuts one that is too long into
// segments, adds the results that come for free, finds or makes the plan, and runs it.
#pragma once

#include "array/launch/captured.h"
#include "array/launch/engine.h"

namespace cupola::array {

class Evaluator : Immovable {
 public:
  struct Options {
    Captured* captured = nullptr;  // with it, the work is recorded
    // Memory is short, so nothing is stored that need not be, and long work runs an operation at a time.
    bool is_frugal = false;
    // A held node that will need none of its work once the root, a write, has run.
    const Node* overwritten = nullptr;
  };

  Evaluator(Engine::Lock& lock, Stream& stream) : lock_(lock), engine_(lock.engine), stream_(stream) {}

  // Calls `action` until it throws no Restart, and compiles what it lacked in between. Other threads may have
  // changed the graph by then, so `action` must not have had any effect that it could not have again. Gives
  // whether it had to.
  template <class Action>
  bool attempt(const Action& action) {
    for (bool has_restarted = false;; has_restarted = true) {
      std::vector<KernelSource> missing;
      try {
        action();
        return has_restarted;
      } catch (Restart& restart) {
        missing = std::move(restart.missing);
      }
      lock_.compile(*stream_.context(), missing);
    }
  }

  // These two may throw Restart. The roots are pending, and none is empty.
  void run(std::span<const NodePtr> roots, const Options& options);
  // Evaluates the oldest of the work below `root`, whose expression is the Engine's.
  void trim(const NodePtr& root, const Options& options);

  // What `run` would launch, as text.
  std::string explain(const NodePtr& root);

  bool touched_shared_memory() const { return touched_shared_memory_; }

 private:
  Expression::Options expression_options(const Options& options) const;
  bool assign_with_sharers(std::span<const NodePtr> roots, std::vector<NodePtr>& all);
  std::vector<NodePtr> add_companions(std::span<const NodePtr> roots, const Options& options);
  bool run_segments(Segmenter::Goal goal, const Options& options);
  void run_new(std::span<const NodePtr> roots, const Options& options, bool has_companions);
  void look_ahead(std::span<const NodePtr> roots, std::span<const NodePtr> operations,
                  std::span<const size_t> ends, std::vector<KernelSource>& missing);
  void run_plan(const CompiledPlan* known, const Options& options);

  Engine::Lock& lock_;
  Engine& engine_;
  Stream& stream_;
  bool touched_shared_memory_ = false;
};

}  // namespace cupola::array
