// All that the layers above know of a GPU or of the host.
#pragma once

#include <cupola/device.h>

#include <memory>
#include <optional>

#include "backend/compiler.h"
#include "backend/fault_latch.h"
#include "backend/inspection.h"
#include "backend/program.h"
#include "backend/queue.h"
#include "backend/tensor_tiling.h"

namespace cupola::backend {

constexpr size_t kAllocationAlignment = 256;

// Stream-ordered memory. Frees that are still queued may outlive the pool.
class MemoryPool : Immovable {
 public:
  virtual ~MemoryPool() = default;

  // Nothing when the memory is not to be had.
  virtual std::optional<Address> allocate(size_t size, Queue& queue) = 0;
  virtual void free(Address address, size_t size, Queue& queue) = 0;
  // For memory that no work uses.
  virtual void free_now(Address address, size_t size) = 0;

  // What it has taken from the system, whether in use or not.
  virtual size_t held() = 0;
  virtual void trim(size_t bytes_to_keep) = 0;
  virtual void share_with(Device& peer) = 0;
};

enum class PlainMemory : uint8_t { device, pinned };

struct MemoryInfo {
  size_t free;
  size_t total;
};

class Device : Immovable {
 public:
  explicit Device(const cupola_device_info& info)
      : info_(info), faults_(std::make_shared<FaultLatch>(info.id)) {}
  virtual ~Device() = default;

  const cupola_device_info& info() const { return info_; }
  FaultLatch& faults() { return *faults_; }

  // A lower priority runs sooner. It is clamped to the device's range.
  virtual std::unique_ptr<Queue> create_queue(int priority) = 0;
  virtual std::unique_ptr<Queue> wrap_queue(void* native) = 0;
  virtual std::unique_ptr<Event> create_event(bool timed) = 0;
  virtual std::unique_ptr<Graph> create_graph(std::span<const GraphNode> nodes) = 0;

  virtual std::unique_ptr<MemoryPool> create_pool() = 0;
  // Gives back what released pools still hold, because their frees were queued at the time.
  virtual void trim_released_pools() = 0;
  virtual std::optional<Address> allocate(PlainMemory kind, size_t size) = 0;
  virtual void free(PlainMemory kind, Address address) = 0;
  virtual void pin(Address address, size_t size) = 0;
  virtual void unpin(Address address) = 0;
  virtual MemoryInfo memory_info() = 0;
  // Fails unless kernels on this device can reach that range.
  virtual void check_foreign_memory(Address address, size_t size) = 0;
  // Whether a large copy from pageable memory gains by going through pinned memory.
  virtual bool wants_staging(const void* host_memory) = 0;

  // Tells the device's checker of memory that kernels may use, and gives null if there is no checker. Memory
  // with a `fill` is Cupola's own: each of its bytes holds that, and counts as not yet written.
  virtual std::shared_ptr<TrackedMemory> track(Address /*address*/, size_t /*size*/,
                                               std::optional<uint8_t> /*fill*/) {
    return nullptr;
  }

  // `peer` is of the same back end.
  virtual bool can_access(Device& peer) = 0;
  virtual void enable_access(Device& peer) = 0;

  // Whether its queues take a Gemm of that type. The first call may load a library.
  virtual bool has_gemm(cupola_type type) = 0;
  // Loads the routine's library, or fails with what to install. Gives the bytes of workspace that it needs.
  virtual size_t prepare(const NodeRoutine& routine) = 0;

  virtual TensorMapBytes encode(const TensorTiling& tiling) = 0;

  // The targets of a bundle whose code it runs, the best first. The host compiles for that one.
  virtual std::vector<std::string> targets() const = 0;
  virtual Compiler& compiler() = 0;
  virtual std::unique_ptr<Program> load(const Binary& binary) = 0;
  // PTX, a cubin or a fatbin, from a user.
  virtual std::unique_ptr<Program> load_precompiled(std::string_view image) = 0;

  virtual void* native() = 0;

 protected:
  // For threads that may outlive the device.
  const std::shared_ptr<FaultLatch>& shared_faults() const { return faults_; }

 private:
  const cupola_device_info info_;
  const std::shared_ptr<FaultLatch> faults_;
};

}  // namespace cupola::backend
