// Judges the results of one row.
#pragma once

#include <cstdint>
#include <string>

#include "conformance/math/table.h"

namespace cupola::test {

class Verdict {
 public:
  explicit Verdict(const Row& row) : row_(row) {}

  void compare(const Operands& operands, const Bound& bound, const Result& host, const Result& expected);

  // One line with the count, the first mismatch and the widest. Empty if some were compared and all agreed.
  std::string complaint() const;

 private:
  const Row& row_;
  int compared_ = 0;
  int wrong_ = 0;
  uint64_t widest_steps_ = 0;
  std::string first_;
  std::string widest_;
};

}  // namespace cupola::test
