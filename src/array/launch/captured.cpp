#include "array/launch/captured.h"

#include "array/launch/operations/writes.h"
#include "array/launch/session.h"

namespace cupola::array {

std::shared_ptr<Captured> Captured::of(const std::shared_ptr<Capture>& capture) {
  auto own = std::static_pointer_cast<Captured>(capture->pending());
  if (own == nullptr) capture->set_pending(own = std::make_shared<Captured>(capture));
  return own;
}

void Captured::add(const std::shared_ptr<Node>& node) {
  if (!trace) add_pending(nodes_, std::weak_ptr(node), std::identity());
}

void Captured::record_all(Stream& stream) {
  with_lock(stream, [&](Session& session) {
    std::vector<NodePtr> results;
    for (const std::weak_ptr<Node>& weak : nodes_) {
      if (NodePtr node = weak.lock(); node != nullptr && node->held) results.push_back(std::move(node));
    }
    session.evaluate_in_turn(results);
    nodes_.clear();
  });
}

void Captured::before_kernel(Stream& stream) {
  if (trace) with_lock(stream, move_home);
}

std::shared_ptr<Buffer> Captured::allocate(Stream& stream, size_t size,
                                           const std::function<bool(const Buffer&)>& is_taken) {
  if (trace) return trace->allocate(stream, size);
  for (auto [entry, end] = buffers_.equal_range(size); entry != end; ++entry) {
    if (!Memory::of(*entry->second).has_nodes() && !is_taken(*entry->second)) return entry->second;
  }
  const auto buffer = Buffer::allocate(stream, CUPOLA_MEMORY_POOL, Type(CUPOLA_U8), size);
  Memory::of(*buffer).computed_by = capture_.lock();
  return buffers_.emplace(size, buffer)->second;
}

std::shared_ptr<Buffer> Captured::scratch(Stream& stream, size_t size) {
  std::shared_ptr<Buffer>& own = scratch_[stream.timeline()->id()];
  if (own == nullptr || own->info().size < size)
    own = trace ? trace->allocate(stream, size)
                : Buffer::allocate(stream, CUPOLA_MEMORY_POOL, Type(CUPOLA_U8), size);
  return own;
}

}  // namespace cupola::array
