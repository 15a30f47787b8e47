#pragma once

#include <map>

#include "array/plan/plan.h"

namespace cupola::array {

// Plans and their source, for people.
class Explanation {
 public:
  void add(const Expression& expression, const std::vector<PlannedStep>& plan);
  std::string text() const;

 private:
  size_t launches_ = 0;
  std::string summaries_;
  std::string sources_;
  std::map<std::string, size_t> first_with_text_;
};

}  // namespace cupola::array
