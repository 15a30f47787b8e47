#include "backend/cuda/memory_pool.h"

#include "backend/cuda/device.h"
#include "backend/cuda/queue.h"
#include "base/error.h"

namespace cupola::cuda {

using backend::Address;
using Relaxed = PrimaryContext::Relaxed;

class Pools::Loan final : public backend::MemoryPool {
 public:
  Loan(Pools& lender, std::unique_ptr<backend::Queue> idle_queue)
      : lender_(lender),
        context_(lender.context_),
        idle_queue_(std::move(idle_queue)),
        node_(lender.take()),
        pool_(node_.front()) {}
  ~Loan() override {
    // Memory whose free is still queued goes back at a later synchronization or trim.
    quietly([&] { keep_freed_memory(0); });
    quietly([&] { trim(0); });
    lender_.give_back(node_);
  }

  // A pool gives back what it has past this at each synchronization.
  void keep_freed_memory(uint64_t bytes) {
    const Relaxed relaxed(context_);
    context_.call(&Driver::pool_set_attribute, pool_, kPoolReleaseThreshold, &bytes);
  }

  std::optional<Address> allocate(size_t size, backend::Queue& queue) override {
    const Relaxed relaxed(context_);
    DevicePointer address = 0;
    StreamHandle stream = handle_of(queue);
    const Result result = context_.attempt_on(stream, &Driver::pool_allocate, &address, size, pool_, stream);
    if (result == kOutOfMemory) return std::nullopt;
    context_.check(result, context_.driver().pool_allocate.name);
    return address;
  }

  void free(Address address, size_t /*size*/, backend::Queue& queue) override {
    const Relaxed relaxed(context_);
    context_.call_on(handle_of(queue), &Driver::free_async, address, handle_of(queue));
  }

  void free_now(Address address, size_t size) override { free(address, size, *idle_queue_); }

  size_t held() override {
    uint64_t bytes = 0;
    context_.call(&Driver::pool_get_attribute, pool_, kPoolReservedBytes, &bytes);
    return bytes;
  }

  void trim(size_t bytes_to_keep) override {
    idle_queue_->synchronize();  // the pool releases only what the host has seen freed
    const Relaxed relaxed(context_);
    context_.call(&Driver::pool_trim, pool_, bytes_to_keep);
  }

  void share_with(backend::Device& peer) override {
    const AccessDescription access{{kLocationDevice, context_of(peer).device()}, kAccessReadWrite};
    context_.call(&Driver::pool_set_access, pool_, &access, size_t{1});
  }

 private:
  Pools& lender_;
  const PrimaryContext& context_;
  std::unique_ptr<backend::Queue> idle_queue_;
  List node_;
  PoolHandle pool_;
};

std::unique_ptr<backend::MemoryPool> Pools::lend(std::unique_ptr<backend::Queue> idle_queue) {
  auto pool = std::make_unique<Loan>(*this, std::move(idle_queue));
  pool->keep_freed_memory(UINT64_MAX);
  return pool;
}

Pools::List Pools::take() {
  List pool;
  if (const std::scoped_lock lock(mutex_); !spare_.empty()) {
    pool.splice(pool.end(), spare_, spare_.begin());
    return pool;
  }
  const Relaxed relaxed(context_);
  const PoolProperties properties{.allocation_type = kAllocationPinned,
                                  .location = {kLocationDevice, context_.device()}};
  if (!context_.call_unless(kOutOfMemory, &Driver::pool_create, &pool.emplace_back(), &properties)) {
    fail(CUPOLA_ERROR_OUT_OF_MEMORY,
         "the driver has no room for another memory pool, and each context needs one; release some contexts");
  }
  return pool;
}

void Pools::empty_spares() {
  const std::scoped_lock lock(mutex_);
  const Relaxed relaxed(context_);
  for (PoolHandle pool : spare_) context_.call(&Driver::pool_trim, pool, size_t{0});
}

void Pools::give_back(List& pool) noexcept {
  const std::scoped_lock lock(mutex_);
  spare_.splice(spare_.begin(), pool);
}

}  // namespace cupola::cuda
