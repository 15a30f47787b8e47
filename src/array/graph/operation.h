// What a node computes. Each operation is a plain struct of its attributes, which never change.
//
// Every attribute goes into the fingerprint that finds a compiled plan, with no list to keep up. The one
// exception has to be asked for: a `LaunchParameter` reaches the kernel at run time, so `x * 2` and `x * 3`
// share a plan.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "array/graph/element_op.h"
#include "backend/routine.h"

namespace cupola::array {

enum class Combiner : uint8_t { none, sum, prod, min, max, argmin, argmax };

struct IndexedAxis {
  int64_t size;
  int64_t stride;
  int64_t label;  // the axis that an error names, or one of these

  static constexpr int64_t kUnchecked = -1;  // for indices that Cupola made
  // A routine's status is checked as an index into one element, and these say what any other than 0 means.
  static constexpr int64_t kNotPositiveDefinite = -2;
  static constexpr int64_t kSingular = -3;
};

template <class T>
struct LaunchParameter {
  T value;
};

// Unless it says otherwise, each operand has the node's own shape.
namespace ops {

// Evaluated.
struct Memory {};

// A complex one has the bits of its real part, and no imaginary one.
struct Constant {
  LaunchParameter<uint64_t> bits;
  // Under jit: the formula that gives it another value in each call. One that is untyped is an f64 that takes
  // its type from the other operands, as a Number does.
  LaunchParameter<std::optional<uint32_t>> formula;
  LaunchParameter<bool> is_untyped;
};

// Each element's own position, as i64.
struct Position {};

// Philox's words.
struct RandomBits {
  LaunchParameter<uint64_t> seed;
  LaunchParameter<bool> advances;  // so each replay of a graph draws them anew
};

struct Element {
  OpRef op;
};

// The operand as the node's type, or a copy of it.
struct Cast {};

// Operand 0, moved along each of `axes` by one of the other operands.
struct Gather {
  std::vector<IndexedAxis> axes;
};

// Over the axes that the operand has past the node's.
struct Reduce {
  Combiner combiner;
};

struct Scan {
  Combiner combiner;
  size_t axis;
};

// Of operands [..., m, k] and [..., k, n].
struct Matmul {};

// The operands one after another along `axis`. None is empty.
struct Concat {
  size_t axis;
  std::vector<int64_t> ends;  // of each along it
};

// A routine of the device's libraries, on contiguous operands of any shape. Its value is its one result, or
// else the bytes of all its results, which start at `offsets`.
struct Call {
  backend::NodeRoutine routine;
  std::vector<int64_t> offsets;
  size_t workspace_bytes;
};

// The elements that start at that byte of its operand, a Call.
struct Result {
  int64_t offset;
};

// No value: operand 1 goes to operand 0, moved along each of `axes` by one of the other operands. With a
// `combiner`, the old and the new value are added, for integers, or the smaller or the larger stays.
struct Write {
  std::vector<IndexedAxis> axes;
  Combiner combiner = Combiner::none;
};

}  // namespace ops

using Operation = std::variant<ops::Memory, ops::Constant, ops::Position, ops::RandomBits, ops::Element,
                               ops::Cast, ops::Gather, ops::Reduce, ops::Scan, ops::Matmul, ops::Concat,
                               ops::Call, ops::Result, ops::Write>;

// How much it adds to the size of a kernel, and so to the time that compiling takes. An addition is 1.
uint32_t weight_of(const Operation& operation);
// How long it takes for each element, in additions.
uint32_t work_of(const Operation& operation);

// What a routine's status means, for an error.
std::string describe_status(int64_t label, int64_t status);

// Empty but for a gather, or a write through indices.
std::span<const IndexedAxis> indexed_axes(const Operation& operation);

}  // namespace cupola::array
