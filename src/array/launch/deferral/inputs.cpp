#include "array/launch/deferral/inputs.h"

#include "array/launch/engine.h"

namespace cupola::array {

void Inputs::note(const std::shared_ptr<Node>& node) {
  constexpr uint64_t kFewestBytes = 4096;  // below which the pending nodes take as much themselves
  if (std::exchange(node->is_noted_as_input, true) || node->size_in_bytes() < kFewestBytes) return;
  add_pending(nodes_, std::weak_ptr(node), std::identity());
  new_bytes_ += node->size_in_bytes();
}

std::vector<std::shared_ptr<Node>> Inputs::unheld_past(uint64_t limit) {
  if (new_bytes_ <= limit) return {};
  new_bytes_ = 0;
  std::vector<std::shared_ptr<Node>> found = unheld();
  uint64_t bytes = 0;
  for (const std::shared_ptr<Node>& node : found) bytes += node->size_in_bytes();
  if (bytes <= limit) found.clear();
  return found;
}

std::vector<std::shared_ptr<Node>> Inputs::unheld() const {
  std::vector<std::shared_ptr<Node>> found;
  for (const std::weak_ptr<Node>& weak : nodes_) {
    if (std::shared_ptr<Node> node = weak.lock(); node != nullptr && !node->held)
      found.push_back(std::move(node));
  }
  return found;
}

}  // namespace cupola::array
