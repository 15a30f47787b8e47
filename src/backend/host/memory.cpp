#include "backend/host/memory.h"

#include <sys/mman.h>
#include <sys/sysinfo.h>

#include <cstdlib>

#include "backend/host/queue.h"
#include "base/error.h"

namespace cupola::host {
namespace {

using backend::Address;

// The C library is the pool; this orders the frees, and counts.
class MemoryPool final : public backend::MemoryPool {
 public:
  explicit MemoryPool(Deallocate release) : release_(release) {}

  std::optional<Address> allocate(size_t size, backend::Queue& /*queue*/) override {
    if (!range_fits(*held_, size, total_)) return std::nullopt;
    const auto address = host::allocate(size);
    if (address) *held_ += size;
    return address;
  }

  void free(Address address, size_t size, backend::Queue& queue) override {
    const auto free_later = [&] {
      run_in_order(queue, [address, size, held = held_, release = release_] {
        give_back(release, address, size, *held);
      });
    };
    if (!queue.idle()) {
      if (quietly(free_later)) return;
      quietly([&] { queue.synchronize(); });  // it has waited even if it then reports a fault
    }
    free_now(address, size);
  }

  void free_now(Address address, size_t size) override { give_back(release_, address, size, *held_); }

  size_t held() override { return *held_; }
  void trim(size_t /*bytes_to_keep*/) override {}
  void share_with(backend::Device& /*peer*/) override {}

 private:
  static void give_back(Deallocate release, Address address, size_t size, std::atomic<size_t>& held) {
    release(address);
    held -= size;
  }

  const Deallocate release_;
  const size_t total_ = system_memory().total;
  const std::shared_ptr<std::atomic<size_t>> held_ = std::make_shared<std::atomic<size_t>>(0);
};

}  // namespace

backend::MemoryInfo system_memory() {
  struct sysinfo info{};
  sysinfo(&info);
  return {.free = info.freeram * info.mem_unit, .total = info.totalram * info.mem_unit};
}

std::optional<Address> allocate(size_t size) {
  constexpr size_t kHugePage = size_t{2} << 20;
  const bool is_large = size >= 2 * kHugePage;
  if (is_large && size > system_memory().total) return std::nullopt;
  void* memory = nullptr;
  if (posix_memalign(&memory, is_large ? kHugePage : backend::kAllocationAlignment, size) != 0)
    return std::nullopt;
  if (is_large) madvise(memory, size, MADV_HUGEPAGE);
  return backend::address_of(memory);
}

void deallocate(Address address) { std::free(backend::pointer_to(address)); }

std::unique_ptr<backend::MemoryPool> create_pool(Deallocate release) {
  return std::make_unique<MemoryPool>(release);
}

}  // namespace cupola::host
