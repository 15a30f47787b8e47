#include "array/launch/memory.h"

#include <algorithm>

#include "array/graph/readers.h"
#include "array/launch/session.h"

namespace cupola::array {

Memory& Memory::of(Buffer& buffer) {
  if (buffer.watcher() == nullptr) buffer.set_watcher(std::make_unique<Memory>(buffer));
  return *static_cast<Memory*>(buffer.watcher());
}

Memory::Memory(Buffer& buffer)
    : context_(buffer.context()),
      device_(buffer.device()),
      is_foreign_(buffer.info().memory == CUPOLA_MEMORY_FOREIGN ||
                  buffer.info().memory == CUPOLA_MEMORY_PINNED) {}

void Memory::require_replayed() {
  if (computed_by->is_for_jit()) refuse_leftover_of_jit();
  if (!computed_by->was_replayed()) {
    fail(CUPOLA_ERROR_INVALID_STATE,
         "the array is a result of a capture, and has no value until that graph is replayed");
  }
  computed_by = nullptr;
}

template <class Action>
void Memory::after_catching_up(Stream& stream, cupola_access access, const Action& action) {
  const bool is_peer = &stream.device() != &device_;
  // A peer's stream cannot run this device's kernels.
  if (is_peer && access == CUPOLA_ACCESS_WRITE)
    with_lock(*Stream::create(context_, 0), [&](Session& session) { session.evaluate_readers(*this); });
  // The owner's replays are unseen writes, which only arrays over shared memory expect.
  if (is_peer || (is_shared() && stream.queue().captured_by_owner())) {
    Engine::Lock lock(device_);
    return action(lock);
  }
  with_lock(stream, [&](Session& session) {
    if (access == CUPOLA_ACCESS_WRITE) session.evaluate_readers(*this);
    action(session.lock());
  });
}

// Cupola cannot see which bytes such a use writes. So once a failure is known, a write ends it.
void Memory::before_use(Stream& stream, cupola_access access) {
  after_catching_up(stream, access, [&](Engine::Lock& lock) {
    require_value();
    if (access == CUPOLA_ACCESS_WRITE) taints.forget_reported();
    lock.report_bad_indices(taints, Region::whole());
    order(stream, access);
  });
}

BufferWatcher::State Memory::before_replay(Stream& stream, cupola_access access, const Capture& capture) {
  State state;
  after_catching_up(stream, access, [&](Engine::Lock&) {
    if (computed_by.get() != &capture) require_value();
    if (access == CUPOLA_ACCESS_WRITE && is_exposed) taints.forget_reported();
    order(stream, access);
    state = {.is_tainted = !taints.empty(), .is_shared = is_shared()};
  });
  return state;
}

void Memory::before_recording(Stream& stream, cupola_access access) {
  if (access == CUPOLA_ACCESS_WRITE && &stream.device() == &device_)
    with_lock(stream, [&](Session& session) { session.evaluate_readers(*this); });
}

void Memory::attach(const std::shared_ptr<Node>& node, std::shared_ptr<Buffer> buffer,
                    backend::Address address) {
  add_to(nodes_, node);
  if (node->readers.empty()) {
    node->unread_in = &nodes_read_;
  } else {
    node->unread_in = nullptr;
    add_to(nodes_read_, node);
  }
  node->redefine(ops::Memory{}, {});
  node->buffer = std::move(buffer);
  node->address = address;
  node->capture = nullptr;
}

bool Memory::has_nodes() const {
  return std::any_of(nodes_.begin(), nodes_.end(), [](const auto& node) { return !node.expired(); });
}

std::vector<std::shared_ptr<Node>> Memory::held_readers() {
  std::vector<std::shared_ptr<Node>> found;
  for (const std::weak_ptr<Node>& weak : nodes_read_) {
    if (const std::shared_ptr<Node> node = weak.lock())
      std::ranges::move(array::held_readers(*node), std::back_inserter(found));
  }
  const auto leaves = [&](const std::weak_ptr<Node>& weak) {
    const std::shared_ptr<Node> node = weak.lock();
    if (node != nullptr && node->readers.empty()) node->unread_in = &nodes_read_;
    return node == nullptr || node->readers.empty();
  };
  nodes_read_.erase(std::remove_if(nodes_read_.begin(), nodes_read_.end(), leaves), nodes_read_.end());
  return found;
}

void Memory::order(Stream& stream, cupola_access access) {
  const std::shared_ptr<Timeline>& own = stream.timeline();
  const bool has_waited = writer_ == own || std::ranges::find(readers_, own) != readers_.end();
  if (!has_waited) {
    if (writer_ != nullptr) stream.wait_for(*writer_);
    if (readers_.size() == readers_.capacity())
      std::erase_if(readers_, [](const auto& other) { return other->is_over(); });
  }
  if (access == CUPOLA_ACCESS_READ) {
    if (!has_waited) readers_.push_back(own);
    return;
  }
  // The writer may have read it since this stream waited.
  if (has_waited && writer_ != nullptr && writer_ != own) stream.wait_for(*writer_);
  for (const std::shared_ptr<Timeline>& reader : readers_) {
    if (reader != own) stream.wait_for(*reader);
  }
  readers_.clear();
  if (writer_ != own) writer_ = own;
}

}  // namespace cupola::array
