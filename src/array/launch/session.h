#pragma once

#include "array/launch/array.h"
#include "array/launch/deferral/fusion_scope.h"
#include "array/launch/evaluator.h"
#include "array/launch/memory.h"

namespace cupola::array {

// One call's hold on a device's arrays. It decides when pending work runs, so that laziness never shows.
// Whatever may evaluate can throw Restart, so get a session from `with_lock` or `with_session`.
class Session : Immovable {
 public:
  explicit Session(Stream& stream);

  Stream& stream() const { return stream_; }
  Engine& engine() const { return lock_.engine; }
  Engine::Lock& lock() { return lock_; }
  Evaluator& evaluator() { return evaluator_; }
  bool is_recording() const { return capture_ != nullptr; }
  // Null unless a function is being recorded for jit.
  Trace* trace() const { return Captured::trace_of(captured_.get()); }
  Trace& require_trace() const {
    if (trace() == nullptr) refuse_stray_parameter();
    return *trace();
  }
  // Whether the call must wait for its stream: on the host, other libraries read shared memory when they
  // like.
  bool must_wait() const {
    return evaluator_.touched_shared_memory() && !stream_.device().is_gpu() && !is_recording();
  }

  // The array's value now, for new nodes to read.
  Operand read(const Array& array);
  // An array of a result. It is evaluated now if it may not wait.
  std::shared_ptr<Array> finish(Operand result);

  // Uninitialized and contiguous. Only `temporary` memory may be shared with earlier steps of a capture.
  Operand allocate(Type type, const Dims& shape, bool temporary);
  // The same, but it frees nothing if memory is short.
  Operand allocate_once(Type type, const Dims& shape, bool temporary);

  void evaluate(const Array& array);
  void evaluate(const NodePtr& node) { evaluate({&node, 1}); }
  // Plans them together.
  void evaluate(std::span<const NodePtr> nodes);
  // The same for any number that may have nothing in common, the oldest first.
  void evaluate_in_turn(std::vector<NodePtr> nodes);
  // For a node that this session made, and that no array holds.
  void evaluate_part(const NodePtr& node);
  // The same, but if memory is short it frees nothing, and gives false.
  bool evaluate_if_it_fits(const NodePtr& node);
  // Evaluates it, and then notes a use of its memory on the stream, as a launch would.
  void use(const Array& array, cupola_access access);
  // The same for reading several, which are planned together.
  void use_together(std::span<const Array* const> arrays);
  // For elements that are about to be read by other means than array work. It waits for the checks of the
  // indices that they depend on, with the lock dropped, and fails if one was out of range. In a capture it
  // does nothing, since each replay carries the taints along.
  void report_bad_indices(const Operand& in_memory);
  // Evaluates the held nodes whose pending work reads the memory, which is about to be written.
  void evaluate_readers(Memory& memory, const Node* except = nullptr);

  // Gives a storage whose address nothing knows the value `whole`, which has its type and count.
  void replace(Storage& storage, Operand whole);
  // Runs a `write` node. Its target's readers have been evaluated, but for `overwritten`.
  void write(const Operand& write, const Node* overwritten = nullptr);
  // Whether `node` was made in the capture that this stream is in, or both are in none.
  bool is_in_own_capture(const Node& node) const { return node.capture == capture_; }

 private:
  Operand hold(Operand result);
  void limit_kept_memory();
  void limit_pending_work(const std::shared_ptr<Node>& root);
  void run(std::span<const NodePtr> roots, Evaluator::Options options);

  Stream& stream_;
  const std::shared_ptr<Capture> capture_;
  Engine::Lock lock_;
  Evaluator evaluator_{lock_, stream_};
  std::shared_ptr<Captured> captured_;
  bool read_shared_memory_ = false;
};

// Calls `action(Session&)`, again after each compile that it needs. Gives whether the session must wait.
template <class Action>
bool with_lock(Stream& stream, const Action& action) {
  Session session(stream);
  session.evaluator().attempt([&] { action(session); });
  // A kernel's launch evaluates arrays too, and does not wait.
  if (session.must_wait()) wait_at_end_of_fusion_scope(stream);
  return session.must_wait();
}

// The same, and then it waits if the session must.
template <class Action>
void with_session(Stream& stream, const Action& action) {
  if (with_lock(stream, action)) stream.synchronize();
}

}  // namespace cupola::array
