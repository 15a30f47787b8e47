// Runs a grid's blocks one at a time, and so in the same way on each run.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "base/immovable.h"

namespace cupola::host::checker {

// A block that has to wait for another keeps its OS thread, whose storage is its shared memory, and a new
// thread takes the next block. Only the thread whose turn it is runs.
class Turns : Immovable {
 public:
  // `work` runs blocks from `next_block` until there are none, and must not throw.
  Turns(uint64_t blocks, size_t most_threads, std::function<void()> work)
      : blocks_(blocks), most_threads_(most_threads), work_(std::move(work)) {}

  void run();

  // The rest are for the thread whose turn it is.
  std::optional<uint64_t> next_block();
  void start_no_more() { next_block_ = blocks_; }
  // Returns once each other thread has had a turn.
  void pass();

 private:
  void take_seat(size_t seat);
  void wait_for_turn(std::unique_lock<std::mutex>& lock, size_t seat);
  void wake_first();

  const uint64_t blocks_;
  const size_t most_threads_;
  const std::function<void()> work_;
  uint64_t next_block_ = 0;

  std::mutex mutex_;
  std::deque<std::condition_variable> seats_{1};
  std::deque<size_t> line_{0};  // of seats, of which the first has the turn
  std::condition_variable all_left_;
  std::vector<std::jthread> threads_;
};

}  // namespace cupola::host::checker
