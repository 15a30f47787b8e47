// The graph of pending work. `y = x[::2] * 3` makes a node whose operation is a multiplication, and whose
// operands are a view of x's node and a view of a constant's. A node owns its operands, and knows its readers
// weakly. Once it has been evaluated, it drops its operands and stands for memory.
#pragma once

#include <atomic>
#include <boost/container/small_vector.hpp>
#include <memory>
#include <vector>

#include "array/graph/layout.h"
#include "array/graph/operation.h"
#include "array/graph/promotion.h"

namespace cupola {
class Buffer;
class Capture;
}  // namespace cupola

namespace cupola::array {

class Node;
using NodePtr = std::shared_ptr<Node>;
using NodeList = boost::container::small_vector<std::weak_ptr<Node>, 1>;

// A view of a node's elements, which count in row-major order.
struct Operand {
  NodePtr node;
  Layout layout;

  Type type() const;
  const Dims& shape() const { return layout.shape; }
  Operand viewed(Layout other) const { return {node, std::move(other)}; }
};

// Upper bounds on what is pending below a node, which take no walk of the graph to keep.
struct PendingBounds {
  uint32_t weight = 0;
  uint64_t input_bytes = 0;
  uint64_t oldest_sequence = 0;  // of the nodes that are pending
  // In `total += m[i, i]`, each step reads one large input, which must count only once.
  uint64_t largest_address = 0;
  uint64_t largest_bytes = 0;
};

// All about a node that changes. The lock of its device's Engine guards all but `held`.
struct EvaluationState {
  // Once it is in memory.
  std::shared_ptr<Buffer> buffer;
  uint64_t address = 0;  // of element 0
  // Its memory's list of the nodes that have readers. The first reader puts it there, and clears this.
  NodeList* unread_in = nullptr;

  // The nodes that have this one as an operand, or had.
  boost::container::small_vector<std::weak_ptr<Node>, 2> readers;
  PendingBounds bounds;

  std::atomic<bool> held = false;  // by some array
  bool was_held = false;
  bool was_computed = false;  // inside another's kernel, while it was held
  bool reads_shared_memory = false;
  bool is_noted_as_input = false;
  std::shared_ptr<Capture> capture;  // the one that it was made in

  // A walk of the graph stamps the nodes that it has seen with a `new_stamp()`. An Expression has a stamp of
  // its own, so that other walks leave it valid.
  uint64_t stamp = 0;
  uint64_t expression_stamp = 0;
  size_t term = 0;
};

class Node : public EvaluationState, public std::enable_shared_from_this<Node>, Immovable {
 public:
  Node(Operation operation, Type of_type, const Dims& of_shape)
      : type(of_type), shape(of_shape), operation_(std::move(operation)) {}

  const Operation& operation() const { return operation_; }
  template <class Op>
  bool is() const {
    return std::holds_alternative<Op>(operation_);
  }
  template <class Op>
  const Op& as() const {
    return std::get<Op>(operation_);
  }
  std::span<const Operand> operands() const { return {operands_.data(), operands_.size()}; }
  // The total weight of all the nodes that were made before it. So it orders nodes as the program did.
  uint64_t sequence() const { return sequence_; }

  bool is_pending() const { return !is<ops::Memory>(); }
  int64_t count() const { return count_of(shape); }
  uint64_t size_in_bytes() const { return static_cast<uint64_t>(count()) * type.size(); }

  // Gives the same value another definition, moving from `operands`.
  void redefine(Operation operation, std::span<Operand> operands);
  // Takes the bounds anew from those of its operands.
  void update_bounds();

  const Type type;
  const Dims shape;

 private:
  friend Operand make_node(Operation operation, Type type, const Dims& shape, std::span<Operand> operands);
  void connect(std::span<Operand> operands, const NodePtr& self);

  Operation operation_;
  boost::container::small_vector<Operand, 2> operands_;
  uint64_t sequence_ = 0;
};

inline Type Operand::type() const { return node->type; }

uint64_t new_stamp();

// A node of `shape`, viewed whole. It moves from `operands`.
Operand make_node(Operation operation, Type type, const Dims& shape, std::span<Operand> operands = {});

inline Operand constant(Type type, uint64_t bits, const Dims& shape = {}) {
  return make_node(ops::Constant{{bits}}, type, shape);
}

// What a plan may assume of a float.
enum class Zeroness : uint8_t { unknown, zero, not_zero };
inline Zeroness zeroness_of(const Node& node) {
  const auto* constant = std::get_if<ops::Constant>(&node.operation());
  if (constant == nullptr || constant->formula.value) return Zeroness::unknown;
  const uint64_t without_sign = constant->bits.value << (65 - 8 * node.type.part().size());
  return without_sign == 0 ? Zeroness::zero : Zeroness::not_zero;
}

// A new node even for the same type.
Operand copy_as(Operand operand, Type type);
inline Operand cast(Operand operand, Type type) {
  return operand.type() == type ? std::move(operand) : copy_as(std::move(operand), type);
}

// Copies only where strides cannot express the shape.
Operand reshape(Operand operand, const Dims& shape);

// Whether it is far larger than all that it reads, as a table of pairwise distances is. Such a value is
// stored only if it has to be.
bool dwarfs_its_inputs(const Node& node);

}  // namespace cupola::array
