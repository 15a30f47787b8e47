#pragma once

#include <atomic>
#include <memory>

#include "backend/device.h"
#include "base/error.h"
#include "base/handle_table.h"
#include "base/weak_list.h"
#include "runtime/array_hooks.h"
#include "runtime/reclaimer.h"
#include "runtime/staging.h"

namespace cupola {

// Fails inside a stream's callback, where the driver allows no call and a wait could never end.
inline void require_outside_callback() {
  if (handle_table::Deferral::is_active()) [[unlikely]] {
    fail(CUPOLA_ERROR_INVALID_STATE, "a call that needs a device cannot be made inside a stream's callback");
  }
}

// What the contexts on one device share. It lives as long as the process. The contexts in the checking mode
// have one of their own.
class Device : Immovable {
 public:
  Device(std::unique_ptr<backend::Device> backend, bool is_checking)
      : backend_(std::move(backend)), is_checking_(is_checking), staging_(*backend_) {}

  backend::Device& backend() { return *backend_; }
  const cupola_device_info& info() const { return backend_->info(); }
  bool is_gpu() const { return info().backend == CUPOLA_BACKEND_CUDA; }
  bool is_checking() const { return is_checking_; }
  // Only the host can look inside a kernel.
  bool checks_kernels() const { return is_checking_ && !is_gpu(); }
  Reclaimer& reclaimer() { return reclaimer_; }
  Staging& staging() { return staging_; }

  // The one object in which arrays keep their state for this device. The first form makes it, and the second
  // gives null before that.
  template <class Watcher>
  Watcher& watcher() {
    if (DeviceWatcher* known = watcher()) return *static_cast<Watcher*>(known);
    auto fresh = std::make_unique<Watcher>(*this);
    DeviceWatcher* other = nullptr;
    return watcher_.compare_exchange_strong(other, fresh.get()) ? *fresh.release()
                                                                : *static_cast<Watcher*>(other);
  }
  DeviceWatcher* watcher() const { return watcher_.load(std::memory_order_acquire); }

  // Each launch of a user's kernel comes through here, so the watcher is told only when it has asked to be.
  void before_kernel(Stream& stream) {
    if (watches_kernels_.load(std::memory_order_acquire)) [[unlikely]] {
      watcher()->before_kernel(stream);
    }
  }
  void watch_kernels(bool wanted) { watches_kernels_.store(wanted, std::memory_order_release); }

  // Each call that needs the device starts here.
  void require_usable() {
    require_outside_callback();
    backend_->faults().check();
  }

  // Fails unless `what`, an object of `other`, may meet `user`, an object of this device, in one call.
  void require_same(const Device& other, std::string_view what, std::string_view user = "the stream") const {
    if (&other != this) [[unlikely]] {
      refuse_other(other, what, user);
    }
  }
  [[noreturn]] void refuse_other(const Device& other, std::string_view what, std::string_view user) const;

  // Fails on the host, which has no driver handles.
  void* native(void* handle, std::string_view what) const;

  void add_pool(const std::shared_ptr<backend::MemoryPool>& pool) { pools_.add(pool); }
  void add_stream(const std::shared_ptr<Timeline>& timeline);
  void remove_stream() { --open_streams_; }
  bool has_several_streams() const { return open_streams_.load(std::memory_order_relaxed) > 1; }

  // Waits for every stream, so that all that was released is back in its pool.
  void finish_frees();
  void trim_pools();
  // Tells the checking mode that the program itself asked for that wait.
  void note_host_waited();

 private:
  const std::unique_ptr<backend::Device> backend_;
  const bool is_checking_;
  std::atomic<bool> watches_kernels_ = false;
  Reclaimer reclaimer_;
  Staging staging_;
  WeakList<backend::MemoryPool> pools_;
  WeakList<Timeline> timelines_;
  std::atomic<size_t> open_streams_ = 0;
  std::atomic<DeviceWatcher*> watcher_ = nullptr;
};

}  // namespace cupola
