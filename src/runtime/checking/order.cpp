#include "runtime/checking/order.h"

#include <algorithm>

#include "base/process.h"

namespace cupola::checking {

std::mutex& order_mutex() {
  struct Shared {
    std::mutex mutex;
  };
  return InPlacePerProcess<Shared>::get().mutex;
}

bool Order::is_after(const Moment& moment) const {
  const auto known = clock_->ticks.find(moment.stream);
  return moment.is_awaited() || (known != clock_->ticks.end() && moment.tick <= known->second);
}

Moment Order::advance() {
  Moment now{clock_->own, ++clock_->own_ticks};
  clock_->ticks[now.stream] = now.tick;
  if (clock_->is_shared) count_as_awaited();
  return now;
}

void Order::join(const Order& other, bool forget) {
  if (other.clock_ == nullptr || &other == this) return;
  const std::scoped_lock lock(order_mutex());
  auto& ticks = clock_->ticks;
  if (forget) ticks.clear();
  for (const auto& [stream, tick] : other.clock_->ticks) {
    uint64_t& known = ticks[stream];
    known = std::max(known, tick);
  }
  std::erase_if(ticks, [](const auto& entry) { return entry.second <= entry.first->awaited; });
  if (clock_->is_shared) count_as_awaited();
}

void Order::tell_host(bool always) {
  const std::scoped_lock lock(order_mutex());
  clock_->is_shared |= always;
  count_as_awaited();
}

void Order::count_as_awaited() {
  for (const auto& [stream, tick] : clock_->ticks) stream->awaited = std::max(stream->awaited, tick);
  clock_->ticks.clear();
}

}  // namespace cupola::checking
