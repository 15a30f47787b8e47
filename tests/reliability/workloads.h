// Short programs that between them use every feature, and release all that they make.
#pragma once

#include <atomic>

#include "reliability/script.h"

namespace cupola::test {

using Ints = std::array<int, 4>;

// What each workload starts from.
struct Bench {
  explicit Bench(Script& of_script);

  // Waits, and checks that the context's memory has all come back.
  void finish();
  cupola_slice make_buffer(HeldBuffer& buffer, const Ints& values,
                           cupola_memory_kind memory = CUPOLA_MEMORY_POOL);
  Ints read(const cupola_slice& slice);
  // Records `work`, which returns a status. A capture that fails cannot go on, so all of it is tried again.
  template <class Work>
  void capture(HeldGraph& graph, const Work& work) {
    script.must("a capture", [&] {
      if (const cupola_status begun = cupola_stream_begin_capture(stream); begun != CUPOLA_OK) return begun;
      const cupola_status recorded = work();
      const cupola_status ended = cupola_stream_end_capture(stream, graph.out());
      return recorded != CUPOLA_OK ? recorded : ended;
    });
  }

  Script& script;
  HeldContext context;
  HeldStream stream;
  HeldStream other;
  HeldEvent event;
  // Callbacks may run until the bench is finished.
  static inline std::atomic<int> calls = 0;
  int calls_expected = 0;
};

// The first status that is not CUPOLA_OK. The calls after it are not made.
template <class... Calls>
cupola_status in_turn(const Calls&... calls) {
  cupola_status status = CUPOLA_OK;
  (void)(((status = calls()) == CUPOLA_OK) && ...);
  return status;
}
#define STEP(...) [&] { return __VA_ARGS__; }

void without_a_device(Bench& bench);
void move_memory(Bench& bench);
void stage_a_transfer(Bench& bench);
void borrow_memory(Bench& bench);
void launch_kernels(Bench& bench);
void replay_graphs(Bench& bench);
void fuse_and_write_arrays(Bench& bench);
void index_and_join_arrays(Bench& bench);
void share_and_capture_arrays(Bench& bench);

}  // namespace cupola::test
