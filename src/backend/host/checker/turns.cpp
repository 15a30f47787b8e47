#include "backend/host/checker/turns.h"

#include <algorithm>

namespace cupola::host::checker {

void Turns::run() {
  take_seat(0);
  std::unique_lock lock(mutex_);
  all_left_.wait(lock, [&] { return line_.empty(); });
}

std::optional<uint64_t> Turns::next_block() {
  return next_block_ < blocks_ ? std::optional(next_block_++) : std::nullopt;
}

void Turns::pass() {
  std::unique_lock lock(mutex_);
  const size_t seat = line_.front();
  if (next_block_ < blocks_ && line_.size() < most_threads_) {
    const size_t fresh = seats_.size();
    seats_.emplace_back();
    line_.push_back(fresh);
    try {
      threads_.emplace_back([this, fresh] { take_seat(fresh); });
    } catch (const std::exception&) {
      line_.pop_back();
      throw;
    }
    // It goes first, so that all of a cooperative launch's blocks start before any is asked again.
    std::rotate(line_.begin() + 1, line_.end() - 1, line_.end());
  }
  std::rotate(line_.begin(), line_.begin() + 1, line_.end());
  wake_first();
  wait_for_turn(lock, seat);
}

void Turns::take_seat(size_t seat) {
  std::unique_lock lock(mutex_);
  wait_for_turn(lock, seat);
  lock.unlock();
  work_();
  lock.lock();
  line_.pop_front();
  wake_first();
}

void Turns::wait_for_turn(std::unique_lock<std::mutex>& lock, size_t seat) {
  seats_[seat].wait(lock, [&] { return line_.front() == seat; });
}

void Turns::wake_first() { (line_.empty() ? all_left_ : seats_[line_.front()]).notify_one(); }

}  // namespace cupola::host::checker
