// How a kernel tells of an index that was out of range: it writes to a slot in pinned memory, which is read
// once the kernel is done and somebody wants a result that depends on it.
#pragma once

#include <atomic>

#include "array/graph/node.h"
#include "array/launch/report_slots.h"

namespace cupola::array {

// The check of one axis's indices, by one launch or by each replay of one.
class IndexCheck : Immovable {
 public:
  // `done` is to be recorded after the launch, and is null for one in a graph.
  IndexCheck(ReportSlots& slots, std::string_view operation, const IndexedAxis& axis,
             std::shared_ptr<LaunchEnd> done);
  ~IndexCheck() { slots_.give_back(slot_, was_awaited_ ? nullptr : done_); }

  backend::Address slot() const { return slot_; }
  bool is_replayed() const { return done_ == nullptr; }
  bool is_settled() const { return done_ != nullptr && done_->event->done(); }
  void wait() const;

  // These are for a check whose kernel is done.
  bool has_failed() const { return words()[0] != 0; }
  std::string message() const;
  void reset() const { words()[0] = 0; }

  bool was_reported = false;

 private:
  volatile int64_t* words() const { return reinterpret_cast<volatile int64_t*>(backend::pointer_to(slot_)); }

  ReportSlots& slots_;
  const backend::Address slot_;
  const std::string_view operation_;
  const IndexedAxis axis_;
  const std::shared_ptr<LaunchEnd> done_;
  mutable std::atomic<bool> was_awaited_ = false;
};

// The checks that some memory's contents depend on, and that have not been seen to pass.
class Doubts {
 public:
  bool empty() const { return entries_.empty(); }
  size_t size() const { return entries_.size(); }

  // So that adding that many cannot fail.
  void make_room(size_t count) { entries_.reserve(entries_.size() + count); }
  // A `lasting` failure spoils the contents for good. Any other is reported once.
  void add(const std::shared_ptr<IndexCheck>& check, bool lasting);
  void add(const Doubts& others, bool lasting);
  // The contents are replaced, so no failure lasts.
  void forgive();

  std::vector<std::shared_ptr<IndexCheck>> checks() const;
  // Fails if one of `finished` did, and forgets those that passed.
  void settle(const std::vector<std::shared_ptr<IndexCheck>>& finished);

 private:
  struct Entry {
    std::shared_ptr<IndexCheck> check;
    bool lasting;
  };

  void shorten();

  std::vector<Entry> entries_;
};

}  // namespace cupola::array
