#include "runtime/devices.h"

#include <charconv>
#include <deque>
#include <map>

#include "backend/cuda/architecture.h"
#include "backend/cuda/dependencies.h"
#include "backend/cuda/device.h"
#include "backend/host/device.h"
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

cupola_dependency_info describe_dependency(cupola_dependency dependency) {
  require_outside_callback();
  const backend::Dependency found = find(dependency);
  cupola_dependency_info info{};
  copy_text(info.path, found.path);
  copy_text(info.version, found.version);
  return info;
}

}  // namespace cupola
