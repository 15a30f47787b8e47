#include "array/launch/index_checks.h"

#include <algorithm>

namespace cupola::array {

IndexCheck::IndexCheck(ReportSlots& slots, std::string_view operation, const IndexedAxis& axis,
                       std::shared_ptr<LaunchEnd> done)
    : slots_(slots), slot_(slots.take()), operation_(operation), axis_(axis), done_(std::move(done)) {
  reset();
}

void IndexCheck::wait() const {
  if (done_ != nullptr) done_->event->synchronize();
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
