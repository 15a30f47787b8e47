#include "backend/cuda/cusolver.h"

#include "backend/cuda/cublas_api.h"
#include "backend/cuda/cusolver_api.h"
#include "backend/cuda/math_library.h"
#include "base/callback_pause.h"
#include "types/type.h"

namespace cupola::cuda {
namespace {

using backend::Matrices;

void check_solver(int status) {
  if (status == kCusolverOutOfMemory) fail(CUPOLA_ERROR_OUT_OF_MEMORY, "cuSOLVER ran out of memory");
  if (status != 0) fail(CUPOLA_ERROR_DRIVER, "cuSOLVER failed with cusolverStatus_t ", status);
}

}  // namespace

// Its functions are looked up at each call, which costs little beside them, so that an older cuSOLVER lacks
// only the routines that need a newer one.
class Solver : Immovable {
 public:
  explicit Solver(const std::string& path) : file_(path) { file_.keep_loaded(); }

  bool has(const char* symbol) const { return file_.find<void*>(symbol) != nullptr; }

#define CUPOLA_CUSOLVER_CALL(member, symbol, params)              \
  template <class... Args>                                        \
  void member(Args... args) const {                               \
    check_solver(file_.require<int(*) params>(#symbol)(args...)); \
  }
  CUPOLA_CUSOLVER_ENTRY_POINTS(CUPOLA_CUSOLVER_CALL)
#undef CUPOLA_CUSOLVER_CALL

#define CUPOLA_CUSOLVER_CALL(member, prefix, real_name, complex_name, params)                                \
  template <class... Args>                                                                                   \
  void member(Type type, Args... args) const {                                                               \
    check_solver(file_.require<int(*) params>(name_for(type, #prefix, #real_name, #complex_name))(args...)); \
  }
  CUPOLA_CUSOLVER_TYPED_ENTRY_POINTS(CUPOLA_CUSOLVER_CALL)
#undef CUPOLA_CUSOLVER_CALL

 private:
  static std::string name_for(Type type, const char* prefix, const char* real_name,
                              const char* complex_name) {
    const size_t precision = type.part().id() == CUPOLA_F64 ? 1 : 0;
    return type.is_complex() ? concat(prefix, "CZ"[precision], complex_name)
                             : concat(prefix, "SD"[precision], real_name);
  }

  SharedLibrary file_;
};

namespace {

// A routine's matrices, in the terms of cuSOLVER's arguments.
struct Sizes {
  explicit Sizes(const Matrices& input)
      : type(input.type),
        code(*data_type(input.type)),
        real_code(*data_type(type.part().id())),
        rows(static_cast<int>(input.rows)),
        columns(static_cast<int>(input.columns)),
        diagonal(std::min(rows, columns)),
        count(static_cast<size_t>(input.count)) {}

  size_t bytes(int64_t elements) const { return static_cast<size_t>(elements) * type.size(); }

  Type type;
  int code, real_code, rows, columns, diagonal;
  size_t count;
};

// One matrix of a call, or the first of them all.
struct Job : Sizes {
  void* output(size_t which, size_t bytes_each) const {
    return backend::pointer_to(call.outputs[which] + index * bytes_each);
  }
  void* matrix() const { return output(1, bytes(int64_t{rows} * columns)); }
  int* status() const { return static_cast<int*>(output(0, sizeof(int))); }
  void* real_values() const { return output(2, static_cast<size_t>(diagonal) * type.part().size()); }
  void* work() const { return backend::pointer_to(call.workspace); }
  int work_count() const {
    return static_cast<int>(std::min<size_t>(call.workspace_size / type.size(), INT32_MAX));
  }

  const backend::LibraryCall& call;
  StreamHandle stream;
  size_t index;
};

}  // namespace

class Cusolver::Library : Immovable {
 public:
  struct Workspace {
    size_t on_device = 0;
    size_t on_host = 0;
  };

  Library(const PrimaryContext& context, const std::string& path) : context_(context), api_(path) {
    api_.create(&handle_);
    api_.create_params(&params_);
    api_.create_jacobi_params(&jacobi_);
    api_.create_eigh_jacobi_params(&eigh_jacobi_);
  }

  template <class Routine>
  size_t prepare(const Routine& routine) {
    const Workspace sizes = workspace(routine, Sizes(routine.input));
    host_.resize(std::max(host_.size(), sizes.on_host));
    return sizes.on_device;
  }

  // cuSOLVER works in place, so the matrices are first copied to the second output.
  template <class Routine>
  void run(const Routine& routine, const backend::LibraryCall& call, StreamHandle stream) {
    Job job{Sizes(routine.input), call, stream, 0};
    copy(job.matrix(), backend::pointer_to(call.inputs[0]),
         job.count * job.bytes(routine.input.rows * job.columns), stream);
    api_.set_stream(handle_, stream);
    if (factor_all(routine, job)) return;
    for (; job.index < job.count; ++job.index) factor(routine, job);
  }

 private:
  void copy(void* to, const void* from, size_t size, StreamHandle stream) const {
    context_.call(&Driver::copy, backend::address_of(to), backend::address_of(from), size, stream);
  }
  static Workspace lists_of(const Sizes& sizes) { return {2 * sizes.count * sizeof(backend::Address)}; }
  static int job_for(bool has_vectors) {
    return has_vectors ? kCusolverWithVectors : kCusolverWithoutVectors;
  }
  // False where there is no one call for all the matrices.
  static bool factor_all(const auto& /*routine*/, const Job& /*job*/) { return false; }

  Workspace workspace(const backend::Cholesky& routine, const Sizes& in) const {
    if (routine.input.are_many_and_small()) return lists_of(in);
    Workspace out;
    api_.potrf_workspace(handle_, params_, kCusolverLower, in.rows, in.code, nullptr, in.rows, in.code,
                         &out.on_device, &out.on_host);
    return out;
  }
  bool factor_all(const backend::Cholesky& routine, const Job& job) const {
    if (!routine.input.are_many_and_small()) return false;
    api_.potrf_batch(job.type, handle_, kCusolverLower, job.rows, job.work(), job.rows, job.status(),
                     static_cast<int>(job.count));
    return true;
  }
  void factor(const backend::Cholesky& /*routine*/, const Job& job) {
    api_.potrf(handle_, params_, kCusolverLower, job.rows, job.code, job.matrix(), job.rows, job.code,
               job.work(), job.call.workspace_size, host_.data(), host_.size(), job.status());
  }

  Workspace workspace(const backend::Lu& routine, const Sizes& in) {
    if (routine.input.are_many_and_small()) {
      if (blas_ == nullptr) api_.create_blas(&blas_);
      return lists_of(in);
    }
    int elements = 0;
    api_.getrf_workspace(in.type, handle_, in.rows, in.rows, nullptr, in.rows, &elements);
    return {in.bytes(std::max(elements, 1))};
  }
  bool factor_all(const backend::Lu& routine, const Job& job) const {
    const auto sides = static_cast<int>(routine.right_sides);
    if (sides > 0)
      copy(job.output(3, 0), backend::pointer_to(job.call.inputs[1]),
           job.count * job.bytes(routine.input.rows * sides), job.stream);
    if (!routine.input.are_many_and_small()) return false;
    const auto count = static_cast<int>(job.count);
    api_.set_blas_stream(blas_, job.stream);
    api_.getrf_batch(job.type, blas_, job.rows, job.work(), job.rows, job.output(2, 0), job.status(), count);
    if (int bad_argument = 0; sides > 0) {
      api_.getrs_batch(job.type, blas_, kCusolverAsItIs, job.rows, sides, job.work(), job.rows,
                       job.output(2, 0), static_cast<backend::Address*>(job.work()) + count, job.rows,
                       &bad_argument, count);
    }
    return true;
  }
  void factor(const backend::Lu& routine, const Job& job) const {
    void* pivots = job.output(2, static_cast<size_t>(job.rows) * sizeof(int));
    api_.getrf(job.type, handle_, job.rows, job.rows, job.matrix(), job.rows, job.work(), pivots,
               job.status());
    // Its own status would replace that of a singular matrix, and so goes to the workspace.
    if (routine.right_sides > 0) {
      api_.getrs(job.type, handle_, kCusolverAsItIs, job.rows, static_cast<int>(routine.right_sides),
                 job.matrix(), job.rows, pivots, job.output(3, job.bytes(job.rows * routine.right_sides)),
                 job.rows, job.work());
    }
  }

  Workspace workspace(const backend::Qr& routine, const Sizes& in) const {
    Workspace out;
    api_.geqrf_workspace(handle_, params_, in.rows, in.columns, in.code, nullptr, in.rows, in.code, nullptr,
                         in.code, &out.on_device, &out.on_host);
    int elements = 0;
    if (routine.columns_of_q > 0)
      api_.orgqr_workspace(in.type, handle_, in.rows, static_cast<int>(routine.columns_of_q), in.diagonal,
                           nullptr, in.rows, nullptr, &elements);
    return {std::max(out.on_device, in.bytes(elements)), out.on_host};
  }
  void factor(const backend::Qr& routine, const Job& job) {
    void* scales = job.output(2, job.bytes(job.diagonal));
    api_.geqrf(handle_, params_, job.rows, job.columns, job.code, job.matrix(), job.rows, job.code, scales,
               job.code, job.work(), job.call.workspace_size, host_.data(), host_.size(), job.status());
    if (routine.columns_of_q == 0) return;
    void* q = job.output(3, job.bytes(job.rows * routine.columns_of_q));
    copy(q, job.matrix(), job.bytes(routine.input.rows * job.diagonal), job.stream);
    api_.orgqr(job.type, handle_, job.rows, static_cast<int>(routine.columns_of_q), job.diagonal, q, job.rows,
               scales, job.work(), job.work_count(), job.status());
  }

  // Up to a warp's width, Jacobi's method is the fastest for a batch.
  static bool is_by_jacobi(const backend::Eigh& routine) {
    constexpr int64_t kWidest = 32;
    return routine.input.are_many_and_small() && routine.input.rows <= kWidest &&
           routine.input.count <= INT32_MAX / (kWidest * kWidest);
  }
  bool is_batched(const backend::Eigh& routine) const {
    // Larger batches overflow the 32-bit counts inside it.
    constexpr int64_t kMostElements = int64_t{1} << 24;
    const Matrices& input = routine.input;
    return input.are_many_and_small() && input.count <= INT16_MAX &&
           input.count * input.rows * input.rows <= kMostElements && api_.has("cusolverDnXsyevBatched");
  }
  Workspace workspace(const backend::Eigh& routine, const Sizes& in) const {
    Workspace out;
    if (is_by_jacobi(routine)) {
      int elements = 0;
      api_.syevj_batch_workspace(in.type, handle_, job_for(routine.has_vectors), kCusolverLower, in.rows,
                                 nullptr, in.rows, nullptr, &elements, eigh_jacobi_,
                                 static_cast<int>(in.count));
      out.on_device = in.bytes(elements);
    } else if (is_batched(routine)) {
      api_.syev_batch_workspace(handle_, params_, job_for(routine.has_vectors), kCusolverLower, in.rows,
                                in.code, nullptr, in.rows, in.real_code, nullptr, in.code, &out.on_device,
                                &out.on_host, routine.input.count);
    } else {
      api_.syevd_workspace(handle_, params_, job_for(routine.has_vectors), kCusolverLower, in.rows, in.code,
                           nullptr, in.rows, in.real_code, nullptr, in.code, &out.on_device, &out.on_host);
    }
    return out;
  }
  bool factor_all(const backend::Eigh& routine, const Job& job) {
    if (is_by_jacobi(routine)) {
      api_.syevj_batch(job.type, handle_, job_for(routine.has_vectors), kCusolverLower, job.rows,
                       job.matrix(), job.rows, job.real_values(), job.work(), job.work_count(), job.status(),
                       eigh_jacobi_, static_cast<int>(job.count));
      return true;
    }
    if (!is_batched(routine)) return false;
    api_.syev_batch(handle_, params_, job_for(routine.has_vectors), kCusolverLower, job.rows, job.code,
                    job.matrix(), job.rows, job.real_code, job.real_values(), job.code, job.work(),
                    job.call.workspace_size, host_.data(), host_.size(), job.status(), routine.input.count);
    return true;
  }
  void factor(const backend::Eigh& routine, const Job& job) {
    api_.syevd(handle_, params_, job_for(routine.has_vectors), kCusolverLower, job.rows, job.code,
               job.matrix(), job.rows, job.real_code, job.real_values(), job.code, job.work(),
               job.call.workspace_size, host_.data(), host_.size(), job.status());
  }

  Workspace workspace(const backend::Eig& /*routine*/, const Sizes& in) const {
    Workspace out;
    api_.geev_workspace(handle_, params_, kCusolverWithoutVectors, kCusolverWithVectors, in.rows, in.code,
                        nullptr, in.rows, in.code, nullptr, in.code, nullptr, in.rows, in.code, nullptr,
                        in.rows, in.code, &out.on_device, &out.on_host);
    return out;
  }
  void factor(const backend::Eig& routine, const Job& job) {
    api_.geev(handle_, params_, kCusolverWithoutVectors, kCusolverWithVectors, job.rows, job.code,
              job.matrix(), job.rows, job.code, job.output(2, job.bytes(job.rows)), job.code, nullptr,
              job.rows, job.code, job.output(3, job.bytes(routine.input.rows * job.rows)), job.rows, job.code,
              job.work(), job.call.workspace_size, host_.data(), host_.size(), job.status());
  }

  // LAPACK's letters for none, some or all of the vectors.
  static signed char wanted_of(const backend::Svd& routine) {
    if (routine.columns_of_u == 0) return 'N';
    return routine.columns_of_u == routine.input.columns ? 'S' : 'A';
  }
  static int is_economical(const backend::Svd& routine) {
    return routine.columns_of_u < routine.input.rows ? 1 : 0;
  }
  Workspace workspace(const backend::Svd& routine, const Sizes& in) const {
    Workspace out;
    int elements = 0;
    if (routine.is_batched()) {
      api_.gesvdj_batch_workspace(in.type, handle_, kCusolverWithVectors, in.rows, in.columns, nullptr,
                                  in.rows, nullptr, nullptr, in.rows, nullptr, in.columns, &elements, jacobi_,
                                  static_cast<int>(in.count));
    } else if (routine.is_by_jacobi) {
      api_.gesvdj_workspace(in.type, handle_, kCusolverWithVectors, is_economical(routine), in.rows,
                            in.columns, nullptr, in.rows, nullptr, nullptr, in.rows, nullptr, in.columns,
                            &elements, jacobi_);
    } else {
      api_.gesvd_workspace(handle_, params_, wanted_of(routine), wanted_of(routine), in.rows, in.columns,
                           in.code, nullptr, in.rows, in.real_code, nullptr, in.code, nullptr, in.rows,
                           in.code, nullptr, in.columns, in.code, &out.on_device, &out.on_host);
    }
    return {std::max(out.on_device, in.bytes(elements)), out.on_host};
  }
  bool factor_all(const backend::Svd& routine, const Job& job) const {
    if (!routine.is_batched()) return false;
    api_.gesvdj_batch(job.type, handle_, kCusolverWithVectors, job.rows, job.columns, job.matrix(), job.rows,
                      job.real_values(), job.output(3, 0), job.rows, job.output(4, 0), job.columns,
                      job.work(), job.work_count(), job.status(), jacobi_, static_cast<int>(job.count));
    return true;
  }
  void factor(const backend::Svd& routine, const Job& job) {
    void* u = job.output(3, job.bytes(job.rows * routine.columns_of_u));
    void* v = job.output(4, routine.columns_of_u > 0 ? job.bytes(routine.input.columns * job.columns) : 0);
    if (routine.is_by_jacobi) {
      api_.gesvdj(job.type, handle_, kCusolverWithVectors, is_economical(routine), job.rows, job.columns,
                  job.matrix(), job.rows, job.real_values(), u, job.rows, v, job.columns, job.work(),
                  job.work_count(), job.status(), jacobi_);
    } else {
      api_.gesvd(handle_, params_, wanted_of(routine), wanted_of(routine), job.rows, job.columns, job.code,
                 job.matrix(), job.rows, job.real_code, job.real_values(), job.code, u, job.rows, job.code, v,
                 job.columns, job.code, job.work(), job.call.workspace_size, host_.data(), host_.size(),
                 job.status());
    }
  }

  const PrimaryContext& context_;
  const Solver api_;
  CusolverHandle handle_ = nullptr;
  CusolverParams params_ = nullptr;
  JacobiParams jacobi_ = nullptr;
  EighJacobiParams eigh_jacobi_ = nullptr;
  BlasHandle blas_ = nullptr;
  std::vector<std::byte> host_;  // the workspace there, for any routine that has been prepared
};

Cusolver::Cusolver(const PrimaryContext& context, CompileTarget target)
    : context_(context), target_(target) {}

Cusolver::~Cusolver() = default;

size_t Cusolver::prepare(const backend::Routine& routine) {
  const CallbackPause pause;
  const std::scoped_lock lock(mutex_);
  const PrimaryContext::Relaxed relaxed(context_);
  const PrimaryContext::Current current(context_);
  if (library_ == nullptr)
    kCusolver.open_first(
        target_, [&](const std::string& path) { library_ = std::make_unique<Library>(context_, path); });
  size_t bytes = 0;
  std::visit(
      [&]<class Each>(const Each& each) {
        if constexpr (backend::Factorization<Each>) bytes = library_->prepare(each);
      },
      routine);
  return bytes;
}

void Cusolver::run(const backend::LibraryCall& call, StreamHandle stream) {
  const std::scoped_lock lock(mutex_);
  const PrimaryContext::Current current(context_);
  std::visit(
      [&]<class Each>(const Each& each) {
        if constexpr (backend::Factorization<Each>) library_->run(each, call, stream);
      },
      call.routine);
}

}  // namespace cupola::cuda
