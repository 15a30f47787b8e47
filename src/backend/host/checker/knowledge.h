// Which accesses a thread has come after by way of flags and locks.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "backend/host/checker/stamp.h"
#include "backend/host/limits.h"

namespace cupola::host::checker {

// For parts of one block, the time before which all of their accesses are known.
class Horizon {
 public:
  using Part = unsigned;
  static constexpr Part thread(unsigned index) { return index; }
  // Only a thread's strong accesses. A flag's reader is after the write of the flag, though the fence is
  // before.
  static constexpr Part signals(unsigned index) { return kMaxThreadsPerBlock + index; }
  static constexpr Part warp(unsigned index) { return 2 * kMaxThreadsPerBlock + index; }
  static constexpr Part kBlock = 3 * kMaxThreadsPerBlock;

  bool empty() const { return times_.empty(); }
  bool covers(Stamp stamp) const;
  // These return whether anything changed.
  bool raise(Part part, Stamp time);
  bool raise(const Horizon& other);

 private:
  Stamp time_for(Part part) const;

  std::vector<std::pair<Part, Stamp>> times_;  // sorted
};

// A horizon for each of some blocks. It is a value, whose copies share a tree that never changes. So a lock
// that has passed through a million threads is handed on, and merged, in time that goes with what is new.
class Knowledge {
 public:
  Knowledge() = default;
  Knowledge(uint64_t block, Horizon horizon);

  bool empty() const { return root_ == nullptr; }
  bool covers(uint64_t block, Stamp stamp) const;
  void add(const Knowledge& other) { root_ = merge(root_, other.root_); }

 private:
  // Block 0 is the root, and the digits of a block's number lead to its node.
  static constexpr unsigned kBranches = 4;
  struct Node;
  using Tree = std::shared_ptr<const Node>;
  struct Node {
    std::shared_ptr<const Horizon> horizon;
    std::array<Tree, kBranches> branches;
    bool operator==(const Node&) const = default;
  };

  static Tree path_to(uint64_t block, Horizon horizon);
  static Tree merge(const Tree& one, const Tree& other);

  Tree root_;
};

}  // namespace cupola::host::checker
