// Carries the doubts about indices from the memory that work reads to the memory that it writes. For a
// launch that happens once; for a graph, at each replay. The Engine's lock guards all this.
#pragma once

#include "array/launch/memory.h"

namespace cupola::array {

// What one step reads and writes. Whoever has one keeps its buffers alive.
struct DataFlow {
  enum class Effect : uint8_t {
    creates,     // the buffer's earlier contents belong to no array
    overwrites,  // each element of `written`
    changes,     // some of them
  };

  struct Read {
    Memory* memory;
    Region region;
  };

  // The doubts that the step gives its target. This may fail, so it comes before the launch.
  Doubts prepare(std::span<const std::shared_ptr<IndexCheck>> own_checks) const;
  void commit(const Doubts& prepared) const noexcept;

  std::vector<Read> reads;
  Memory* target = nullptr;
  Region written;
  Effect effect = Effect::creates;
};

// What a graph keeps with each step of array work, as its `Step::array_notes`.
struct RecordedFlow {
  struct Check {
    std::shared_ptr<ReportSlot> slot;
    std::shared_ptr<IndexCheck> latest;  // null before the first replay
  };

  DataFlow flow;
  std::vector<Check> checks;
};

// Before a replay is queued. `end` will follow it, and is null for replays that Cupola does not see.
void open_checks(std::span<const Step> steps, const std::shared_ptr<LaunchEnd>& end);
// After it, carries the doubts through its steps.
void follow_replay(std::span<const Step> steps);

}  // namespace cupola::array
