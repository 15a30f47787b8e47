// One fused kernel, as scalar values over a nest of loops. It says what is computed, and not how.
//
// For `sum(x.T * 2, axis=1)` with x of shape (3, 4), the values are: an outer loop i to 4; an inner loop j to
// 3; a load of x at i + 4j; a constant; their product; its reduction over j; and a store of that at i.
#pragma once

#include <compare>

#include "array/graph/node.h"

namespace cupola::array {

using ValueId = size_t;
constexpr ValueId kNoValue = SIZE_MAX;

// A bit for each loop.
using LoopSet = uint64_t;

struct Summand {
  ValueId variable;  // a loop, a coordinate or an index: an integer from 0 up to its extent
  int64_t coefficient;

  auto operator<=>(const Summand&) const = default;
};

// offset + the sum of coefficient * variable.
struct Affine {
  int64_t offset = 0;
  std::vector<Summand> summands;  // sorted, and with no coefficient of 0

  void add(ValueId variable, int64_t coefficient);
  int64_t coefficient(ValueId variable) const;

  auto operator<=>(const Affine&) const = default;
};

enum class ValueKind : uint8_t {
  loop,         // a loop's counter
  coordinate,   // `at` / `divisor` % `extent`
  index,        // its input, wrapped if it is negative, and 0 if it is out of range
  constant,     // the term's
  position,     // `at`
  load,         // element `at` of the term
  random_bits,  // word `at` of the term's stream
  element,      // the term's operation
  cast,
  checked,  // its first input; the others are indices that must be checked though nothing uses them
  reduce,   // its input, combined over the inner loops or over `own_loop`; `at` is the position that it finds
  scan,     // its input, combined along the inner loop up to the present position
  product,  // its two inputs, multiplied and summed along the inner loop
  store,    // its first input goes to element `at` of the term, if the others, indices, are in range
};

struct Value {
  ValueKind kind;
  Type type;
  size_t term = 0;
  Affine at;
  std::vector<ValueId> inputs;
  int64_t extent = 0;
  int64_t divisor = 1;
  size_t axis = 0;  // of an index, among its term's
  Combiner combiner = Combiner::none;
  ValueId own_loop = kNoValue;  // for a short reduction, which one thread does alone
  uint64_t misalignment = 0;    // of the term's element 0, in bytes

  LoopSet loops = 0;        // that it varies with
  int stage = 0;            // the passes over the inner loops that it needs
  bool has_reduce = false;  // or a scan or a product, in what it needs

  bool is_shared_reduce() const { return kind == ValueKind::reduce && own_loop == kNoValue; }
  bool finds_position() const { return combiner == Combiner::argmin || combiner == Combiner::argmax; }
  bool is_fetched() const { return kind == ValueKind::load || kind == ValueKind::random_bits; }
};

enum class KernelForm : uint8_t {
  map,     // no inner loops
  reduce,  // the threads of one outer position tile the inner loops
  scan,    // one inner loop, for its one scan
  matmul,  // the last two outer loops are the rows and the columns of its one product
};

struct FusedKernel {
  KernelForm form = KernelForm::map;
  std::vector<Value> values;
  std::vector<ValueId> stores;  // all to the same position, each of its own term
  std::vector<ValueId> outer;   // loops, the fastest last
  std::vector<ValueId> inner;

  const Value& operator[](ValueId id) const { return values[id]; }
  // It stands for them all in how they walk through memory.
  const Value& store() const { return values[stores[0]]; }
  // The scan or the product that gives the kernel its form.
  ValueId find(ValueKind kind) const;
  // Over the inner loops, for its reductions.
  int passes() const;

  LoopSet set_of(const std::vector<ValueId>& loops) const;
  int64_t volume(const std::vector<ValueId>& loops) const;
  int64_t volume(LoopSet loops) const;
  // Whether a reduction's kernel stores an element for each inner position, and not one for them all.
  bool stores_inner() const { return (store().loops & set_of(inner)) != 0; }

  // Only such a reduction can be split between blocks.
  bool is_one_pass() const { return passes() == 1 && !stores_inner(); }

  // The lowest and the highest that `at` can be.
  std::pair<int64_t, int64_t> bounds(const Affine& at) const;
};

}  // namespace cupola::array
