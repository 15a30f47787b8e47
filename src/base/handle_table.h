// A handle is a slot's index, the kind of its object, and the slot's generation. Using one pins the slot with
// one atomic operation; the object goes when its handle is released and the last pin is dropped.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>

#include "base/immovable.h"
#include "base/process.h"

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
  graph,
  array,
  custom_op,
  exported_tensor,
  binary,
  jit,
  tensor_map,
  communicator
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

constexpr size_t kMaxSlots = kIndexMask + 1;
constexpr size_t kSlotsPerPage = 4096;
// Pages are never freed, so a stale handle always leads to readable memory.
[[gnu::visibility(
    "hidden")]] inline constinit std::array<std::atomic<Slot*>, kMaxSlots / kSlotsPerPage> pages{};

uint64_t insert(HandleKind kind, std::shared_ptr<void> object);
void release(uint64_t handle, HandleKind kind);
void recycle(Slot& slot) noexcept;
[[noreturn, gnu::cold]] void refuse(uint64_t handle, HandleKind expected);
[[noreturn, gnu::cold]] void refuse_inherited(HandleKind kind);

constexpr uint64_t kind_bits(HandleKind kind) { return uint64_t{static_cast<uint8_t>(kind)} << kIndexBits; }

inline Slot* find_slot(uint64_t handle) {
  const size_t index = handle & kIndexMask;
  Slot* page = pages[index / kSlotsPerPage].load(std::memory_order_acquire);
  return page != nullptr ? page + index % kSlotsPerPage : nullptr;
}

// Applies `change` to the state of a live handle's slot.
template <class Change>
Slot& update(uint64_t handle, HandleKind kind, const Change& change) {
  Slot* slot = find_slot(handle);
  if (slot == nullptr || (handle & kKindMask) != kind_bits(kind)) refuse(handle, kind);
  uint64_t state = slot->state.load(std::memory_order_relaxed);
  do {
    if ((handle ^ state) > kIndexMask) refuse(handle, kind);
  } while (!slot->state.compare_exchange_weak(state, change(state), std::memory_order_acq_rel));
  return *slot;
}

inline void unpin(Slot& slot) noexcept {
  const uint64_t before = slot.state.fetch_sub(1, std::memory_order_acq_rel);
  if ((before & (kKindMask | kIndexMask)) == 1) [[unlikely]] {
    recycle(slot);
  }
}

inline Slot& pin(uint64_t handle, HandleKind kind) {
  Slot& slot = update(handle, kind, [](uint64_t state) { return state + 1; });
  if (slot.epoch != process_epoch()) {
    unpin(slot);
    refuse_inherited(kind);
  }
  return slot;
}

// While one lives on a thread, the objects that the thread releases are destroyed by a later run_deferred.
class Deferral : Immovable {
 public:
  Deferral();
  ~Deferral();
  // The count spares nearly every call a look at thread-local storage, which is slow in a shared library.
  static bool is_active() { return count_.load(std::memory_order_relaxed) != 0 && is_on_this_thread(); }

 private:
  [[gnu::cold]] static bool is_on_this_thread();
  [[gnu::visibility("hidden")]] static inline constinit std::atomic<size_t> count_ = 0;
  const bool is_nested_;
};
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
