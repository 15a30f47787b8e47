#include "array/plan/companions.h"

#include "array/graph/readers.h"
#include "array/plan/segments.h"

namespace cupola::array {
namespace {

constexpr size_t kMostCompanions = 7;
// These bound the search, which each evaluation pays for.
constexpr size_t kMostEdges = size_t{4} * kMaxKernelWeight;
constexpr size_t kMostEdgesFromInput = 32;

class Companions {
 public:
  explicit Companions(const Expression& expression) : expression_(expression) {}

  std::vector<NodePtr> find() && {
    bool has_reduction = false;
    std::vector<Node*> shared_work;
    for (size_t term = 0; term < expression_.size(); ++term) {
      const Expression::Term& entry = expression_[term];
      has_reduction |= entry.node->is<ops::Reduce>();
      if (entry.role != Expression::Role::fused || entry.work <= kCheapWork) continue;
      if (entry.node->held && is_most_of_the_work(entry)) found_.push_back(entry.node->shared_from_this());
      if (expression_.has_readers_outside(term)) shared_work.push_back(entry.node);
    }
    if (!shared_work.empty()) add_final_readers(shared_work);
    for (size_t term = 0; term < expression_.size(); ++term) {
      Node& input = expression_.node(term);
      if (input.is_pending()) continue;
      if (!input.held) add_successors(input);
      if (has_reduction && input.held && expression_.has_readers_outside(term)) add_other_reductions(input);
    }
    return std::move(found_);
  }

 private:
  // As `v` is of `x`, after some rounds of `v = v - sin(x); x = x + v`.
  bool is_most_of_the_work(const Expression::Term& term) const {
    const uint32_t weight = std::min(term.node->bounds.weight, term.work);
    return weight > 2 * kCheapWork && 4 * weight >= 3 * expression_.weight();
  }

  // A result that nothing reads yet was computed for its own sake.
  void add_final_readers(std::span<Node* const> shared_work) {
    for (NodePtr& reader : held_readers(shared_work, kMostEdges)) {
      if (!any_reader(*reader, [](const Node&) { return true; })) found_.push_back(std::move(reader));
    }
  }

  // An input that no array holds is the old value of a variable, as in `m = 0.9 * m + g`. Its few readers
  // are the new values, and to store them frees it.
  void add_successors(Node& input) {
    constexpr size_t kMostSuccessors = 4;
    const std::vector<NodePtr> readers = held_readers(input, kMostEdges);
    if (readers.size() <= kMostSuccessors) found_.insert(found_.end(), readers.begin(), readers.end());
  }

  // A small result costs next to nothing to store, and spares a whole pass over the input.
  void add_other_reductions(Node& input) {
    for (NodePtr& reader : held_readers(input, kMostEdgesFromInput)) {
      if (reader->count() < input.count()) found_.push_back(std::move(reader));
    }
  }

  const Expression& expression_;
  std::vector<NodePtr> found_;
};

// A kernel's stores all have one shape. And work on shared memory may have to be waited for.
bool could_join_a_kernel(const Expression& expression, const Node& candidate) {
  if (expression.contains(candidate) && expression[candidate.term].role != Expression::Role::fused)
    return false;
  for (size_t term = 0; term < expression.required_size(); ++term) {
    const Node& node = expression.node(term);
    if (expression[term].role == Expression::Role::stored && !node.is<ops::Write>() &&
        node.shape == candidate.shape && (node.reads_shared_memory || !candidate.reads_shared_memory))
      return true;
  }
  return false;
}

}  // namespace

std::vector<NodePtr> sharers_of(const Expression& expression) {
  std::vector<Node*> shared_work;
  for (size_t term = 0; term < expression.size(); ++term) {
    const Expression::Term& entry = expression[term];
    if (!entry.inputs.empty() && !entry.node->held && expression.has_readers_outside(term))
      shared_work.push_back(entry.node);
  }
  if (shared_work.empty()) return {};
  std::vector<NodePtr> sharers = held_readers(shared_work);
  std::erase_if(sharers, [&](const NodePtr& node) { return expression.contains(*node); });
  return sharers;
}

std::vector<NodePtr> offer_companions(Expression& expression, const Capture* capture) {
  std::vector<NodePtr> candidates = Companions(expression).find();
  std::ranges::sort(candidates, {}, &Node::sequence);
  std::vector<NodePtr> offered;
  for (NodePtr& node : candidates) {
    if (offered.size() < kMostCompanions && node->capture.get() == capture &&
        could_join_a_kernel(expression, *node) && expression.offer(*node, kMaxKernelWeight))
      offered.push_back(std::move(node));
  }
  return offered;
}

}  // namespace cupola::array
