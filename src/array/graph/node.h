#pragma once

#include <atomic>
#include <boost/container/small_vector.hpp>
#include <memory>
#include <vector>

#include "array/graph/element_op.h"
#include "array/graph/layout.h"
#include "array/graph/promotion.h"

namespace cupola {
class Buffer;
class Capture;
}  // namespace cupola

namespace cupola::array {

struct Node;

// A view of a node's elements, which count in row-major order.
struct Operand {
  std::shared_ptr<Node> node;
  Layout layout;

  Type type() const;
  const Dims& shape() const { return layout.shape; }
  Operand viewed(Layout other) const { return {node, std::move(other)}; }
};

// Unless it says otherwise, each operand has the node's own shape.
enum class NodeKind : uint8_t {
  memory,       // evaluated
  constant,     // `bits` everywhere
  position,     // each element's own position, as i64
  random_bits,  // Philox's words, under the key `bits`
  element,      // `op` of the operands
  cast,         // the operand as `type`, or a copy of it
  gather,       // operand 0, moved along `indexed` by each of the others
  reduce,       // `combiner` over the axes that the operand has past the node's
  scan,         // the running sum along `axis`
  matmul,       // of operands [..., m, k] and [..., k, n]
  write,        // no value: operand 1 goes to operand 0, moved along `indexed` by each of the others
};

// A write with `max` keeps the larger of the old and the new value.
enum class Combiner : uint8_t { none, sum, prod, min, max, argmin, argmax };

struct IndexedAxis {
  int64_t size;
  int64_t stride;
  int64_t label;  // the axis that an error names, or kUnchecked for indices that Cupola made

  static constexpr int64_t kUnchecked = -1;
};

using NodeList = boost::container::small_vector<std::weak_ptr<Node>, 1>;

// A value in the graph of pending work. Once evaluated it drops its operands, and is `memory`. The lock of
// its device's Engine guards all but `held`.
struct Node : Immovable, std::enable_shared_from_this<Node> {
  Node(NodeKind of_kind, Type of_type, const Dims& of_shape)
      : kind(of_kind), type(of_type), shape(of_shape) {}

  bool is_pending() const { return kind != NodeKind::memory; }
  int64_t count() const { return count_of(shape); }
  uint64_t size_in_bytes() const { return static_cast<uint64_t>(count()) * type.size(); }

  NodeKind kind;
  const Type type;
  const Dims shape;
  boost::container::small_vector<Operand, 2> operands;

  uint64_t bits = 0;
  OpRef op;
  Combiner combiner = Combiner::none;
  size_t axis = 0;
  std::vector<IndexedAxis> indexed;

  std::shared_ptr<Buffer> buffer;
  uint64_t address = 0;  // of element 0

  // Its memory's list of the nodes that may have readers, while this one is not on it.
  NodeList* list_to_join = nullptr;

  // The nodes that have this one as an operand, or had.
  boost::container::small_vector<std::weak_ptr<Node>, 2> readers;
  // Upper bounds on the work that is pending below here, and on the memory that it reads.
  uint32_t weight = 0;
  uint64_t input_bytes = 0;
  // The weight of all the nodes that had been made before this one, and before the oldest that is pending
  // below it.
  uint64_t birth = 0;
  uint64_t oldest_birth = 0;

  std::atomic<bool> held = false;  // by some array
  bool was_held = false;
  bool was_computed = false;  // inside another's kernel, while it was held
  bool reads_shared_memory = false;
  bool is_noted_as_input = false;
  bool is_unseeded = false;          // random bits that each replay of a graph draws anew
  std::shared_ptr<Capture> capture;  // the one that it was made in

  // For Expression.
  uint64_t visit = 0;
  size_t term = 0;
};

inline Type Operand::type() const { return node->type; }

// What a node adds to the weight of its operands.
uint32_t own_weight(NodeKind kind);

// A node of `shape`, viewed whole. Its other fields are the caller's to set.
Operand make_node(NodeKind kind, Type type, const Dims& shape, std::span<Operand> operands = {});

// Replaces the operands of `node`, moving from those given.
void connect(const std::shared_ptr<Node>& node, std::span<Operand> operands);
// So that connecting one more reader to it needs no memory.
void make_room_for_reader(const std::shared_ptr<Node>& node);

// Now and then it drops the nodes that are gone.
void add_to(NodeList& list, const std::shared_ptr<Node>& node);

Operand constant(Type type, uint64_t bits, const Dims& shape = {});

// A new node even for the same type.
Operand copy_as(Operand operand, Type type);
inline Operand cast(Operand operand, Type type) {
  return operand.type() == type ? std::move(operand) : copy_as(std::move(operand), type);
}

// Copies only where strides cannot express the shape.
Operand reshape(Operand operand, const Dims& shape);

// The held nodes whose pending work reads `node`, but for those that read it only through another of them.
std::vector<std::shared_ptr<Node>> held_readers(Node& node);

}  // namespace cupola::array
