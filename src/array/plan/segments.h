// Cuts long pending work into segments, each of which is then planned as an expression of its own.
//
// The engine never sees a loop, only the operations that it records, and a kernel takes as long to compile as
// ten thousand launches. So the cuts must fall where they give the same few kernels again and again:
//
// - Operations that repeat with a period are a loop's body. `x = x * a + b`, 300 times over, is 300 segments
//   of a multiplication and an addition, which all find one kernel. Once a body has run often enough to pay
//   for another compile, several rounds go into one segment.
// - Other work is cut into segments that are as large as a kernel may be. But when the same few operations
//   keep coming in new orders, the program has a branch. Its work is then cut into basic blocks: runs of
//   operations that always follow each other.
#pragma once

#include <unordered_map>

#include "array/graph/expression.h"

namespace cupola::array {

// Past this, compile time grows faster than the launches that are saved.
constexpr uint32_t kMaxKernelWeight = 128;

// The pending nodes of an expression that have operands, in the order in which the program made them.
std::vector<NodePtr> in_program_order(const Expression& expression);

// What one device remembers of the operations that it has run.
class Segmenter {
 public:
  enum class Goal : uint8_t {
    trim,    // more work may follow, so enough must stay pending to show its period
    finish,  // all but the last segment, which is left to be planned with its roots
  };

  // Where each of the segments ends that should run now. The first starts at 0.
  std::vector<size_t> cut(std::span<const NodePtr> operations, Goal goal);

 private:
  class Cutter;

  // By the hash of a loop's body: the time that its rounds have taken so far, in launches.
  std::unordered_map<uint64_t, uint64_t> spent_on_rounds_;
  // By the hash of a set of operations: the weight of the kernels that were made of them at first sight.
  std::unordered_map<uint64_t, uint64_t> spent_on_compiles_;
  // By the hash of a sequence of operations.
  std::unordered_map<uint64_t, uint64_t> sightings_;
};

// The nodes of a segment that something after it needs. The earlier segments' are in memory.
std::vector<NodePtr> results_of(std::span<const NodePtr> segment);

}  // namespace cupola::array
