// The memory that checked kernels may use, and which of its bytes have been written.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "backend/inspection.h"

namespace cupola::host::checker {

class Allocation : Immovable {
 public:
  enum class Origin : uint8_t { foreign, buffer, kernel };

  Allocation(backend::Address address, size_t size, Origin from, uint8_t fill_byte);

  bool holds(backend::Address address, size_t size) const {
    return address >= begin && address <= end && size <= end - address;
  }
  bool is_all_written() const { return unwritten_.load(std::memory_order_relaxed) <= 0; }
  bool was_written(backend::Address address) const;
  // These ignore what lies outside. `bytes` has a bit for each of the 64 bytes from `start`, a multiple
  // of 64.
  void mark_written(backend::Address start, uint64_t bytes);
  void mark_range_written(backend::Address from, backend::Address to);
  void count_as_written() { unwritten_ = 0; }

  const backend::Address begin, end;
  const Origin origin;
  const uint8_t fill;
  std::atomic<bool> is_released = false;

 private:
  std::atomic<int64_t> unwritten_;
  const std::unique_ptr<uint64_t[], void (*)(void*)> written_;
};

// Get it from per_process.
class Ledger : Immovable {
 public:
  // Until something is tracked, copies need not ask.
  static bool is_in_use() { return is_in_use_.load(std::memory_order_relaxed); }

  std::shared_ptr<backend::TrackedMemory> track(backend::Address address, size_t size,
                                                std::optional<uint8_t> fill);

  // A kernel's malloc and free. The latter is false for an address that the former does not hold.
  std::optional<backend::Address> allocate_for_kernel(size_t size, size_t alignment);
  bool release_for_kernel(backend::Address address);

  // The allocation that holds `address`, live if there is such a one. Or else the nearest within `reach`, or
  // null.
  std::shared_ptr<Allocation> find(backend::Address address, size_t reach = 0);
  // A quick test for whether a word could be a pointer to any.
  bool might_hold(uint64_t word) const {
    return word >= lowest_.load(std::memory_order_relaxed) &&
           word <= highest_.load(std::memory_order_relaxed);
  }

  void note_fill(backend::Address destination, size_t size);
  void note_copy(const backend::Copy& copy);

  // Frees a block, but only later. Until then no new buffer can be where a stale pointer points.
  void quarantine(backend::Address block) noexcept;

  static constexpr size_t kReach = size_t{16} << 10;

 private:
  class Tracked;

  void add(const std::shared_ptr<Allocation>& allocation);
  void release(const std::shared_ptr<Allocation>& allocation) noexcept;

  static constinit inline std::atomic<bool> is_in_use_ = false;

  std::mutex mutex_;
  // Released ones stay until their addresses are used again, or they are among the oldest.
  std::map<backend::Address, std::shared_ptr<Allocation>> own_;
  std::deque<std::shared_ptr<Allocation>> released_;
  std::multimap<backend::Address, std::shared_ptr<Allocation>> foreign_;  // these may overlap
  std::map<backend::Address, backend::Address> kernel_blocks_;            // by what the kernel was given
  std::atomic<backend::Address> lowest_ = UINT64_MAX, highest_ = 0;

  std::deque<backend::Address> quarantined_;
  size_t quarantined_bytes_ = 0;
};

}  // namespace cupola::host::checker
