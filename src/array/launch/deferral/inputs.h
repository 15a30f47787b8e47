// Finds the memory that many small results, such as a list of sums, keep alive between them while pending.
#pragma once

#include "array/graph/node.h"

namespace cupola::array {

class Inputs {
 public:
  // `node` is in memory, and pending work is about to read it.
  void note(const std::shared_ptr<Node>& node);

  // Those that no array holds, if they take more than `limit` bytes. It looks again only once that many new
  // bytes have been noted, so the cost is in step with the work that made them.
  std::vector<std::shared_ptr<Node>> unheld_past(uint64_t limit);
  std::vector<std::shared_ptr<Node>> unheld() const;

 private:
  std::vector<std::weak_ptr<Node>> nodes_;
  uint64_t new_bytes_ = 0;
};

}  // namespace cupola::array
