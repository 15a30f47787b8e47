#include "runtime/timeline.h"

#include "base/error.h"

namespace cupola {
namespace {

constinit std::atomic<uint64_t> timelines_made = 0;

void wait_on(backend::Queue& queue, backend::Event& event) {
  // The driver's capture cannot hold a wait for work from outside it.
  queue.captured_by_owner() ? event.synchronize() : queue.wait(event);
}

}  // namespace

Timeline::Timeline(backend::Device& device, std::shared_ptr<backend::MemoryPool> pool,
                   std::unique_ptr<backend::Queue> queue, bool is_checking)
    : id_(++timelines_made),
      device_(device),
      pool_(std::move(pool)),
      queue_(std::move(queue)),
      order_(is_checking) {}

std::optional<std::shared_ptr<backend::Event>> Timeline::mark() {
  const std::scoped_lock lock(mutex_);
  if (queue_ == nullptr) return last_event_;
  if (queue_->captured_by_owner()) return std::nullopt;
  return record();
}

std::shared_ptr<backend::Event> Timeline::record() {
  if (queue_->idle()) return nullptr;
  std::shared_ptr<backend::Event> event = device_.create_event(false);
  queue_->record(*event);
  return event;
}

void Timeline::hold_up(backend::Queue& other) {
  const auto event = mark();
  if (event && *event != nullptr) wait_on(other, **event);
  // Within the driver's capture, order is its owner's to keep.
  if (!event && !other.captured_by_owner()) {
    fail(CUPOLA_ERROR_INVALID_STATE, "cannot wait for a wrapped stream while its owner captures it");
  }
}

void Timeline::drain() noexcept {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<backend::Queue> queue = queue_;
  const std::shared_ptr<backend::Event> last_event = last_event_;
  lock.unlock();
  quietly([&] {
    if (last_event != nullptr) last_event->synchronize();
    if (queue != nullptr && !queue->captured_by_owner()) queue->synchronize();
  });
}

void Timeline::close() noexcept {
  std::unique_lock lock(mutex_);
  if (!quietly([&] { last_event_ = queue_->captured_by_owner() ? nullptr : record(); })) {
    lock.unlock();
    drain();
    lock.lock();
  }
  // A stream that its owner is capturing takes no free. Its few spare blocks then last as long as the
  // process.
  if (!queue_->captured_by_owner()) give_back_all();
  queue_ = nullptr;
  pool_ = nullptr;
}

bool Timeline::is_over() noexcept {
  const std::scoped_lock lock(mutex_);
  bool over = false;
  quietly([&] { over = queue_ == nullptr && (last_event_ == nullptr || last_event_->done()); });
  return over;
}

std::optional<Timeline::Allocation> Timeline::allocate(size_t size, bool shared) {
  const std::scoped_lock lock(mutex_);
  if (queue_->captured_by_owner()) {
    fail(CUPOLA_ERROR_INVALID_STATE,
         "cannot create a buffer on a wrapped stream while its owner captures it: ",
         "the memory would belong to that graph");
  }
  auto address = spare_blocks_.take(size);
  if (!address) {
    if (spare_blocks_.is_overfull()) give_back_all();
    address = pool_->allocate(size, *queue_);
  }
  if (!address) return std::nullopt;
  ++allocations_;
  if (shared) quietly([&] { mark_allocations(); });  // or else at the first use elsewhere
  return Allocation{*address, allocations_};
}

void Timeline::mark_allocations() {
  if (allocation_mark_ == nullptr) allocation_mark_ = device_.create_event(false);
  queue_->record(*allocation_mark_);
  allocations_marked_ = allocations_;
}

void Timeline::order_after_allocation(uint64_t serial, backend::Queue& other) {
  std::unique_lock lock(mutex_);
  if (serial > allocations_marked_ && queue_ != nullptr) {
    if (queue_->captured_by_owner()) {
      fail(CUPOLA_ERROR_INVALID_STATE,
           "cannot use the buffer on another stream while the owner of the wrapped ",
           "stream that made it captures that");
    }
    mark_allocations();
  }
  const std::shared_ptr<backend::Event> event =
      serial <= allocations_marked_ ? allocation_mark_ : last_event_;
  lock.unlock();
  if (event != nullptr) wait_on(other, *event);
}

bool Timeline::free_in_order(backend::Address address, size_t size) noexcept {
  const std::scoped_lock lock(mutex_);
  if (queue_ == nullptr || queue_->captured_by_owner()) return false;
  spare_blocks_.keep({address, size}, [&](const SpareBlocks::Block& block) { give_back(block); });
  return true;
}

void Timeline::give_back_spare_blocks() noexcept {
  const std::scoped_lock lock(mutex_);
  if (queue_ != nullptr && !queue_->captured_by_owner()) give_back_all();
}

void Timeline::give_back_large_block() noexcept {
  const std::scoped_lock lock(mutex_);
  if (spare_blocks_.is_overfull() && !queue_->captured_by_owner()) give_back_all();
}

void Timeline::give_back_all() noexcept {
  spare_blocks_.clear([&](const SpareBlocks::Block& block) { give_back(block); });
}

void Timeline::give_back(const SpareBlocks::Block& block) noexcept {
  quietly([&] { pool_->free(block.address, block.size, *queue_); });
}

}  // namespace cupola
