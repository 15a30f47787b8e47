#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

#include "backend/device.h"
#include "runtime/checking/order.h"
#include "runtime/spare_blocks.h"

namespace cupola {

// The part of a stream that other objects remember: where its work has got to, and the memory that is
// allocated and freed in its order. It outlives the stream. Once closed it has no queue, only a last event,
// so remembering a stream holds no thread, and never touches a wrapped stream that its owner has destroyed.
class Timeline : Immovable {
 public:
  Timeline(backend::Device& device, std::shared_ptr<backend::MemoryPool> pool,
           std::unique_ptr<backend::Queue> queue, bool is_checking);

  // Unlike its address or the driver's handle, never reused.
  uint64_t id() const { return id_; }
  checking::Order& order() { return order_; }

  // An event after all the work so far, or null if that is done. Nothing while the stream's owner captures
  // it, when no event can be recorded.
  std::optional<std::shared_ptr<backend::Event>> mark();
  // Makes later work on `other` wait for the work so far.
  void hold_up(backend::Queue& other);
  // Waits for the work so far, if that is possible.
  void drain() noexcept;

  void close() noexcept;
  bool is_over() noexcept;

  struct Allocation {
    backend::Address address;
    uint64_t serial;
  };
  // With `shared`, the allocation's place is marked now. Otherwise it is marked at the first use on another
  // stream, which then waits for all the work that came between.
  std::optional<Allocation> allocate(size_t size, bool shared);
  void order_after_allocation(uint64_t serial, backend::Queue& other);

  // False if the memory cannot be freed in order, so that the caller must wait for a mark.
  bool free_in_order(backend::Address address, size_t size) noexcept;
  void give_back_spare_blocks() noexcept;
  // For a stream that is about to wait: other streams can then have the block.
  void give_back_large_block() noexcept;

 private:
  // These run under the lock.
  std::shared_ptr<backend::Event> record();
  void mark_allocations();
  void give_back(const SpareBlocks::Block& block) noexcept;
  void give_back_all() noexcept;

  const uint64_t id_;
  backend::Device& device_;

  std::mutex mutex_;
  std::shared_ptr<backend::MemoryPool> pool_;  // null once closed, like the queue
  std::shared_ptr<backend::Queue> queue_;
  std::shared_ptr<backend::Event> last_event_;

  uint64_t allocations_ = 0;
  uint64_t allocations_marked_ = 0;
  std::shared_ptr<backend::Event> allocation_mark_;
  SpareBlocks spare_blocks_;
  checking::Order order_;
};

}  // namespace cupola
