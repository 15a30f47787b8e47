#include "array/launch/index_errors/index_checks.h"

#include <algorithm>

namespace cupola::array {

ReportSlot::ReportSlot(ReportSlots& slots, const IndexedAxis& axis, bool is_for_write)
    : slots_(slots), address_(slots.take()), axis_(axis), is_for_write_(is_for_write) {
  clear();
}

Error ReportSlot::failure() const {
  constexpr int64_t kUnsignedIndex = 2;  // as `wrap_index` in core.cuh flags it
  const int64_t index = words()[1];
  if (axis_.label < IndexedAxis::kUnchecked)
    return {CUPOLA_ERROR_INVALID_VALUE, describe_status(axis_.label, index)};
  return {CUPOLA_ERROR_OUT_OF_RANGE,
          concat(is_for_write_ ? "put" : "take", ": index ",
                 words()[0] == kUnsignedIndex ? concat(static_cast<uint64_t>(index)) : concat(index),
                 " is out of range for axis ", axis_.label, " of size ", axis_.size)};
}

void IndexCheck::update(const LaunchEnd* reached) {
  if (!is_open()) return;
  const LaunchEnd* latest = slot_->latest_launch.get();
  const bool is_done = latest == nullptr || latest == reached || latest->event->done();
  if (!has_failed() && slot_->has_report()) failure_ = slot_->failure();
  if (!is_done || slot_->has_launch_under_way || (slot_->has_unseen_launches && !has_failed())) return;
  slot_->clear();
  slot_->latest_launch = nullptr;
  slot_ = nullptr;
}

void Taints::add(const std::shared_ptr<IndexCheck>& check, const Region& spoiled) {
  Entry entry{check, spoiled};
  if (entry.is_needless()) return;
  if (const auto known = std::ranges::find(entries_, check, &Entry::check); known != entries_.end())
    return known->spoiled.add(spoiled);
  entries_.push_back(std::move(entry));
}

void Taints::inherit(const Taints& source, const Region& read, const Region& written) {
  for (const Entry& entry : source.entries_)
    add(entry.check, entry.spoiled.overlaps(read) ? written : Region());
}

void Taints::merge(const Taints& others) noexcept {
  constexpr size_t kShortenEvery = 16;
  const size_t before = entries_.size();
  quietly([&] {
    for (const Entry& entry : others.entries_) add(entry.check, entry.spoiled);
    if (entries_.size() / kShortenEvery > before / kShortenEvery) shorten();
  });
}

void Taints::note_overwritten(const Region& region) {
  for (Entry& entry : entries_) entry.spoiled.remove(region);
  std::erase_if(entries_, std::mem_fn(&Entry::is_needless));
}

void Taints::forget_reported() {
  std::erase_if(entries_, [](const Entry& entry) { return entry.check->was_reported; });
}

// A loop that never reads its results would otherwise gather checks without end.
void Taints::shorten() {
  constexpr size_t kMostOpen = 64;
  size_t later = entries_.size();
  for (const Entry& entry : entries_) {
    const std::shared_ptr<LaunchEnd> end = --later >= kMostOpen ? entry.check->awaited() : nullptr;
    if (end != nullptr) end->event->synchronize();
    entry.check->update(end.get());
  }
  // One failure that was reported, and one that was not, stand for the others.
  std::array<Entry*, 2> first_failures = {};
  for (Entry& entry : entries_) {
    if (!entry.check->has_failed()) continue;
    Entry*& first = first_failures.at(entry.check->was_reported ? 1 : 0);
    if (first == nullptr) first = &entry;
    if (first == &entry) continue;
    first->spoiled.add(entry.spoiled);
    entry.check = nullptr;
  }
  std::erase_if(entries_, [](const Entry& entry) { return entry.check == nullptr || entry.is_needless(); });
}

std::vector<std::shared_ptr<LaunchEnd>> Taints::awaited() const {
  std::vector<std::shared_ptr<LaunchEnd>> ends;
  for (const Entry& entry : entries_) {
    if (std::shared_ptr<LaunchEnd> end = entry.check->awaited()) ends.push_back(std::move(end));
  }
  return ends;
}

void Taints::report(const Region& read, std::span<const std::shared_ptr<LaunchEnd>> reached) {
  for (const Entry& entry : entries_) {
    const auto end = std::ranges::find(reached, entry.check->awaited());
    entry.check->update(end != reached.end() ? end->get() : nullptr);
  }
  std::optional<Error> first;
  for (const Entry& entry : entries_) {
    IndexCheck& check = *entry.check;
    if (!check.has_failed()) continue;
    if (!first && (!check.was_reported || entry.spoiled.overlaps(read))) first = check.failure();
    check.was_reported = true;
  }
  std::erase_if(entries_, std::mem_fn(&Entry::is_needless));
  if (first) fail(first->status(), first->what());
}

}  // namespace cupola::array
