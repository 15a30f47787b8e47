// Streams, events, and the order in which queued work runs.
#include <algorithm>

#include "backend/cuda/fake/state.h"

namespace cupola::fake {
namespace {

constinit thread_local bool in_host_function = false;

const std::shared_ptr<Stream>& find_stream(StreamHandle handle) {
  if (handle != nullptr) return state().streams[handle];
  std::shared_ptr<Stream>& legacy = state().devices[current_device()].default_stream;
  if (legacy == nullptr) legacy = std::make_shared<Stream>(Stream{current_device()});
  return legacy;
}

const std::shared_ptr<Stream>& current_stream(StreamHandle handle) {
  const std::shared_ptr<Stream>& stream = find_stream(handle);
  require_current(stream->device);
  return stream;
}

Event& current_event(EventHandle handle) {
  Event& event = *state().events[handle];
  require_current(event.device);
  return event;
}

bool is_pending(const std::shared_ptr<Mark>& mark) { return mark != nullptr && !mark->reached; }

void run_until(const std::shared_ptr<Mark>& mark);

void run_next_step(Stream& stream) {
  const Stream::Step step = std::move(stream.queue.front());
  stream.queue.pop_front();
  run_until(step.after);
  if (step.task) step.task();
}

// Whatever holds there are.
void run_until(const std::shared_ptr<Mark>& mark) {
  if (!is_pending(mark)) return;
  const std::shared_ptr<Stream> stream = mark->stream.lock();
  while (!mark->reached && stream != nullptr && !stream->queue.empty()) run_next_step(*stream);
}

void run_what_is_ready() {
  auto& busy = state().busy_streams;
  const auto is_ready = [](const std::shared_ptr<Stream>& stream) {
    return stream->holds == 0 && !stream->queue.empty() && !is_pending(stream->queue.front().after);
  };
  for (auto ready = std::ranges::find_if(busy, is_ready); ready != busy.end();
       ready = std::ranges::find_if(busy, is_ready)) {
    run_next_step(**ready);
  }
  std::erase_if(busy, [](const std::shared_ptr<Stream>& stream) { return stream->queue.empty(); });
}

void add_step(const std::shared_ptr<Stream>& stream, Stream::Step step) {
  if (stream->queue.empty()) state().busy_streams.push_back(stream);
  stream->queue.push_back(std::move(step));
  run_what_is_ready();
}

std::shared_ptr<Mark> add_mark(StreamHandle handle) {
  require_not_capturing(handle);
  const std::shared_ptr<Stream>& stream = current_stream(handle);
  auto mark = std::make_shared<Mark>(Mark{stream});
  add_step(stream, {[mark] { mark->reached = true; }});
  return mark;
}

void wait_for(const std::shared_ptr<Mark>& mark) {
  run_until(mark);
  run_what_is_ready();
  trim_pools_to_their_thresholds();
}

}  // namespace

void enqueue(StreamHandle handle, Task task) {
  const std::shared_ptr<Stream>& stream = current_stream(handle);
  if (!stream->capturing) add_step(stream, {std::move(task)});
}

void finish(StreamHandle stream) { wait_for(add_mark(stream)); }

Task host_task(void (*function)(void*), void* argument) {
  return [=] {
    in_host_function = true;
    function(argument);
    in_host_function = false;
  };
}

bool is_in_host_function() { return in_host_function; }

void require_not_capturing(StreamHandle stream) {
  require(!current_stream(stream)->capturing, "the stream's owner is capturing it");
}

void api::stream_create(StreamHandle* stream, unsigned flags, int priority) {
  require(flags == kStreamNonBlocking, "the stream would wait for the legacy default stream");
  *stream = state().streams.add_reusing_a_handle({current_device(), priority});
}

void api::stream_destroy(StreamHandle stream) { require_current(state().streams.remove(stream)->device); }

void api::stream_query(StreamHandle handle) {
  require_not_capturing(handle);
  require_safe_during_capture();
  const Stream& stream = *current_stream(handle);
  if (stream.holds > 0 || !stream.queue.empty()) throw Refusal{kNotReady};
}

void api::stream_synchronize(StreamHandle stream) {
  require_safe_during_capture();
  finish(stream);
}

void api::stream_wait_event(StreamHandle stream, EventHandle event, unsigned /*flags*/) {
  require_not_capturing(stream);
  add_step(current_stream(stream), {.after = state().events[event]->mark});
}

void api::stream_get_context(StreamHandle stream, ContextHandle* context) {
  *context = primary_context(find_stream(stream)->device);
}

void api::stream_is_capturing(StreamHandle stream, int* status) {
  *status = current_stream(stream)->capturing ? 1 : 0;
}

void api::launch_host_function(StreamHandle stream, void (*function)(void*), void* argument) {
  enqueue(stream, host_task(function, argument));
}

void api::event_create(EventHandle* event, unsigned flags) {
  *event = state().events.add({current_device(), (flags & kEventDisableTiming) == 0});
}

void api::event_destroy(EventHandle event) { require_current(state().events.remove(event)->device); }

void api::event_record(EventHandle event, StreamHandle stream) {
  current_event(event).mark = add_mark(stream);
}

void api::event_query(EventHandle event) {
  require_safe_during_capture();
  if (is_pending(current_event(event).mark)) throw Refusal{kNotReady};
}

void api::event_synchronize(EventHandle event) {
  require_safe_during_capture();
  wait_for(current_event(event).mark);
}

void api::event_elapsed_time(float* milliseconds, EventHandle start, EventHandle end) {
  for (const Event* event : {&current_event(start), &current_event(end)}) {
    require(event->timed && event->mark != nullptr, "the event has no time");
    if (is_pending(event->mark)) throw Refusal{kNotReady};
  }
  *milliseconds = 0;
}

Hold hold(void* stream) {
  const auto lock = lock_state();
  const std::shared_ptr<Stream> held = state().streams[stream];
  ++held->holds;
  return {stream, [held](void*) {
            const auto later_lock = lock_state();
            --held->holds;
            run_what_is_ready();
          }};
}

void fault(int device, Result result) {
  const auto lock = lock_state();
  state().devices[device].fault = result;
  for (const std::shared_ptr<Stream>& stream : state().busy_streams) {
    if (stream->device == device) stream->queue.clear();
  }
  run_what_is_ready();
}

int priority_of(void* stream) {
  const auto lock = lock_state();
  return state().streams[stream]->priority;
}

void* create_stream(int device) {
  const auto lock = lock_state();
  return state().streams.add_reusing_a_handle({device});
}

void destroy_stream(void* stream) {
  const auto lock = lock_state();
  state().streams.remove(stream);
}

void set_capturing(void* stream, bool capturing) {
  const auto lock = lock_state();
  state().streams[stream]->capturing = capturing;
}

}  // namespace cupola::fake
