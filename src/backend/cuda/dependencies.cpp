#include "backend/cuda/dependencies.h"

#include "backend/cuda/compiler.h"
#include "backend/cuda/cublas.h"
#include "backend/cuda/device.h"
#include "backend/cuda/driver.h"
#include "backend/cuda/linker.h"
#include "backend/cuda/math_library.h"
#include "backend/cuda/nvrtc_search.h"
#include "base/error.h"

namespace cupola::cuda {

CompileTarget first_gpu_or_any() {
  CompileTarget target{kAnyDriver, kAnyArchitecture};
  // A broken driver is reported as a dependency of its own.
  quietly([&] {
    if (device_count() == 0) return;
    const cupola_device_info gpu = device_info(0);
    target = {find_driver().driver->version / 1000, 10 * gpu.compute_major + gpu.compute_minor};
  });
  return target;
}

backend::Dependency driver_dependency() {
  try {
    const DriverSearch& search = find_driver();
    if (!search.installed) fail(CUPOLA_ERROR_MISSING_DEPENDENCY, search.why_no_gpu);
    return search.library;
  } catch (const Error& error) {
    if (error.status() != CUPOLA_ERROR_DRIVER) throw;
    fail(CUPOLA_ERROR_MISSING_DEPENDENCY, error.what());
  }
}

backend::Dependency nvrtc_dependency() { return choose_nvrtc(first_gpu_or_any()); }

backend::Dependency nvcc_dependency() { return choose_nvcc(first_gpu_or_any()); }

backend::Dependency cublas_dependency() { return choose_cublas(first_gpu_or_any()); }

backend::Dependency cusolver_dependency() {
  return kCusolver.choose(first_gpu_or_any(), "cusolverGetVersion");
}

backend::Dependency cufft_dependency() { return kCufft.choose(first_gpu_or_any(), "cufftGetVersion"); }

backend::Dependency linker_dependency() { return choose_linker(first_gpu_or_any()); }

std::vector<std::string> toolkit_headers() {
  const NvrtcSearch search = search_nvrtc();
  return toolkit_include_paths(search.found.empty() ? NvrtcFile{.path = "/"} : search.found[0]);
}

}  // namespace cupola::cuda
