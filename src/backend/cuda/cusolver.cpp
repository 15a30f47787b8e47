#include "backend/cuda/cusolver.h"

#include "backend/cuda/cusolver_api.h"
#include "backend/cuda/math_library.h"
#include "base/callback_pause.h"
#include "types/type.h"

namespace cupola::cuda {
namespace {

void check_solver(int status) {
  if (status == kCusolverOutOfMemory) fail(CUPOLA_ERROR_OUT_OF_MEMORY, "cuSOLVER ran out of memory");
  if (status != 0) fail(CUPOLA_ERROR_DRIVER, "cuSOLVER failed with cusolverStatus_t ", status);
}

int real_type(const backend::SquareMatrices& input) {
  return input.type == CUPOLA_F64 ? kCublasF64 : kCublasF32;
}

size_t bytes_of_row(const backend::SquareMatrices& input) {
  return static_cast<size_t>(input.order) * Type(input.type).size();
}

}  // namespace

class Cusolver::Library : Immovable {
 public:
  struct Workspace {
    size_t on_device = 0;
    size_t on_host = 0;
  };

  explicit Library(const std::string& path) : file_(path) {
    file_.keep_loaded();
#define CUPOLA_CUSOLVER_RESOLVE(member, symbol, params) resolve(file_, member##_, #symbol);
    CUPOLA_CUSOLVER_ENTRY_POINTS(CUPOLA_CUSOLVER_RESOLVE)
#undef CUPOLA_CUSOLVER_RESOLVE
    check_solver(create_(&handle_));
    check_solver(create_params_(&params_));
  }

  Workspace workspace(const backend::Cholesky& routine) const {
    const int type = real_type(routine.input);
    const int64_t order = routine.input.order;
    Workspace sizes;
    check_solver(potrf_workspace_(handle_, params_, kCusolverLower, order, type, nullptr, order, type,
                                  &sizes.on_device, &sizes.on_host));
    return sizes;
  }

  Workspace workspace(const backend::Eigh& routine) const {
    const int type = real_type(routine.input);
    const int64_t order = routine.input.order;
    Workspace sizes;
    check_solver(syevd_workspace_(handle_, params_, kCusolverWithVectors, kCusolverLower, order, type,
                                  nullptr, order, type, nullptr, type, &sizes.on_device, &sizes.on_host));
    return sizes;
  }

  // The matrices have been copied to the second output, since cuSOLVER works in place.
  template <class Routine>
  void factor_each(const Routine& routine, const backend::LibraryCall& call, StreamHandle stream) {
    check_solver(set_stream_(handle_, stream));
    host_workspace_.resize(std::max(host_workspace_.size(), workspace(routine).on_host));
    const size_t bytes = bytes_of_row(routine.input) * static_cast<size_t>(routine.input.order);
    for (size_t index = 0; index < static_cast<size_t>(routine.input.count); ++index) {
      check_solver(factor(routine, call, index, backend::pointer_to(call.outputs[1] + index * bytes),
                          reinterpret_cast<int*>(backend::pointer_to(call.outputs[0])) + index));
    }
  }

 private:
  int factor(const backend::Cholesky& routine, const backend::LibraryCall& call, size_t /*index*/,
             void* matrix, int* status) {
    const int type = real_type(routine.input);
    const int64_t order = routine.input.order;
    return potrf_(handle_, params_, kCusolverLower, order, type, matrix, order, type,
                  backend::pointer_to(call.workspace), call.workspace_size, host_workspace_.data(),
                  host_workspace_.size(), status);
  }

  int factor(const backend::Eigh& routine, const backend::LibraryCall& call, size_t index, void* matrix,
             int* status) {
    const int type = real_type(routine.input);
    const int64_t order = routine.input.order;
    return syevd_(handle_, params_, kCusolverWithVectors, kCusolverLower, order, type, matrix, order, type,
                  backend::pointer_to(call.outputs[2] + index * bytes_of_row(routine.input)), type,
                  backend::pointer_to(call.workspace), call.workspace_size, host_workspace_.data(),
                  host_workspace_.size(), status);
  }

  SharedLibrary file_;
  CusolverHandle handle_ = nullptr;
  CusolverParams params_ = nullptr;
  std::vector<std::byte> host_workspace_;

#define CUPOLA_CUSOLVER_DECLARE(member, symbol, params) int(*member##_) params = nullptr;
  CUPOLA_CUSOLVER_ENTRY_POINTS(CUPOLA_CUSOLVER_DECLARE)
#undef CUPOLA_CUSOLVER_DECLARE
};

Cusolver::Cusolver(const PrimaryContext& context, CompileTarget target)
    : context_(context), target_(target) {}
Cusolver::~Cusolver() = default;

template <class Routine>
size_t Cusolver::prepare(const Routine& routine) {
  const CallbackPause pause;
  const std::scoped_lock lock(mutex_);
  const PrimaryContext::Relaxed relaxed(context_);
  const PrimaryContext::Current current(context_);
  if (library_ == nullptr)
    kCusolver.open_first(target_,
                         [&](const std::string& path) { library_ = std::make_unique<Library>(path); });
  return library_->workspace(routine).on_device;
}

template <class Routine>
void Cusolver::run(const Routine& routine, const backend::LibraryCall& call, StreamHandle stream) {
  const backend::SquareMatrices& input = routine.input;
  context_.call(&Driver::copy, call.outputs[1], call.inputs[0],
                bytes_of_row(input) * static_cast<size_t>(input.order * input.count), stream);
  const std::scoped_lock lock(mutex_);
  const PrimaryContext::Current current(context_);
  library_->factor_each(routine, call, stream);
}

template size_t Cusolver::prepare(const backend::Cholesky&);
template size_t Cusolver::prepare(const backend::Eigh&);
template void Cusolver::run(const backend::Cholesky&, const backend::LibraryCall&, StreamHandle);
template void Cusolver::run(const backend::Eigh&, const backend::LibraryCall&, StreamHandle);

backend::Dependency choose_cusolver(CompileTarget target) {
  backend::Dependency found;
  kCusolver.open_first(target, [&](const std::string& path) {
    SharedLibrary file(path);
    file.keep_loaded();
    int (*get_version)(int*) = nullptr;
    resolve(file, get_version, "cusolverGetVersion");
    int version = 0;
    check_solver(get_version(&version));
    found = {file.path(), concat(version / 1000, '.', version / 100 % 10, '.', version % 100)};
  });
  return found;
}

}  // namespace cupola::cuda
