// All that the runtime knows of arrays, which are built on top of it.
#pragma once

#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "base/handle_table.h"
#include "params/marshal.h"

namespace cupola {

class Buffer;
class Capture;
class Stream;
struct Step;

// What a graph keeps with a step that arrays have recorded.
struct RecordedArrayWork : Immovable {
  virtual ~RecordedArrayWork() = default;

  // If so, the device's watcher must make each replay.
  bool checks_indices = false;
  // Where the step's parameters have 64-bit seeds that must differ in each replay.
  std::vector<size_t> seed_offsets;
};

// Told of each use of a buffer that has arrays over it, so that pending work can run first.
class BufferWatcher : Immovable {
 public:
  struct State {
    bool is_tainted = false;  // it may depend on an index that was out of range
    bool is_shared = false;   // with another library
  };

  virtual ~BufferWatcher() = default;
  // Fails if the contents are no value, because of a bad index or a graph that has not run.
  virtual void before_use(Stream& stream, cupola_access access) = 0;
  // The use is about to join the stream's capture.
  virtual void before_recording(Stream& stream, cupola_access access) = 0;
  // The use is part of a replay of `capture`'s graph. Unlike `before_use`, it never waits for the device.
  virtual State before_replay(Stream& stream, cupola_access access, const Capture& capture) = 0;
};

// Told of what concerns all of a device's arrays.
class DeviceWatcher : Immovable {
 public:
  virtual ~DeviceWatcher() = default;
  // A user's kernel is about to be queued or recorded. It may write through any pointer that it has saved.
  virtual void before_kernel(Stream& stream) = 0;
  // For a graph that checks indices, or uses memory that has taints. `submit` queues the replay.
  virtual void replay(Stream& stream, std::span<const Step> steps, const std::function<void()>& submit) = 0;
  // The graph may be replayed by other means from now on.
  virtual void note_unseen_replays(std::span<const Step> steps) = 0;
  // Call it while handling the error with which `allocate` ran out of memory. It frees what only pending work
  // needs and calls `allocate` again, or else rethrows.
  virtual void retry_allocation(Stream& stream, const std::function<void()>& allocate) = 0;
};

// Gives a recorded launch other random numbers. Several kernels may draw from one seed, so all seeds take the
// same step.
inline void advance_seeds(std::span<std::byte> params, std::span<const size_t> seed_offsets) {
  constexpr uint64_t kStep = 0x9E3779B97F4A7C15;  // odd, so that no seed comes again
  for (const size_t offset : seed_offsets) {
    uint64_t seed = 0;
    std::memcpy(&seed, &params[offset], sizeof seed);
    seed += kStep;
    std::memcpy(&params[offset], &seed, sizeof seed);
  }
}

// An array, as a launch sees it.
class ArrayArgument : Immovable {
 public:
  using Handle = cupola_array;
  static constexpr HandleKind kHandleKind = HandleKind::array;

  struct Place {
    std::shared_ptr<Buffer> buffer;
    ResolvedArray array;
  };

  virtual ~ArrayArgument() = default;

  // Fails unless the array is contiguous. A pending one is evaluated on `stream`, and refused without one.
  virtual Place place(Stream* stream) const = 0;
};

}  // namespace cupola
