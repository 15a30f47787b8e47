#pragma once

#include "array/launch/counters.h"
#include "array/launch/deferral/inputs.h"
#include "array/launch/index_errors/index_checks.h"
#include "array/launch/plan_cache.h"
#include "array/plan/segments.h"
#include "base/callback_pause.h"

namespace cupola::array {

// The state that one device's arrays share, behind one lock.
struct Engine final : DeviceWatcher {
  explicit Engine(Device& of) : device(of), report_slots(of) {}

  class Lock : cupola::Immovable {
   public:
    explicit Lock(Device& device) : engine(device.watcher<Engine>()), lock_(engine.mutex) {}

    // Waits for the checks of the indices that `taints` has, and fails if a read of `read` must. Other
    // threads may use the engine during the wait.
    void report_bad_indices(Taints& taints, const Region& read);

    // Calls `action` with the lock dropped.
    void while_dropped(const std::function<void()>& action);
    // Compiles with the lock dropped.
    void compile(Context& context, std::span<const KernelSource> sources);

    Engine& engine;

   private:
    const CallbackPause pause_;
    std::unique_lock<std::mutex> lock_;
  };

  void before_kernel(Stream& stream) override;
  void replay(Stream& stream, std::span<const Step> steps, const std::function<void()>& submit) override;
  void note_unseen_replays(std::span<const Step> steps) override;
  void retry_allocation(Stream& stream, const std::function<void()>& allocate) override;

  // From now on, kernels and other libraries may know the buffer's address.
  void expose(const std::shared_ptr<Buffer>& buffer);
  // The buffer is exposed, and pending work may read it.
  void watch_readers_of(const std::shared_ptr<Buffer>& buffer);

  Device& device;
  std::mutex mutex;
  KernelCache kernels;  // which needs no lock
  PlanCache plans{kernels};
  Segmenter segmenter;
  ReportSlots report_slots;
  Counters counters;
  Inputs inputs;

  // The pending results that fusion scopes have let read shared memory.
  std::vector<std::weak_ptr<Node>> readers_of_shared;
  // The buffers whose pending readers must run before the next kernel of a user's.
  std::vector<std::weak_ptr<Buffer>> watched_buffers;

  // Kept for their storage.
  Expression expression;
  std::vector<std::byte> params;
};

// Fails unless a user's operation compiles for the stream's device. It takes no lock meanwhile.
void check_custom_op(Stream& stream, const ElementOp& op);

// Adds to a list of weak references, and now and then drops those that are gone.
template <class Entry, class NodeOf>
void add_pending(std::vector<Entry>& list, Entry entry, const NodeOf& node_of) {
  if (list.size() == list.capacity()) {
    std::erase_if(list, [&](const Entry& other) { return node_of(other).expired(); });
    list.reserve(2 * list.size());
  }
  list.push_back(std::move(entry));
}

}  // namespace cupola::array
