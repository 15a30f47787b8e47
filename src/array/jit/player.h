// Queues a recording's work for one call after another.
//
// A graph is faster than its launches, but has its addresses built in. So the player keeps a graph for each
// of the last few sets of addresses that have come twice, and launches the steps itself for any other. An
// area that keeps moving gets a home of its own, if copying to and from that costs little beside the launches
// it saves.
#pragma once

#include <list>

#include "array/jit/recorder.h"

namespace cupola::array {

class Player : Immovable {
 public:
  Player(Device& device, Recording recording);
  ~Player();

  // The parts of it that a call does not change.
  const Formulas& formulas() const { return recording_.formulas; }
  std::span<const HeldBuffer> fixed_buffers() const { return recording_.fixed_buffers; }

  // `values` are those of its formulas.
  JitResults play(Stream& stream, const Binding& binding, std::span<const double> values);

 private:
  using Addresses = std::vector<backend::Address>;

  struct Area {
    std::shared_ptr<Buffer> home;
    backend::Address latest = 0;
    size_t moves = 0;  // that cost a graph
  };

  struct Variant {
    Addresses addresses;
    std::unique_ptr<backend::Graph> graph;  // null until they come again
    std::vector<double> values;
  };

  struct Call;

  void allocate(Call& call);
  void find_homes(Call& call);
  size_t cost_of_home(size_t index) const;
  void order(Call& call);
  void submit_with_checks(Call& call);
  void submit(Call& call);
  void submit_steps(Call& call);
  static void fill_in(Recording::Step& step, const Call& call);
  JitResults make_results(Call& call) const;

  Device& device_;
  StreamUses uses_;

  std::mutex mutex_;
  Recording recording_;
  std::vector<size_t> varying_steps_;  // with a seed or a formula
  std::vector<const char*> last_names_;
  size_t launch_count_ = 0;
  const std::shared_ptr<RecordedFlow> checks_;
  const std::shared_ptr<std::vector<std::shared_ptr<void>>> retained_;

  std::vector<Area> areas_;
  size_t home_cost_ = 0;
  size_t home_bytes_ = 0;
  std::list<Variant> variants_;  // the latest first
};

}  // namespace cupola::array
