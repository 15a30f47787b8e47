// Seeded random calls of the C interface, from many threads, on handles that any of them may release.
#pragma once

#include <cupola/cupola.h>

#include <array>
#include <atomic>
#include <random>
#include <string>
#include <vector>

namespace cupola::test {

// A few handles of one kind. A released one stays for a while, so that it is used when stale.
template <class Raw, cupola_status (*Release)(Raw)>
class Shelf {
 public:
  using Handle = Raw;

  // Relaxed, so that the shelf orders nothing that the library fails to.
  Raw at(uint64_t number) const { return slots_.at(number % slots_.size()).load(std::memory_order_relaxed); }
  void put(uint64_t number, Raw handle) {
    Release(slots_.at(number % slots_.size()).exchange(handle, std::memory_order_relaxed));
  }
  void clear() {
    for (size_t i = 0; i < slots_.size(); ++i) put(i, nullptr);
  }
  static cupola_status release(Raw handle) { return Release(handle); }

 private:
  std::array<std::atomic<Raw>, 5> slots_{};
};

struct World {
  // With `from_source`, kernels are compiled and really run.
  World(const char* device_name, bool from_source);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  // Fails the test for a status that no misuse explains, and for an action that never succeeds.
  void run(uint64_t seed, size_t threads, size_t calls_each);
  // Releases all that is on the shelves, and waits until it is gone.
  void clear();

  const char* const device;
  const bool has_source;
  // These two live as long as the world. Graphs are replayed on that stream alone, so that no copy races with
  // itself.
  cupola_context home = nullptr;
  cupola_stream replays = nullptr;

  Shelf<cupola_context, cupola_context_release> contexts;
  Shelf<cupola_stream, cupola_stream_release> streams;
  Shelf<cupola_event, cupola_event_release> events;
  Shelf<cupola_buffer, cupola_buffer_release> buffers;
  Shelf<cupola_module, cupola_module_release> modules;
  Shelf<cupola_kernel, cupola_kernel_release> kernels;
  Shelf<cupola_signature, cupola_signature_release> signatures;
  Shelf<cupola_pack, cupola_pack_release> packs;
  Shelf<cupola_graph, cupola_graph_release> graphs;
  Shelf<cupola_custom_op, cupola_custom_op_release> ops;
  // Results are made of inputs alone, or the kernels to compile would have no end.
  Shelf<cupola_array, cupola_array_release> inputs;
  Shelf<cupola_array, cupola_array_release> results;

  std::atomic<size_t> cells_taken = 0;
  std::atomic<int> loans = 0;  // of memory, whose release callbacks are still to run
};

// One thread's view of the world.
class Caller {
 public:
  Caller(World& shared, uint64_t seed) : world(shared), random_(seed) {}

  uint64_t below(uint64_t bound) { return random_() % bound; }

  // Now and then it is forged, or of another kind.
  template <class Shelf>
  Shelf::Handle any(const Shelf& shelf) {
    const uint64_t choice = below(200);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (choice == 0) return reinterpret_cast<Shelf::Handle>(random_());
    return choice == 1 ? reinterpret_cast<Shelf::Handle>(world.home) : shelf.at(random_());
  }

  // Calls `function` with `args` and an output, which goes on the shelf.
  template <class Shelf, class Function, class... Args>
  cupola_status make(Shelf& shelf, Function function, Args... args) {
    typename Shelf::Handle made = nullptr;
    const cupola_status status = function(args..., &made);
    if (status == CUPOLA_OK) shelf.put(random_(), made);
    return status;
  }

  cupola_stream stream() { return capturing != nullptr ? capturing : any(world.streams); }
  // Four elements of some buffer that no other call has had for a long time, so that the bytes do not race.
  cupola_slice cell(bool for_the_host = false);
  cupola_status release_anything();
  // Takes one action, and returns its place in actions().
  std::pair<size_t, cupola_status> act();

  World& world;
  cupola_stream capturing = nullptr;

 private:
  std::mt19937_64 random_;
};

constexpr size_t kCells = 8192;
constexpr size_t kBufferLength = 2 * kCells * 4;

struct Action {
  const char* name;
  size_t weight;
  cupola_status (*take)(Caller&);
};
const std::vector<Action>& actions();

}  // namespace cupola::test
