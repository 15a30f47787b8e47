#include "runtime/allocator.h"

#include "base/log.h"

namespace cupola {

using backend::PlainMemory;

Allocator::Allocator(Device& device) : device_(device), pool_(device.backend().create_pool()) {
  device.add_pool(pool_);
}

template <class Attempt>
auto Allocator::allocate_counted(size_t size, const Attempt& attempt) {
  device_.reclaimer().poll_briefly();
  // No waiting or trimming would help, and the driver would first map all that the device has.
  if (size > device_.info().total_memory) refuse(size, false);
  if (!reserve(size)) refuse(size, true);

  decltype(attempt()) result;
  try {
    result = attempt();
    if (!result) {
      log(CUPOLA_LOG_WARNING, device_.info().id, " has no room for ", size,
          " bytes; finishing frees and trimming");
      device_.finish_frees();
      device_.trim_pools();
      result = attempt();
    }
  } catch (...) {
    in_use_ -= size;
    throw;
  }
  if (!result) {
    in_use_ -= size;
    refuse(size, false);
  }

  const size_t now = in_use_.load(std::memory_order_relaxed);
  for (size_t peak = peak_.load(std::memory_order_relaxed);
       now > peak && !peak_.compare_exchange_weak(peak, now);) {
  }
  if (const size_t limit = limit_.load(std::memory_order_relaxed); limit != 0) {
    quietly([&] {
      if (pool_->held() > limit) pool_->trim(limit);
    });
  }
  return *result;
}

Timeline::Allocation Allocator::allocate_pooled(Timeline& timeline, size_t size, size_t padding) {
  return allocate_counted(size,
                          [&] { return timeline.allocate(size + padding, device_.has_several_streams()); });
}

backend::Address Allocator::allocate_plain(size_t size, size_t padding) {
  const auto address =
      allocate_counted(size, [&] { return device_.backend().allocate(PlainMemory::device, size + padding); });
  plain_in_use_ += size;
  return address;
}

backend::Address Allocator::allocate_pinned(size_t size, size_t padding) {
  const auto attempt = [&] {
    return range_fits(size, padding, SIZE_MAX)
               ? device_.backend().allocate(PlainMemory::pinned, size + padding)
               : std::nullopt;
  };
  device_.reclaimer().poll_briefly();
  if (const auto address = attempt()) return *address;
  device_.finish_frees();
  device_.staging().trim();
  if (const auto address = attempt()) return *address;
  fail(CUPOLA_ERROR_OUT_OF_MEMORY, "out of pinned host memory: asked for ", size, " bytes");
}

void Allocator::note_released(size_t size, bool plain) {
  in_use_ -= size;
  if (plain) plain_in_use_ -= size;
}

bool Allocator::reserve(size_t size) {
  const size_t limit = limit_.load(std::memory_order_relaxed);
  size_t before = in_use_.load(std::memory_order_relaxed);
  do {
    if (limit != 0 && !range_fits(before, size, limit)) return false;
  } while (!in_use_.compare_exchange_weak(before, before + size));
  return true;
}

void Allocator::refuse(size_t size, bool past_limit) {
  const cupola_memory_stats now = stats();
  fail(CUPOLA_ERROR_OUT_OF_MEMORY, device_.info().id, " is out of memory",
       past_limit ? concat(" under the context's limit of ", now.limit, " bytes") : "", ": asked for ", size,
       " bytes, with ", now.in_use, " in use, ", now.held, " held, and ", now.device_free, " free of ",
       now.device_total);
}

void Allocator::set_limit(size_t bytes) { limit_ = bytes; }

size_t Allocator::capacity() const {
  const size_t limit = limit_.load(std::memory_order_relaxed);
  return std::min<size_t>(limit != 0 ? limit : SIZE_MAX, device_.info().total_memory);
}

void Allocator::trim(size_t bytes_to_keep) {
  device_.require_usable();
  device_.finish_frees();
  device_.note_host_waited();
  device_.staging().trim();
  pool_->trim(bytes_to_keep);
  device_.backend().trim_released_pools();
}

cupola_memory_stats Allocator::stats() {
  device_.require_usable();
  device_.reclaimer().poll();
  const auto [free, total] = device_.backend().memory_info();
  return {.in_use = in_use_,
          .peak_in_use = peak_,
          .held = pool_->held() + plain_in_use_,
          .limit = limit_,
          .device_free = free,
          .device_total = total};
}

}  // namespace cupola
