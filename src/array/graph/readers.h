// The graph's edges backward: from a node to those that have it as an operand.
#pragma once

#include <algorithm>

#include "array/graph/node.h"

namespace cupola::array {

// Now and then it drops the nodes that are gone.
void add_to(NodeList& list, const NodePtr& node);

// So that connecting one more reader to it needs no memory.
void make_room_for_reader(const NodePtr& node);

bool reads(const Node& reader, const Node& node);

// Whether `test(const Node&)` holds for one of the nodes that still read `node`.
template <class Test>
bool any_reader(const Node& node, const Test& test) {
  return std::any_of(node.readers.rbegin(), node.readers.rend(), [&](const std::weak_ptr<Node>& weak) {
    const NodePtr reader = weak.lock();
    return reader != nullptr && test(*reader) && reads(*reader, node);
  });
}

// The held nodes whose pending work reads one of `sources`, but for those that read it only through another
// of them. It gives up, and gives none, once it would have to follow more than `most_edges`.
std::vector<NodePtr> held_readers(std::span<Node* const> sources, size_t most_edges = SIZE_MAX);
inline std::vector<NodePtr> held_readers(Node& source, size_t most_edges = SIZE_MAX) {
  return held_readers(std::array{&source}, most_edges);
}

}  // namespace cupola::array
