#include "conformance/fixture.h"
#include "conformance/gate.h"

namespace cupola::test {
namespace {

using Kernels = OnDevice;

TEST_F(Kernels, ReportTheirResources) {
  const Kernel kernel = kernel_of(R"(
    __global__ void hungry(int* out, int n) {
      __shared__ int tile[1000];
      volatile int own[200];
      for (int i = 0; i < 200; ++i) own[i] = out[i];
      tile[threadIdx.x] = own[n];
      __syncthreads();
      out[threadIdx.x] = tile[n];
    })");
  const cupola_kernel_info info = kernel.info();
  EXPECT_STREQ(info.name, "hungry");
  EXPECT_EQ(info.max_threads_per_block, 1024);
  EXPECT_EQ(info.static_shared_bytes, on_gpu() ? 4000 : 0);
  EXPECT_EQ(info.max_dynamic_shared_bytes, context.device().max_shared_bytes - info.static_shared_bytes);
  EXPECT_EQ(info.local_bytes >= 800, on_gpu());
  EXPECT_EQ(info.registers > 0, on_gpu());
}

TEST_F(Kernels, SuggestABlockSizeThatLaunches) {
  const Kernel add = kernel_of(kAddSource);
  const size_t threads = add.suggest_block_size();
  EXPECT_EQ(threads % 32, 0);
  auto values = zeros<int>(threads);
  launch(add, {stream, 1, threads}, values, 1);
  EXPECT_THAT(read(values), Each(1));

  EXPECT_GE(add.occupancy(threads), 1);
  if (on_gpu()) {
    EXPECT_GT(add.occupancy(64), add.occupancy(1024));
    EXPECT_EQ(add.occupancy(64, add.info().max_dynamic_shared_bytes), 1);
  }
  EXPECT_REFUSED(LIMIT_EXCEEDED, "2000 threads", add.occupancy(2000));
  EXPECT_REFUSED(INVALID_VALUE, "0 threads", add.occupancy(0));
  EXPECT_REFUSED(LIMIT_EXCEEDED, "shared memory", add.suggest_block_size(SIZE_MAX));
}

TEST_F(Kernels, SynchronizeACooperativeGridAsLargeAsCanBeResident) {
  const Kernel rotate = kernel_of(R"(
    #include <cooperative_groups.h>
    __global__ void rotate(int* values) {
      cooperative_groups::grid_group grid = cooperative_groups::this_grid();
      const int i = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
      values[i] = i;
      for (int step = 0; step < 3; ++step) {
        grid.sync();
        const int next = values[(i + blockDim.x) % n];
        grid.sync();
        values[i] = next;
      }
    })");
  const size_t blocks = rotate.occupancy(32) * static_cast<size_t>(context.device().multiprocessor_count);
  std::vector<int> expected(32 * blocks);
  for (size_t i = 0; i < expected.size(); ++i) expected[i] = static_cast<int>((i + 96) % expected.size());

  auto values = zeros<int>(expected.size());
  LaunchConfig config{.stream = stream, .grid = blocks, .block = 32, .cooperative = true};
  launch(rotate, config, values);
  EXPECT_TRUE(read(values) == expected);

  fill(stream, values, 0);
  Graph::capture(stream, [&] { launch(rotate, config, values); }).replay(stream);
  EXPECT_TRUE(read(values) == expected);

  config.grid = blocks + 1;
  EXPECT_REFUSED(LIMIT_EXCEEDED, "cannot be resident: at most " + std::to_string(blocks),
                 launch(rotate, config, values));
}

TEST_F(Kernels, RunInClustersOrSayThatTheDeviceHasNone) {
  auto sizes = zeros<int>(12);
  if (context.device().max_cluster_blocks == 0) {
    EXPECT_REFUSED(UNSUPPORTED, "no cluster launches on",
                   launch(kernel_of(kAddSource), {stream, 4, 1, 0, 2}, sizes, 1));
    return;
  }
  const Module module = compile(R"(
    __global__ void any(int* sizes) { sizes[blockIdx.x] = __clusterSizeInBlocks(); }
    __global__ void __cluster_dims__(3, 1, 1) fixed(int* sizes) { sizes[blockIdx.x] = __clusterSizeInBlocks(); })");
  const Kernel any = module.kernel("any");
  const Kernel fixed = module.kernel("fixed");
  launch(any, {stream, 12, 1, 0, 4}, sizes);
  EXPECT_THAT(read(sizes), Each(4));
  launch(fixed, {stream, 12, 1}, sizes);
  EXPECT_THAT(read(sizes), Each(3));
  Graph::capture(stream, [&] { launch(any, {stream, 12, 1, 0, 2}, sizes); }).replay(stream);
  EXPECT_THAT(read(sizes), Each(2));

  EXPECT_REFUSED(INVALID_VALUE, "cluster (5, 1, 1) does not divide grid (12, 1, 1)",
                 launch(any, {stream, 12, 1, 0, 5}, sizes));
  EXPECT_REFUSED(LIMIT_EXCEEDED, "past the limit of 8 blocks", launch(any, {stream, 12, 1, 0, 12}, sizes));
  EXPECT_REFUSED(INVALID_VALUE, "does not divide", launch(fixed, {stream, 4, 1}, sizes));
  EXPECT_REFUSED(INVALID_VALUE, "is not its __cluster_dims__(3, 1, 1)",
                 launch(fixed, {stream, 12, 1, 0, 2}, sizes));
}

}  // namespace
}  // namespace cupola::test
