#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace cupola {

namespace detail {
extern std::atomic<uint32_t> fork_count;
}

// Differs between a process and each of its forked descendants.
inline uint32_t process_epoch() { return detail::fork_count.load(std::memory_order_relaxed); }

// This process's one T. It is never destroyed, so it works during exit. A forked child gets a new one,
// because the parent's may have a lock held, or count on threads that the child does not have.
template <class T>
T& per_process() {
  struct Instance {
    uint32_t epoch = process_epoch();
    Instance* inherited = nullptr;  // stays reachable, for leak checkers
    T value;
  };
  static constinit std::atomic<Instance*> current = nullptr;

  Instance* seen = current.load(std::memory_order_acquire);
  if (seen != nullptr && seen->epoch == process_epoch()) [[likely]] {
    return seen->value;
  }
  auto fresh = std::make_unique<Instance>();
  fresh->inherited = seen;
  return current.compare_exchange_strong(seen, fresh.get()) ? fresh.release()->value : seen->value;
}

// As per_process, for a T that code needs where it cannot fail. It is made at load and again in a forked
// child, and takes no memory from the heap.
template <class T>
class InPlacePerProcess {
 public:
  static T& get() noexcept {
    (void)is_made_;
    return *std::launder(reinterpret_cast<T*>(storage_));
  }

 private:
  static void make() noexcept { new (storage_) T; }

  alignas(T) static inline std::byte storage_[sizeof(T)];
  static inline const bool is_made_ = (make(), pthread_atfork(nullptr, nullptr, make) == 0);
};

// Empty counts as unset.
std::optional<std::string> environment(const char* name);

// A variable that is 0 or 1.
bool environment_switch(const char* name, bool by_default);

// Runs `body` on a detached thread, which exit does not wait for and which takes none of the program's
// signals.
void start_thread(const char* name, std::function<void()> body);

}  // namespace cupola
