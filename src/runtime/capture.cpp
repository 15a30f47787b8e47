#include "runtime/capture.h"

#include "base/error.h"

namespace cupola {

size_t Capture::add(Step step) {
  constexpr size_t kMaxSteps = size_t{1} << 20;
  const std::scoped_lock lock(mutex_);
  if (finished_) fail(CUPOLA_ERROR_INVALID_STATE, "another thread ended the capture during this call");
  if (steps_.size() == kMaxSteps)
    fail(CUPOLA_ERROR_LIMIT_EXCEEDED, "a graph holds at most ", kMaxSteps, " steps");
  steps_.push_back(std::move(step));
  return steps_.size() - 1;
}

std::vector<Step> Capture::finish() {
  const std::scoped_lock lock(mutex_);
  finished_ = true;
  return std::move(steps_);
}

}  // namespace cupola
