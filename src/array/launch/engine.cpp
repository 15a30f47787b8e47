#include "array/launch/engine.h"

#include "array/launch/deferral/memory_pressure.h"
#include "array/launch/index_errors/data_flow.h"
#include "array/launch/session.h"

namespace cupola::array {

void Engine::Lock::report_bad_indices(Taints& taints, const Region& read) {
  if (taints.empty()) return;
  const std::vector<std::shared_ptr<LaunchEnd>> ends = taints.awaited();
  if (!ends.empty()) {
    lock_.unlock();
    for (const std::shared_ptr<LaunchEnd>& end : ends) end->event->synchronize();
    lock_.lock();
  }
  taints.report(read, ends);
}

void Engine::Lock::while_dropped(const std::function<void()>& action) {
  lock_.unlock();
  try {
    action();
  } catch (...) {
    lock_.lock();
    throw;
  }
  lock_.lock();
}

void Engine::Lock::compile(Context& context, std::span<const KernelSource> sources) {
  if (!sources.empty()) while_dropped([&] { engine.kernels.add(context, sources); });
}

void Engine::expose(const std::shared_ptr<Buffer>& buffer) {
  Memory& memory = Memory::of(*buffer);
  if (!memory.is_exposed && memory.may_have_readers()) watch_readers_of(buffer);
  memory.is_exposed = true;
}

void Engine::watch_readers_of(const std::shared_ptr<Buffer>& buffer) {
  Memory& memory = Memory::of(*buffer);
  if (memory.is_watched) return;
  add_pending(watched_buffers, std::weak_ptr(buffer), std::identity());
  memory.is_watched = true;
  device.watch_kernels(true);
}

void Engine::before_kernel(Stream& stream) {
  // No array work can run there, and the kernel runs only when the stream's owner replays it.
  if (stream.queue().captured_by_owner()) return;
  with_lock(stream, [&](Session& session) {
    for (const std::weak_ptr<Buffer>& weak : std::vector(watched_buffers)) {
      if (const std::shared_ptr<Buffer> buffer = weak.lock()) session.evaluate_readers(Memory::of(*buffer));
    }
    std::erase_if(watched_buffers, [&](const std::weak_ptr<Buffer>& weak) {
      const std::shared_ptr<Buffer> buffer = weak.lock();
      if (buffer == nullptr) return true;
      // The readers from outside a capture are still pending, and wait for its replay.
      Memory& memory = Memory::of(*buffer);
      memory.is_watched = session.is_recording() && memory.may_have_readers();
      return !memory.is_watched;
    });
    device.watch_kernels(!watched_buffers.empty());
  });
}

void Engine::replay(Stream& stream, std::span<const Step> steps, const std::function<void()>& submit) {
  Lock lock(device);
  const std::shared_ptr<LaunchEnd> end = report_slots.new_end();
  const auto record_end = [&] {
    if (!quietly([&] { report_slots.record(*end, stream); })) stream.timeline()->drain();
    note_queued(steps, end);
  };
  try {
    open_checks(steps);
    lock.while_dropped(submit);  // a collective among the steps may wait for other ranks
  } catch (...) {
    record_end();  // earlier replays may still be running, and their checks now wait for it
    throw;
  }
  record_end();
  follow_replay(steps);
}

void Engine::note_unseen_replays(std::span<const Step> steps) {
  const Lock lock(device);
  open_checks(steps);
  note_queued(steps, nullptr);
  follow_replay(steps);
}

void Engine::retry_allocation(Stream& stream, const std::function<void()>& allocate) {
  bool has_restarted = false;
  with_lock(stream, [&](Session& session) {
    // What the first try evaluated may have freed enough.
    std::exchange(has_restarted, true) ? with_memory_freed_if_needed(session, allocate)
                                       : free_memory_and_retry(session, allocate);
  });
}

void check_custom_op(Stream& stream, const ElementOp& op) {
  stream.device().require_usable();
  stream.device().watcher<Engine>().kernels.check(*stream.context(), op);
}

}  // namespace cupola::array
