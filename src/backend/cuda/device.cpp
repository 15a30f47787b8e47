#include "backend/cuda/device.h"

#include <thread>

#include "backend/cuda/compiler.h"
#include "backend/cuda/graph.h"
#include "backend/cuda/image.h"
#include "backend/cuda/memory_pool.h"
#include "backend/cuda/program.h"
#include "backend/cuda/queue.h"
#include "backend/cuda/tensor_map.h"
#include "base/error.h"

namespace cupola::cuda {
namespace {

using backend::Address;
using backend::PlainMemory;
using Relaxed = PrimaryContext::Relaxed;

// What the driver says of a GPU without a context.
class Gpu {
 public:
  explicit Gpu(size_t ordinal) : ordinal_(ordinal) {
    const DriverSearch& search = find_driver();
    if (search.driver == nullptr) {
      fail(search.installed ? CUPOLA_ERROR_NO_DEVICE : CUPOLA_ERROR_MISSING_DEPENDENCY,
           "cannot use cuda:", ordinal, ": ", search.why_no_gpu);
    }
    driver_ = search.driver;
    if (const auto count = static_cast<size_t>(driver_->device_count); ordinal >= count) {
      fail(CUPOLA_ERROR_NO_DEVICE, "there is no device cuda:", ordinal, "; this machine has ",
           count_of(count, "GPU"));
    }
    call(driver_->device_get, &device_, static_cast<int>(ordinal));
  }

  const Driver& driver() const { return *driver_; }
  int device() const { return device_; }

  int attribute(int which) const {
    int value = 0;
    call(driver_->device_get_attribute, &value, which, device_);
    return value;
  }

  cupola_device_info info() const {
    const auto size = [&](int which) { return static_cast<size_t>(attribute(which)); };
    cupola_device_info info{.backend = CUPOLA_BACKEND_CUDA,
                            .compute_major = attribute(kDeviceComputeMajor),
                            .compute_minor = attribute(kDeviceComputeMinor),
                            .multiprocessor_count = attribute(kDeviceMultiprocessors),
                            .warp_size = size(kDeviceWarpSize),
                            .max_threads_per_block = size(kDeviceMaxThreads),
                            .max_shared_bytes = size(kDeviceMaxSharedOptIn)};
    copy_text(info.id, concat("cuda:", ordinal_));
    call(driver_->device_get_name, info.name, static_cast<int>(sizeof info.name) - 1, device_);
    call(driver_->device_get_uuid, info.uuid, device_);
    call(driver_->device_total_memory, &info.total_memory, device_);
    for (int axis = 0; axis < 3; ++axis) {
      info.max_block[axis] = size(kDeviceMaxBlockX + axis);
      info.max_grid[axis] = size(kDeviceMaxGridX + axis);
    }
    info.max_param_bytes = info.compute_major >= 7 ? kMaxParamBytes : 4096;
    info.max_cluster_blocks =
        attribute(kDeviceHasClusters) != 0 ? 8 : 0;  // the size that CUDA calls portable
    return info;
  }

 private:
  template <class Entry, class... Args>
  void call(const Entry& entry, Args... args) const {
    const Result result = entry.function(args...);
    if (result != kSuccess) fail(CUPOLA_ERROR_DRIVER, entry.name, " failed: ", driver_->describe(result));
  }

  const Driver* driver_ = nullptr;
  size_t ordinal_;
  int device_ = 0;
};

class Device final : public backend::Device {
 public:
  explicit Device(const Gpu& gpu)
      : backend::Device(gpu.info()),
        gpu_(gpu),
        compiler_(create_compiler(target())),
        context_(open_context()),
        libraries_(context_, target()),
        pools_(context_) {}

  CompileTarget target() const {
    return {gpu_.driver().version / 1000, 10 * info().compute_major + info().compute_minor};
  }
  const PrimaryContext& context() const { return context_; }

  std::unique_ptr<backend::Queue> create_queue(int priority) override {
    return cuda::create_queue(context_, libraries_, priority);
  }
  std::unique_ptr<backend::Queue> wrap_queue(void* native) override {
    return cuda::wrap_queue(context_, libraries_, static_cast<StreamHandle>(native));
  }
  std::unique_ptr<backend::Event> create_event(bool timed) override {
    return cuda::create_event(context_, timed);
  }
  std::unique_ptr<backend::Graph> create_graph(std::span<const backend::GraphNode> nodes) override {
    return cuda::create_graph(context_, libraries_, nodes, info().compute_major);
  }

  std::unique_ptr<backend::MemoryPool> create_pool() override {
    if (gpu_.attribute(kDeviceHasPools) == 0) {
      fail(CUPOLA_ERROR_UNSUPPORTED, info().name, " has no stream-ordered memory pools, which Cupola needs");
    }
    return pools_.lend(create_queue(0));
  }
  void trim_released_pools() override { pools_.empty_spares(); }

  std::optional<Address> allocate(PlainMemory kind, size_t size) override {
    const Relaxed relaxed(context_);
    DevicePointer address = 0;
    void* pointer = nullptr;
    if (kind == PlainMemory::device) {
      if (context_.call_unless(kOutOfMemory, &Driver::allocate, &address, size)) return address;
    } else if (context_.call_unless(kOutOfMemory, &Driver::host_allocate, &pointer, size,
                                    unsigned{kHostAllocPortable})) {
      return backend::address_of(pointer);
    }
    return std::nullopt;
  }

  void free(PlainMemory kind, Address address) override {
    if (kind == PlainMemory::device) return context_.dispose(&Driver::free, address);
    context_.dispose(&Driver::host_free, backend::pointer_to(address));
  }

  void pin(Address address, size_t size) override {
    if (gpu_.attribute(kDeviceUsesHostPointers) == 0) {
      fail(CUPOLA_ERROR_UNSUPPORTED, info().name, " cannot use registered memory at its host address");
    }
    const Relaxed relaxed(context_);
    if (!context_.call_unless(kAlreadyRegistered, &Driver::host_register, backend::pointer_to(address), size,
                              unsigned{kHostRegisterPortable})) {
      fail(CUPOLA_ERROR_INVALID_VALUE,
           "some of that memory is already pinned; wrap it instead of registering it");
    }
  }

  void unpin(Address address) override {
    context_.dispose(&Driver::host_unregister, backend::pointer_to(address));
  }

  backend::MemoryInfo memory_info() override {
    backend::MemoryInfo memory{};
    context_.call(&Driver::memory_get_info, &memory.free, &memory.total);
    return memory;
  }

  void check_foreign_memory(Address address, size_t size) override {
    unsigned memory_type = 0;
    unsigned managed = 0;
    int ordinal = 0;
    DevicePointer start = 0;
    size_t length = 0;
    std::array attributes = {kPointerMemoryType, kPointerIsManaged, kPointerDeviceOrdinal, kPointerRangeStart,
                             kPointerRangeSize};
    std::array<void*, attributes.size()> results = {&memory_type, &managed, &ordinal, &start, &length};
    context_.call(&Driver::pointer_get_attributes, unsigned{attributes.size()}, attributes.data(),
                  results.data(), address);
    if (memory_type == 0) {
      fail(CUPOLA_ERROR_INVALID_VALUE,
           "the address is not memory that a GPU can reach; register host memory instead");
    }
    if (memory_type == kMemoryDevice && managed == 0 && ordinal != gpu_.device()) {
      fail(CUPOLA_ERROR_INVALID_VALUE, "the address is on cuda:", ordinal, ", but the context is on ",
           info().id);
    }
    if (length != 0 && !range_fits(address - start, size, length)) {
      fail(CUPOLA_ERROR_OUT_OF_RANGE, size,
           " bytes at that address pass the end of its allocation, which has ", start + length - address,
           " left");
    }
  }

  bool wants_staging(const void* host_memory) override { return is_pageable(context_, host_memory); }

  bool can_access(backend::Device& peer) override {
    int possible = 0;
    context_.call(&Driver::can_access_peer, &possible, gpu_.device(), context_of(peer).device());
    return possible != 0;
  }

  void enable_access(backend::Device& peer) override {
    context_.call_unless(kPeerAccessAlreadyEnabled, &Driver::enable_peer_access, context_of(peer).handle(),
                         0U);
  }

  bool has_gemm(cupola_type type) override { return libraries_.has_gemm(type); }
  size_t prepare(const backend::NodeRoutine& routine) override { return libraries_.prepare(routine); }

  TensorMapBytes encode(const backend::TensorTiling& tiling) override {
    if (info().compute_major < 9) {
      fail(CUPOLA_ERROR_UNSUPPORTED, "a tensor map needs compute capability 9.0, and ", info().name, " has ",
           info().compute_major, '.', info().compute_minor);
    }
    return encode_tensor_map(context_, tiling);
  }

  // A cubin also runs on later GPUs of its major version, unless it ends in "a". PTX runs on all later ones.
  std::vector<std::string> targets() const override {
    constexpr int kOldest = 50;
    const int own = target().architecture;
    std::vector<std::string> names = {concat("sm_", own, 'a')};
    for (int each = own; each >= own / 10 * 10; --each)
      names.insert(names.end(), {concat("sm_", each, 'f'), concat("sm_", each)});
    for (int each = own; each >= kOldest; --each) names.push_back(concat("compute_", each));
    return names;
  }

  backend::Compiler& compiler() override { return *compiler_; }
  std::unique_ptr<backend::Program> load(const backend::Binary& binary) override {
    return load_program(context_, info(), binary);
  }
  std::unique_ptr<backend::Program> load_precompiled(std::string_view image) override {
    return load({.image = checked_image(image)});
  }

  void* native() override { return context_.handle(); }

 private:
  // Making the context takes long enough to hide the search for NVRTC, which even a cached compile needs.
  PrimaryContext open_context() {
    const std::jthread search([this] { quietly([this] { compiler_->identity(); }); });
    return {gpu_.driver(), gpu_.device(), faults()};
  }

  Gpu gpu_;
  std::unique_ptr<backend::Compiler> compiler_;
  PrimaryContext context_;
  Libraries libraries_;
  Pools pools_;
};

}  // namespace

size_t device_count() {
  const Driver* driver = find_driver().driver;
  return driver != nullptr ? static_cast<size_t>(driver->device_count) : 0;
}

cupola_device_info device_info(size_t ordinal) { return Gpu(ordinal).info(); }

std::unique_ptr<backend::Device> open_device(size_t ordinal) {
  return std::make_unique<Device>(Gpu(ordinal));
}

const PrimaryContext& context_of(backend::Device& device) { return dynamic_cast<Device&>(device).context(); }

}  // namespace cupola::cuda
