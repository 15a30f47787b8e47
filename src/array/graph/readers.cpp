#include "array/graph/readers.h"

#include <functional>

namespace cupola::array {
namespace {

void forget_past_readers(Node& node) {
  const auto is_past = [&](const std::weak_ptr<Node>& weak) {
    const NodePtr reader = weak.lock();
    return reader == nullptr || !reads(*reader, node);
  };
  node.readers.erase(std::remove_if(node.readers.begin(), node.readers.end(), is_past), node.readers.end());
}

}  // namespace

void add_to(NodeList& list, const NodePtr& node) {
  if (list.size() == list.capacity()) {
    list.erase(std::remove_if(list.begin(), list.end(), std::mem_fn(&std::weak_ptr<Node>::expired)),
               list.end());
    list.reserve(2 * list.size());
  }
  list.emplace_back(node);
}

void make_room_for_reader(const NodePtr& node) {
  if (node->unread_in != nullptr) {
    add_to(*node->unread_in, node);
    node->unread_in = nullptr;
  }
  if (node->readers.size() < node->readers.capacity()) return;
  forget_past_readers(*node);
  node->readers.reserve(2 * node->readers.size());
}

bool reads(const Node& reader, const Node& node) {
  return std::ranges::any_of(reader.operands(),
                             [&](const Operand& operand) { return operand.node.get() == &node; });
}

std::vector<NodePtr> held_readers(std::span<Node* const> sources, size_t most_edges) {
  const uint64_t seen = new_stamp();
  std::vector<NodePtr> found;
  boost::container::small_vector<NodePtr, 8> passed;
  for (size_t next = 0; next < sources.size() + passed.size(); ++next) {
    Node& current = next < sources.size() ? *sources[next] : *passed[next - sources.size()];
    if (current.readers.size() > most_edges) return {};
    forget_past_readers(current);
    most_edges -= current.readers.size();
    for (const std::weak_ptr<Node>& weak : current.readers) {
      NodePtr reader = weak.lock();
      if (reader == nullptr || std::exchange(reader->stamp, seen) == seen) continue;
      reader->held ? found.push_back(std::move(reader)) : passed.push_back(std::move(reader));
    }
  }
  return found;
}

}  // namespace cupola::array
