#pragma once

#include <list>
#include <mutex>

#include "backend/cuda/primary_context.h"
#include "backend/device.h"

namespace cupola::cuda {

// A device's pools, which are emptied and used again but never destroyed. In driver 580, destroying one while
// any other thread of the process synchronizes can hang the driver for good.
class Pools : Immovable {
 public:
  explicit Pools(const PrimaryContext& context) : context_(context) {}

  // Memory that no work uses is freed on `idle_queue`.
  std::unique_ptr<backend::MemoryPool> lend(std::unique_ptr<backend::Queue> idle_queue);
  void empty_spares();

 private:
  class Loan;
  // A pool travels in its own node, so that giving it back needs no memory.
  using List = std::list<PoolHandle>;

  List take();
  void give_back(List& pool) noexcept;

  const PrimaryContext& context_;
  std::mutex mutex_;
  List spare_;
};

}  // namespace cupola::cuda
