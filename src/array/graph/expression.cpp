#include "array/graph/expression.h"

namespace cupola::array {
namespace {

constinit std::atomic<uint64_t> visits = 0;

// A value that is needed a second time is stored, unless it is cheap and may well be needed no more. One that
// has lost its array in between is a loop's variable, whose history would otherwise grow with each round.
bool wants_storing(const Node& node) {
  constexpr uint32_t kCheap = 8;
  constexpr uint64_t kSmallBytes = uint64_t{64} << 20;
  if (!node.was_computed || node.operands.empty()) return false;
  const bool balloons = node.size_in_bytes() > std::max(kSmallBytes, 4 * node.input_bytes);
  return !balloons && (node.weight > kCheap || !node.held);
}

}  // namespace

void Expression::assign(Node& root) {
  terms_.clear();
  visit_ = visits.fetch_add(1, std::memory_order_relaxed) + 1;
  add(root);
  if (root.kind != NodeKind::write) return;

  const Node& target = *root.operands[0].node;
  for (Term& term : terms_) {
    const Node& node = *term.node;
    term.overlaps_target =
        !node.is_pending() && &node != &target &&
        ranges_overlap(node.address, node.size_in_bytes(), target.address, target.size_in_bytes());
  }
}

size_t Expression::add(Node& node) {
  if (node.visit == visit_) return node.term;
  Term term{.node = &node, .wants_storing = wants_storing(node)};
  for (const Operand& operand : node.operands) term.inputs.push_back(add(*operand.node));
  node.visit = visit_;
  node.term = terms_.size();
  terms_.push_back(std::move(term));
  return node.term;
}

uint32_t Expression::weigh() const {
  Node& top = node(root());
  top.weight = 0;
  top.input_bytes = 0;
  top.oldest_birth = top.birth;
  for (const Term& term : terms_) {
    const Node& part = *term.node;
    top.weight += own_weight(part.kind);
    if (!part.is_pending()) top.input_bytes += part.size_in_bytes();
    if (part.is_pending() && part.kind != NodeKind::constant)
      top.oldest_birth = std::min(top.oldest_birth, part.birth);
  }
  return top.weight;
}

Digest Expression::digest(int64_t salt) {
  words_.assign(1, salt);
  const auto put = [&](auto... values) { (words_.push_back(static_cast<int64_t>(values)), ...); };
  const auto put_dims = [&](const Dims& dims) {
    put(dims.size());
    for (const int64_t value : dims) put(value);
  };
  for (const Term& term : terms_) {
    const Node& node = *term.node;
    put(static_cast<int>(node.kind) | node.type.id() << 8 | int{term.wants_storing} << 16 |
        int{term.overlaps_target} << 17);
    if (!node.is_pending()) {
      put(node.address % kVectorBytes);
      continue;
    }
    put(node.combiner, node.axis, node.operands.size(), node.indexed.size());
    put_dims(node.shape);
    if (node.kind == NodeKind::element) put(node.op->identity[0], node.op->identity[1]);
    for (const IndexedAxis& axis : node.indexed) put(axis.size, axis.stride, axis.label);
    for (size_t i = 0; i < term.inputs.size(); ++i) {
      const Layout& layout = node.operands[i].layout;
      put(term.inputs[i], layout.offset);
      put_dims(layout.shape);
      put_dims(layout.strides);
    }
  }
  return digest_of({reinterpret_cast<const char*>(words_.data()), words_.size() * sizeof(int64_t)});
}

}  // namespace cupola::array
