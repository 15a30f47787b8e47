// The pinned words in which kernels report a bad index, and when each may be used again.
#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "runtime/stream.h"

namespace cupola::array {

// The point on a stream after a launch that may write to slots.
struct LaunchEnd {
  std::unique_ptr<backend::Event> event;
  uint64_t timeline = 0;
  uint64_t serial = 0;  // 0 until it is recorded
};

// One device's slots. They are never given back to it.
//
// Making, asking and destroying an event for each would slow a small gather down. So the slots that one
// stream's launches leave unread wait in batches, for the event of the latest launch alone.
class ReportSlots : Immovable {
 public:
  explicit ReportSlots(Device& device) : device_(device) {}

  backend::Address take();
  // It is taken again only once `written`, if there is one, is reached.
  void give_back(backend::Address slot, std::shared_ptr<LaunchEnd> written) noexcept;

  // Call these two under the Engine's lock, which makes the serials rise along each stream.
  std::shared_ptr<LaunchEnd> new_end();
  void record(LaunchEnd& end, Stream& stream);

 private:
  struct Batch {
    std::vector<backend::Address> slots;
    std::shared_ptr<LaunchEnd> end;
  };

  // These run under the lock.
  void put_in_batch(backend::Address slot, std::shared_ptr<LaunchEnd> written);
  void collect(size_t latest_to_skip);

  Device& device_;
  uint64_t ends_recorded_ = 0;

  std::mutex mutex_;
  std::vector<backend::Address> free_;
  std::deque<Batch> in_flight_;
  std::shared_ptr<LaunchEnd> spare_end_;
};

}  // namespace cupola::array
