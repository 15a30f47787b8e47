#include "runtime/event.h"

namespace cupola {

std::shared_ptr<Event> Event::create(const Context& context, uint32_t flags) {
  if ((flags & ~uint32_t{CUPOLA_EVENT_NO_TIMING}) != 0)
    fail(CUPOLA_ERROR_INVALID_VALUE, flags, " is not a set of CUPOLA_EVENT_ flags");
  context.device().require_usable();
  return std::make_shared<Event>(context.device(), (flags & CUPOLA_EVENT_NO_TIMING) == 0);
}

void Event::record(Stream& stream) {
  stream.device().require_usable();
  stream.device().require_same(device_, "the event");
  std::optional<CapturePoint> point = stream.is_capturing() ? stream.capture_point() : std::nullopt;
  if (!point) {
    stream.queue().record(*event_);
    order_.move_to(stream.timeline()->order());
    recorded_ = true;
  }
  const std::scoped_lock lock(mutex_);
  captured_.swap(point);
}

void Event::hold_up(Stream& stream) {
  stream.device().require_usable();
  const std::optional<CapturePoint> point = capture_point();
  const bool may_cross = device_.is_gpu() && stream.device().is_gpu() && !point;
  if (!may_cross) stream.device().require_same(device_, "the event");

  if (point && !point->capture->is_finished()) return stream.join(*point);
  require_outside_capture();
  if (stream.is_capturing()) stream.require_running("a wait for an event from outside it");
  stream.queue().wait(*event_);
  stream.timeline()->order().come_after(order_);
}

bool Event::reached() {
  require_outside_capture();
  const bool done = event_->done();
  if (done) order_.note_host_waited();
  device_.reclaimer().poll();
  device_.require_usable();
  return done;
}

void Event::synchronize() {
  require_outside_capture();
  event_->synchronize();
  order_.note_host_waited();
  device_.reclaimer().poll();
  device_.require_usable();
}

double Event::milliseconds_since(Event& start) {
  device_.require_same(start.device_, "the start event", "the end event");
  for (const Event* event : {&start, this}) {
    const std::string_view which = event == &start ? "the start event" : "the end event";
    if (!event->timed_) fail(CUPOLA_ERROR_INVALID_VALUE, which, " was created with CUPOLA_EVENT_NO_TIMING");
  }
  for (Event* event : {&start, this}) {
    event->synchronize();
    if (!event->recorded_)
      fail(CUPOLA_ERROR_INVALID_STATE, event == &start ? "the start" : "the end",
           " event was never recorded");
  }
  return event_->milliseconds_since(*start.event_);
}

void* Event::native() {
  void* handle = device_.native(event_->native(), "an event");
  order_.note_shared();
  recorded_ = true;
  return handle;
}

std::optional<CapturePoint> Event::capture_point() {
  const std::scoped_lock lock(mutex_);
  return captured_;
}

void Event::require_outside_capture() {
  device_.require_usable();
  if (capture_point()) {
    fail(CUPOLA_ERROR_INVALID_STATE,
         "the event was last recorded during a capture, where it only orders the graph's steps");
  }
}

}  // namespace cupola
