#pragma once

#include <cupola/graph.h>

#include <set>

#include "runtime/kernel.h"

namespace cupola {

class Graph : Immovable {
 public:
  using Handle = cupola_graph;
  static constexpr HandleKind kHandleKind = HandleKind::graph;

  static std::shared_ptr<Graph> end_capture(Stream& stream);
  Graph(Device& device, std::shared_ptr<Capture> capture, std::vector<Step> steps);
  ~Graph();

  cupola_graph_info info() const { return {.launch_count = launches_.size()}; }
  void* native();

  void replay(Stream& stream);
  void set_args(size_t launch_index, std::span<const cupola_arg> args);

 private:
  struct LaunchPlace {
    size_t step;
    std::optional<size_t> node;  // none for an empty grid
  };

  // What a replay touches, each once.
  struct Needs {
    std::vector<HeldBuffer> buffers;
    std::vector<Module*> modules;
    std::set<LoadedProgram*> programs;
    std::vector<const char*> last_kernel_names;
    size_t launch_count = 0;
    bool has_array_work = false;
    bool checks_indices = false;
  };

  std::shared_ptr<const Needs> gather_needs() const;

  // These run under the lock. The first gives whether the host must wait for the replay.
  bool queue_replay(Stream& stream);
  void advance_seeds();
  void submit(Stream& stream);

  Device& device_;
  const std::shared_ptr<Capture> capture_;
  std::vector<LaunchPlace> launches_;
  std::vector<LaunchPlace> seeded_launches_;
  std::shared_ptr<std::vector<std::shared_ptr<void>>> retained_;
  StreamUses uses_;

  std::mutex mutex_;
  std::vector<Step> steps_;
  std::unique_ptr<backend::Graph> graph_;
  std::shared_ptr<const Needs> needs_;  // null when it is out of date
};

}  // namespace cupola
