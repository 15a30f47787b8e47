#include "backend/fault_latch.h"

#include <algorithm>

#include "base/error.h"

namespace cupola::backend {

void FaultLatch::trip(std::string_view cause, FaultKind kind) noexcept {
  const std::scoped_lock lock(mutex_);
  if (tripped()) return;
  quietly([&] { message_ = concat(device_id_, " has faulted: ", cause, recent_launches()); });
  kind_ = kind;
  tripped_.store(true, std::memory_order_release);
}

void FaultLatch::raise() const {
  fail(CUPOLA_ERROR_DEVICE_FAULT, message_.empty() ? "the device has faulted" : message_.c_str());
}

const char* FaultLatch::intern(const std::string& kernel_name) {
  const std::scoped_lock lock(mutex_);
  return names_.insert(kernel_name).first->c_str();
}

std::string FaultLatch::recent_launches() const {
  const size_t count = launches_.load();
  std::vector<std::string_view> names;
  for (size_t age = 1; age <= std::min(count, recent_.size()); ++age) {
    if (const char* name = recent_[(count - age) % recent_.size()].load()) names.emplace_back(name);
  }
  return names.empty() ? "" : "; recent launches, newest first: " + join(names);
}

}  // namespace cupola::backend
