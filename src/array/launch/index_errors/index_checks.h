// How a kernel tells of an index that was out of range: it writes to a slot in pinned memory, which is read
// once the kernel is done and somebody wants a result that depends on it. The Engine's lock guards all this.
//
// Until then the result is tainted, and so is all that is computed from it. In `y = x[i]; z = y + 1;
// print(z)`, the first kernel taints y with its check, the second passes that on to z, and the download of z
// waits for the verdict.
#pragma once

#include "array/launch/index_errors/region.h"
#include "array/launch/index_errors/report_slots.h"

namespace cupola::array {

// Where one kernel reports the bad indices of one axis. All the replays of a graph write to the same one.
class ReportSlot : Immovable {
 public:
  ReportSlot(ReportSlots& slots, const IndexedAxis& axis, bool is_for_write);
  ~ReportSlot() { slots_.give_back(address_, std::move(latest_launch)); }

  backend::Address address() const { return address_; }
  bool is_for_write() const { return is_for_write_; }

  bool has_report() const { return words()[0] != 0; }
  Error failure() const;
  void clear() const { words()[0] = 0; }

  // Null when no launch that Cupola knows of may still write to it.
  std::shared_ptr<LaunchEnd> latest_launch;
  // Its graph's native handle was given out, so it may be written at any time.
  bool has_unseen_launches = false;
  // A replay is being queued with the lock dropped, and is not yet the latest launch.
  bool has_launch_under_way = false;

 private:
  volatile int64_t* words() const {
    return reinterpret_cast<volatile int64_t*>(backend::pointer_to(address_));
  }

  ReportSlots& slots_;
  const backend::Address address_;
  const IndexedAxis axis_;
  const bool is_for_write_;
};

// The verdict on one launch's indices, or on those of several replays that were queued together.
class IndexCheck : Immovable {
 public:
  explicit IndexCheck(std::shared_ptr<ReportSlot> slot)
      : spoils_output(!slot->is_for_write()), slot_(std::move(slot)) {}

  bool is_open() const { return slot_ != nullptr; }
  bool has_failed() const { return failure_.has_value(); }
  bool has_passed() const { return !is_open() && !has_failed(); }
  const std::optional<Error>& failure() const { return failure_; }

  // What the verdict waits for, or null.
  std::shared_ptr<LaunchEnd> awaited() const { return is_open() ? slot_->latest_launch : nullptr; }
  // Reads the slot, and gives the verdict if its launches are done. `reached` spares asking the device.
  void update(const LaunchEnd* reached = nullptr);

  // A bad index in a `take` gives a wrong value. In a `put` it only leaves an element unwritten.
  const bool spoils_output;
  bool was_reported = false;

 private:
  std::shared_ptr<ReportSlot> slot_;
  std::optional<Error> failure_;
};

// The checks that some memory's contents depend on, and that have not been seen to pass. A failure is
// reported by the next read of any part, and after that by each read of the part that it has spoiled.
class Taints {
 public:
  bool empty() const { return entries_.empty(); }
  void clear() { entries_.clear(); }

  void add(const std::shared_ptr<IndexCheck>& check, const Region& spoiled);
  // For work that reads `read` of the memory that has `source`, and writes `written` of this memory.
  void inherit(const Taints& source, const Region& read, const Region& written);

  // After `make_room_for`, `merge` cannot fail.
  void make_room_for(const Taints& others) { entries_.reserve(entries_.size() + others.entries_.size()); }
  void merge(const Taints& others) noexcept;

  void note_overwritten(const Region& region);
  void forget_reported();

  // What to wait for before `report`.
  std::vector<std::shared_ptr<LaunchEnd>> awaited() const;
  // Fails if a read of `read` must, and forgets the checks that have passed.
  void report(const Region& read, std::span<const std::shared_ptr<LaunchEnd>> reached);

 private:
  struct Entry {
    bool is_needless() const { return check->has_passed() || (check->was_reported && spoiled.empty()); }

    std::shared_ptr<IndexCheck> check;
    Region spoiled;
  };

  void shorten();

  std::vector<Entry> entries_;
};

}  // namespace cupola::array
