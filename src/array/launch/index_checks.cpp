#include "array/launch/index_checks.h"

#include <algorithm>

namespace cupola::array {

backend::Address ReportSlots::take() {
  constexpr size_t kSlotBytes = 2 * sizeof(int64_t);
  constexpr size_t kSlabBytes = size_t{64} << 10;
  const std::scoped_lock lock(mutex_);
  // A query slows a small gather down, so the latest, which is seldom done, is not asked.
  collect(1);
  if (free_.empty()) {
    free_.reserve(kSlabBytes / kSlotBytes);
    const auto slab = device_.backend().allocate(backend::PlainMemory::pinned, kSlabBytes);
    if (!slab) fail(CUPOLA_ERROR_OUT_OF_MEMORY, "out of pinned memory for checking indices");
    for (size_t offset = 0; offset < kSlabBytes; offset += kSlotBytes) free_.push_back(*slab + offset);
  }
  const backend::Address slot = free_.back();
  free_.pop_back();
  return slot;
}

void ReportSlots::give_back(backend::Address slot, std::shared_ptr<backend::Event> written) noexcept {
  const std::scoped_lock lock(mutex_);
  quietly([&] {
    if (written != nullptr) {
      in_flight_.emplace_back(slot, std::move(written));
      return;
    }
    free_.push_back(slot);
    collect(0);
  });
}

void ReportSlots::collect(size_t latest_to_skip) {
  for (; in_flight_.size() > latest_to_skip && in_flight_.front().second->done(); in_flight_.pop_front())
    free_.push_back(in_flight_.front().first);
}

IndexCheck::IndexCheck(ReportSlots& slots, std::string_view operation, const IndexedAxis& axis,
                       std::shared_ptr<backend::Event> done)
    : slots_(slots), slot_(slots.take()), operation_(operation), axis_(axis), done_(std::move(done)) {
  reset();
}

void IndexCheck::wait() const {
  if (done_ != nullptr) done_->synchronize();
  was_awaited_ = true;
}

std::string IndexCheck::message() const {
  const int64_t index = words()[1];
  return concat(operation_, ": index ", index, " is out of range for axis ", axis_.label, " of size ",
                axis_.size);
}

void Doubts::add(const std::shared_ptr<IndexCheck>& check, bool lasting) {
  lasting = lasting && !check->is_replayed();
  if (const auto known = std::ranges::find(entries_, check, &Entry::check); known != entries_.end()) {
    known->lasting |= lasting;
    return;
  }
  entries_.push_back({check, lasting});
  if (entries_.size() % 16 == 0) quietly([&] { shorten(); });
}

void Doubts::add(const Doubts& others, bool lasting) {
  if (&others == this) return;
  for (const Entry& entry : others.entries_) add(entry.check, lasting && entry.lasting);
}

void Doubts::forgive() {
  for (Entry& entry : entries_) entry.lasting = false;
}

// A loop that never reads its results would otherwise gather checks without end.
void Doubts::shorten() {
  constexpr size_t kMostUnsettled = 64;
  bool has_failure = false;
  size_t later = entries_.size();
  const auto is_needless = [&](const Entry& entry) {
    if (--later >= kMostUnsettled) entry.check->wait();
    if (entry.check->was_reported && !entry.lasting) return true;
    return entry.check->is_settled() && (!entry.check->has_failed() || std::exchange(has_failure, true));
  };
  // By swaps, which leave each entry whole if the driver fails midway.
  auto kept = entries_.begin();
  for (Entry& entry : entries_) {
    if (!is_needless(entry)) std::swap(*kept++, entry);
  }
  entries_.erase(kept, entries_.end());
}

std::vector<std::shared_ptr<IndexCheck>> Doubts::checks() const {
  std::vector<std::shared_ptr<IndexCheck>> all;
  for (const Entry& entry : entries_) all.push_back(entry.check);
  return all;
}

void Doubts::settle(const std::vector<std::shared_ptr<IndexCheck>>& finished) {
  std::string message;
  std::erase_if(entries_, [&](const Entry& entry) {
    IndexCheck& check = *entry.check;
    if (std::ranges::find(finished, entry.check) == finished.end()) return false;
    if (!check.has_failed()) return !check.is_replayed();
    if (message.empty() && (entry.lasting || !check.was_reported)) message = check.message();
    if (check.is_replayed()) {
      check.reset();
      return false;
    }
    check.was_reported = true;
    return !entry.lasting;
  });
  if (!message.empty()) fail(CUPOLA_ERROR_OUT_OF_RANGE, message);
}

}  // namespace cupola::array
