#include <algorithm>

#include "cudart/runtime.h"

namespace cupola::cudart {
namespace {

std::shared_ptr<CUevent_st> uncaptured(cudaEvent_t handle) {
  Runtime& runtime = Runtime::usable();
  auto event = runtime.events.find(handle);
  expect_no_capture(runtime, event->point, cudaErrorCapturedEvent);
  return event;
}

// A stream that waits for an event of a capture becomes part of that capture.
bool joins_capture(Runtime& runtime, GraphPoint& stream, const GraphPoint& event) {
  const std::scoped_lock lock(runtime.capture_mutex);
  if (!event.is_capturing()) return stream.is_capturing();
  if (!stream.is_capturing()) stream = {event.capture};
  expect(stream.capture == event.capture, cudaErrorStreamCaptureMerge);
  for (const size_t node : event.last_nodes) {
    if (std::ranges::find(stream.last_nodes, node) == stream.last_nodes.end())
      stream.last_nodes.push_back(node);
  }
  return true;
}

}  // namespace

void cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  Runtime& runtime = Runtime::usable();
  expect(event != nullptr && flags <= (cudaEventBlockingSync | cudaEventDisableTiming));
  auto created = std::make_shared<CUevent_st>();
  created->is_timed = (flags & cudaEventDisableTiming) == 0;
  created->event = std::make_shared<Event>(runtime.device(), created->is_timed);
  *event = runtime.events.add(std::move(created));
}
void cudaEventCreate(cudaEvent_t* event) { cudaEventCreateWithFlags(event, cudaEventDefault); }
void cudaEventDestroy(cudaEvent_t event) { Runtime::usable().events.remove(event); }

void cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  Runtime& runtime = Runtime::usable();
  const auto recorded = runtime.events.find(event);
  const auto target = runtime.stream(stream);
  {
    const std::scoped_lock lock(runtime.capture_mutex);
    recorded->point = target->point;
    if (recorded->point.is_capturing()) return;
  }
  order_with_default_stream(runtime, *target);
  recorded->event->record(*target->stream);
  recorded->is_recorded = true;
}

void cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  Runtime& runtime = Runtime::usable();
  const auto awaited = runtime.events.find(event);
  const auto target = runtime.stream(stream);
  if (!joins_capture(runtime, target->point, awaited->point)) awaited->event->hold_up(*target->stream);
}

void cudaEventQuery(cudaEvent_t event) { expect(uncaptured(event)->event->reached(), cudaErrorNotReady); }
void cudaEventSynchronize(cudaEvent_t event) { uncaptured(event)->event->synchronize(); }

void cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  const auto first = uncaptured(start);
  const auto last = uncaptured(end);
  expect(first->is_timed && last->is_timed && first->is_recorded && last->is_recorded,
         cudaErrorInvalidResourceHandle);
  expect(first->event->reached() && last->event->reached(), cudaErrorNotReady);
  given(milliseconds) = static_cast<float>(last->event->milliseconds_since(*first->event));
}

}  // namespace cupola::cudart
