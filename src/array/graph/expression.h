// The pending work below some nodes, as a flat list of terms in which each comes after its operands. It is
// what the planner reads, and is valid until the graph changes.
//
// For `y = sum(x * 2)` the terms are x, which is an input; the 2 and the product, which are fused; and the
// sum, which is stored because it is a root.
#pragma once

#include <unordered_set>

#include "array/graph/fingerprint.h"
#include "array/graph/node.h"

namespace cupola::array {

// A value that takes no more work than this, with its loads, is computed again rather than stored.
constexpr uint32_t kCheapWork = 8;

class Expression {
 public:
  enum class Role : uint8_t {
    input,     // in memory
    fused,     // unless the planner finds that it must be stored
    optional,  // stored only if that takes no further kernel
    stored,
  };

  struct Term {
    Node* node;
    boost::container::small_vector<size_t, 3> inputs;  // the term of each operand
    Role role = Role::fused;
    bool is_root = false;
    bool is_random = false;  // or made from random numbers
    // Memory that shares addresses with the target of a write, and is not that target.
    bool overlaps_target = false;
    uint32_t uses = 0;  // as an operand of other terms
    uint32_t work = 0;  // to compute it, with all that is pending below it
  };

  struct Options {
    // Random numbers that are needed twice are stored if they take no more bytes than this.
    uint64_t room = 0;
    // A held node that will need none of its work once the root, a write, has run.
    const Node* overwritten = nullptr;
    // Pending nodes to take as inputs.
    const std::unordered_set<const Node*>* evaluated_first = nullptr;
  };

  // It reuses its storage. A write must be the only root.
  void assign(std::span<const NodePtr> roots, const Options& options);
  void assign(std::span<const NodePtr> roots) { assign(roots, {}); }
  // Adds an optional result, unless the expression would then weigh more than `most_weight`.
  bool offer(Node& node, uint32_t most_weight);

  size_t size() const { return terms_.size(); }
  // The terms from here on are there only for optional results.
  size_t required_size() const { return required_size_; }
  const Term& operator[](size_t term) const { return terms_[term]; }
  Node& node(size_t term) const { return *terms_[term].node; }
  bool contains(const Node& node) const { return node.expression_stamp == stamp_; }
  bool has_readers_outside(size_t term) const;

  uint32_t weight() const { return weight_; }
  // As `weight`, but where all is maps, the parts of a concat count as the heaviest: they share a launch, and
  // those that are alike share their code.
  uint32_t kernel_weight() const;
  // Brings each node's bounds on its pending work up to date.
  void tighten_bounds() const;

  // Covers all that a plan depends on: not addresses, beyond their alignment, nor the values of constants.
  // But a product's epilogue depends on which constants are 0.
  Digest digest(int64_t salt);

  // The widest access that a kernel makes.
  static constexpr uint64_t kVectorBytes = 16;

 private:
  size_t add(Node& node);
  bool is_needed_again(const Term& term) const;
  void store_costly_terms_that_live_on();
  void note_overlaps(const Node& write);

  std::vector<Term> terms_;
  Fingerprint fingerprint_;
  Options options_;
  uint64_t stamp_ = 0;
  size_t required_size_ = 0;
  uint32_t weight_ = 0;
};

}  // namespace cupola::array
