// Uploads, downloads, copies and fills.
#include <cstring>
#include <span>

#include "backend/cuda/fixture.h"

namespace cupola::test {
namespace {

// No two pages are alike, so a piece that goes to the wrong place shows.
std::vector<uint8_t> numbered_bytes(size_t size) {
  std::vector<uint8_t> bytes(size);
  for (size_t at = 0; at + sizeof at <= size; at += 509) std::memcpy(&bytes[at], &at, sizeof at);
  bytes.back() = 0xff;
  return bytes;
}

using Transfer = OnFakeDriver;

TEST_F(Transfer, OfLargePageableMemoryIsStagedAndExactAtAwkwardSizes) {
  const Gpu gpu;
  const fake::Hold busy = hold(gpu.stream);
  for (const size_t size : {4 * kMiB, 4 * kMiB + 1, 5 * kMiB - 1, 17 * kMiB + 4099}) {
    const std::vector<uint8_t> bytes = numbered_bytes(size);
    Bytes buffer(gpu.stream, size + 3);
    std::vector<uint8_t> back;
    const auto round_trip = [&] {
      upload(gpu.stream, buffer.slice(3, size), bytes);
      back = download(gpu.stream, buffer.slice(3, size));
    };
    EXPECT_THAT(calls_of(round_trip), Each(testing::AnyOf(Not(HasSubstr("cuMemcpy")), "cuMemcpyAsync")));
    EXPECT_TRUE(back == bytes) << size;
  }
}

TEST_F(Transfer, GoesDirectWhenThereIsNoPinnedMemory) {
  const Gpu gpu;
  const std::vector<uint8_t> bytes = numbered_bytes(5 * kMiB);
  fake::fail({.call = "cuMemHostAlloc", .result = cuda::kOutOfMemory, .lasting = true});
  EXPECT_TRUE(download(gpu.stream, to_buffer(gpu.stream, bytes)) == bytes);
  EXPECT_EQ(fake::stop_failing(), "cuMemHostAlloc");
}

TEST_F(Transfer, ThatFailsPartWayGivesAStatusAndLeavesTheStagingUsable) {
  const Gpu gpu;
  const std::vector<uint8_t> bytes = numbered_bytes(4 * kMiB);
  Bytes buffer(gpu.stream, bytes.size());
  const fake::Hold busy = hold(gpu.stream);
  for (const char* call : {"cuMemcpyAsync", "cuEventSynchronize"}) {
    fake::fail({.call = call, .skip = 3});
    EXPECT_REFUSED(DRIVER, call, upload(gpu.stream, buffer, bytes));
    fake::fail({.call = call, .skip = 3});
    EXPECT_REFUSED(DRIVER, call, download(gpu.stream, buffer));
    upload(gpu.stream, buffer, bytes);
    EXPECT_TRUE(download(gpu.stream, buffer) == bytes);
    EXPECT_THAT(fake::take_misuses(), IsEmpty()) << call;
  }
}

TEST_F(Transfer, OfALittlePageableMemoryGoesDirectAndDoesNotWait) {
  const Gpu gpu;
  Buffer<int> buffer(gpu.stream, 1024);
  const fake::Hold busy = hold(gpu.stream);
  EXPECT_THAT(calls_of([&] { upload(gpu.stream, buffer, std::vector<int>(1024, 7)); }),
              testing::AllOf(Contains("cuMemcpyHtoDAsync"), never_wait()));
  EXPECT_THAT(download(gpu.stream, buffer), Each(7));
}

TEST_F(Transfer, FromPinnedMemoryIsWaitedForByAnUploadButNotByACopy) {
  const Gpu gpu;
  Buffer<int> pinned(gpu.stream, 1, CUPOLA_MEMORY_PINNED);
  Buffer<int> buffer(gpu.stream, 1);
  int& value = *pinned.slice().data();
  const fake::Hold busy = hold(gpu.stream);
  value = 1;
  upload(gpu.stream, buffer, std::span(&value, 1));
  value = 2;
  EXPECT_THAT(download(gpu.stream, buffer), ElementsAre(1));

  EXPECT_THAT(calls_of([&] { copy(gpu.stream, buffer, pinned); }), never_wait());
  EXPECT_THAT(download(gpu.stream, buffer), ElementsAre(2));
}

TEST_F(Transfer, FillsElementsOfEachWidth) {
  const Gpu gpu;
  const auto expect_filled = [&]<class T>(T value) {
    Buffer<T> buffer = to_buffer(gpu.stream, std::vector<T>(5));
    fill(gpu.stream, buffer.slice(1, 3), value);
    EXPECT_EQ(download(gpu.stream, buffer), (std::vector<T>{0, value, value, value, 0}));
  };
  expect_filled(uint8_t{0x12});
  expect_filled(uint16_t{0x1234});
  expect_filled(uint32_t{0x12345678});
  expect_filled(uint64_t{0x123456789abcdef0});
}

}  // namespace
}  // namespace cupola::test
