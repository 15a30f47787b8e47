// Allocations and pools. A device address is the address of ordinary memory.
#include <algorithm>
#include <new>

#include "backend/cuda/fake/state.h"

namespace cupola::fake {
namespace {

using Kind = Allocation::Kind;

constexpr std::align_val_t kAlignment{256};
constexpr unsigned kMemoryHost = 1;

Storage new_storage(int device, size_t size) {
  require(size > 0, "the size is 0");
  size_t& used = state().devices[device].used_bytes;
  if (size > kDeviceBytes - used) throw Refusal{kOutOfMemory};
  used += size;
  return {::operator new(size, kAlignment), [&used, size](void* memory) {
            ::operator delete(memory, kAlignment);
            used -= size;
          }};
}

uint64_t add(Allocation allocation) {
  const uint64_t address = address_of(allocation.storage.get());
  state().allocations[address] = std::make_shared<Allocation>(std::move(allocation));
  return address;
}

uint64_t add_new(Kind kind, int device, size_t size) {
  return add({kind, device, size, new_storage(device, size)});
}

Allocation& begin_free(uint64_t address, Kind kind) {
  const auto found = state().allocations.find(address);
  require(found != state().allocations.end() && !found->second->free_is_queued, "the memory is freed twice");
  require(found->second->kind == kind, "the memory is of another kind");
  found->second->free_is_queued = true;
  return *found->second;
}

void finish_free(uint64_t address) {
  const std::shared_ptr<Allocation> allocation = state().allocations.extract(address).mapped();
  if (!allocation->usable) note_misuse("memory is freed before its allocation has run");
  allocation->usable = false;
  if (allocation->pool != nullptr) allocation->pool->unused.emplace(allocation->size, allocation->storage);
  allocation->storage = nullptr;
  allocation->pool = nullptr;
}

void free_at_once(uint64_t address, Kind kind) {
  require_safe_during_capture();
  begin_free(address, kind);
  finish_free(address);
}

void trim(Pool& pool, size_t bytes_to_keep) {
  while (pool.reserved > bytes_to_keep && !pool.unused.empty()) {
    pool.reserved -= pool.unused.extract(pool.unused.begin()).key();
  }
}

const std::shared_ptr<Pool>& current_pool(PoolHandle handle) {
  const std::shared_ptr<Pool>& pool = state().pools[handle];
  require_current(pool->device);
  return pool;
}

Storage take_from(Pool& pool, size_t size) {
  if (auto unused = pool.unused.extract(size)) return unused.mapped();
  Storage storage = new_storage(pool.device, size);
  pool.reserved += size;
  return storage;
}

}  // namespace

std::shared_ptr<Allocation> find_allocation(uint64_t address) {
  auto found = state().allocations.upper_bound(address);
  if (found == state().allocations.begin()) return nullptr;
  --found;
  return address - found->first < found->second->size ? found->second : nullptr;
}

std::shared_ptr<Allocation> reach(uint64_t address, size_t size, int device) {
  std::shared_ptr<Allocation> allocation = find_allocation(address);
  require(allocation != nullptr && allocation == find_allocation(address + size - 1),
          "the range is not within one allocation");
  const bool is_shared = allocation->pool != nullptr
                             ? allocation->pool->peers.contains(device)
                             : state().devices[device].peers.contains(allocation->device);
  require(allocation->device == device || allocation->device == kHost || is_shared,
          "the device has no access to that memory");
  return allocation;
}

Task using_memory(Allocations used, Task task) {
  return [used = std::move(used), task = std::move(task)] {
    if (std::ranges::all_of(used, &Allocation::usable)) return task();
    note_misuse("work runs before its memory is allocated, or after it is freed");
  };
}

void trim_pools_to_their_thresholds() {
  for (const auto& [handle, pool] : state().pools.all()) trim(*pool, pool->release_threshold);
}

void api::pool_create(PoolHandle* pool, const PoolProperties* properties) {
  require(properties->allocation_type == kAllocationPinned && properties->location.type == kLocationDevice,
          "the pool is not for device memory");
  *pool = state().pools.add({properties->location.id});
}

void api::pool_set_attribute(PoolHandle pool, int attribute, void* value) {
  require(attribute == kPoolReleaseThreshold, "the fake driver cannot set that attribute");
  current_pool(pool)->release_threshold = *static_cast<uint64_t*>(value);
}

void api::pool_get_attribute(PoolHandle pool, int attribute, void* value) {
  require(attribute == kPoolReservedBytes, "the fake driver lacks that attribute");
  *static_cast<uint64_t*>(value) = current_pool(pool)->reserved;
}

void api::pool_set_access(PoolHandle pool, const AccessDescription* access, size_t count) {
  require(count == 1 && access->location.type == kLocationDevice && access->flags == kAccessReadWrite,
          "the fake driver only gives one device full access");
  current_pool(pool)->peers.insert(access->location.id);
}

void api::pool_trim(PoolHandle pool, size_t bytes_to_keep) {
  require_safe_during_capture();
  trim(*current_pool(pool), bytes_to_keep);
}

void api::pool_allocate(DevicePointer* address, size_t size, PoolHandle handle, StreamHandle stream) {
  require_not_capturing(stream);
  require_safe_during_capture();
  const std::shared_ptr<Pool>& pool = current_pool(handle);
  *address = add({Kind::pooled, pool->device, size, take_from(*pool, size), pool, false});
  enqueue(stream, [allocation = find_allocation(*address)] { allocation->usable = true; });
}

void api::free_async(DevicePointer address, StreamHandle stream) {
  require_not_capturing(stream);
  require_safe_during_capture();
  begin_free(address, Kind::pooled);
  enqueue(stream, [address] { finish_free(address); });
}

void api::allocate(DevicePointer* address, size_t size) {
  require_safe_during_capture();
  *address = add_new(Kind::plain, current_device(), size);
}

void api::free(DevicePointer address) { free_at_once(address, Kind::plain); }

void api::host_allocate(void** memory, size_t size, unsigned /*flags*/) {
  require_safe_during_capture();
  *memory = pointer_to(add_new(Kind::pinned, kHost, size));
}

void api::host_free(void* memory) { free_at_once(address_of(memory), Kind::pinned); }

void api::host_register(void* memory, size_t size, unsigned /*flags*/) {
  require_safe_during_capture();
  const uint64_t start = address_of(memory);
  const auto& all = state().allocations;
  if (find_allocation(start) != nullptr || all.lower_bound(start) != all.lower_bound(start + size)) {
    throw Refusal{kAlreadyRegistered};
  }
  add({Kind::registered, kHost, size, Storage(memory, [](void*) {})});
}

void api::host_unregister(void* memory) { free_at_once(address_of(memory), Kind::registered); }

void api::memory_get_info(size_t* free, size_t* total) {
  *total = kDeviceBytes;
  *free = kDeviceBytes - state().devices[current_device()].used_bytes;
}

// For memory that it does not know, the driver succeeds and gives zeros.
void api::pointer_get_attributes(unsigned count, int* attributes, void** values, DevicePointer address) {
  const std::shared_ptr<Allocation> found = find_allocation(address);
  const Allocation known = found != nullptr ? *found : Allocation{};
  const unsigned type = known.device == kHost ? kMemoryHost : kMemoryDevice;
  for (unsigned i = 0; i < count; ++i) {
    const auto give = [&]<class T>(T value) { *static_cast<T*>(values[i]) = value; };
    switch (attributes[i]) {
      case kPointerMemoryType: give(found != nullptr ? type : 0U); break;
      case kPointerIsManaged: give(0U); break;
      case kPointerDeviceOrdinal: give(std::max(known.device, 0)); break;
      case kPointerRangeStart: give(DevicePointer{address_of(known.storage.get())}); break;
      case kPointerRangeSize: give(known.size); break;
      default: require(false, "the fake driver lacks that attribute");
    }
  }
}

bool is_allocated(uint64_t address) {
  const auto lock = lock_state();
  return find_allocation(address) != nullptr;
}

uint64_t allocate(int device, size_t size) {
  const auto lock = lock_state();
  return add_new(Kind::plain, device, size);
}

void deallocate(uint64_t address) {
  const auto lock = lock_state();
  begin_free(address, Kind::plain);
  finish_free(address);
}

}  // namespace cupola::fake
