// What reaches the driver from dependent launches, and from the fields that tune one.
#include "backend/cuda/fixture.h"

namespace cupola::test {
namespace {

using DriverAttributes = OnFakeDriver;

TEST_F(DriverAttributes, AreAbsentUnlessTheyAreAskedFor) {
  const Gpu gpu;
  launch(gpu.module.kernel("idle"), {.stream = gpu.stream, .grid = 1, .block = 1, .dependent = true});
  const fake::Launch seen = only_launch();
  EXPECT_TRUE(seen.dependent);
  EXPECT_FALSE(seen.priority || seen.carveout || seen.l2_window);
}

TEST_F(DriverAttributes, HaveAPriorityWithinTheDevicesRange) {
  const Gpu gpu;
  for (const auto& [asked, given] :
       {std::pair(-2, -2), std::pair(-100, fake::kSoonestPriority), std::pair(3, 0)}) {
    launch(gpu.module.kernel("idle"), {.stream = gpu.stream, .grid = 1, .block = 1, .priority = asked});
    EXPECT_EQ(only_launch().priority, given);
  }
}

TEST_F(DriverAttributes, KeepAsMuchOfAWindowAsFitsAndSetThatAside) {
  with_new_driver([] {
    const Gpu gpu;
    Bytes table(gpu.stream, 8 * kMiB);
    const auto window_for = [&](const Slice<uint8_t>& memory, uint32_t percent) {
      launch(gpu.module.kernel("idle"), {.stream = gpu.stream,
                                         .grid = 1,
                                         .block = 1,
                                         .l2_window = memory.get(),
                                         .l2_hit_percent = percent});
      return only_launch().l2_window.value_or(cuda::L2Window{});
    };
    EXPECT_THAT(window_for(table.slice(256, 4096), 50),
                testing::FieldsAre(table.slice().address() + 256, 4096, 0.5F, cuda::kAccessPersisting,
                                   cuda::kAccessStreaming));
    EXPECT_EQ(fake::persisting_l2(), 2048);
    EXPECT_EQ(window_for(table.slice(0, 1024), 0).hit_ratio, 1);
    EXPECT_EQ(fake::persisting_l2(), 2048);

    const cuda::L2Window largest = window_for(table.slice(), 0);
    EXPECT_EQ(largest.size, 4 * kMiB);
    EXPECT_EQ(largest.hit_ratio, 0.25F);
    EXPECT_EQ(fake::persisting_l2(), kMiB);
  });
}

TEST_F(DriverAttributes, AreLeftOutWhereTheGpuOrTheDriverLacksThem) {
  with_new_driver([] {
    fake::set_version(12040);
    fake::set_device_attribute(cuda::kDeviceComputeMajor, 7);
    fake::set_device_attribute(cuda::kDeviceMaxL2Window, 0);
    const Gpu gpu;
    Bytes table(gpu.stream, 64);
    launch(gpu.module.kernel("idle"), {.stream = gpu.stream,
                                       .grid = 1,
                                       .block = 1,
                                       .dependent = true,
                                       .shared_carveout_percent = 50,
                                       .l2_window = table.slice().get()});
    const fake::Launch seen = only_launch();
    EXPECT_FALSE(seen.dependent || seen.carveout || seen.l2_window);
  });
}

TEST_F(DriverAttributes, ReachAGraphWhereOnlyAKernelAfterAKernelStartsEarly) {
  const Gpu gpu;
  Buffer<int> buffer(gpu.stream, 1);
  const LaunchConfig config{.stream = gpu.stream,
                            .grid = 1,
                            .block = 1,
                            .dependent = true,
                            .priority = -1,
                            .shared_carveout_percent = 75};
  const Graph graph = Graph::capture(gpu.stream, [&] {
    fill(gpu.stream, buffer, 0);
    launch(gpu.touch, config, buffer);
    launch(gpu.touch, config, buffer);
    gpu.use(buffer);
  });
  const std::vector<fake::Node> nodes = fake::nodes_of(graph.native());
  ASSERT_EQ(nodes.size(), 4);
  for (size_t index = 1; index < nodes.size(); ++index) {
    EXPECT_THAT(nodes[index].after, ElementsAre(index - 1));
    EXPECT_EQ(nodes[index].launch.dependent, index == 2);
  }
  EXPECT_EQ(nodes[2].launch.priority, -1);
  EXPECT_EQ(nodes[2].launch.carveout, 75);
}

}  // namespace
}  // namespace cupola::test
