#pragma once

#include "array/launch/array.h"
#include "array/launch/captured.h"
#include "array/launch/engine.h"
#include "array/launch/memory.h"

namespace cupola::array {

// One call's hold on a device's arrays. It decides when pending work runs, so that laziness never shows.
class Session : Immovable {
 public:
  explicit Session(Stream& stream);

  Stream& stream() const { return stream_; }
  Engine& engine() const { return lock_.engine; }
  Engine::Lock& lock() { return lock_; }
  bool is_recording() const { return capture_ != nullptr; }
  // Whether the call must wait for its stream: on the host, other libraries read shared memory when they
  // like.
  bool must_wait() const { return touched_shared_memory_ && !stream_.device().is_gpu() && !is_recording(); }

  // The array's value now, for new nodes to read.
  Operand read(const Array& array);
  // An array of a result. It is evaluated now if it may not wait.
  std::shared_ptr<Array> finish(Operand result);

  // Uninitialized and contiguous. Only `temporary` memory may be shared with earlier steps of a capture.
  Operand allocate(Type type, const Dims& shape, bool temporary);
  // The same, but it frees nothing if memory is short.
  Operand allocate_once(Type type, const Dims& shape, bool temporary);

  void evaluate(const Array& array);
  void evaluate(const std::shared_ptr<Node>& node);
  // For a node that this session made, and that no array holds.
  void evaluate_part(const std::shared_ptr<Node>& node) { run(node, is_recording()); }
  // Evaluates or records a node, and frees nothing if memory is short.
  void run_once(const std::shared_ptr<Node>& root, bool recorded);
  // Evaluates it, and then notes a use of its memory on the stream, as a launch would.
  void use(const Array& array, cupola_access access);
  // For elements that are about to be read by other means than array work. It waits for the checks of the
  // indices that they depend on, with the lock dropped, and fails if one was out of range. In a capture it
  // does nothing, since each replay carries the doubts along.
  void report_bad_indices(const Operand& in_memory);
  // Evaluates the held nodes whose pending work reads the memory, which is about to be written.
  void evaluate_readers(Memory& memory, const Node* except = nullptr);

  // Gives a storage whose address nothing knows the value `whole`, which has its type and count.
  void replace(Storage& storage, Operand whole);
  // Runs a `write` node. Its target's readers have been evaluated.
  void write(const Operand& write);
  // Whether `node` was made in the capture that this stream is in, or both are in none.
  bool is_in_own_capture(const Node& node) const { return node.capture == capture_; }

 private:
  Operand hold(Operand result);
  void limit_kept_memory();
  void limit_pending_work(const std::shared_ptr<Node>& root);
  void run(const std::shared_ptr<Node>& root, bool recorded);

  Stream& stream_;
  const std::shared_ptr<Capture> capture_;
  Engine::Lock lock_;
  std::shared_ptr<Captured> captured_;
  bool read_shared_memory_ = false;
  bool touched_shared_memory_ = false;
};

// Calls `action(Session&)`, and then waits if the session must.
template <class Action>
void with_session(Stream& stream, const Action& action) {
  bool must_wait = false;
  {
    Session session(stream);
    action(session);
    must_wait = session.must_wait();
  }
  if (must_wait) stream.synchronize();
}

}  // namespace cupola::array
