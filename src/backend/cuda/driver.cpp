#include "backend/cuda/driver.h"

#include <memory>
#include <mutex>
#include <optional>

#include "base/error.h"
#include "base/log.h"
#include "base/process.h"
#include "base/shared_library.h"

namespace cupola::cuda {
namespace {

// The bare libcuda.so may be missing, or be the toolkit's stub.
constexpr const char* kLibraryName = "libcuda.so.1";
constexpr std::string_view kAdvice = "install NVIDIA's driver, 550 or later (CUDA 12.4)";

constinit std::atomic<bool> started_in_some_ancestor = false;

struct Cache {
  std::mutex mutex;
  Driver driver;
  std::optional<DriverSearch> search;
};

std::string version_text(int version) { return concat(version / 1000, '.', version % 1000 / 10); }

void resolve_entry_points(const SharedLibrary& library, const std::string& path, Driver& driver) {
  const auto get_address =
      library.find<Result (*)(const char*, void**, int, uint64_t, int*)>("cuGetProcAddress_v2");
  const auto resolve = [&](auto& entry) {
    void* address = nullptr;
    if (get_address == nullptr || get_address(entry.name, &address, kApiVersion, 0, nullptr) != kSuccess) {
      address = nullptr;
    }
    entry.function = reinterpret_cast<decltype(entry.function)>(address);
    return address != nullptr;
  };
  const auto require = [&](auto& entry) {
    if (resolve(entry)) return;
    fail(CUPOLA_ERROR_MISSING_DEPENDENCY, "the CUDA driver ", quote(path), " has no ", entry.name, "; ",
         kAdvice);
  };
#define CUPOLA_CUDA_REQUIRE(member, ...) require(driver.member);
#define CUPOLA_CUDA_RESOLVE(member, ...) resolve(driver.member);
  CUPOLA_CUDA_ENTRY_POINTS(CUPOLA_CUDA_REQUIRE)
  CUPOLA_CUDA_OPTIONAL_ENTRY_POINTS(CUPOLA_CUDA_RESOLVE)
  CUPOLA_CUDA_CAPTURE_ENTRY_POINTS(CUPOLA_CUDA_RESOLVE)
#undef CUPOLA_CUDA_REQUIRE
#undef CUPOLA_CUDA_RESOLVE
}

DriverSearch start(Driver& driver) {
  const auto override_path = environment("CUPOLA_CUDA_DRIVER");
  const std::string path = override_path.value_or(kLibraryName);
  std::optional<SharedLibrary> library;
  try {
    library.emplace(path).keep_loaded();
  } catch (const Error& error) {
    // The loader's words depend on the locale, but it starts with the bare name only when no file has it.
    const bool absent = !override_path && std::string_view(error.what()).starts_with(kLibraryName);
    if (absent) return {.why_no_gpu = concat("there is no CUDA driver (", error.what(), "); ", kAdvice)};
    fail(CUPOLA_ERROR_MISSING_DEPENDENCY, "cannot load the CUDA driver: ", error.what());
  }

  const auto get_version = library->find<Result (*)(int*)>("cuDriverGetVersion");
  const Result versioned = get_version != nullptr ? get_version(&driver.version) : kNotFound;
  if (versioned == kStubLibrary) {
    return {.why_no_gpu = concat(quote(path), " is the toolkit's stub, not a driver; ", kAdvice)};
  }
  if (versioned != kSuccess)
    fail(CUPOLA_ERROR_MISSING_DEPENDENCY, quote(path), " is not a CUDA driver; ", kAdvice);

  const backend::Dependency found{library->path(), version_text(driver.version)};
  DriverSearch no_devices{
      .installed = true, .why_no_gpu = "the CUDA driver reports no devices", .library = found};
  if (driver.version < kApiVersion) {
    const auto init = library->find<Result (*)(unsigned)>("cuInit");
    if (init != nullptr && init(0) == kNoDevice) return no_devices;
    fail(CUPOLA_ERROR_MISSING_DEPENDENCY, "the driver is too old: it has CUDA ", version_text(driver.version),
         "; ", kAdvice, ", or set CUPOLA_DEVICE=host");
  }

  resolve_entry_points(*library, path, driver);
  Result result = driver.init.function(0);
  if (result == kSuccess) result = driver.device_get_count.function(&driver.device_count);
  if (result == kNoDevice || (result == kSuccess && driver.device_count == 0)) return no_devices;
  if (result != kSuccess) {
    fail(CUPOLA_ERROR_DRIVER, "the CUDA driver failed to start: ", driver.describe(result),
         "; repair it, or set CUPOLA_DEVICE=host");
  }
  DriverSearch started{.driver = &driver, .installed = true, .library = found};
  started_in_some_ancestor = true;
  return started;
}

}  // namespace

std::string Driver::describe(Result result) const {
  const char* name = nullptr;
  const char* text = nullptr;
  if (get_error_name.function(result, &name) != kSuccess ||
      get_error_string.function(result, &text) != kSuccess) {
    return concat("error ", result);
  }
  return concat(text, " (", name, ')');
}

const DriverSearch& find_driver() {
  auto& cache = per_process<Cache>();
  std::unique_lock lock(cache.mutex);
  if (cache.search) return *cache.search;
  if (started_in_some_ancestor) {
    fail(CUPOLA_ERROR_FORKED,
         "the CUDA driver was started before this process's fork(), and does not survive ",
         "one; fork before the first use of a GPU, or start the child with exec");
  }
  const DriverSearch& search = cache.search.emplace(start(cache.driver));
  lock.unlock();
  if (search.driver == nullptr) {
    log(CUPOLA_LOG_INFO, "no GPU: ", search.why_no_gpu);
  } else {
    log(CUPOLA_LOG_INFO, "the driver has CUDA ", version_text(search.driver->version));
  }
  return search;
}

}  // namespace cupola::cuda
