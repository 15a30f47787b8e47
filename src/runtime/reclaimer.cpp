#include "runtime/reclaimer.h"

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "base/handle_table.h"

namespace cupola {

void Reclaimer::retire(std::span<const std::shared_ptr<Timeline>> users,
                       std::shared_ptr<void> resource) noexcept {
  for (const std::shared_ptr<Timeline>& timeline : users) {
    const bool queued = quietly([&] {
      auto mark = timeline->mark();
      if (mark && *mark == nullptr) return;
      const std::scoped_lock lock(mutex_);
      Lane& lane = lanes_[timeline->id()];
      lane.timeline = timeline;
      lane.waiting.push_back({std::move(mark), resource});
      has_waiting_ = true;
    });
    if (!queued) timeline->drain();
  }
  resource = nullptr;
  poll_briefly();
}

bool Reclaimer::front_is_reached(Lane& lane) {
  auto& mark = lane.waiting.front().mark;
  try {
    if (!mark) mark = lane.timeline->mark();
    return mark && (*mark == nullptr || (*mark)->done());
  } catch (const Error& error) {
    return error.status() == CUPOLA_ERROR_DEVICE_FAULT;  // a GPU that has faulted runs nothing more
  }
}

void Reclaimer::poll(size_t most_lanes) noexcept {
  if (handle_table::Deferral::is_active()) return;
  handle_table::run_deferred();
  if (!has_waiting_.load(std::memory_order_relaxed)) return;

  std::vector<std::shared_ptr<void>> reached;  // destroyed after the lock is dropped
  quietly([&] {
    const std::scoped_lock lock(mutex_);
    auto next = lanes_.upper_bound(polled_last_);
    for (size_t left = std::min(most_lanes, lanes_.size()); left > 0; --left) {
      if (next == lanes_.end()) next = lanes_.begin();
      polled_last_ = next->first;
      Lane& lane = next->second;
      for (; !lane.waiting.empty() && front_is_reached(lane); lane.waiting.pop_front()) {
        reached.push_back(std::move(lane.waiting.front().resource));
      }
      next = lane.waiting.empty() ? lanes_.erase(next) : std::next(next);
    }
    has_waiting_ = !lanes_.empty();
  });
}

}  // namespace cupola
