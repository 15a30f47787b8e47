#pragma once

#include <cupola/stream.h>

#include "runtime/callbacks.h"
#include "runtime/capture.h"
#include "runtime/context.h"

namespace cupola {

class Stream : Immovable, public std::enable_shared_from_this<Stream> {
 public:
  using Handle = cupola_stream;
  static constexpr HandleKind kHandleKind = HandleKind::stream;

  static std::shared_ptr<Stream> create(std::shared_ptr<Context> context, int priority);
  static std::shared_ptr<Stream> wrap(std::shared_ptr<Context> context, void* native);
  Stream(std::shared_ptr<Context> context, std::unique_ptr<backend::Queue> queue);
  ~Stream();

  const std::shared_ptr<Context>& context() const { return context_; }
  Device& device() const { return device_; }
  backend::Queue& queue() const { return queue_; }
  const std::shared_ptr<Timeline>& timeline() const { return timeline_; }
  ReleaseNotice& release_notice() { return release_notice_; }
  void* native() const;

  // Queues a command now. A kernel or a library's routine has a `name` that outlives the device, by which a
  // fault is reported, and counts as a launch.
  template <class Command>
  void submit(const Command& command, const char* name) {
    if (name != nullptr) device_.backend().faults().note_launch(name);
    queue_.submit(command);
    if (name != nullptr) context_->count_launches(1);
  }

  bool idle();
  void synchronize();
  // Later work waits for all that `other` has so far.
  void wait_for(Timeline& other);
  // From device memory whose use has been noted.
  void download(std::span<std::byte> destination, backend::Address source);
  void add_callback(cupola_stream_callback callback, void* user);

  // Fails unless the device is usable and work here really runs: no capture could record `action`.
  void require_running(std::string_view action);

  bool is_capturing() { return may_be_capturing_.load(std::memory_order_acquire) && capture_point(); }
  bool is_recording_for_jit();
  void begin_capture(bool is_for_jit = false);
  std::pair<std::shared_ptr<Capture>, std::vector<Step>> end_capture();
  void record(Step step);
  // As `record`, for the work of the buffers' own watchers.
  void append(Step step);
  std::optional<CapturePoint> capture_point();
  // Later steps come after `point`, whose capture this stream joins if it is in none.
  void join(const CapturePoint& point);

 private:
  std::shared_ptr<Capture> own_capture();
  void leave_finished_capture();

  ReleaseNotice release_notice_;  // the first member, so that it runs last
  const std::shared_ptr<Context> context_;
  Device& device_;
  backend::Queue& queue_;
  const std::shared_ptr<Timeline> timeline_;

  std::atomic<bool> may_be_capturing_ = false;
  std::mutex capture_mutex_;
  CapturePoint point_;
  bool began_capture_ = false;
};

}  // namespace cupola
