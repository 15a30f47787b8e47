#pragma once

#include <cupola/memory.h>

#include <atomic>
#include <memory>

#include "runtime/device.h"

namespace cupola {

// A context's device memory: its pool, its accounts, its cap, and what is done when memory runs out.
class Allocator : Immovable {
 public:
  explicit Allocator(Device& device);

  const std::shared_ptr<backend::MemoryPool>& pool() const { return pool_; }

  // `padding` is allocated too, and not counted.
  Timeline::Allocation allocate_pooled(Timeline& timeline, size_t size, size_t padding);
  backend::Address allocate_plain(size_t size, size_t padding);
  // Host memory, so it is not counted.
  backend::Address allocate_pinned(size_t size, size_t padding);

  // Called when a buffer is released, though its memory may be freed later.
  void note_released(size_t size, bool plain);

  void set_limit(size_t bytes);
  void trim(size_t bytes_to_keep);

  // The device's memory, or the cap if that is lower.
  size_t capacity() const;
  size_t in_use() const { return in_use_; }
  cupola_memory_stats stats();

 private:
  template <class Attempt>
  auto allocate_counted(size_t size, const Attempt& attempt);
  bool reserve(size_t size);
  [[noreturn]] void refuse(size_t size, bool past_limit);

  Device& device_;
  const std::shared_ptr<backend::MemoryPool> pool_;
  std::atomic<size_t> in_use_ = 0;
  std::atomic<size_t> plain_in_use_ = 0;
  std::atomic<size_t> peak_ = 0;
  std::atomic<size_t> limit_ = 0;
};

}  // namespace cupola
