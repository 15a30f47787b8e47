#pragma once

#include <algorithm>
#include <atomic>
#include <mutex>
#include <vector>

#include "runtime/timeline.h"

namespace cupola {

// The streams that have used an object, so that its release can wait for each.
class StreamUses {
 public:
  // Calls `first_use` before it notes a stream that is new to it.
  template <class FirstUse>
  void note(const std::shared_ptr<Timeline>& timeline, const FirstUse& first_use) {
    if (latest_.load(std::memory_order_acquire) != timeline->id()) [[unlikely]] {
      note_another(timeline, first_use);
    }
  }

  void note(const std::shared_ptr<Timeline>& timeline) {
    note(timeline, [] {});
  }

  // For the owner's destructor.
  std::vector<std::shared_ptr<Timeline>>& timelines() { return timelines_; }

 private:
  template <class FirstUse>
  [[gnu::noinline]] void note_another(const std::shared_ptr<Timeline>& timeline, const FirstUse& first_use) {
    const std::scoped_lock lock(mutex_);
    if (std::ranges::find(timelines_, timeline) == timelines_.end()) {
      first_use();
      if (timelines_.size() == timelines_.capacity()) {
        std::erase_if(timelines_, [](const auto& other) { return other->is_over(); });
      }
      timelines_.push_back(timeline);
    }
    latest_.store(timeline->id(), std::memory_order_release);
  }

  std::atomic<uint64_t> latest_ = 0;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Timeline>> timelines_;
};

}  // namespace cupola
