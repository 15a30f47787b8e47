#include "backend/cuda/memory_pool.h"

#include "backend/cuda/device.h"
#include "backend/cuda/queue.h"

namespace cupola::cuda {
namespace {

using backend::Address;
using Relaxed = PrimaryContext::Relaxed;

class MemoryPool final : public backend::MemoryPool {
 public:
  MemoryPool(const PrimaryContext& context, std::unique_ptr<backend::Queue> idle_queue)
      : context_(context), idle_queue_(std::move(idle_queue)) {
    const Relaxed relaxed(context);
    const PoolProperties properties{.allocation_type = kAllocationPinned,
                                    .location = {kLocationDevice, context.device()}};
    context.call(&Driver::pool_create, &pool_, &properties);
  }
  ~MemoryPool() override { context_.dispose(&Driver::pool_destroy, pool_); }

  // By default a pool gives everything back at each synchronization.
  void keep_freed_memory() {
    uint64_t threshold = UINT64_MAX;
    context_.call(&Driver::pool_set_attribute, pool_, kPoolReleaseThreshold, &threshold);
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
  const PrimaryContext& context_;
  std::unique_ptr<backend::Queue> idle_queue_;
  PoolHandle pool_ = nullptr;
};

}  // namespace

std::unique_ptr<backend::MemoryPool> create_pool(const PrimaryContext& context,
                                                 std::unique_ptr<backend::Queue> idle_queue) {
  auto pool = std::make_unique<MemoryPool>(context, std::move(idle_queue));
  pool->keep_freed_memory();
  return pool;
}

}  // namespace cupola::cuda
