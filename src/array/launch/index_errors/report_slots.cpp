#include "array/launch/index_errors/report_slots.h"

namespace cupola::array {

backend::Address ReportSlots::take() {
  constexpr size_t kSlotBytes = 2 * sizeof(int64_t);
  constexpr size_t kSlabBytes = size_t{64} << 10;
  const std::scoped_lock lock(mutex_);
  collect(1);  // the latest batch is still filling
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

void ReportSlots::give_back(backend::Address slot, std::shared_ptr<LaunchEnd> written) noexcept {
  const std::scoped_lock lock(mutex_);
  quietly([&] {
    if (written != nullptr && written->serial != 0) return put_in_batch(slot, std::move(written));
    // The run of unread results is over.
    free_.push_back(slot);
    spare_end_ = nullptr;
    collect(0);
  });
}

std::shared_ptr<LaunchEnd> ReportSlots::new_end() {
  if (const std::scoped_lock lock(mutex_); spare_end_.use_count() == 1) {
    spare_end_->serial = 0;
    return std::move(spare_end_);
  }
  return std::make_shared<LaunchEnd>(LaunchEnd{device_.backend().create_event(false)});
}

void ReportSlots::record(LaunchEnd& end, Stream& stream) {
  stream.queue().record(*end.event);
  end.timeline = stream.timeline()->id();
  end.serial = ++ends_recorded_;
}

void ReportSlots::put_in_batch(backend::Address slot, std::shared_ptr<LaunchEnd> written) {
  constexpr size_t kBatchSlots = 32;
  if (in_flight_.empty() || in_flight_.back().slots.size() == kBatchSlots ||
      in_flight_.back().end->timeline != written->timeline) {
    in_flight_.push_back({{slot}, std::move(written)});
    return;
  }
  Batch& batch = in_flight_.back();
  batch.slots.push_back(slot);
  if (written->serial > batch.end->serial) std::swap(written, batch.end);
  spare_end_ = std::move(written);
}

void ReportSlots::collect(size_t latest_to_skip) {
  while (in_flight_.size() > latest_to_skip && in_flight_.front().end->event->done()) {
    const std::vector<backend::Address>& slots = in_flight_.front().slots;
    free_.insert(free_.end(), slots.begin(), slots.end());
    in_flight_.pop_front();
  }
}

}  // namespace cupola::array
