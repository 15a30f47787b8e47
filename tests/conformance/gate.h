#pragma once

#include <cupola/cupola.hpp>
#include <future>

#include "support/support.h"

namespace cupola::test {

// Holds a stream up until it is opened, so that a test decides what has run and what has not.
class Gate {
 public:
  explicit Gate(const Stream& stream) {
    const auto hold = [](void* user) {
      const std::unique_ptr<std::future<void>> opened(static_cast<std::future<void>*>(user));
      // Only so that a call that wrongly waits for the stream fails its test, and does not hang it.
      EXPECT_EQ(opened->wait_for(std::chrono::seconds(20)), std::future_status::ready) << "a call blocked";
    };
    check(cupola_stream_add_callback(stream.get(), hold, new std::future<void>(opener_.get_future())));
  }

  // Destroying the gate opens it too.
  void open() { opener_.set_value(); }

 private:
  std::promise<void> opener_;
};

// A callback of either kind that adds one to a std::atomic<int>.
inline void count_call(void* counter) { ++*static_cast<std::atomic<int>*>(counter); }

inline constexpr const char* kAddSource = R"(
__global__ void add(int* values, int amount) { values[blockIdx.x * blockDim.x + threadIdx.x] += amount; })";

}  // namespace cupola::test
