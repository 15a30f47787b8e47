#pragma once

#include <cupola/buffer.h>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "backend/command.h"
#include "base/immovable.h"
#include "runtime/checking/work.h"

namespace cupola {

class Buffer;
class Kernel;
class LoadedProgram;
class Stream;
struct RecordedArrayWork;

struct HeldBuffer {
  std::shared_ptr<Buffer> buffer;
  cupola_access access;
};

// A recorded command, with all that it needs.
struct Step {
  // Nothing for a step that only holds buffers. A launch's parameters are in `params`.
  std::optional<backend::Command> command;
  std::vector<std::byte> params;
  std::vector<HeldBuffer> buffers;
  std::shared_ptr<Kernel> kernel;
  // What work of Cupola's own has instead.
  std::shared_ptr<LoadedProgram> program;
  const char* internal_name = nullptr;
  std::shared_ptr<RecordedArrayWork> array_work;
  // Lives until the last replay is done.
  std::shared_ptr<void> retained;
  uint64_t stream_id = 0;
  std::vector<size_t> after;
  checking::WorkRef work;
};

// Work that was asked for during a capture, and is not recorded yet.
class PendingSteps : Immovable {
 public:
  virtual ~PendingSteps() = default;
  virtual void record_all(Stream& stream) = 0;
  // A user's kernel is about to be recorded, and may use any pointer that one has had.
  virtual void before_kernel(Stream& stream) = 0;
};

// The steps that one or more streams record.
class Capture : Immovable {
 public:
  explicit Capture(bool is_for_jit) : is_for_jit_(is_for_jit) {}
  // If so, it becomes no Graph, and errors speak of a function.
  bool is_for_jit() const { return is_for_jit_; }

  size_t size();
  // Returns the step's index. It also comes after other streams' conflicting uses of arrays.
  size_t add(Step step);

  // Of these steps, each stream's latest, which comes after its others.
  std::vector<size_t> latest_of(std::span<const size_t> some, std::span<const size_t> more);

  // Null if there are none.
  std::shared_ptr<PendingSteps> pending();
  void set_pending(std::shared_ptr<PendingSteps> pending);
  std::vector<Step> finish();
  bool is_finished() const { return finished_; }

  // Until its graph has been replayed, the arrays that it computes have no values.
  bool was_replayed() const { return replayed_; }
  void note_replay() { replayed_ = true; }

 private:
  // One stream's latest steps on a buffer.
  struct Uses {
    std::optional<size_t> any;
    std::optional<size_t> write;
  };

  const bool is_for_jit_;
  std::mutex mutex_;
  std::vector<Step> steps_;
  std::shared_ptr<PendingSteps> pending_;
  std::map<const Buffer*, std::map<uint64_t, Uses>> array_uses_;
  std::atomic<bool> finished_ = false;
  std::atomic<bool> replayed_ = false;
};

// Where a stream or an event is in a capture: after these steps.
struct CapturePoint {
  std::shared_ptr<Capture> capture;
  std::vector<size_t> after;
};

}  // namespace cupola
