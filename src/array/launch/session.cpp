#include "array/launch/session.h"

#include "array/launch/fusion_scope.h"
#include "array/launch/memory_pressure.h"
#include "array/launch/runner.h"

namespace cupola::array {
namespace {

// The most pending work below one array, by Node::weight.
constexpr uint32_t kMaxWeight = 128;

// The memory that may be kept alive by pending work alone.
uint64_t most_kept_on(Stream& stream) { return stream.context()->allocator().capacity() / 32; }

std::shared_ptr<Capture> capture_of(Stream& stream) {
  stream.device().require_usable();
  if (stream.queue().captured_by_owner()) {
    fail(CUPOLA_ERROR_INVALID_STATE,
         "the wrapped stream's owner is capturing it, which cannot record array work");
  }
  const std::optional<CapturePoint> point = stream.is_capturing() ? stream.capture_point() : std::nullopt;
  return point ? point->capture : nullptr;
}

[[noreturn]] void refuse_other_capture(const Capture& capture) {
  if (capture.is_finished())
    fail(CUPOLA_ERROR_INVALID_STATE, "the array is a result of a capture that failed, and has no value");
  fail(CUPOLA_ERROR_INVALID_STATE,
       "the array is a result of a capture that the stream is not part of, and has no value until that graph "
       "is replayed");
}

uint64_t bytes_kept_alive(const Expression& expression) {
  uint64_t bytes = 0;
  for (size_t term = 0; term < expression.size(); ++term) {
    const Node& node = expression.node(term);
    if (!node.is_pending() && !node.held) bytes += node.size_in_bytes();
  }
  return bytes;
}

}  // namespace

Session::Session(Stream& stream) : stream_(stream), capture_(capture_of(stream)), lock_(stream.device()) {
  if (capture_ != nullptr) captured_ = Captured::of(capture_);
}

Operand Session::read(const Array& array) {
  stream_.device().require_same(array.storage().device, "the array");
  const std::shared_ptr<Node>& node = array.storage().node;
  // A graph reads what its inputs hold at each replay, so they must be in memory.
  if (node->is_pending() && !is_in_own_capture(*node)) evaluate(node);
  if (node->is_pending()) {
    read_shared_memory_ |= node->reads_shared_memory;
    return {node, array.layout()};
  }
  Memory& memory = Memory::of(*node);
  if (!is_recording()) memory.require_value();
  read_shared_memory_ |= memory.is_shared();
  if (memory.is_exposed) engine().watch_readers_of(node->buffer);
  engine().inputs.note(node);
  return {node, array.layout()};
}

std::shared_ptr<Array> Session::finish(Operand result) {
  limit_kept_memory();
  result = hold(std::move(result));
  return std::make_shared<Array>(std::make_shared<Storage>(stream_.device(), std::move(result.node)),
                                 std::move(result.layout));
}

void Session::replace(Storage& storage, Operand whole) {
  limit_kept_memory();
  std::exchange(storage.node, hold(std::move(whole)).node)->held = false;
}

Operand Session::hold(Operand result) {
  // An operation that had nothing to do still gives storage of its own.
  if (result.node->was_held || !result.layout.is_all_of(result.node->count()))
    result = copy_as(result, result.type());
  const std::shared_ptr<Node>& node = result.node;
  if (node->is_pending()) {
    node->capture = capture_;
    node->reads_shared_memory = read_shared_memory_;
    const bool may_wait =
        stream_.context()->fuses() && (defer_to_fusion_scope(node, stream_) || !read_shared_memory_);
    may_wait ? limit_pending_work(node) : evaluate(node);
  }
  if (node->is_pending() && captured_ != nullptr) captured_->add(node);
  if (node->is_pending() && read_shared_memory_)
    add_pending(engine().readers_of_shared, std::weak_ptr(node), std::identity());
  node->was_held = true;
  node->held = true;
  return result;
}

// One array's share is limited as it is made. Here it is that of all, which may take twice as much in
// between.
void Session::limit_kept_memory() {
  if (is_recording()) return;
  const uint64_t most_kept = most_kept_on(stream_);
  for (const std::shared_ptr<Node>& input : engine().inputs.unheld_past(most_kept)) {
    for (const std::shared_ptr<Node>& reader : held_readers(*input)) {
      if (is_in_own_capture(*reader)) evaluate(reader);
    }
  }
}

// It cuts at the arrays that the user holds. In a loop those are its variables, so each cut makes the same
// kernel.
void Session::limit_pending_work(const std::shared_ptr<Node>& root) {
  const uint64_t most_kept = most_kept_on(stream_);
  if (root->weight <= kMaxWeight && root->input_bytes <= most_kept) return;
  Expression& expression = engine().expression;
  const auto measure = [&](Node& node) {
    expression.assign(node);
    return expression.weigh();
  };
  const uint32_t weight = measure(*root);
  if (bytes_kept_alive(expression) > most_kept) return evaluate(root);
  if (weight <= kMaxWeight) return;

  std::vector<std::shared_ptr<Node>> cuts;
  for (size_t term = 0; term < expression.root(); ++term) {
    Node& node = expression.node(term);
    if (node.is_pending() && node.held) cuts.push_back(node.shared_from_this());
  }
  for (const std::shared_ptr<Node>& cut : cuts) {
    if (cut->is_pending() && cut->weight >= kMaxWeight / 2 && measure(*cut) >= kMaxWeight / 2) evaluate(cut);
  }
  if (measure(*root) > kMaxWeight) evaluate(root);
}

Operand Session::allocate(Type type, const Dims& shape, bool temporary) {
  Operand made;
  with_memory_freed_if_needed(*this, [&] { made = allocate_once(type, shape, temporary); });
  return made;
}

Operand Session::allocate_once(Type type, const Dims& shape, bool temporary) {
  Operand made = make_node(NodeKind::constant, type, shape);
  Captured* captured = temporary ? captured_.get() : nullptr;
  const auto buffer = Runner(engine(), stream_, captured).allocate(made.node->size_in_bytes());
  Memory& memory = Memory::of(*buffer);
  memory.attach(made.node, buffer, buffer->address());
  // The memory may have served an earlier step, whose doubts end here.
  if (captured != nullptr) {
    stream_.append({.buffers = {{buffer, CUPOLA_ACCESS_WRITE}},
                    .array_notes = std::make_shared<RecordedFlow>(RecordedFlow{{.target = &memory}})});
  }
  return made;
}

void Session::evaluate(const Array& array) {
  stream_.device().require_same(array.storage().device, "the array");
  evaluate(array.storage().node);
}

// Work from before a capture really runs, beside it.
void Session::evaluate(const std::shared_ptr<Node>& node) {
  if (!node->is_pending()) return;
  if (node->capture != nullptr && !is_in_own_capture(*node)) refuse_other_capture(*node->capture);
  run(node, node->capture != nullptr);
}

void Session::use(const Array& array, cupola_access access) {
  evaluate(array);
  const Node& node = *array.storage().node;
  Memory& memory = Memory::of(node);

  if (access == CUPOLA_ACCESS_WRITE) evaluate_readers(memory);
  memory.is_in_graph |= is_recording();
  if (is_recording()) return stream_.append({.buffers = {{node.buffer, access}}});
  memory.order(stream_, access);
  node.buffer->note_use(stream_);
}

void Session::report_bad_indices(const Operand& in_memory) {
  const std::shared_ptr<Buffer> buffer = in_memory.node->buffer;
  Doubts& doubts = Memory::of(*buffer).doubts;
  if (!doubts.empty() && !is_recording())
    lock_.report_bad_indices(doubts, Region::of(*in_memory.node, in_memory.layout));
}

void Session::evaluate_readers(Memory& memory, const Node* except) {
  std::vector<std::shared_ptr<Node>> readers = memory.held_readers();
  // Another import may be the same memory under another name.
  if (memory.is_shared()) {
    auto& waiting = engine().readers_of_shared;
    std::erase_if(waiting, [&](const std::weak_ptr<Node>& weak) {
      const std::shared_ptr<Node> node = weak.lock();
      return node == nullptr || !node->is_pending() || !node->held;
    });
    for (const std::weak_ptr<Node>& weak : waiting) readers.push_back(weak.lock());
  }
  // A recorded write happens at each replay, which evaluates the readers from outside the capture.
  for (const std::shared_ptr<Node>& reader : readers) {
    if (reader != nullptr && reader.get() != except && is_in_own_capture(*reader)) evaluate(reader);
  }
}

void Session::write(const Operand& write) {
  if (write.layout.count() > 0) run(write.node, is_recording());
}

void Session::run(const std::shared_ptr<Node>& root, bool recorded) {
  with_memory_freed_if_needed(*this, [&] {
    if (root->is_pending()) run_once(root, recorded);
  });
}

void Session::run_once(const std::shared_ptr<Node>& root, bool recorded) {
  Runner runner(engine(), stream_, recorded ? captured_.get() : nullptr);
  runner.run(root);
  touched_shared_memory_ |= runner.touched_shared_memory();
  // A kernel's launch evaluates arrays too, and does not wait.
  if (must_wait()) wait_at_end_of_fusion_scope(stream_);
}

}  // namespace cupola::array
