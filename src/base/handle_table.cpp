#include "base/handle_table.h"

#include <array>
#include <mutex>

#include "base/error.h"
#include "base/process.h"

namespace cupola::handle_table {
namespace {

constexpr int kGenerationShift = 32;
constexpr uint64_t kLastGeneration = UINT32_MAX;
constexpr uint32_t kNoSlot = UINT32_MAX;

constexpr auto kKindNames = std::to_array<std::string_view>(
    {"", "context", "stream", "buffer", "module", "kernel", "signature", "pack", "event", "graph", "array",
     "custom operation", "exported tensor", "binary", "jit", "tensor map", "communicator"});

constinit thread_local bool deferring = false;
constinit size_t slots_made = 0;  // under FreeList::mutex

struct FreeList {
  std::mutex mutex;
  uint32_t first = kNoSlot;
  std::atomic<uint32_t> first_deferred = kNoSlot;
};

Slot& take_slot() {
  auto& free = InPlacePerProcess<FreeList>::get();
  const std::scoped_lock lock(free.mutex);
  if (free.first != kNoSlot) {
    Slot& slot = *find_slot(free.first);
    std::swap(free.first, slot.link);
    return slot;
  }
  if (slots_made == kMaxSlots) fail(CUPOLA_ERROR_LIMIT_EXCEEDED, "all ", kMaxSlots, " handles are in use");
  auto& page = pages[slots_made / kSlotsPerPage];
  if (page.load() == nullptr) page.store(new Slot[kSlotsPerPage]);
  Slot& slot = *find_slot(slots_made);
  slot.link = static_cast<uint32_t>(slots_made++);
  return slot;
}

std::string_view name_of(HandleKind kind) { return kKindNames.at(static_cast<size_t>(kind)); }

}  // namespace

void refuse(uint64_t handle, HandleKind expected) {
  const std::string_view name = name_of(expected);
  if (handle == 0) fail(CUPOLA_ERROR_INVALID_HANDLE, "the ", name, " handle is null");

  const Slot* slot = find_slot(handle);
  const uint64_t kind = (handle & kKindMask) >> kIndexBits;
  const uint64_t generation = handle >> kGenerationShift;
  const bool was_issued = slot != nullptr && kind != 0 && kind < kKindNames.size() && generation != 0 &&
                          generation <= slot->state.load() >> kGenerationShift;
  if (!was_issued) fail(CUPOLA_ERROR_INVALID_HANDLE, "the ", name, " handle is not one that Cupola gave out");
  if (kKindNames.at(kind) != name) {
    fail(CUPOLA_ERROR_INVALID_HANDLE, "the ", name, " handle is of the wrong kind: ", kKindNames.at(kind));
  }
  fail(CUPOLA_ERROR_INVALID_HANDLE, "the ", name, " was released");
}

uint64_t insert(HandleKind kind, std::shared_ptr<void> object) {
  Slot& slot = take_slot();
  slot.object = std::move(object);
  slot.epoch = process_epoch();
  const uint64_t generation = (slot.state.load(std::memory_order_relaxed) >> kGenerationShift) + 1;
  const uint64_t state = generation << kGenerationShift | kind_bits(kind);
  const uint64_t handle = state | slot.link;
  slot.state.store(state, std::memory_order_release);
  return handle;
}

void refuse_inherited(HandleKind kind) {
  fail(CUPOLA_ERROR_FORKED, "the ", name_of(kind),
       " was inherited through fork(), and only the parent process can use it; create a new one");
}

void release(uint64_t handle, HandleKind kind) {
  bool pinned = false;
  Slot& slot = update(handle, kind, [&](uint64_t state) {
    pinned = (state & kIndexMask) != 0;
    return state & ~kKindMask;
  });
  if (!pinned) recycle(slot);
}

void recycle(Slot& slot) noexcept {
  // An inherited object's threads, locks and driver state are the parent's: leave all of it alone.
  if (slot.epoch != process_epoch()) return;

  std::shared_ptr<void> object;  // destroyed after the lock is dropped
  auto& free = InPlacePerProcess<FreeList>::get();
  const std::scoped_lock lock(free.mutex);
  if (deferring) {
    slot.link = free.first_deferred.exchange(slot.link);
    return;
  }
  object = std::move(slot.object);
  const bool worn_out = slot.state.load(std::memory_order_relaxed) >> kGenerationShift == kLastGeneration;
  if (!worn_out) std::swap(free.first, slot.link);
}

Deferral::Deferral() : is_nested_(std::exchange(deferring, true)) { ++count_; }

Deferral::~Deferral() {
  deferring = is_nested_;
  --count_;
}

bool Deferral::is_on_this_thread() { return deferring; }

void run_deferred() noexcept {
  auto& free = InPlacePerProcess<FreeList>::get();
  if (free.first_deferred.load(std::memory_order_relaxed) == kNoSlot || deferring) return;
  for (uint32_t index = free.first_deferred.exchange(kNoSlot); index != kNoSlot;) {
    Slot& slot = *find_slot(index);
    {
      const std::scoped_lock lock(free.mutex);
      std::swap(index, slot.link);
    }
    recycle(slot);
  }
}

}  // namespace cupola::handle_table
