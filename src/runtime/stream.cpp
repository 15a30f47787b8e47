#include "runtime/stream.h"

#include "runtime/buffer.h"

namespace cupola {

std::shared_ptr<Stream> Stream::create(std::shared_ptr<Context> context, int priority) {
  context->device().require_usable();
  auto queue = context->device().backend().create_queue(priority);
  return std::make_shared<Stream>(std::move(context), std::move(queue));
}

std::shared_ptr<Stream> Stream::wrap(std::shared_ptr<Context> context, void* native) {
  context->device().require_usable();
  auto queue = context->device().backend().wrap_queue(native);
  auto stream = std::make_shared<Stream>(std::move(context), std::move(queue));
  stream->timeline_->order().note_shared();
  return stream;
}

Stream::Stream(std::shared_ptr<Context> context, std::unique_ptr<backend::Queue> queue)
    : context_(std::move(context)),
      device_(context_->device()),
      queue_(*queue),
      timeline_(std::make_shared<Timeline>(device_.backend(), context_->allocator().pool(), std::move(queue),
                                           device_.is_checking())) {
  device_.add_stream(timeline_);
}

Stream::~Stream() {
  if (began_capture_) point_.capture->finish();
  timeline_->close();
  device_.remove_stream();
  device_.reclaimer().poll();
}

void* Stream::native() const {
  void* handle = device_.native(queue_.native(), "a stream");
  timeline_->order().note_shared();
  return handle;
}

bool Stream::idle() {
  require_running("a query");
  const bool is_idle = queue_.idle();
  if (is_idle) timeline_->order().note_host_waited();
  device_.reclaimer().poll();
  device_.require_usable();
  return is_idle;
}

void Stream::synchronize() {
  require_running("a wait for the stream");
  timeline_->give_back_large_block();
  queue_.synchronize();
  timeline_->order().note_host_waited();
  device_.reclaimer().poll();
}

void Stream::wait_for(Timeline& other) {
  other.hold_up(queue_);
  timeline_->order().come_after(other.order());
}

void Stream::download(std::span<std::byte> destination, backend::Address source) {
  if (!destination.empty()) {
    device_.staging().download(queue_, destination, source);
    timeline_->order().note_host_waited();
  }
  device_.reclaimer().poll();
}

void Stream::add_callback(cupola_stream_callback callback, void* user) {
  if (callback == nullptr) fail(CUPOLA_ERROR_INVALID_VALUE, "callback is a null pointer");
  device_.require_usable();
  const auto closure = std::make_shared<StreamCallback>(callback, user);
  if (is_capturing()) return record({.command = closure->command(), .retained = closure});
  require_running("a callback");
  queue_.submit(closure->command());
  timeline_->order().note_host_waited();  // the callback may be how the host waits
  device_.reclaimer().retire({&timeline_, 1}, closure);
}

void Stream::require_running(std::string_view action) {
  device_.require_usable();
  if (is_capturing()) {
    fail(CUPOLA_ERROR_INVALID_STATE,
         is_recording_for_jit()
             ? "a function under jit has no values while it is recorded, and so cannot have "
             : "the stream is capturing a graph, which cannot record ",
         action);
  }
  if (queue_.captured_by_owner()) {
    fail(CUPOLA_ERROR_INVALID_STATE, "the wrapped stream's owner is capturing it, which cannot record ",
         action);
  }
}

bool Stream::is_recording_for_jit() {
  const std::scoped_lock lock(capture_mutex_);
  return point_.capture != nullptr && point_.capture->is_for_jit() && !point_.capture->is_finished();
}

void Stream::begin_capture(bool is_for_jit) {
  require_running("another capture");
  const std::scoped_lock lock(capture_mutex_);
  if (point_.capture != nullptr) fail(CUPOLA_ERROR_INVALID_STATE, "the stream is already capturing");
  point_ = {std::make_shared<Capture>(is_for_jit)};
  began_capture_ = true;
  may_be_capturing_ = true;
}

std::pair<std::shared_ptr<Capture>, std::vector<Step>> Stream::end_capture() {
  require_outside_callback();
  const std::shared_ptr<Capture> capture = own_capture();
  try {
    if (const auto pending = capture->pending()) pending->record_all(*this);
  } catch (...) {
    capture->finish();
    throw;
  }
  return {capture, capture->finish()};
}

std::shared_ptr<Capture> Stream::own_capture() {
  const std::scoped_lock lock(capture_mutex_);
  leave_finished_capture();
  if (point_.capture == nullptr) fail(CUPOLA_ERROR_INVALID_STATE, "the stream is not capturing");
  if (!began_capture_)
    fail(CUPOLA_ERROR_INVALID_STATE, "a capture must be ended on the stream that began it");
  began_capture_ = false;
  return point_.capture;
}

void Stream::record(Step step) {
  for (const auto& [buffer, access] : step.buffers) {
    if (BufferWatcher* arrays = buffer->watcher()) arrays->before_recording(*this, access);
  }
  append(std::move(step));
}

void Stream::append(Step step) {
  const std::scoped_lock lock(capture_mutex_);
  if (point_.capture == nullptr)
    fail(CUPOLA_ERROR_INVALID_STATE, "another thread ended the capture during this call");
  step.stream_id = timeline_->id();
  step.after = point_.after;
  point_.after.reserve(1);
  point_.after.assign(1, point_.capture->add(std::move(step)));
}

std::optional<CapturePoint> Stream::capture_point() {
  const std::scoped_lock lock(capture_mutex_);
  leave_finished_capture();
  return point_.capture != nullptr ? std::optional(point_) : std::nullopt;
}

void Stream::join(const CapturePoint& point) {
  const std::scoped_lock lock(capture_mutex_);
  leave_finished_capture();
  if (point_.capture != nullptr && point_.capture != point.capture) {
    fail(CUPOLA_ERROR_INVALID_STATE, "the stream and the event are in two different captures");
  }
  std::vector<size_t> after = point.capture->latest_of(point_.after, point.after);
  point_ = {point.capture, std::move(after)};
  may_be_capturing_ = true;
}

void Stream::leave_finished_capture() {
  if (point_.capture == nullptr || !point_.capture->is_finished()) return;
  point_ = {};
  may_be_capturing_ = false;
}

}  // namespace cupola
