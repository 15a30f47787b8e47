// Runs calls that must all succeed, though one failure is injected somewhere. A call that the failure refuses
// is made again, so the results at the end show whether it left its objects as they were. Nothing here
// allocates.
#pragma once

#include <cupola/cupola.h>

#include <array>
#include <cstdio>
#include <cstdlib>

namespace cupola::test {

// Thrown when the failure strikes a kernel on the host, which faults the device. Releases must still succeed.
struct DeviceLost {};

class Script {
 public:
  // `may_be_injected` says whether the injected failure has happened, and could give that status.
  Script(const char* device_name, bool (*may_be_injected)(cupola_status))
      : device(device_name), may_be_injected_(may_be_injected) {}

  template <class Call>
  void must(const char* text, const Call& call) {
    cupola_status status = call();
    if (status != CUPOLA_OK && status != CUPOLA_ERROR_DEVICE_FAULT && !has_retried_ &&
        may_be_injected_(status)) {
      has_retried_ = true;
      refused_ = text;
      status = call();
    }
    if (status == CUPOLA_ERROR_DEVICE_FAULT && may_be_injected_(status)) throw DeviceLost{};
    if (status != CUPOLA_OK) stop(text, cupola_last_error());
  }

  void expect(const char* text, bool holds) const {
    if (!holds) stop(text, "it does not hold");
  }

  [[noreturn]] void stop(const char* text, const char* why) const {
    std::fprintf(stderr, "%s: %s\n  the call that the failure refused: %s\n", text, why, refused_);
    std::_Exit(EXIT_FAILURE);
  }

  // The fake driver's kernels do not.
  bool computes() const { return device[0] == 'h'; }

  const char* const device;

 private:
  bool (*may_be_injected_)(cupola_status);
  bool has_retried_ = false;
  const char* refused_ = "none";
};

// A handle whose release must succeed, whatever fails inside it.
template <class Raw, cupola_status (*Release)(Raw)>
class Held {
 public:
  Held() = default;
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  ~Held() { reset(); }

  operator Raw() const { return raw_; }
  Raw* out() {
    reset();
    return &raw_;
  }
  void reset() {
    if (Release(raw_) != CUPOLA_OK) Script("", nullptr).stop("a release", cupola_last_error());
    raw_ = nullptr;
  }

 private:
  Raw raw_ = nullptr;
};

using HeldArray = Held<cupola_array, cupola_array_release>;
using HeldBuffer = Held<cupola_buffer, cupola_buffer_release>;
using HeldContext = Held<cupola_context, cupola_context_release>;
using HeldEvent = Held<cupola_event, cupola_event_release>;
using HeldGraph = Held<cupola_graph, cupola_graph_release>;
using HeldKernel = Held<cupola_kernel, cupola_kernel_release>;
using HeldModule = Held<cupola_module, cupola_module_release>;
using HeldStream = Held<cupola_stream, cupola_stream_release>;

}  // namespace cupola::test

#define MUST(...) script.must(#__VA_ARGS__, [&] { return __VA_ARGS__; })
#define HOLDS(...) script.expect(#__VA_ARGS__, __VA_ARGS__)
// For a result that needs kernels to have run.
#define COMPUTED(...) script.expect(#__VA_ARGS__, (__VA_ARGS__) || !script.computes())
