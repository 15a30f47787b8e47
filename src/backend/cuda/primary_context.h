#pragma once

#include "backend/cuda/driver.h"
#include "backend/fault_latch.h"
#include "base/immovable.h"

namespace cupola::cuda {

// A device's primary context, through which every driver call on that device goes. It is retained for the
// rest of the process: making it again takes a quarter of a second.
class PrimaryContext : Immovable {
 public:
  PrimaryContext(const Driver& driver, int device, backend::FaultLatch& faults);

  const Driver& driver() const { return driver_; }
  ContextHandle handle() const { return handle_; }
  int device() const { return device_; }
  // For after a wait. The driver knows nothing of a collective that was aborted.
  void check_faults() const { faults_.check(); }

  // Calls `entry` with this context current, and restores the caller's. Fails only if the entry is missing.
  template <class Signature, class... Args>
  Result attempt(EntryPoint<Signature> Driver::* entry, Args... args) const {
    const EntryPoint<Signature>& point = driver_.*entry;
    if (point.function == nullptr) [[unlikely]] {
      refuse_missing(point.name);
    }
    ContextHandle current = nullptr;
    if (const Result result = driver_.context_get_current.function(&current); result != kSuccess)
      return result;
    if (current == handle_) return point.function(args...);

    if (const Result result = driver_.context_push.function(handle_); result != kSuccess) return result;
    const Result result = point.function(args...);
    driver_.context_pop.function(&current);
    return result;
  }

  template <class Signature, class... Args>
  void call(EntryPoint<Signature> Driver::* entry, Args... args) const {
    check(attempt(entry, args...), (driver_.*entry).name);
  }

  // For a frequent call that takes `stream`. Drivers find the context from a stream, which spares a thread
  // that has none pushing and popping this one. That is not promised, so one refusal turns it off.
  template <class Signature, class... Args>
  Result attempt_on(StreamHandle stream, EntryPoint<Signature> Driver::* entry, Args... args) const {
    ContextHandle current = nullptr;
    if (!is_default_stream(stream) && streams_name_context_.load(std::memory_order_relaxed) &&
        driver_.context_get_current.function(&current) == kSuccess &&
        (current == nullptr || current == handle_)) [[likely]] {
      const Result result = (driver_.*entry).function(args...);
      if (result != kInvalidContext) return result;
      streams_name_context_ = false;
    }
    return attempt(entry, args...);
  }

  template <class Signature, class... Args>
  void call_on(StreamHandle stream, EntryPoint<Signature> Driver::* entry, Args... args) const {
    check(attempt_on(stream, entry, args...), (driver_.*entry).name);
  }

  // Whether the call succeeded; false if it gave `tolerated`.
  template <class Signature, class... Args>
  bool call_unless(Result tolerated, EntryPoint<Signature> Driver::* entry, Args... args) const {
    const Result result = attempt(entry, args...);
    if (result != tolerated) check(result, (driver_.*entry).name);
    return result == kSuccess;
  }

  // For a destructor: the driver may have faulted, or shut down.
  template <class Signature, class... Args>
  void dispose(EntryPoint<Signature> Driver::* entry, Args... args) const noexcept {
    const Relaxed relaxed(*this);
    if ((driver_.*entry).function != nullptr) attempt(entry, args...);
  }

  void check(Result result, const char* call_name) const {
    if (result != kSuccess) [[unlikely]] {
      raise(result, call_name);
    }
  }

  // Makes the context current, for another library's calls.
  class Current : Immovable {
   public:
    explicit Current(const PrimaryContext& context) : driver_(context.driver_) {
      context.check(driver_.context_push.function(context.handle_), driver_.context_push.name);
    }
    ~Current() {
      ContextHandle popped = nullptr;
      driver_.context_pop.function(&popped);
    }

   private:
    const Driver& driver_;
  };

  // While another library captures a stream in the driver's global mode, a call that allocates, frees or
  // polls would invalidate that capture, even though it has nothing to do with it. This exempts the thread.
  class Relaxed : Immovable {
   public:
    explicit Relaxed(const PrimaryContext& context)
        : exchange_(context.driver_.exchange_capture_mode.function),
          exchanged_(exchange_(&mode_) == kSuccess) {}
    ~Relaxed() {
      if (exchanged_) exchange_(&mode_);
    }

   private:
    int mode_ = kCaptureModeRelaxed;
    Result (*exchange_)(int*);
    bool exchanged_;
  };

 private:
  // Null, CU_STREAM_LEGACY and CU_STREAM_PER_THREAD stand for streams of the current context.
  static bool is_default_stream(StreamHandle stream) { return reinterpret_cast<uintptr_t>(stream) <= 2; }

  [[noreturn]] void raise(Result result, const char* call_name) const;
  [[noreturn]] static void refuse_missing(const char* call_name);

  const Driver& driver_;
  backend::FaultLatch& faults_;
  int device_;
  ContextHandle handle_ = nullptr;
  mutable std::atomic<bool> streams_name_context_ = true;
};

}  // namespace cupola::cuda
