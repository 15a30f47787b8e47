#include "array/graph/node.h"

#include <algorithm>

#include "array/graph/readers.h"

namespace cupola::array {
namespace {

constinit std::atomic<uint64_t> weight_made = 0;
constinit std::atomic<uint64_t> stamps_given = 0;

}  // namespace

void Node::redefine(Operation operation, std::span<Operand> operands) {
  operation_ = std::move(operation);
  operands_.clear();
  if (!operands.empty()) connect(operands, shared_from_this());
}

void Node::connect(std::span<Operand> operands, const NodePtr& self) {
  operands_.assign(std::make_move_iterator(operands.begin()), std::make_move_iterator(operands.end()));
  for (const Operand& operand : operands_) {
    make_room_for_reader(operand.node);
    operand.node->readers.emplace_back(self);
  }
  update_bounds();
}

void Node::update_bounds() {
  constexpr uint64_t kPlenty = uint64_t{1} << 60;
  const uint32_t own_weight = weight_of(operation_);
  uint64_t weight = own_weight;
  bounds = {.oldest_sequence = sequence_};
  for (const Operand& operand : operands_) {
    const Node& input = *operand.node;
    weight += input.is_pending() ? input.bounds.weight : 1;
    const PendingBounds own = input.is_pending() ? input.bounds
                                                 : PendingBounds{.input_bytes = input.size_in_bytes(),
                                                                 .largest_address = input.address,
                                                                 .largest_bytes = input.size_in_bytes()};
    const bool is_counted =
        own.largest_address == bounds.largest_address && own.largest_bytes == bounds.largest_bytes;
    bounds.input_bytes = std::min(bounds.input_bytes + own.input_bytes -
                                      (is_counted ? std::min(own.largest_bytes, own.input_bytes) : 0),
                                  kPlenty);
    if (own.largest_bytes > bounds.largest_bytes) {
      bounds.largest_address = own.largest_address;
      bounds.largest_bytes = own.largest_bytes;
    }
    if (input.is_pending() && input.bounds.weight > 0)
      bounds.oldest_sequence = std::min(bounds.oldest_sequence, input.bounds.oldest_sequence);
  }
  // The sum counts shared work once for each path to it, so that `x = x * x` doubles it. But no more can be
  // pending than has been made since the oldest node.
  bounds.weight = static_cast<uint32_t>(
      std::min(weight, sequence_ - bounds.oldest_sequence + own_weight + operands_.size()));
}

uint64_t new_stamp() { return stamps_given.fetch_add(1, std::memory_order_relaxed) + 1; }

Operand make_node(Operation operation, Type type, const Dims& shape, std::span<Operand> operands) {
  // An empty array needs nothing computed.
  if (count_of(shape) == 0)
    return {std::make_shared<Node>(ops::Constant{}, type, shape), Layout::contiguous(shape)};
  const auto in_memory =
      std::ranges::count_if(operands, [](const Operand& operand) { return !operand.node->is_pending(); });
  const uint64_t added = weight_of(operation) + static_cast<uint64_t>(in_memory);
  Operand made{std::make_shared<Node>(std::move(operation), type, shape), Layout::contiguous(shape)};
  made.node->sequence_ = weight_made.fetch_add(added, std::memory_order_relaxed);
  made.node->connect(operands, made.node);
  return made;
}

Operand copy_as(Operand operand, Type type) {
  const Dims shape = operand.shape();
  return make_node(ops::Cast{}, type, shape, {&operand, 1});
}

Operand reshape(Operand operand, const Dims& shape) {
  if (auto layout = reshaped(operand.layout, shape)) return operand.viewed(std::move(*layout));
  const Type type = operand.type();
  return copy_as(std::move(operand), type).viewed(Layout::contiguous(shape));
}

bool dwarfs_its_inputs(const Node& node) {
  constexpr uint64_t kHarmlessBytes = uint64_t{64} << 20;
  return node.size_in_bytes() > std::max(kHarmlessBytes, 4 * node.bounds.input_bytes);
}

}  // namespace cupola::array
