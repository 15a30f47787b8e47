#include "array/launch/session.h"

#include "array/graph/readers.h"
#include "array/launch/deferral/memory_pressure.h"
#include "array/launch/runner.h"

namespace cupola::array {
namespace {

// The most pending work below one array. It holds a few rounds of all but the longest loops, whose period
// can then be seen.
constexpr uint32_t kMaxPendingWeight = 4 * kMaxKernelWeight;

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
  if (capture.is_for_jit()) refuse_leftover_of_jit();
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
    // No other library can come between the steps of one call under jit.
    const bool may_wait =
        stream_.context()->fuses() &&
        (trace() != nullptr || defer_to_fusion_scope(node, stream_) || !read_shared_memory_);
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

void Session::limit_pending_work(const NodePtr& root) {
  const uint64_t most_kept = most_kept_on(stream_);
  const bool may_be_long = root->bounds.weight > kMaxPendingWeight;
  if (!may_be_long && root->bounds.input_bytes <= most_kept) return;
  Expression& expression = engine().expression;
  expression.assign({&root, 1});
  expression.tighten_bounds();
  if (bytes_kept_alive(expression) > most_kept) return evaluate(root);
  // Nearer to the limit, each further operation would have to measure it again.
  if (!may_be_long || expression.weight() <= kMaxPendingWeight / 2) return;
  if (expression.kernel_weight() > kMaxKernelWeight &&
      !fits_in_memory([&] { evaluator_.trim(root, {.captured = captured_.get()}); })) {
    with_memory_freed_if_needed(*this, [&] {
      expression.assign({&root, 1});
      evaluator_.trim(root, {.captured = captured_.get(), .is_frugal = true});
    });
  }
  if (root->bounds.weight > kMaxPendingWeight) evaluate(root);
}

Operand Session::allocate(Type type, const Dims& shape, bool temporary) {
  Operand made;
  with_memory_freed_if_needed(*this, [&] { made = allocate_once(type, shape, temporary); });
  return made;
}

Operand Session::allocate_once(Type type, const Dims& shape, bool temporary) {
  Operand made = constant(type, 0, shape);
  Captured* captured = temporary || trace() != nullptr ? captured_.get() : nullptr;
  const auto buffer = Runner(engine(), stream_, captured).allocate(made.node->size_in_bytes());
  Memory& memory = Memory::of(*buffer);
  memory.attach(made.node, buffer, buffer->address());
  // The memory may have served an earlier step, whose taints end here.
  if (captured != nullptr && trace() == nullptr) {
    stream_.append(
        {.buffers = {{buffer, CUPOLA_ACCESS_WRITE}},
         .array_work = std::make_shared<RecordedFlow>(std::vector<DataFlow>{{.target = &memory}})});
  }
  return made;
}

void Session::evaluate(const Array& array) {
  stream_.device().require_same(array.storage().device, "the array");
  evaluate(array.storage().node);
}

// An input that was made before the capture began is not part of the graph. It is evaluated now, outside the
// capture, so that each replay reads it from memory.
void Session::evaluate(std::span<const NodePtr> nodes) {
  boost::container::small_vector<NodePtr, 1> outside;
  boost::container::small_vector<NodePtr, 1> inside;
  for (const NodePtr& node : nodes) {
    if (!node->is_pending()) continue;
    if (node->capture != nullptr && !is_in_own_capture(*node)) refuse_other_capture(*node->capture);
    (node->capture != nullptr ? inside : outside).push_back(node);
  }
  if (!outside.empty()) run({outside.data(), outside.size()}, {});
  if (!inside.empty()) run({inside.data(), inside.size()}, {.captured = captured_.get()});
}

// The newest goes first if there is much below it, since that is a loop, which is best cut as a whole.
void Session::evaluate_in_turn(std::vector<NodePtr> nodes) {
  std::ranges::sort(nodes, {}, &Node::sequence);
  if (!nodes.empty() && nodes.back()->bounds.weight > kMaxKernelWeight) evaluate(nodes.back());
  for (const NodePtr& node : nodes) evaluate(node);
}

void Session::evaluate_part(const NodePtr& node) {
  if (node->is_pending()) run({&node, 1}, {.captured = captured_.get()});
}

bool Session::evaluate_if_it_fits(const NodePtr& node) {
  return fits_in_memory([&] { evaluator_.run({&node, 1}, {.captured = captured_.get()}); });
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

void Session::use_together(std::span<const Array* const> arrays) {
  std::vector<NodePtr> nodes;
  for (const Array* array : arrays) {
    stream_.device().require_same(array->storage().device, "the array");
    nodes.push_back(array->storage().node);
  }
  // So that the order in which they are listed does not make another kernel.
  std::ranges::stable_sort(nodes, {}, &Node::sequence);
  evaluate(nodes);
  for (const Array* array : arrays) use(*array, CUPOLA_ACCESS_READ);
}

void Session::report_bad_indices(const Operand& in_memory) {
  const std::shared_ptr<Buffer> buffer = in_memory.node->buffer;
  Taints& taints = Memory::of(*buffer).taints;
  if (!taints.empty() && !is_recording())
    lock_.report_bad_indices(taints, Region::of(*in_memory.node, in_memory.layout));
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

void Session::write(const Operand& write, const Node* overwritten) {
  if (write.layout.count() > 0)
    run({&write.node, 1}, {.captured = captured_.get(), .overwritten = overwritten});
}

void Session::run(std::span<const NodePtr> roots, Evaluator::Options options) {
  const auto run_what_is_left = [&] {
    boost::container::small_vector<NodePtr, 1> pending;
    for (const NodePtr& root : roots) {
      if (root->is_pending() && root->count() > 0) {
        pending.push_back(root);
      } else if (root->is_pending()) {
        const auto nothing = Runner(engine(), stream_, options.captured).allocate(0);
        Memory::of(*nothing).attach(root, nothing, 0);
      }
    }
    if (!pending.empty()) evaluator_.run({pending.data(), pending.size()}, options);
  };
  if (fits_in_memory(run_what_is_left)) return;
  options.is_frugal = true;
  with_memory_freed_if_needed(*this, run_what_is_left);
}

}  // namespace cupola::array
