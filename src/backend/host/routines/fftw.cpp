// Fourier transforms, by the system's FFTW. It has one library for each precision.
#include <mutex>

#include "backend/host/routines/each.h"
#include "base/error.h"
#include "base/process.h"

namespace cupola::host::routines {
namespace {

using Kind = backend::Fft::Kind;

constexpr const char* kFftwAdvice =
    "Fourier transforms on the host need FFTW. Install it, as with `apt install libfftw3-double3 "
    "libfftw3-single3`";
constinit SystemLibrary fftw_of_doubles("libfftw3.so.3", "CUPOLA_FFTW", "fftw_execute", kFftwAdvice);
constinit SystemLibrary fftw_of_floats("libfftw3f.so.3", "CUPOLA_FFTWF", "fftwf_execute", kFftwAdvice);

// Only one thread at a time may make or destroy a plan.
struct Planner {
  std::mutex mutex;
};

// As fftw_iodim64.
struct FftwAxis {
  ptrdiff_t size, input_stride, output_stride;
};

const SharedLibrary& fftw_for(const backend::Fft& routine) {
  return (routine.type == CUPOLA_C128 ? fftw_of_doubles : fftw_of_floats).get();
}

template <class Result, class... Args>
Result call_fftw(const backend::Fft& routine, const char* name, Args... args) {
  return fftw_for(routine).require<Result (*)(Args...)>(
      concat(routine.type == CUPOLA_C128 ? "fftw_" : "fftwf_", name))(args...);
}

}  // namespace

size_t prepare(const backend::Fft& routine) { return fftw_for(routine), 0; }

void run(const backend::Fft& routine, const backend::LibraryCall& call) {
  // A plan that is estimated, and not timed, is the same on each run, and does not touch the arrays.
  constexpr unsigned kEstimate = 1U << 6;
  std::vector<FftwAxis> axes(routine.sizes.size());
  FftwAxis batch{routine.count, 1, 1};
  for (size_t axis = axes.size(); axis-- > 0;) {
    const int64_t size = routine.sizes[axis];
    const int64_t half = axis + 1 == axes.size() ? size / 2 + 1 : size;
    axes[axis] = {size, batch.input_stride, batch.output_stride};
    batch.input_stride *= routine.kind == Kind::to_real ? half : size;
    batch.output_stride *= routine.kind == Kind::from_real ? half : size;
  }
  const auto make_plan = [&](const char* name, auto... sign) {
    return call_fftw<void*>(routine, name, static_cast<int>(axes.size()), axes.data(), 1, &batch,
                            array_at<void>(call.inputs[0]), array_at<void>(call.outputs[0]), sign...,
                            kEstimate);
  };
  std::unique_lock lock(per_process<Planner>().mutex);
  void* plan = routine.kind == Kind::from_real ? make_plan("plan_guru64_dft_r2c")
               : routine.kind == Kind::to_real
                   ? make_plan("plan_guru64_dft_c2r")
                   : make_plan("plan_guru64_dft", routine.kind == Kind::forward ? -1 : 1);
  lock.unlock();
  if (plan == nullptr) fail(CUPOLA_ERROR_UNSUPPORTED, "FFTW has no plan for this transform");
  call_fftw<void>(routine, "execute", plan);
  lock.lock();
  call_fftw<void>(routine, "destroy_plan", plan);
}

}  // namespace cupola::host::routines

cupola::backend::Dependency cupola::host::fftw_dependency() {
  routines::fftw_of_floats.get();
  const SharedLibrary& file = routines::fftw_of_doubles.get();
  const std::string_view version = file.require<const char*>("fftw_version");  // as "fftw-3.3.10-sse2"
  const size_t start = version.find('-') + 1;
  return {file.path(), std::string(version.substr(start, version.find('-', start) - start))};
}
