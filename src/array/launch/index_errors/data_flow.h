// Carries taints from the memory that work reads to the memory that it writes. For a
// launch that happens once; for a graph, at each replay. The Engine's lock guards all this.
#pragma once

#include <map>

#include "array/launch/memory.h"

namespace cupola::array {

// What one step reads for one of its results, and where it writes that. Whoever has one keeps its buffers
// alive.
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

  // The taints that the step gives its target. This may fail, so it comes before the launch.
  Taints prepare(std::span<const std::shared_ptr<IndexCheck>> checks_of_step) const;
  void commit(const Taints& prepared) const noexcept;

  std::vector<Read> reads;
  std::vector<size_t> checks;  // which of the step's own the result depends on
  Memory* target = nullptr;
  Region written;
  Effect effect = Effect::creates;
};

// `node` and each node below it. For one that is in memory, the bytes that the work reads of it.
std::map<const Node*, Region> regions_read_by(const Node& node);

// What a graph keeps with each step of array work.
struct RecordedFlow final : RecordedArrayWork {
  explicit RecordedFlow(std::vector<DataFlow> of_results) : flows(std::move(of_results)) {}

  struct Check {
    std::shared_ptr<ReportSlot> slot;
    std::shared_ptr<IndexCheck> latest;  // null before the first replay
  };

  // For jit: a parameter that is an address at or near `anchor`, and one that is a formula's value.
  struct AddressParameter {
    size_t offset;
    backend::Address anchor;
  };
  struct RealParameter {
    size_t offset;
    uint32_t formula;
    cupola_type type;
  };

  std::vector<DataFlow> flows;
  std::vector<Check> checks;
  std::vector<AddressParameter> addresses;
  std::vector<RealParameter> reals;
};

// Before a replay is queued. No verdict on its checks is final from then until `note_queued`.
void open_checks(std::span<const Step> steps);
// `end` follows the replay, and is null for replays that Cupola does not see.
void note_queued(std::span<const Step> steps, const std::shared_ptr<LaunchEnd>& end) noexcept;
// After that, carries the taints through its steps.
void follow_replay(std::span<const Step> steps);

}  // namespace cupola::array
