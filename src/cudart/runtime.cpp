#include "cudart/runtime.h"

namespace cupola::cudart {
namespace {

// It is never destroyed, since a program's static destructors may still make calls.
constinit std::atomic<Runtime*> current_runtime = nullptr;

}  // namespace

void Runtime::start(std::shared_ptr<const ProgramImage> image, FindingHandler on_finding) {
  if (current_runtime == nullptr) set_finding_handler(std::move(on_finding));
  auto runtime = std::make_unique<Runtime>(std::move(image));
  Runtime* none = nullptr;
  if (!current_runtime.compare_exchange_strong(none, runtime.get()))
    fail(CUPOLA_ERROR_INVALID_STATE, "a process can run only one program");
  (void)runtime.release();  // NOLINT(bugprone-unused-return-value)
}

// As CUDA requires, no other thread uses the device meanwhile.
void Runtime::reset() {
  require_outside_callback();
  finish_device();
  auto fresh = std::make_unique<Runtime>(current().symbols->image());
  // The host code has references to __managed__ variables, which therefore have to stay where they are.
  if (current().symbols->has_managed_variables()) {
    expect(current().sticky_error == cudaSuccess, current().sticky_error);
    fresh->symbols = current().symbols;
  }
  const std::unique_ptr<Runtime> old(current_runtime.exchange(fresh.release()));
}

Runtime& Runtime::current() { return *current_runtime; }

Runtime& Runtime::usable() {
  Runtime& runtime = current();
  runtime.device().require_usable();
  return runtime;
}

Runtime::Runtime(std::shared_ptr<const ProgramImage> image)
    : context(Context::create("host", is_checked())),
      symbols(std::make_shared<Symbols>(context, std::move(image))) {
  default_stream = add_default_stream();
}

std::shared_ptr<CUstream_st> Runtime::stream(cudaStream_t handle) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  if (handle == nullptr || handle == cudaStreamLegacy) return default_stream;
  if (handle != cudaStreamPerThread) return streams.find(handle);  // NOLINT(performance-no-int-to-ptr)
  const std::scoped_lock lock(thread_streams_mutex_);
  std::shared_ptr<CUstream_st>& own = thread_streams_[std::this_thread::get_id()];
  if (own == nullptr) own = add_default_stream();
  return own;
}

std::shared_ptr<CUstream_st> Runtime::add_default_stream() {
  auto added = std::make_shared<CUstream_st>(CUstream_st{Stream::create(context, 0)});
  streams.add(added);
  return added;
}

}  // namespace cupola::cudart
