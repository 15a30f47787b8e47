#include "backend/cuda/cufft.h"

#include <map>

#include "backend/cuda/cublas_api.h"
#include "backend/cuda/cufft_api.h"
#include "backend/cuda/math_library.h"
#include "base/callback_pause.h"
#include "types/type.h"

namespace cupola::cuda {
namespace {

void check_fft(int status) {
  if (status == kCufftOutOfMemory) fail(CUPOLA_ERROR_OUT_OF_MEMORY, "cuFFT ran out of memory");
  if (status != 0) fail(CUPOLA_ERROR_DRIVER, "cuFFT failed with cufftResult ", status);
}

}  // namespace

class Cufft::Library : Immovable {
 public:
  using Kind = backend::Fft::Kind;

  struct Plan {
    int handle = 0;
    size_t workspace_bytes = 0;
    uint64_t last_use = 0;
    bool is_in_graph = false;
  };

  explicit Library(const std::string& path) : file_(path) {
    file_.keep_loaded();
#define CUPOLA_CUFFT_RESOLVE(member, symbol, params) file_.resolve(member##_, #symbol);
    CUPOLA_CUFFT_ENTRY_POINTS(CUPOLA_CUFFT_RESOLVE)
#undef CUPOLA_CUFFT_RESOLVE
  }

  Plan& plan_for(const backend::Fft& routine) {
    // One plan serves both directions.
    const Kind kind = routine.kind == Kind::inverse ? Kind::forward : routine.kind;
    std::vector<int64_t> key = routine.sizes;
    key.insert(key.end(), {routine.type, static_cast<int64_t>(kind), routine.count});
    const auto [entry, is_new] = plans_.try_emplace(std::move(key));
    entry->second.last_use = ++uses_;
    if (!is_new) return entry->second;
    try {
      drop_oldest();
      make(routine, entry->second);
    } catch (...) {
      plans_.erase(entry);
      throw;
    }
    return entry->second;
  }

  void run(const backend::Fft& routine, const backend::LibraryCall& call, StreamHandle stream) {
    const int plan = plan_for(routine).handle;
    check_fft(set_stream_(plan, stream));
    check_fft(set_workspace_(plan, backend::pointer_to(call.workspace)));
    const bool is_forward = routine.kind == Kind::forward || routine.kind == Kind::from_real;
    check_fft(execute_(plan, backend::pointer_to(call.inputs[0]), backend::pointer_to(call.outputs[0]),
                       is_forward ? kCufftForward : kCufftInverse));
  }

 private:
  void make(const backend::Fft& routine, Plan& plan) const {
    const int complex = *data_type(routine.type);
    const int real = *data_type(Type(routine.type).part().id());
    std::vector<int64_t> sizes = routine.sizes;
    check_fft(create_(&plan.handle));
    int status = set_auto_allocation_(plan.handle, 0);
    if (status == 0) {
      status = make_plan_(plan.handle, static_cast<int>(sizes.size()), sizes.data(), nullptr, 1, 1,
                          routine.kind == Kind::from_real ? real : complex, nullptr, 1, 1,
                          routine.kind == Kind::to_real ? real : complex, routine.count,
                          &plan.workspace_bytes, complex);
    }
    if (status != 0) destroy_(plan.handle);
    check_fft(status);
  }

  // Each holds tables in the device's memory.
  void drop_oldest() {
    constexpr ptrdiff_t kMostPlans = 32;
    const auto may_go = [](const auto& entry) { return !entry.second.is_in_graph; };
    if (std::ranges::count_if(plans_, may_go) <= kMostPlans) return;
    const auto oldest = std::ranges::min_element(plans_, {}, [](const auto& entry) {
      return std::pair(entry.second.is_in_graph, entry.second.last_use);
    });
    destroy_(oldest->second.handle);
    plans_.erase(oldest);
  }

  SharedLibrary file_;
  std::map<std::vector<int64_t>, Plan> plans_;
  uint64_t uses_ = 0;
#define CUPOLA_CUFFT_DECLARE(member, symbol, params) int(*member##_) params = nullptr;
  CUPOLA_CUFFT_ENTRY_POINTS(CUPOLA_CUFFT_DECLARE)
#undef CUPOLA_CUFFT_DECLARE
};

Cufft::Cufft(const PrimaryContext& context, CompileTarget target) : context_(context), target_(target) {}

Cufft::~Cufft() = default;

size_t Cufft::prepare(const backend::Fft& routine, bool is_for_graph) {
  const CallbackPause pause;
  const std::scoped_lock lock(mutex_);
  const PrimaryContext::Relaxed relaxed(context_);
  const PrimaryContext::Current current(context_);
  if (library_ == nullptr)
    kCufft.open_first(target_, [&](const std::string& path) { library_ = std::make_unique<Library>(path); });
  Library::Plan& plan = library_->plan_for(routine);
  plan.is_in_graph |= is_for_graph;
  return plan.workspace_bytes;
}

void Cufft::run(const backend::Fft& routine, const backend::LibraryCall& call, StreamHandle stream) {
  const std::scoped_lock lock(mutex_);
  const PrimaryContext::Current current(context_);
  library_->run(routine, call, stream);
}

}  // namespace cupola::cuda
