#include "runtime/capture.h"

#include "base/error.h"
#include "runtime/buffer.h"

namespace cupola {

size_t Capture::size() {
  const std::scoped_lock lock(mutex_);
  return steps_.size();
}

size_t Capture::add(Step step) {
  constexpr size_t kMaxSteps = size_t{1} << 20;
  const std::scoped_lock lock(mutex_);
  if (finished_) fail(CUPOLA_ERROR_INVALID_STATE, "another thread ended the capture during this call");
  if (steps_.size() == kMaxSteps)
    fail(CUPOLA_ERROR_LIMIT_EXCEEDED, "a graph holds at most ", kMaxSteps, " steps");
  const size_t index = steps_.size();
  const uint64_t stream_id = step.stream_id;
  Step& added = steps_.emplace_back(std::move(step));
  for (const auto& [buffer, access] : added.buffers) {
    if (buffer->watcher() == nullptr) continue;
    const bool writes = access == CUPOLA_ACCESS_WRITE;
    auto& streams = array_uses_[buffer.get()];
    for (const auto& [other, uses] : streams) {
      const auto conflict = writes ? uses.any : uses.write;
      if (other != stream_id && conflict) added.after.push_back(*conflict);
    }
    streams[stream_id].any = index;
    if (writes) streams[stream_id].write = index;
  }
  return index;
}

std::vector<size_t> Capture::latest_of(std::span<const size_t> some, std::span<const size_t> more) {
  const std::scoped_lock lock(mutex_);
  if (finished_) return {};
  std::map<uint64_t, size_t> by_stream;
  for (const std::span<const size_t> indices : {some, more}) {
    for (const size_t index : indices) {
      size_t& latest = by_stream[steps_[index].stream_id];
      latest = std::max(latest, index);
    }
  }
  std::vector<size_t> latest;
  latest.reserve(by_stream.size());
  for (const auto& [stream_id, index] : by_stream) latest.push_back(index);
  return latest;
}

std::shared_ptr<PendingSteps> Capture::pending() {
  const std::scoped_lock lock(mutex_);
  return pending_;
}

void Capture::set_pending(std::shared_ptr<PendingSteps> pending) {
  const std::scoped_lock lock(mutex_);
  if (!finished_) pending_.swap(pending);
}

std::vector<Step> Capture::finish() {
  std::shared_ptr<PendingSteps> dropped;  // after the lock
  const std::scoped_lock lock(mutex_);
  dropped.swap(pending_);
  finished_ = true;
  return std::move(steps_);
}

}  // namespace cupola
