#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "runtime/timeline.h"

namespace cupola {

// Holds released resources until the streams that used them have passed the release. Nothing runs in the
// background: ordinary calls poll it.
class Reclaimer : Immovable {
 public:
  // Destroying `resource` frees it, and may run a user's callback. So call none of these with a lock held.
  void retire(std::span<const std::shared_ptr<Timeline>> users, std::shared_ptr<void> resource) noexcept;
  void poll() noexcept { poll(SIZE_MAX); }
  // For each allocation and release, whose cost must not grow with the number of busy streams.
  void poll_briefly() noexcept { poll(kLanesInBrief); }

 private:
  static constexpr size_t kLanesInBrief = 16;

  struct Waiting {
    std::optional<std::shared_ptr<backend::Event>> mark;  // see Timeline::mark
    std::shared_ptr<void> resource;
  };

  // Marks on one stream are reached in order, so a poll looks only at the front.
  struct Lane {
    std::shared_ptr<Timeline> timeline;
    std::deque<Waiting> waiting;
  };

  static bool front_is_reached(Lane& lane);
  void poll(size_t most_lanes) noexcept;

  std::atomic<bool> has_waiting_ = false;
  std::mutex mutex_;
  std::map<uint64_t, Lane> lanes_;
  uint64_t polled_last_ = 0;
};

}  // namespace cupola
