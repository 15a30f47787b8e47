// What reaches the driver from a tensor map, and how long its memory lives.
#include <cstring>

#include "backend/cuda/fixture.h"

namespace cupola::test {
namespace {

Kernel tile_kernel(const Gpu& gpu) {
  return Module::load(gpu.context, ptx_with({"tiles(.param .u32 n, .param .align 64 .b8 map[128])"}))
      .kernel("tiles");
}

fake::TensorMap as_launched(const Gpu& gpu, const TensorMap& map) {
  launch(tile_kernel(gpu), {gpu.stream, 1, 1}, 1, map);
  fake::TensorMap seen{};
  std::memcpy(&seen, &only_launch().params.at(64), sizeof seen);
  return seen;
}

using DriverTensorMap = OnFakeDriver;

TEST_F(DriverTensorMap, ListsTheContiguousAxisFirstWithStridesInBytes) {
  const Gpu gpu;
  Buffer<float> buffer(gpu.stream, 4096);
  const fake::TensorMap seen = as_launched(
      gpu, TensorMap::from_slice(
               buffer.slice(8, 4000), {3, 10, 30}, {1000, 32, 1}, {2, 8, 16},
               {.swizzle_bytes = 64, .l2_promotion_bytes = 256, .steps = {1, 2, 1}, .nan_fill = true}));
  EXPECT_EQ(seen.address, buffer.slice().address() + 32);
  EXPECT_EQ(seen.rank, 3);
  EXPECT_THAT(seen.sizes, ElementsAre(30, 10, 3, 0, 0));
  EXPECT_THAT(seen.strides, ElementsAre(128, 4000, 0, 0));
  EXPECT_THAT(seen.box, ElementsAre(16, 8, 2, 0, 0));
  EXPECT_THAT(seen.steps, ElementsAre(1, 2, 1, 0, 0));
  // By cuda.h: FLOAT32, SWIZZLE_64B, L2_256B and NAN_REQUEST_ZERO_FMA.
  EXPECT_THAT((std::array{seen.type, seen.swizzle, seen.promotion, seen.fill}), ElementsAre(7, 2, 3, 1));
}

TEST_F(DriverTensorMap, IsRowMajorByDefaultAndCopiesOtherTypesAsUnsignedOnes) {
  const Gpu gpu;
  Buffer<int16_t> buffer(gpu.stream, 120);
  const fake::TensorMap seen = as_launched(gpu, TensorMap::from_slice(buffer, {5, 24}, {}, {1, 8}));
  EXPECT_EQ(seen.strides[0], 48);
  EXPECT_THAT((std::array{seen.type, seen.swizzle, seen.promotion, seen.fill}), ElementsAre(1, 0, 0, 0));
}

TEST_F(DriverTensorMap, KeepsItsMemoryUntilItsLaunchesAreDone) {
  const Gpu gpu;
  const Kernel kernel = tile_kernel(gpu);
  const Stream other(gpu.context);
  std::optional<Buffer<int>> buffer(std::in_place, gpu.stream, 64, CUPOLA_MEMORY_PLAIN);
  const uint64_t address = address_of(*buffer);
  std::optional<TensorMap> map = TensorMap::from_slice(*buffer, {64}, {}, {16});
  buffer.reset();
  fake::Hold busy = hold(other);
  launch(kernel, {other, 1, 1}, 1, *map);
  map.reset();
  gpu.poll();
  EXPECT_TRUE(fake::is_allocated(address));
  busy.reset();
  free_what_is_released();
  EXPECT_FALSE(fake::is_allocated(address));
}

TEST_F(DriverTensorMap, IsRefusedOnAnotherGpu) {
  const Gpu gpu;
  const Gpu second("cuda:1");
  Buffer<int> buffer(second.stream, 64);
  EXPECT_REFUSED(
      INVALID_VALUE, "argument 2",
      launch(tile_kernel(gpu), {gpu.stream, 1, 1}, 1, TensorMap::from_slice(buffer, {64}, {}, {16})));
}

TEST_F(DriverTensorMap, NeedsHopper) {
  with_new_driver([] {
    fake::set_device_attribute(cuda::kDeviceComputeMajor, 8);
    const Gpu gpu;
    Buffer<int> buffer(gpu.stream, 64);
    EXPECT_REFUSED(UNSUPPORTED, "needs compute capability 9.0, and Fake GPU 0 has 8.0",
                   TensorMap::from_slice(buffer, {64}, {}, {16}));
  });
}

}  // namespace
}  // namespace cupola::test
