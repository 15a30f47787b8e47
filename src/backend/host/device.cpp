#include "backend/host/device.h"

#include <fcntl.h>

#include "backend/host/builds.h"
#include "backend/host/checker/ledger.h"
#include "backend/host/compiler.h"
#include "backend/host/limits.h"
#include "backend/host/memory.h"
#include "backend/host/program.h"
#include "backend/host/queue.h"
#include "backend/host/routines/routines.h"
#include "base/error.h"
#include "base/file.h"
#include "base/process.h"
#include "base/thread_pool.h"

namespace cupola::host {
namespace {

using backend::Address;
using backend::PlainMemory;

std::string processor_name() {
  std::string text;
  quietly([&] { text = FileDescriptor(open("/proc/cpuinfo", O_RDONLY | O_CLOEXEC), "").read_all(1); });
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with("model name")) return std::string(trim(line.substr(line.find(':') + 1)));
  }
  return "CPU";
}

void quarantine(Address address) { per_process<checker::Ledger>().quarantine(address); }

class Device final : public backend::Device {
 public:
  Device(FindHeaders find_toolkit_headers, bool is_checking)
      : backend::Device(device_info()),
        compiler_(create_compiler(find_toolkit_headers)),
        release_(is_checking ? quarantine : deallocate) {}

  // Each queue has a thread of its own, so priorities have nothing to decide.
  std::unique_ptr<backend::Queue> create_queue(int /*priority*/) override {
    return host::create_queue(shared_faults());
  }
  std::unique_ptr<backend::Queue> wrap_queue(void* /*native*/) override {
    fail(CUPOLA_ERROR_UNSUPPORTED, "the host back end cannot wrap a CUDA stream");
  }
  std::unique_ptr<backend::Event> create_event(bool timed) override { return host::create_event(timed); }
  std::unique_ptr<backend::Graph> create_graph(std::span<const backend::GraphNode> nodes) override {
    return host::create_graph(nodes);
  }

  // All of the host's memory is one kind, which its kernels can reach.
  std::unique_ptr<backend::MemoryPool> create_pool() override { return host::create_pool(release_); }
  void trim_released_pools() override {}
  std::optional<Address> allocate(PlainMemory /*kind*/, size_t size) override { return host::allocate(size); }
  void free(PlainMemory /*kind*/, Address address) override { release_(address); }
  void pin(Address /*address*/, size_t /*size*/) override {}
  void unpin(Address /*address*/) override {}
  backend::MemoryInfo memory_info() override { return system_memory(); }
  void check_foreign_memory(Address /*address*/, size_t /*size*/) override {}
  bool wants_staging(const void* /*host_memory*/) override { return false; }
  std::shared_ptr<backend::TrackedMemory> track(Address address, size_t size,
                                                std::optional<uint8_t> fill) override {
    return per_process<checker::Ledger>().track(address, size, fill);
  }
  bool can_access(backend::Device& /*peer*/) override { return false; }
  void enable_access(backend::Device& /*peer*/) override {
    fail(CUPOLA_ERROR_UNSUPPORTED, "the host back end has no peer access");
  }

  // No kernel that reads one runs here.
  TensorMapBytes encode(const backend::TensorTiling& /*tiling*/) override { return {}; }

  bool has_gemm(cupola_type /*type*/) override { return false; }
  size_t prepare(const backend::NodeRoutine& routine) override { return prepare_routine(routine); }

  std::vector<std::string> targets() const override { return code_targets(); }
  backend::Compiler& compiler() override { return *compiler_; }
  std::unique_ptr<backend::Program> load(const backend::Binary& binary) override {
    return load_program(binary, static_cast<size_t>(info().multiprocessor_count));
  }
  std::unique_ptr<backend::Program> load_precompiled(std::string_view /*image*/) override {
    fail(CUPOLA_ERROR_UNSUPPORTED,
         "the host back end cannot run PTX, a cubin or a fatbin; compile the source instead");
  }

  void* native() override { return nullptr; }

 private:
  const std::unique_ptr<backend::Compiler> compiler_;
  const Deallocate release_;
};

}  // namespace

cupola_device_info device_info() {
  cupola_device_info info{.id = "host",
                          .backend = CUPOLA_BACKEND_HOST,
                          .multiprocessor_count = static_cast<int32_t>(usable_threads()),
                          .total_memory = system_memory().total,
                          .warp_size = kWarpSize,
                          .max_threads_per_block = kMaxThreadsPerBlock,
                          .max_block = {kMaxThreadsPerBlock, kMaxThreadsPerBlock, 64},
                          .max_grid = {INT32_MAX, UINT16_MAX, UINT16_MAX},
                          .max_shared_bytes = kMaxSharedBytes,
                          .max_param_bytes = kMaxParamBytes};
  copy_text(info.name, processor_name());
  return info;
}

std::unique_ptr<backend::Device> open_device(FindHeaders find_toolkit_headers, bool is_checking) {
  return std::make_unique<Device>(find_toolkit_headers, is_checking);
}

}  // namespace cupola::host
