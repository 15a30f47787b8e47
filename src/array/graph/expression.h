#pragma once

#include "array/graph/node.h"

namespace cupola::array {

// The pending work below one node, in a flat list. It is what the planner reads, and is valid until the graph
// changes.
class Expression {
 public:
  struct Term {
    Node* node;
    boost::container::small_vector<size_t, 3> inputs;  // the term of each operand; always an earlier one
    // It is worth keeping, because it has been computed before.
    bool wants_storing = false;
    // Memory that shares addresses with the target of a write, and is not that target.
    bool overlaps_target = false;
  };

  Expression() = default;
  explicit Expression(Node& root) { assign(root); }
  // Reuses its storage.
  void assign(Node& root);

  size_t size() const { return terms_.size(); }
  size_t root() const { return terms_.size() - 1; }
  const Term& operator[](size_t term) const { return terms_[term]; }
  Node& node(size_t term) const { return *terms_[term].node; }

  // Replaces the root's bounds on its pending work by the exact figures, and gives its weight.
  uint32_t weigh() const;

  // Covers all that a plan depends on: not addresses, beyond their alignment, nor the values of constants.
  Digest digest(int64_t salt);

  // The widest access that a kernel makes.
  static constexpr uint64_t kVectorBytes = 16;

 private:
  size_t add(Node& node);

  std::vector<Term> terms_;
  std::vector<int64_t> words_;
  uint64_t visit_ = 0;
};

}  // namespace cupola::array
