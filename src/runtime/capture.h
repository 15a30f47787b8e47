#pragma once

#include <cupola/buffer.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "backend/command.h"
#include "base/immovable.h"

namespace cupola {

class Buffer;
class Kernel;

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
  std::shared_ptr<void> callback;
  std::vector<size_t> after;
};

// The steps that one or more streams record.
class Capture : Immovable {
 public:
  // Returns the step's index.
  size_t add(Step step);
  std::vector<Step> finish();
  bool is_finished() const { return finished_; }

 private:
  std::mutex mutex_;
  std::vector<Step> steps_;
  std::atomic<bool> finished_ = false;
};

// Where a stream or an event is in a capture: after these steps.
struct CapturePoint {
  std::shared_ptr<Capture> capture;
  std::vector<size_t> after;
};

}  // namespace cupola
