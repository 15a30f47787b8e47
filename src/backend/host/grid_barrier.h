#pragma once

#include <condition_variable>
#include <cstddef>
#include <mutex>

namespace cupola::host {

// Where the blocks of a cooperative launch meet.
class GridBarrier {
 public:
  explicit GridBarrier(size_t blocks) : blocks_(blocks) {}

  // False if a block has left, so that this could never complete.
  bool arrive_and_wait() {
    std::unique_lock lock(mutex_);
    const size_t round = round_;
    if (++arrived_ == blocks_) {
      arrived_ = 0;
      ++round_;
      changed_.notify_all();
    }
    changed_.wait(lock, [&] { return round_ != round || abandoned_; });
    return round_ != round;
  }

  void leave() {
    const std::scoped_lock lock(mutex_);
    abandoned_ = true;
    changed_.notify_all();
  }

 private:
  const size_t blocks_;
  std::mutex mutex_;
  std::condition_variable changed_;
  size_t arrived_ = 0;
  size_t round_ = 0;
  bool abandoned_ = false;
};

}  // namespace cupola::host
