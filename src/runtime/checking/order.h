// What the program's own events and waits have ordered, as vector clocks. The checking mode waits after each
// launch, so how far the device has really got says nothing about that.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "base/immovable.h"

namespace cupola::checking {

// Guards every Order, Moment and History.
std::mutex& order_mutex();

// One piece of work on one stream.
struct Moment {
  struct Progress {
    uint64_t awaited = 0;  // by the host, and so before all that is queued from now on
  };

  bool is_awaited() const { return tick <= stream->awaited; }

  std::shared_ptr<Progress> stream;
  uint64_t tick;
};

// The work that a stream's next work, or an event, is known to come after. One that is off does nothing.
class Order : Immovable {
 public:
  explicit Order(bool on) : clock_(on ? std::make_unique<Clock>() : nullptr) {}

  // For a stream that waits, and for an event that is recorded.
  void come_after(const Order& other) {
    if (clock_ != nullptr) join(other, false);
  }
  void move_to(const Order& other) {
    if (clock_ != nullptr) join(other, true);
  }
  void note_host_waited() {
    if (clock_ != nullptr) tell_host(false);
  }
  // Another library has the driver's handle, and may order anything after it, now or later.
  void note_shared() {
    if (clock_ != nullptr) tell_host(true);
  }

  // These two are for one that is on, under the mutex.
  bool is_after(const Moment& moment) const;
  Moment advance();

 private:
  struct Clock {
    std::shared_ptr<Moment::Progress> own = std::make_shared<Moment::Progress>();
    uint64_t own_ticks = 0;
    std::map<std::shared_ptr<Moment::Progress>, uint64_t> ticks;
    bool is_shared = false;
  };

  void join(const Order& other, bool forget);
  void tell_host(bool always);
  void count_as_awaited();

  const std::unique_ptr<Clock> clock_;
};

}  // namespace cupola::checking
