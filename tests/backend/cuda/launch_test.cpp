// What reaches the driver from launches and graphs.
#include <cstring>

#include "backend/cuda/fixture.h"
#include "support/allocation_count.h"

namespace cupola::test {
namespace {

template <class T>
void put(std::vector<uint8_t>& bytes, size_t offset, const T& value) {
  bytes.resize(std::max(bytes.size(), offset + sizeof value));
  std::memcpy(&bytes[offset], &value, sizeof value);
}

std::vector<uint8_t> address_bytes(Buffer<int>& buffer) {
  std::vector<uint8_t> bytes;
  put(bytes, 0, buffer.slice().address());
  return bytes;
}

using DriverLaunch = OnFakeDriver;

TEST_F(DriverLaunch, PassesTheShapeAndEachArgumentAtTheDriversOffset) {
  const Gpu gpu;
  const Kernel kernel =
      Module::load(gpu.context, ptx_with({"mixed(.param .s8 c, .param .align 16 .b8 s[16], .param .u16 h, "
                                          ".param .u64 p, .param .f32 f)"}))
          .kernel("mixed");
  Buffer<int> buffer(gpu.stream, 8);
  const std::array<uint32_t, 4> words = {1, 2, 3, 4};
  launch(kernel, {gpu.stream, {2, 3, 4}, {5, 6, 7}, 100}, int8_t{-2}, cupola_arg_bytes(&words, sizeof words),
         uint16_t{0xbeef}, buffer.slice(3, 2), 1.5F);

  std::vector<uint8_t> expected;
  put(expected, 0, int8_t{-2});
  put(expected, 16, words);
  put(expected, 32, uint16_t{0xbeef});
  put(expected, 40, buffer.slice().address() + 3 * sizeof(int));
  put(expected, 48, 1.5F);
  const fake::Launch seen = only_launch();
  EXPECT_EQ(seen.params, expected);
  EXPECT_EQ(seen.kernel, "mixed");
  EXPECT_EQ(seen.stream, native(gpu.stream));
  EXPECT_THAT(seen.grid, ElementsAre(2, 3, 4));
  EXPECT_THAT(seen.block, ElementsAre(5, 6, 7));
  EXPECT_EQ(seen.shared_bytes, 100);
}

TEST_F(DriverLaunch, CallsOnlyTheLaunchAndWhatBindsTheContext) {
  const Gpu gpu;
  const Stream other(gpu.context);
  Buffer<int> buffer(gpu.stream, 1);
  EXPECT_THAT(calls_of([&] { gpu.use(buffer); }),
              ElementsAre("cuCtxGetCurrent", "cuCtxPushCurrent", "cuLaunchKernel", "cuCtxPopCurrent"));

  gpu.use(buffer, other);
  fake::set_context_stack({native(gpu.context)});
  for (const Stream* stream : {&gpu.stream, &other}) {
    EXPECT_THAT(calls_of([&] { gpu.use(buffer, *stream); }),
                ElementsAre("cuCtxGetCurrent", "cuLaunchKernel"));
  }
  fake::set_context_stack({});
}

TEST_F(DriverLaunch, CallsNothingWhenItIsRefusedOrEmpty) {
  const Gpu gpu;
  Buffer<float> floats(gpu.stream, 1);
  Buffer<int> ints(Stream(gpu.context), 1);
  const auto launch_nothing = [&] {
    EXPECT_REFUSED(TYPE_MISMATCH, "a slice of f32", launch(gpu.touch, {gpu.stream, 1, 1}, floats));
    EXPECT_OK(launch(gpu.touch, {gpu.stream, 0, 1}, ints));
  };
  EXPECT_THAT(calls_of(launch_nothing), IsEmpty());
}

TEST_F(DriverLaunch, AllocatesNoHeapMemoryFromCOrCpp) {
  SKIP_UNLESS_ALLOCATIONS_ARE_COUNTED();
  const Gpu gpu;
  const Stream other(gpu.context);
  const Kernel saxpy = saxpy_module(gpu.context, "_Z5saxpyfPKfPfi").kernel("saxpy");
  Buffer<float> x(gpu.stream, 4);
  Buffer<float> y(other, 4);
  const std::array args = {cupola_arg_real(2), cupola_arg_slice(x.slice().get()),
                           cupola_arg_slice(y.slice().get()), cupola_arg_int(4)};
  const cupola_launch_config config = {sizeof config, {1, 1, 1}, {4, 1, 1}};
  const auto from_c = [&] { check(cupola_launch(gpu.stream.get(), saxpy.get(), &config, args.data(), 4)); };
  const auto from_cpp = [&] { launch(saxpy, {other, 1, 4}, 2.0F, x, y, 4); };
  const auto allocations_of = [](const auto& action) {
    fake::set_recording(false);
    const size_t before = allocation_count();
    action();
    const size_t count = allocation_count() - before;
    fake::set_recording(true);
    return count;
  };

  from_c();  // a first use on a stream is noted
  from_cpp();
  EXPECT_EQ(allocations_of(from_c), 0);
  EXPECT_EQ(allocations_of(from_cpp), 0);
  EXPECT_EQ(gpu.context.stats().launches, 4);
  EXPECT_GT(allocations_of([] { Signature("f32"); }), 0) << "the count misses what the library allocates";
}

TEST_F(DriverLaunch, TakesAllOfTheSharedMemoryWithNoOptIn) {
  const Gpu gpu;
  const Kernel idle = gpu.module.kernel("idle");
  const size_t most = 226 << 10;  // the kernel has 1 KiB of its own
  EXPECT_EQ(idle.info().max_dynamic_shared_bytes, most);
  EXPECT_EQ(idle.info().registers, 24);
  launch(idle, {gpu.stream, 1, 1, most});
  EXPECT_EQ(only_launch().shared_bytes, most);
  EXPECT_REFUSED(LIMIT_EXCEEDED, "dynamic shared memory", launch(idle, {gpu.stream, 1, 1, most + 1}));
}

TEST_F(DriverLaunch, PassesAClusterAndACooperativeGridThatCanBeResident) {
  const Gpu gpu;
  const Kernel idle = gpu.module.kernel("idle");
  EXPECT_EQ(idle.occupancy(256), 8);
  EXPECT_EQ(idle.suggest_block_size(), 1024);
  launch(idle, {gpu.stream, {8, 4}, 256, 0, {2, 4, 1}, true});
  const fake::Launch seen = only_launch();
  EXPECT_THAT(seen.grid, ElementsAre(8, 4, 1));
  EXPECT_THAT(seen.cluster, ElementsAre(2, 4, 1));
  EXPECT_TRUE(seen.cooperative);
  EXPECT_REFUSED(LIMIT_EXCEEDED, "33 blocks cannot be resident: at most 32",
                 launch(idle, {gpu.stream, 33, 256, 0, {0, 0, 0}, true}));
}

using DriverGraph = OnFakeDriver;

std::vector<fake::Node> nodes_of(const Graph& graph) {
  return fake::nodes_of(internal::get<void*>(cupola_graph_get_native, graph.get()));
}

TEST_F(DriverGraph, GivesEachStepOfRepeatedForksAndJoinsOneDependency) {
  const Gpu gpu;
  const Stream side(gpu.context);
  const Event event(gpu.context);
  Buffer<int> values(gpu.stream, 2);
  const Graph graph = Graph::capture(gpu.stream, [&] {
    for (int round = 0; round < 3; ++round) {
      gpu.stream.record(event);
      side.wait(event);
      for (int step = 0; step < 2; ++step) fill(side, values, step);
      side.record(event);
      gpu.stream.wait(event);
    }
    fill(gpu.stream, values, 2);
  });
  std::vector<std::vector<size_t>> dependencies;
  for (const fake::Node& node : nodes_of(graph)) dependencies.push_back(node.after);
  EXPECT_EQ(dependencies, (decltype(dependencies){{}, {0}, {1}, {2}, {3}, {4}, {5}}));
}

TEST_F(DriverGraph, HasANodeForEachStepAndTheOrderThatEventsGave) {
  const Gpu gpu;
  const Stream side(gpu.context);
  const Event forked(gpu.context);
  const Event joined(gpu.context);
  Buffer<int> first = to_buffer(gpu.stream, std::vector{0, 0});
  Buffer<int> second(gpu.stream, 2);
  int calls = 0;
  const Graph graph = Graph::capture(gpu.stream, [&] {
    fill(gpu.stream, first, 5);
    gpu.stream.record(forked);
    side.wait(forked);
    copy(side, second, first);
    gpu.use(first);
    side.record(joined);
    gpu.stream.wait(joined);
    check(cupola_stream_add_callback(gpu.stream.get(), count_call, &calls));
  });

  std::vector<std::pair<std::string, std::vector<size_t>>> nodes;
  for (const fake::Node& node : nodes_of(graph)) nodes.emplace_back(node.kind, node.after);
  EXPECT_EQ(nodes, (decltype(nodes){{"fill", {}}, {"copy", {0}}, {"touch", {0}}, {"host", {1, 2}}}));
  EXPECT_THAT(download(gpu.stream, first), ElementsAre(0, 0));
  EXPECT_THAT(fake::take_launches(), IsEmpty());

  graph.replay(gpu.stream);
  EXPECT_THAT(download(gpu.stream, second), ElementsAre(5, 5));
  EXPECT_EQ(calls, 1);
}

TEST_F(DriverGraph, KeepsALaunchsShapeWhenItsArgumentsChange) {
  const Gpu gpu;
  Buffer<int> first(gpu.stream, 1);
  Buffer<int> second(gpu.stream, 1);
  Graph graph =
      Graph::capture(gpu.stream, [&] { launch(gpu.touch, {gpu.stream, 4, 32, 64, {2, 1, 1}}, first); });
  EXPECT_EQ(nodes_of(graph).at(0).launch.params, address_bytes(first));
  graph.set_args(0, second);
  const fake::Launch launch = nodes_of(graph).at(0).launch;
  EXPECT_EQ(launch.params, address_bytes(second));
  EXPECT_THAT(launch.grid, ElementsAre(4, 1, 1));
  EXPECT_THAT(launch.block, ElementsAre(32, 1, 1));
  EXPECT_THAT(launch.cluster, ElementsAre(2, 1, 1));
  EXPECT_EQ(launch.shared_bytes, 64);
}

TEST_F(DriverGraph, HoldsACooperativeLaunchWithArguments) {
  const Gpu gpu;
  Buffer<int> first(gpu.stream, 1);
  Buffer<int> second(gpu.stream, 1);
  Graph graph =
      Graph::capture(gpu.stream, [&] { launch(gpu.touch, {gpu.stream, 4, 32, 0, {0, 0, 0}, true}, first); });
  graph.set_args(0, second);
  EXPECT_TRUE(nodes_of(graph).at(0).launch.cooperative);
  EXPECT_EQ(nodes_of(graph).at(0).launch.params, address_bytes(second));
}

TEST_F(DriverGraph, KeepsItsBuffersAndModulesUntilItsLastReplayHasRun) {
  Gpu gpu;
  Buffer<int> buffer(gpu.stream, 1, CUPOLA_MEMORY_PLAIN);
  const uint64_t address = buffer.slice().address();
  Graph graph = Graph::capture(gpu.stream, [&] { gpu.use(buffer); });
  buffer = {};
  gpu.touch = {};
  gpu.module = {};

  fake::Hold busy = hold(gpu.stream);
  graph.replay(gpu.stream);
  EXPECT_THAT(calls_of([&] { graph = {}; }), never_wait());
  EXPECT_TRUE(fake::is_allocated(address));
  busy.reset();
  gpu.poll();
  EXPECT_FALSE(fake::is_allocated(address));
  EXPECT_EQ(fake::live_objects()["module"], 0);
}

}  // namespace
}  // namespace cupola::test
