// What the library exports, and what every call goes through: the record, and the failures that tests ask
// for.
#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "backend/cuda/fake/state.h"

namespace cupola::fake {
namespace {

constexpr Result kNotPermitted = 800;

struct Gate {
  std::set<std::string> hidden;
  std::optional<Failure> failure;
  std::optional<std::string> first_failed;
  bool aborts = false;
  std::string_view current_call;
  std::vector<std::string> calls;
  std::vector<std::string> misuses;
};

constinit thread_local bool inside = false;

// Holds the lock for one call.
class Call {
 public:
  Call() {
    inside = true;
    lock_ = lock_state();
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() { inside = false; }

 private:
  std::unique_lock<std::mutex> lock_;
};

Gate& gate() {
  static Gate* const instance = new Gate;
  return *instance;
}

bool needs_init(std::string_view call) {
  return call != "cuInit" && call != "cuDriverGetVersion" && !call.starts_with("cuGetError");
}

bool needs_context(std::string_view call) {
  return needs_init(call) && !call.starts_with("cuDevice") && !call.starts_with("cuThread") &&
         !call.ends_with("Current");
}

// A real driver finds the context of these from their stream. This one stands for a driver that does not.
bool may_be_tried_with_no_context(std::string_view call) {
  return call == "cuLaunchKernel" || call == "cuEventRecord" || call == "cuMemAllocFromPoolAsync" ||
         call == "cuMemFreeAsync";
}

void fail_if_asked(std::string_view call) {
  std::optional<Failure>& failure = gate().failure;
  if (!failure || (!failure->call.empty() && failure->call != call)) return;
  if (failure->skip > 0) {
    --failure->skip;
    return;
  }
  const Result result = failure->result;
  if (!gate().first_failed) gate().first_failed = call;
  if (!failure->lasting) failure.reset();
  throw Refusal{result};
}

void admit(const char* call) {
  if (gate().aborts) {
    std::fprintf(stderr, "%s was called, when no call was allowed\n", call);
    std::abort();
  }
  if (may_be_tried_with_no_context(call) && !has_context()) throw Refusal{kInvalidContext};
  gate().current_call = call;
  if (state().recording) gate().calls.emplace_back(call);
  fail_if_asked(call);
  if (needs_init(call)) require(state().initialized, "the driver is not initialized");
  if (!needs_context(call)) return;
  if (const Result fault = state().devices[current_device()].fault; fault != kSuccess) throw Refusal{fault};
}

template <class... Args>
Result dispatch(const char* call, void (*function)(Args...), Args... args) {
  if (is_in_host_function()) {  // so this thread has the lock
    note_misuse(std::string("a host function called ") + call);
    return kNotPermitted;
  }
  const Call scope;
  try {
    admit(call);
    function(args...);
    return kSuccess;
  } catch (const Refusal& refusal) {
    return refusal.result;
  }
}

void* find_entry_point(std::string_view name, int wanted_version) {
#define CUPOLA_FAKE_OFFER(member, symbol, version, params)                                        \
  if (name == #symbol && wanted_version >= version) {                                             \
    Result(*entry) params = [](auto... args) { return dispatch(#symbol, api::member, args...); }; \
    return reinterpret_cast<void*>(entry);                                                        \
  }
  CUPOLA_CUDA_ENTRY_POINTS(CUPOLA_FAKE_OFFER)
  CUPOLA_CUDA_OPTIONAL_ENTRY_POINTS(CUPOLA_FAKE_OFFER)
  CUPOLA_CUDA_CAPTURE_ENTRY_POINTS(CUPOLA_FAKE_OFFER)
#undef CUPOLA_FAKE_OFFER
  return nullptr;
}

}  // namespace

extern "C" Result cuDriverGetVersion(int* version) {
  return dispatch("cuDriverGetVersion", +[](int* out) { *out = state().version; }, version);
}

extern "C" Result cuInit(unsigned flags) { return dispatch("cuInit", api::init, flags); }

extern "C" Result cuGetProcAddress_v2(const char* name, void** address, int version, uint64_t /*flags*/,
                                      int* /*status*/) {
  const Call scope;
  if (version > state().version) return kInvalidValue;
  // Like the real one, it reports a missing entry point by a null address, and succeeds.
  *address = gate().hidden.contains(name) ? nullptr : find_entry_point(name, version);
  return kSuccess;
}

State& state() {
  static State* const instance = new State;
  return *instance;
}

void note_misuse(const std::string& what) {
  gate().misuses.push_back(what + " (at or after " + std::string(gate().current_call) + ')');
}

void require(bool condition, const char* what) {
  if (condition) return;
  note_misuse(what);
  throw Refusal{kInvalidValue};
}

std::string library_path() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&gate), &self);
  return self.dli_fname;
}

void hide(const std::string& entry_point) {
  const auto lock = lock_state();
  gate().hidden.insert(entry_point);
}

void fail(Failure failure) {
  const auto lock = lock_state();
  gate().failure = std::move(failure);
  gate().first_failed.reset();
}

std::optional<std::string> stop_failing() {
  const auto lock = lock_state();
  gate().failure.reset();
  return std::exchange(gate().first_failed, std::nullopt);
}

void abort_on_any_call() {
  const auto lock = lock_state();
  gate().aborts = true;
}

bool is_inside() { return inside; }

void set_recording(bool on) {
  const auto lock = lock_state();
  state().recording = on;
}

std::vector<std::string> take_calls() {
  const auto lock = lock_state();
  return std::exchange(gate().calls, {});
}

size_t count_calls() {
  const auto lock = lock_state();
  return gate().calls.size();
}

std::vector<std::string> take_misuses() {
  const auto lock = lock_state();
  return std::exchange(gate().misuses, {});
}

std::map<std::string, size_t> live_objects() {
  const auto lock = lock_state();
  const State& now = state();
  const auto keeps_memory = [](const auto& pool) { return pool.second->release_threshold > 0; };
  return {{"stream", now.streams.all().size()},
          {"event", now.events.all().size()},
          {"pool", static_cast<size_t>(std::ranges::count_if(now.pools.all(), keeps_memory))},
          {"allocation", now.allocations.size()},
          {"module", now.modules.all().size()},
          {"graph", now.graphs.all().size()},
          {"executable graph", now.executables.all().size()}};
}

}  // namespace cupola::fake
