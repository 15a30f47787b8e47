#include "array/launch/index_checks.h"

#include <algorithm>

namespace cupola::array {

backend::Address ReportSlots::take() {
  constexpr size_t kSlotBytes = 2 * sizeof(int64_t);
  constexpr size_t kSlabBytes = size_t{64} << 10;
  const std::scoped_lock lock(mutex_);
  if (free_.empty() || (free_.front().second != nullptr && !free_.front().second->done())) {
    const auto slab = device_.backend().allocate(backend::PlainMemory::pinned, kSlabBytes);
    if (!slab) fail(CUPOLA_ERROR_OUT_OF_MEMORY, "out of pinned memory for checking indices");
    for (size_t offset = kSlabBytes; offset > 0; offset -= kSlotBytes)
      free_.emplace_front(*slab + offset - kSlotBytes, nullptr);
  }
  const backend::Address slot = free_.front().first;
  free_.pop_front();
  return slot;
}

void ReportSlots::give_back(backend::Address slot, std::shared_ptr<backend::Event> written) noexcept {
  const std::scoped_lock lock(mutex_);
  quietly([&] { free_.emplace_back(slot, std::move(written)); });
}

IndexCheck::IndexCheck(ReportSlots& slots, std::string_view operation, const IndexedAxis& axis,
                       std::shared_ptr<backend::Event> done)
    : slots_(slots), slot_(slots.take()), operation_(operation), axis_(axis), done_(std::move(done)) {
  reset();
}

void IndexCheck::wait() const {
  if (done_ != nullptr) done_->synchronize();
}

std::string IndexCheck::message() const {
  const int64_t index = words()[1];
  return concat(operation_, ": index ", index, " is out of range for axis ", axis_.label, " of size ",
                axis_.size);
}

void Doubts::add(const std::shared_ptr<IndexCheck>& check, bool lasting) {
  if (std::ranges::find(entries_, check, &Entry::check) != entries_.end()) return;
  entries_.push_back({check, lasting && !check->is_replayed()});
  if (entries_.size() % 16 == 0) shorten();
}

void Doubts::add(const Doubts& others, bool lasting) {
  if (&others == this) return;
  for (const Entry& entry : others.entries_) add(entry.check, lasting && entry.lasting);
}

// A loop that never reads its results would otherwise gather checks without end.
void Doubts::shorten() {
  constexpr size_t kMostUnsettled = 64;
  bool has_failure = false;
  size_t later = entries_.size();
  std::erase_if(entries_, [&](const Entry& entry) {
    if (--later >= kMostUnsettled) entry.check->wait();
    return entry.check->is_settled() && (!entry.check->has_failed() || std::exchange(has_failure, true));
  });
}

std::vector<std::shared_ptr<IndexCheck>> Doubts::checks() const {
  std::vector<std::shared_ptr<IndexCheck>> all;
  for (const Entry& entry : entries_) all.push_back(entry.check);
  return all;
}

void Doubts::settle(const std::vector<std::shared_ptr<IndexCheck>>& finished) {
  std::string message;
  for (const std::shared_ptr<IndexCheck>& check : finished) {
    const bool failed = check->has_failed();
    if (failed && message.empty()) message = check->message();
    if (check->is_replayed()) {
      if (failed) check->reset();
    } else {
      std::erase_if(entries_,
                    [&](const Entry& entry) { return entry.check == check && !(failed && entry.lasting); });
    }
  }
  if (!message.empty()) fail(CUPOLA_ERROR_OUT_OF_RANGE, message);
}

}  // namespace cupola::array
