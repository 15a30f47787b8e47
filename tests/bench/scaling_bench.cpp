// The cost of each item of some work, at its usual size and at ten times that. Work that scales has a ratio
// near 1, and work that is quadratic has one near 10. An argument picks the cases whose names contain it.
#include <sys/resource.h>

#include <cstdlib>
#include <cupola/cupola.hpp>
#include <future>

#include "bench/measure.h"

namespace cupola::bench {
namespace {

const char* wanted = "";

// Of this process and its compilers, so that a busy machine changes little.
double processor_seconds() {
  double seconds = 0;
  for (const int who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    for (const timeval& time : {usage.ru_utime, usage.ru_stime})
      seconds += static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  }
  return seconds;
}

// Made anew for each sample, so that none meets the memory that another left in the pool.
struct Rig {
  Context context;
  Stream stream{context};
  Kernel add =
      Module::compile(context, "__global__ void add(int* sum, int n) { atomicAdd(sum, n); }").kernel("add");
  Buffer<int> counter = to_buffer(stream, std::vector{0});

  void count_on(const Stream& queue, int amount = 1) { launch(add, {queue, 1, 1}, counter, amount); }
  void expect_count(int count) const { expect(download(stream, counter)[0] == count, "the count"); }
  Array one() const { return to_array(stream, std::vector{1}); }
};

// Text that no cache has seen.
std::string fresh_comment() { return "// " + std::to_string(now()) + '\n'; }

void live_buffers(Rig& rig, int count) {
  std::vector<Buffer<int>> buffers;
  buffers.reserve(static_cast<size_t>(count));
  const size_t before = rig.context.stats().bytes_in_use;
  for (int i = 0; i < count; ++i) buffers.emplace_back(rig.stream, 4);
  expect(rig.context.stats().bytes_in_use >= before + 16 * buffers.size(), "the bytes in use");
  buffers.clear();
  rig.stream.synchronize();
  expect(rig.context.stats().bytes_in_use == before, "the bytes in use afterwards");
}

void chunks(Rig& rig, int count) {
  Buffer<int> buffer(rig.stream, 3 * static_cast<size_t>(count));
  uint64_t end = 0;
  for (const Slice<int> chunk : buffer.chunks(3)) {
    if (chunk.get().byte_offset != end * sizeof(int)) break;
    end += chunk.size();
  }
  expect(end == buffer.size(), "the chunks cover the buffer");
}

void kernels_in_a_module(Rig& rig, int count) {
  std::string source = fresh_comment();
  for (int i = 0; i < count; ++i) {
    source += "__global__ void k" + std::to_string(i) + "(int* sum) { *sum += " + std::to_string(i) + "; }\n";
  }
  const Module module = Module::compile(rig.context, source);
  for (const std::string& name : module.kernel_names())
    launch(module.kernel(name), {rig.stream, 1, 1}, rig.counter);
  rig.expect_count(count * (count - 1) / 2);
}

void live_modules(Rig& rig, int count) {
  std::vector<Module> modules;
  for (int i = 0; i < count; ++i) {
    modules.push_back(Module::compile(rig.context, "__global__ void k(int* sum) { ++*sum; }"));
    launch(modules.back().kernel("k"), {rig.stream, 1, 1}, rig.counter);
  }
  rig.expect_count(count);
}

void queued_launches(Rig& rig, int count) {
  for (int i = 0; i < count; ++i) rig.count_on(rig.stream);
  rig.expect_count(count);
}

void live_events(Rig& rig, int count) {
  std::vector<Event> events;
  for (int i = 0; i < count; ++i) rig.stream.record(events.emplace_back(rig.context));
  rig.stream.synchronize();
  expect(std::ranges::all_of(events, &Event::query), "each event is reached");
}

void streams_on_one_buffer(Rig& rig, int count) {
  constexpr int kRounds = 20;
  rig.stream.synchronize();
  std::vector<Stream> streams;
  for (int i = 0; i < count; ++i) streams.emplace_back(rig.context);
  for (int round = 0; round < kRounds; ++round) {
    for (const Stream& stream : streams) rig.count_on(stream);
  }
  for (const Stream& stream : streams) stream.synchronize();
  rig.expect_count(kRounds * count);
}

// Each stream is held up, so every release waits on it.
void busy_streams_with_releases(Rig& rig, int count) {
  constexpr int kRounds = 20;
  std::vector<Stream> streams;
  for (int i = 0; i < count; ++i) streams.emplace_back(rig.context);
  const Stream other(rig.context);
  const Event opened(rig.context);
  std::promise<void> opener;
  auto gate = [future = opener.get_future()] { future.wait_for(std::chrono::seconds(20)); };
  const size_t before = rig.context.stats().bytes_in_use;

  rig.stream.add_callback(gate);
  rig.stream.record(opened);
  for (const Stream& stream : streams) stream.wait(opened);
  for (int round = 0; round < kRounds; ++round) {
    for (const Stream& stream : streams) fill(stream, Buffer<int>(other, 1), 0);
  }
  opener.set_value();
  for (const Stream& stream : streams) stream.synchronize();
  expect(rig.context.stats().bytes_in_use == before, "each buffer is freed");
}

void graph_steps(Rig& rig, int count) {
  Graph graph = Graph::capture(rig.stream, [&] {
    for (int i = 0; i < count; ++i) rig.count_on(rig.stream);
  });
  for (size_t i = 0; i < graph.launch_count(); ++i) graph.set_args(i, rig.counter, 2);
  graph.replay(rig.stream);
  rig.expect_count(2 * count);
}

void graph_branches(Rig& rig, int count) {
  const Stream side(rig.context);
  const Event event(rig.context);
  const Graph graph = Graph::capture(rig.stream, [&] {
    for (int i = 0; i < count; ++i) {
      rig.stream.record(event);
      side.wait(event);
      rig.count_on(side);
      side.record(event);
      rig.stream.wait(event);
    }
  });
  graph.replay(rig.stream);
  rig.expect_count(count);
}

void array_chain(Rig& rig, int count) {
  Array x = rig.one();
  for (int i = 0; i < count; ++i) x = x + 1;
  expect(x.item<int>() == count + 1, "the end of the chain");
}

// The write has to evaluate them all.
void array_readers(Rig& rig, int count) {
  const Array x = rig.one();
  std::vector<Array> readers;
  for (int i = 0; i < count; ++i) readers.push_back(x + i);
  x.assign(0);
  expect(readers.back().item<int>() == count, "the last reader");
}

void live_arrays(Rig& rig, int count) {
  std::vector<Array> arrays;
  for (int i = 0; i < count; ++i) arrays.push_back(rig.one() + i);
  expect(arrays.back().item<int>() == count, "the last array");
}

void arrays_over_one_buffer(Rig& rig, int count) {
  Buffer<int> buffer = to_buffer(rig.stream, std::vector(static_cast<size_t>(count), 1));
  std::vector<Array> arrays;
  for (const Slice<int> chunk : buffer.chunks(1)) arrays.push_back(Array::from_slice(rig.stream, chunk, 1));
  for (const Array& array : arrays) array += 1;
  expect(download(rig.stream, buffer) == std::vector(buffer.size(), 2), "each element");
}

void array_writes(Rig& rig, int count) {
  const Array x = zeros(rig.stream, CUPOLA_I32, count).eval();
  for (int i = 0; i < count; ++i) x[i].assign(2);
  expect(sum(x).item<int64_t>() == int64_t{2} * count, "the sum of the writes");
}

void concatenation(Rig& rig, int count) {
  std::vector<Array> parts;
  for (int i = 0; i < count; ++i) parts.push_back(rig.one());
  expect(sum(concat(parts)).item<int64_t>() == count, "the sum of the parts");
}

struct Case {
  const char* name;
  int usual;
  void (*work)(Rig& rig, int count);
  int rounds = 3;
};

constexpr auto kCases = std::to_array<Case>({
    {"live buffers", 100'000, live_buffers},
    {"chunks of a buffer", 100'000, chunks},
    {"kernels in a module, compiled and run", 100, kernels_in_a_module, 1},
    {"live modules, from the cache", 100, live_modules},
    {"queued launches", 10'000, queued_launches},
    {"live events", 10'000, live_events},
    {"streams that share a buffer", 100, streams_on_one_buffer},
    {"busy streams, with releases waiting", 100, busy_streams_with_releases},
    {"steps of a graph, each updated", 1'000, graph_steps},
    {"forks and joins in a graph", 1'000, graph_branches},
    {"operations in a chain of arrays", 10'000, array_chain},
    {"pending readers of an array", 10'000, array_readers},
    {"live pending arrays", 10'000, live_arrays},
    {"arrays over one buffer, each written", 1'000, arrays_over_one_buffer},
    {"writes to an array's elements", 10'000, array_writes},
    {"parts of a concatenation", 1'000, concatenation},
});

// The least of several rounds, the first of which may compile.
double seconds_for_each(const Case& test, int count) {
  std::vector<double> samples;
  for (int round = 0; round < test.rounds; ++round) {
    Rig rig;
    const double start = processor_seconds();
    test.work(rig, count);
    samples.push_back(processor_seconds() - start);
  }
  return std::ranges::min(samples) / count;
}

void run() {
  std::printf("\n%s, processor time for each item\n%-40s %9s %14s %14s  %s\n", Context().device().name, "",
              "usual", "at that size", "at ten times", "ratio");
  for (const Case& test : kCases) {
    if (std::string_view(test.name).find(wanted) == std::string_view::npos) continue;
    const double usual = seconds_for_each(test, test.usual);
    const double large = seconds_for_each(test, 10 * test.usual);
    std::printf("%-40s %9d %11.3f us %11.3f us  %.2fx\n", test.name, test.usual, usual * 1e6, large * 1e6,
                large / usual);
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace cupola::bench

int main(int argc, char** argv) {
  setenv("CUPOLA_CACHE_SIZE", "0", 1);  // what is compiled here is of no later use
  if (argc > 1) cupola::bench::wanted = argv[1];
  return cupola::bench::run_main(cupola::bench::run);
}
