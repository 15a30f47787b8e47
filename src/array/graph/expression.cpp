#include "array/graph/expression.h"

#include "array/graph/readers.h"

namespace cupola::array {
namespace {

bool is_too_costly_to_repeat(const Node& node) {
  return node.is<ops::Scan>() || node.is<ops::Matmul>() || node.is<ops::Call>();
}

}  // namespace

void Expression::assign(std::span<const NodePtr> roots, const Options& options) {
  terms_.clear();
  options_ = options;
  stamp_ = new_stamp();
  weight_ = 0;
  for (const NodePtr& root : roots) {
    const size_t term = add(*root);
    terms_[term].is_root = true;
  }
  required_size_ = terms_.size();

  bool has_costly_terms = false;
  for (Term& term : terms_) {
    if (term.role == Role::input) continue;
    if (term.is_root || is_needed_again(term)) term.role = Role::stored;
    has_costly_terms |= term.role == Role::fused && is_too_costly_to_repeat(*term.node);
  }
  if (has_costly_terms) store_costly_terms_that_live_on();
  if (roots.size() == 1 && roots[0]->is<ops::Write>()) note_overlaps(*roots[0]);
}

size_t Expression::add(Node& node) {
  constexpr uint32_t kPlenty = 1 << 20;
  if (contains(node)) return node.term;
  const bool is_input = !node.is_pending() ||
                        (options_.evaluated_first != nullptr && options_.evaluated_first->contains(&node));
  const std::span<const Operand> operands = is_input ? std::span<const Operand>() : node.operands();
  for (const Operand& operand : operands) add(*operand.node);

  Term& term = terms_.emplace_back();
  term.node = &node;
  term.role = is_input ? Role::input : Role::fused;
  term.is_random = node.is<ops::RandomBits>();
  term.work = work_of(node.operation());
  for (const Operand& operand : operands) {
    term.inputs.push_back(operand.node->term);
    Term& input = terms_[operand.node->term];
    ++input.uses;
    term.is_random |= input.is_random;
    term.work = std::min(term.work + input.work, kPlenty);
  }
  weight_ += weight_of(node.operation());
  node.expression_stamp = stamp_;
  node.term = terms_.size() - 1;
  return node.term;
}

// A value that is needed a second time is stored, unless it is cheap and may well be needed no more. One that
// has lost its array in between is a loop's variable, whose history would otherwise grow with each round.
bool Expression::is_needed_again(const Term& term) const {
  const Node& node = *term.node;
  if (!node.was_computed || term.inputs.empty()) return false;
  const bool has_room = !dwarfs_its_inputs(node) || (term.is_random && node.size_in_bytes() <= options_.room);
  return has_room && (term.work > kCheapWork || !node.held);
}

// In `h = tanh(x @ w); (h * 2).eval()`, h stays pending. Unless the product is stored, h would repeat it.
void Expression::store_costly_terms_that_live_on() {
  std::vector<bool> lives_on(terms_.size());
  for (size_t index = terms_.size(); index-- > 0;) {
    Term& term = terms_[index];
    if (term.role != Role::fused) continue;
    const bool is_held = term.node->held && term.node != options_.overwritten;
    if (!lives_on[index] && !is_held && !has_readers_outside(index)) continue;
    if (is_too_costly_to_repeat(*term.node)) {
      term.role = Role::stored;
    } else {
      for (const size_t input : term.inputs) lives_on[input] = true;
    }
  }
}

void Expression::note_overlaps(const Node& write) {
  const Node& target = *write.operands()[0].node;
  for (Term& term : terms_) {
    const Node& node = *term.node;
    term.overlaps_target =
        !node.is_pending() && &node != &target &&
        ranges_overlap(node.address, node.size_in_bytes(), target.address, target.size_in_bytes());
  }
}

bool Expression::offer(Node& node, uint32_t most_weight) {
  const size_t size_before = terms_.size();
  const uint32_t weight_before = weight_;
  const size_t added = add(node);
  if (weight_ <= std::max(most_weight, weight_before)) {
    if (terms_[added].role == Role::fused) terms_[added].role = Role::optional;
    return true;
  }
  for (; terms_.size() > size_before; terms_.pop_back()) {
    terms_.back().node->expression_stamp = 0;
    for (const size_t input : terms_.back().inputs) --terms_[input].uses;
  }
  weight_ = weight_before;
  return false;
}

bool Expression::has_readers_outside(size_t term) const {
  return node(term).readers.size() > terms_[term].uses &&
         any_reader(node(term), [&](const Node& reader) { return !contains(reader); });
}

uint32_t Expression::kernel_weight() const {
  // A term with one use counts as a part of its reader, and any other on its own.
  std::vector<uint32_t> with_own_inputs(terms_.size());
  uint32_t total = 0;
  for (size_t index = 0; index < terms_.size(); ++index) {
    const Term& term = terms_[index];
    if (term.node->is<ops::Reduce>() || is_too_costly_to_repeat(*term.node)) return weight_;
    uint32_t below = 0;
    for (const size_t input : term.inputs) {
      const uint32_t part = terms_[input].uses == 1 ? with_own_inputs[input] : 0;
      below = term.node->is<ops::Concat>() ? std::max(below, part) : below + part;
    }
    with_own_inputs[index] = weight_of(term.node->operation()) + below;
    if (term.uses != 1) total += with_own_inputs[index];
  }
  return total;
}

// All that is below a term comes before it, so the totals so far are bounds too.
void Expression::tighten_bounds() const {
  PendingBounds so_far;
  for (const Term& term : terms_) {
    Node& node = *term.node;
    so_far.weight += weight_of(node.operation());
    if (!node.is_pending()) {
      so_far.input_bytes += node.size_in_bytes();
      continue;
    }
    node.update_bounds();
    node.bounds.weight = std::min(node.bounds.weight, so_far.weight);
    node.bounds.input_bytes = std::min(node.bounds.input_bytes, so_far.input_bytes);
  }
}

Digest Expression::digest(int64_t salt) {
  fingerprint_.clear();
  fingerprint_.add(salt);
  bool has_product = false;
  for (const Term& term : terms_) {
    const Node& node = *term.node;
    fingerprint_.add(static_cast<int>(term.role) | node.type.id() << 8 | int{term.overlaps_target} << 16);
    if (term.role == Role::input) {
      fingerprint_.add(node.address % kVectorBytes);
      continue;
    }
    fingerprint_.add(node.operation(), node.shape, term.inputs);
    for (const Operand& operand : node.operands()) fingerprint_.add(operand.layout);
    has_product |= node.is<ops::Matmul>();
  }
  if (has_product) {
    for (const Term& term : terms_) fingerprint_.add(zeroness_of(*term.node));
  }
  return fingerprint_.digest();
}

}  // namespace cupola::array
