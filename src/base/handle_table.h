// A handle is a slot's index, the kind of its object, and the slot's generation. Using one pins the slot with
// one atomic operation; the object goes when its handle is released and the last pin is dropped.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>

namespace cupola {

enum class HandleKind : uint8_t {
  context = 1,
  stream,
  buffer,
  module,
  kernel,
  signature,
  pack,
  event,
  graph
};

namespace handle_table {

constexpr int kIndexBits = 24;
constexpr uint64_t kIndexMask = (uint64_t{1} << kIndexBits) - 1;
constexpr uint64_t kKindMask = uint64_t{0xff} << kIndexBits;

struct Slot {
  // The live handle with its index replaced by the number of pins. The kind is zero once it is released.
  std::atomic<uint64_t> state = 0;
  std::shared_ptr<void> object;
  uint32_t epoch = 0;
  uint32_t link = 0;  // its own index while in use, else the next free slot's
};

uint64_t insert(HandleKind kind, std::shared_ptr<void> object);
Slot& pin(uint64_t handle, HandleKind kind);
void release(uint64_t handle, HandleKind kind);
void recycle(Slot& slot) noexcept;

inline void unpin(Slot& slot) noexcept {
  const uint64_t before = slot.state.fetch_sub(1, std::memory_order_acq_rel);
  if ((before & (kKindMask | kIndexMask)) == 1) recycle(slot);
}

// While this is set on a thread, the objects that it releases are destroyed by a later run_deferred.
extern constinit thread_local bool deferring;
void run_deferred() noexcept;

}  // namespace handle_table

// Keeps a handle's object alive for one call, whatever other threads release.
template <class T>
class Pinned {
 public:
  explicit Pinned(handle_table::Slot& slot) : slot_(&slot) {}
  Pinned(Pinned&& other) noexcept : slot_(std::exchange(other.slot_, nullptr)) {}
  Pinned& operator=(Pinned&& other) noexcept {
    std::swap(slot_, other.slot_);
    return *this;
  }
  ~Pinned() {
    if (slot_ != nullptr) handle_table::unpin(*slot_);
  }

  T* operator->() const { return static_cast<T*>(slot_->object.get()); }
  T& operator*() const { return *operator->(); }
  std::shared_ptr<T> share() const { return std::static_pointer_cast<T>(slot_->object); }

 private:
  handle_table::Slot* slot_;
};

// A class with a handle names its C type as `Handle` and its kind as `kHandleKind`.
template <class T>
T::Handle publish(std::shared_ptr<T> object) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a handle is never dereferenced
  return reinterpret_cast<T::Handle>(handle_table::insert(T::kHandleKind, std::move(object)));
}

template <class T>
Pinned<T> lookup(typename T::Handle handle) {
  return Pinned<T>(handle_table::pin(reinterpret_cast<uintptr_t>(handle), T::kHandleKind));
}

template <class T>
void release(typename T::Handle handle) {
  if (handle != nullptr) handle_table::release(reinterpret_cast<uintptr_t>(handle), T::kHandleKind);
}

}  // namespace cupola
