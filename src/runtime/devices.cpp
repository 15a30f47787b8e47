#include "runtime/devices.h"

#include <charconv>
#include <cstring>
#include <deque>
#include <map>

#include "backend/cuda/architecture.h"
#include "backend/cuda/dependencies.h"
#include "backend/cuda/device.h"
#include "backend/cuda/nccl.h"
#include "backend/host/device.h"
#include "backend/host/mpi/transport.h"
#include "backend/host/routines/routines.h"
#include "backend/host/toolchain.h"
#include "base/log.h"
#include "base/process.h"

namespace cupola {
namespace {

// A GPU's ordinal, or nothing for the host.
using Ordinal = std::optional<size_t>;

Ordinal parse_name(std::string_view name, std::string_view origin) {
  constexpr std::string_view kPrefix = "cuda:";
  if (name == "host") return std::nullopt;
  if (name == "cuda") return 0;
  if (name == "auto") return gpu_count() > 0 ? Ordinal(0) : std::nullopt;
  if (name.starts_with(kPrefix)) {
    size_t ordinal = 0;
    const char* end = name.data() + name.size();
    const auto parsed = std::from_chars(name.data() + kPrefix.size(), end, ordinal);
    if (parsed.ec == std::errc() && parsed.ptr == end) return ordinal;
  }
  fail(CUPOLA_ERROR_NO_DEVICE, origin, quote(name),
       R"( names no device; the names are "auto", "host" and "cuda:N")");
}

Ordinal choose(std::string_view name) {
  require_outside_callback();
  if (const auto setting = environment("CUPOLA_DEVICE"); setting && name == "auto") {
    return parse_name(*setting, "CUPOLA_DEVICE=");
  }
  return parse_name(name, "");
}

backend::Dependency find(cupola_dependency dependency) {
  switch (dependency) {
    case CUPOLA_DEPENDENCY_DRIVER: return cuda::driver_dependency();
    case CUPOLA_DEPENDENCY_NVRTC: return cuda::nvrtc_dependency();
    case CUPOLA_DEPENDENCY_NVCC: return cuda::nvcc_dependency();
    case CUPOLA_DEPENDENCY_CUBLASLT: return cuda::cublas_dependency();
    case CUPOLA_DEPENDENCY_CUSOLVER: return cuda::cusolver_dependency();
    case CUPOLA_DEPENDENCY_CUFFT: return cuda::cufft_dependency();
    case CUPOLA_DEPENDENCY_NVJITLINK: return cuda::linker_dependency();
    case CUPOLA_DEPENDENCY_NCCL: return cuda::nccl_dependency();
    case CUPOLA_DEPENDENCY_FFTW: return host::fftw_dependency();
    case CUPOLA_DEPENDENCY_LAPACK: return host::lapack_dependency();
    case CUPOLA_DEPENDENCY_HOST_COMPILER: return host::compiler_dependency();
    default: fail(CUPOLA_ERROR_INVALID_VALUE, dependency, " is not a CUPOLA_DEPENDENCY_ constant");
  }
}

struct Registry {
  std::mutex mutex;
  std::deque<Device> all;
  std::map<std::pair<Ordinal, std::optional<bool>>, Device*> current;
};

}  // namespace

size_t gpu_count() {
  require_outside_callback();
  return cuda::device_count();
}

cupola_device_info describe_device(std::string_view name) {
  const Ordinal gpu = choose(name);
  return gpu ? cuda::device_info(*gpu) : host::device_info();
}

Device& open_device(std::string_view name, std::optional<bool> is_checking) {
  const Ordinal gpu = choose(name);
  if (gpu) gpu_count();  // starts the driver, which logs, before the lock is taken

  auto& registry = per_process<Registry>();
  std::unique_lock lock(registry.mutex);
  const auto is_usable = [&](Device* device) {
    return device != nullptr && (gpu || !device->backend().faults().tripped());
  };
  Device*& as_asked = registry.current[{gpu, is_checking}];
  if (is_usable(as_asked)) return *as_asked;
  const bool checks = is_checking ? *is_checking : environment_switch("CUPOLA_CHECK", false);
  Device*& current = registry.current[{gpu, checks}];
  if (is_usable(current)) return *(as_asked = current);

  Device& device = registry.all.emplace_back(
      gpu ? cuda::open_device(*gpu) : host::open_device(cuda::toolkit_headers, checks), checks);
  as_asked = current = &device;
  lock.unlock();
  log(CUPOLA_LOG_INFO, "opened ", device.info().id, ", ", device.info().name);
  return device;
}

std::unique_ptr<backend::Architecture> open_architecture(std::string_view name) {
  return cuda::open_architecture(name);
}

std::shared_ptr<backend::Transport> connect_by_mpi(Device& device, uint64_t mpi_communicator,
                                                   backend::Seconds timeout) {
  device.require_usable();
  auto group = std::make_unique<host::mpi::Group>(mpi_communicator, timeout);
  // A rank with a problem takes part too, so that the others need not wait for a time-out.
  struct Greeting {
    CommunicatorId id;
    bool is_gpu;
    bool has_problem;
  } own{.is_gpu = device.is_gpu()};
  std::exception_ptr problem;
  try {
    if (own.is_gpu) cuda::nccl_dependency();
    if (own.is_gpu && group->rank == 0) own.id = create_communicator_id();
  } catch (const Error&) {
    problem = std::current_exception();
    own.has_problem = true;
  }
  std::vector<Greeting> all(static_cast<size_t>(group->size));
  std::memcpy(all.data(), group->gather(std::as_bytes(std::span(&own, 1))).data(), all.size() * sizeof own);
  if (problem) std::rethrow_exception(problem);
  for (size_t rank = 0; rank < all.size(); ++rank) {
    if (all[rank].has_problem) fail(CUPOLA_ERROR_COMMUNICATION, "rank ", rank, " cannot use NCCL");
    if (all[rank].is_gpu == own.is_gpu) continue;
    fail(CUPOLA_ERROR_INVALID_VALUE, "rank ", group->rank, " is on ", device.info().id, ", but rank ", rank,
         " is on ", own.is_gpu ? "the host" : "a GPU");
  }
  return own.is_gpu ? connect_by_id(device, all[0].id, group->rank, group->size, timeout)
                    : host::mpi::connect(device.backend(), std::move(group));
}

std::shared_ptr<backend::Transport> connect_by_id(Device& device, const CommunicatorId& id, int rank,
                                                  int size, backend::Seconds timeout) {
  device.require_usable();
  if (!device.is_gpu())
    fail(CUPOLA_ERROR_UNSUPPORTED, "only GPUs connect by NCCL; make the host's communicator from MPI");
  return cuda::connect(device.backend(), id, rank, size, timeout);
}

CommunicatorId create_communicator_id() {
  require_outside_callback();
  return cuda::create_nccl_id();
}

cupola_dependency_info describe_dependency(cupola_dependency dependency) {
  require_outside_callback();
  const backend::Dependency found = find(dependency);
  cupola_dependency_info info{};
  copy_text(info.path, found.path);
  copy_text(info.version, found.version);
  return info;
}

}  // namespace cupola
