#include "array/graph/node.h"

#include <algorithm>
#include <functional>
#include <unordered_set>

namespace cupola::array {
namespace {

constinit std::atomic<uint64_t> weight_made = 0;

bool reads(const Node& reader, const Node& node) {
  return std::any_of(reader.operands.begin(), reader.operands.end(),
                     [&](const Operand& operand) { return operand.node.get() == &node; });
}

void forget_past_readers(Node& node) {
  const auto is_past = [&](const std::weak_ptr<Node>& weak) {
    const std::shared_ptr<Node> reader = weak.lock();
    return reader == nullptr || !reads(*reader, node);
  };
  node.readers.erase(std::remove_if(node.readers.begin(), node.readers.end(), is_past), node.readers.end());
}

}  // namespace

uint32_t own_weight(NodeKind kind) {
  switch (kind) {
    case NodeKind::constant: return 0;
    case NodeKind::random_bits: return 4;
    case NodeKind::reduce:
    case NodeKind::scan:
    case NodeKind::matmul: return 8;
    default: return 1;
  }
}

void add_to(NodeList& list, const std::shared_ptr<Node>& node) {
  if (list.size() == list.capacity()) {
    list.erase(std::remove_if(list.begin(), list.end(), std::mem_fn(&std::weak_ptr<Node>::expired)),
               list.end());
    list.reserve(2 * list.size());
  }
  list.emplace_back(node);
}

void make_room_for_reader(const std::shared_ptr<Node>& node) {
  if (node->list_to_join != nullptr) {
    add_to(*node->list_to_join, node);
    node->list_to_join = nullptr;
  }
  if (node->readers.size() < node->readers.capacity()) return;
  forget_past_readers(*node);
  node->readers.reserve(2 * node->readers.size());
}

void connect(const std::shared_ptr<Node>& node, std::span<Operand> operands) {
  constexpr uint64_t kPlenty = uint64_t{1} << 60;
  node->operands.assign(std::make_move_iterator(operands.begin()), std::make_move_iterator(operands.end()));
  node->weight = own_weight(node->kind);
  node->input_bytes = 0;
  const auto in_memory = std::count_if(node->operands.begin(), node->operands.end(),
                                       [](const Operand& operand) { return !operand.node->is_pending(); });
  const uint64_t added = node->weight + static_cast<uint64_t>(in_memory);
  node->oldest_birth = node->birth = weight_made.fetch_add(added, std::memory_order_relaxed);
  for (const Operand& operand : node->operands) {
    Node& input = *operand.node;
    node->weight += input.is_pending() ? input.weight : 1;
    node->input_bytes = std::min(
        node->input_bytes + (input.is_pending() ? input.input_bytes : input.size_in_bytes()), kPlenty);

    if (input.is_pending() && input.weight > 0)
      node->oldest_birth = std::min(node->oldest_birth, input.oldest_birth);
    make_room_for_reader(operand.node);
    input.readers.emplace_back(node);
  }
  // The sum counts shared work once for each path to it.
  node->weight =
      static_cast<uint32_t>(std::min<uint64_t>(node->weight, node->birth + added - node->oldest_birth));
}

Operand make_node(NodeKind kind, Type type, const Dims& shape, std::span<Operand> operands) {
  // An empty array needs nothing computed.
  if (count_of(shape) == 0)
    return {std::make_shared<Node>(NodeKind::constant, type, shape), Layout::contiguous(shape)};
  Operand made{std::make_shared<Node>(kind, type, shape), Layout::contiguous(shape)};
  connect(made.node, operands);
  return made;
}

Operand constant(Type type, uint64_t bits, const Dims& shape) {
  Operand made = make_node(NodeKind::constant, type, shape);
  made.node->bits = bits;
  return made;
}

Operand copy_as(Operand operand, Type type) {
  const Dims shape = operand.shape();
  return make_node(NodeKind::cast, type, shape, {&operand, 1});
}

Operand reshape(Operand operand, const Dims& shape) {
  if (auto layout = reshaped(operand.layout, shape)) return operand.viewed(std::move(*layout));
  const Type type = operand.type();
  return copy_as(std::move(operand), type).viewed(Layout::contiguous(shape));
}

std::vector<std::shared_ptr<Node>> held_readers(Node& node) {
  std::vector<std::shared_ptr<Node>> found;
  if (node.readers.empty()) return found;
  std::unordered_set<const Node*> seen;
  std::vector<std::shared_ptr<Node>> passed;  // alive until the end, so that `seen` holds no stale address
  for (size_t next = 0; next <= passed.size(); ++next) {
    Node& current = next == 0 ? node : *passed[next - 1];
    forget_past_readers(current);
    for (const std::weak_ptr<Node>& weak : current.readers) {
      std::shared_ptr<Node> reader = weak.lock();
      if (reader == nullptr || !seen.insert(reader.get()).second) continue;
      (reader->held ? found : passed).push_back(std::move(reader));
    }
  }
  return found;
}

}  // namespace cupola::array
