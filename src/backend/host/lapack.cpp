#include "backend/host/lapack.h"

#include <atomic>
#include <cstring>
#include <memory>

#include "base/error.h"
#include "base/process.h"
#include "base/shared_library.h"

namespace cupola::host {
namespace {

// Fortran takes everything by address, and then the length of each string.
template <class Real>
struct LapackRoutines {
  void (*potrf)(const char* triangle, const int* order, Real* matrix, const int* leading, int* status,
                size_t);
  void (*syevd)(const char* job, const char* triangle, const int* order, Real* matrix, const int* leading,
                Real* values, Real* work, const int* work_count, int* integer_work,
                const int* integer_work_count, int* status, size_t, size_t);
};

class Lapack : Immovable {
 public:
  // A failure is not remembered, so a program may install the library and try again.
  static const Lapack& get() {
    static constinit std::atomic<const Lapack*> loaded = nullptr;
    if (const Lapack* known = loaded) return *known;
    std::unique_ptr<Lapack> own;
    try {
      own = std::make_unique<Lapack>(environment("CUPOLA_LAPACK").value_or("liblapack.so.3"));
    } catch (const Error& error) {
      fail(CUPOLA_ERROR_MISSING_DEPENDENCY,
           "linear algebra on the host needs LAPACK. Install one, as with `apt install libopenblas0`, or set "
           "CUPOLA_LAPACK to its library.\n  ",
           error.what());
    }
    const Lapack* first = nullptr;
    return loaded.compare_exchange_strong(first, own.get()) ? *own.release() : *first;
  }

  explicit Lapack(const std::string& path) : file_(path) {
    file_.keep_loaded();
    resolve(floats_.potrf, "spotrf_");
    resolve(floats_.syevd, "ssyevd_");
    resolve(doubles_.potrf, "dpotrf_");
    resolve(doubles_.syevd, "dsyevd_");
    resolve(get_version_, "ilaver_");
  }

  // Calls `action(const LapackRoutines<Real>&, Real)`.
  template <class Action>
  auto for_type(cupola_type type, const Action& action) const {
    return type == CUPOLA_F64 ? action(doubles_, 0.0) : action(floats_, 0.0F);
  }

  backend::Dependency describe() const {
    int major = 0;
    int minor = 0;
    int patch = 0;
    get_version_(&major, &minor, &patch);
    return {file_.path(), concat(major, '.', minor, '.', patch)};
  }

 private:
  template <class Function>
  void resolve(Function& function, const char* symbol) {
    function = file_.find<Function>(symbol);
    if (function == nullptr) fail(CUPOLA_ERROR_MISSING_DEPENDENCY, file_.path(), " has no ", symbol);
  }

  SharedLibrary file_;
  LapackRoutines<float> floats_{};
  LapackRoutines<double> doubles_{};
  void (*get_version_)(int*, int*, int*) = nullptr;
};

template <class T>
T* array_at(backend::Address address) {
  return reinterpret_cast<T*>(backend::pointer_to(address));
}

// The least that syevd's manual asks for, and room for its blocks on small matrices. Its own answer comes as
// a float, which is too coarse for large ones.
struct EighWorkspace {
  explicit EighWorkspace(int64_t order)
      : reals(1 + 64 * order + 2 * order * order), integers(3 + 5 * order) {}

  int64_t reals;
  int64_t integers;
};

size_t workspace_of(const backend::Cholesky& /*routine*/) { return 0; }

size_t workspace_of(const backend::Eigh& routine) {
  const EighWorkspace counts(routine.input.order);
  if (counts.reals > INT32_MAX)
    fail(CUPOLA_ERROR_LIMIT_EXCEEDED, "eigh: order ", routine.input.order, " is too large for LAPACK");
  return static_cast<size_t>(counts.reals) * sizeof(double) +
         static_cast<size_t>(counts.integers) * sizeof(int);
}

// LAPACK works in place. So this copies each matrix to the second output, and calls
// `factor(routines, Real* matrix, int order, size_t index, int* status)`.
template <class Factor>
void factor_each(const backend::SquareMatrices& input, const backend::LibraryCall& call,
                 const Factor& factor) {
  Lapack::get().for_type(input.type, [&]<class Real>(const LapackRoutines<Real>& routines, Real) {
    const auto size = static_cast<size_t>(input.order * input.order);
    for (size_t index = 0; index < static_cast<size_t>(input.count); ++index) {
      Real* matrix = array_at<Real>(call.outputs[1]) + index * size;
      std::memcpy(matrix, array_at<Real>(call.inputs[0]) + index * size, size * sizeof(Real));
      factor(routines, matrix, static_cast<int>(input.order), index, array_at<int>(call.outputs[0]) + index);
    }
  });
}

void run_routine(const backend::Gemm& /*routine*/, const backend::LibraryCall& /*call*/) {
  throw std::logic_error("the host multiplies with kernels of its own");
}

void run_routine(const backend::Cholesky& routine, const backend::LibraryCall& call) {
  factor_each(routine.input, call, [](const auto& routines, auto* matrix, int order, size_t, int* status) {
    routines.potrf("L", &order, matrix, &order, status, 1);
  });
}

void run_routine(const backend::Eigh& routine, const backend::LibraryCall& call) {
  const EighWorkspace counts(routine.input.order);
  const auto reals = static_cast<int>(counts.reals);
  const auto integers = static_cast<int>(counts.integers);
  int* integer_work = array_at<int>(call.workspace + static_cast<size_t>(reals) * sizeof(double));
  factor_each(routine.input, call,
              [&]<class Real>(const auto& routines, Real* matrix, int order, size_t index, int* status) {
                Real* values = array_at<Real>(call.outputs[2]) + index * static_cast<size_t>(order);
                routines.syevd("V", "L", &order, matrix, &order, values, array_at<Real>(call.workspace),
                               &reals, integer_work, &integers, status, 1, 1);
              });
}

}  // namespace

size_t prepare_lapack(const backend::NodeRoutine& routine) {
  Lapack::get();
  return std::visit([](const auto& each) { return workspace_of(each); }, routine);
}

void call_lapack(const backend::LibraryCall& call) {
  std::visit([&](const auto& each) { run_routine(each, call); }, call.routine);
}

backend::Dependency lapack_dependency() { return Lapack::get().describe(); }

}  // namespace cupola::host
