#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <set>
#include <string>

namespace cupola::backend {

enum class FaultKind : uint8_t { other, bad_address, misaligned_address, assertion };

// Remembers a device's first fault, and the launches that may have caused it.
class FaultLatch {
 public:
  explicit FaultLatch(std::string device_id) : device_id_(std::move(device_id)) {}

  bool tripped() const { return tripped_.load(std::memory_order_acquire); }
  void check() const {
    if (tripped()) [[unlikely]] {
      raise();
    }
  }

  // Only the first cause is kept.
  void trip(std::string_view cause, FaultKind kind = FaultKind::other) noexcept;
  FaultKind kind() const { return tripped() ? kind_ : FaultKind::other; }
  [[noreturn]] void raise() const;

  // A copy of `kernel_name` that lives as long as the latch.
  const char* intern(const std::string& kernel_name);

  // Two threads may overwrite each other's entry: the list is a hint, and is not worth a locked instruction.
  void note_launch(const char* interned_name) {
    const size_t count = launches_.load(std::memory_order_relaxed);
    launches_.store(count + 1, std::memory_order_relaxed);
    recent_[count % recent_.size()].store(interned_name, std::memory_order_release);
  }

 private:
  std::string recent_launches() const;

  std::atomic<bool> tripped_ = false;
  std::atomic<size_t> launches_ = 0;
  std::array<std::atomic<const char*>, 8> recent_{};

  const std::string device_id_;
  std::mutex mutex_;
  // These are constant once it has tripped.
  std::string message_;
  FaultKind kind_ = FaultKind::other;
  std::set<std::string> names_;
};

}  // namespace cupola::backend
