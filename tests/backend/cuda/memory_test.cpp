// When memory is reused, and what the pool does when it runs out.
#include <algorithm>
#include <thread>

#include "backend/cuda/fixture.h"

namespace cupola::test {
namespace {

using Reuse = OnFakeDriver;

TEST_F(Reuse, WaitsForEveryStreamThatUsedTheMemoryWithoutBlocking) {
  const Gpu gpu;
  for (const cupola_memory_kind kind : {CUPOLA_MEMORY_POOL, CUPOLA_MEMORY_PLAIN, CUPOLA_MEMORY_PINNED}) {
    const std::array others = {Stream(gpu.context), Stream(gpu.context)};
    Buffer<int> buffer(gpu.stream, 4, kind);
    const uint64_t address = address_of(buffer);
    std::array busy = {hold(others[0]), hold(gpu.stream), hold(others[1])};
    gpu.use(buffer);
    for (const Stream& other : others) gpu.use(buffer, other);

    EXPECT_THAT(calls_of([&] { buffer = {}; }), never_wait());
    for (fake::Hold& stream : busy) {
      gpu.poll();
      EXPECT_TRUE(fake::is_allocated(address));
      EXPECT_NE(address_of(Buffer<int>(gpu.stream, 4)), address);
      stream.reset();
    }
    gpu.poll();
    EXPECT_FALSE(fake::is_allocated(address)) << kind;
  }
}

TEST_F(Reuse, IsImmediateOnTheOnlyStreamThatUsedTheMemory) {
  const Gpu gpu;
  const fake::Hold busy = hold(gpu.stream);
  Buffer<int> buffer(gpu.stream, 4);
  const uint64_t address = address_of(buffer);
  gpu.use(buffer);
  const auto replace = [&] {
    buffer = {};
    buffer = Buffer<int>(gpu.stream, 4);
  };
  EXPECT_THAT(calls_of(replace), IsEmpty());
  EXPECT_EQ(address_of(buffer), address);
}

TEST_F(Reuse, OfALargeBlockIsImmediateUntilItsStreamWaitsOrWantsAnotherSize) {
  const Gpu gpu;
  const auto free_a_large_block = [&] { return Bytes(gpu.stream, 100 * kMiB).slice().address(); };
  uint64_t address = free_a_large_block();
  EXPECT_THAT(calls_of(free_a_large_block), IsEmpty());
  EXPECT_TRUE(fake::is_allocated(address));
  gpu.stream.synchronize();
  EXPECT_FALSE(fake::is_allocated(address));

  address = free_a_large_block();
  const Bytes small(gpu.stream, 1);
  EXPECT_FALSE(fake::is_allocated(address));
}

TEST_F(Reuse, WaitsForAUseThatWasNotedByHand) {
  const Gpu gpu;
  const Stream other(gpu.context);
  Buffer<int> buffer(gpu.stream, 4);
  const uint64_t address = address_of(buffer);
  const fake::Hold busy = hold(other);
  check(cupola_buffer_access(other.get(), buffer.get(), CUPOLA_ACCESS_WRITE));
  launch(gpu.touch, {other, 1, 1}, cupola_arg_address(address));
  buffer = {};
  EXPECT_NE(address_of(Buffer<int>(gpu.stream, 4)), address);
}

TEST_F(Reuse, TellsAStreamFromAnEarlierOneWithTheSameHandle) {
  const Gpu gpu;
  Stream first(gpu.context);
  void* handle = native(first);
  fake::Hold first_busy = hold(first);
  Buffer<int> buffer(first, 4);
  const uint64_t address = address_of(buffer);
  first = {};

  const Stream second(gpu.context);
  ASSERT_EQ(native(second), handle);
  gpu.use(buffer, second);
  EXPECT_FALSE(second.query()) << "it must wait for the allocation";
  buffer = {};
  EXPECT_NE(address_of(Buffer<int>(second, 4)), address);
  first_busy.reset();
  gpu.poll();
  EXPECT_FALSE(fake::is_allocated(address));
}

TEST_F(Reuse, StaysSafeWhenThreadsShareStreamsAndBuffers) {
  const Gpu gpu;
  Buffer<int> shared(gpu.stream, 4);
  const auto work = [&](int id) {
    for (int round = 0; round < 50; ++round) {
      const Stream own(gpu.context);
      const fake::Hold busy = hold(own);
      Buffer<int> buffer(gpu.stream, 4);
      fill(own, buffer, id);
      gpu.use(shared, own);
      if (round % 2 == 0) continue;
      EXPECT_THAT(download(own, buffer), Each(id));
    }
  };
  const std::array threads = {std::jthread(work, 1), std::jthread(work, 2), std::jthread(work, 3)};
}

using FirstUse = OnFakeDriver;

TEST_F(FirstUse, OnAnotherStreamWaitsForTheAllocationOnce) {
  const Gpu gpu;
  fake::Hold busy = hold(gpu.stream);
  Buffer<int> buffer(gpu.stream, 4);
  const Stream other(gpu.context);
  EXPECT_THAT(calls_of([&] { gpu.use(buffer, other); }),
              testing::AllOf(Contains("cuStreamWaitEvent"), never_wait()));
  EXPECT_THAT(calls_of([&] { gpu.use(buffer, other); }), Not(Contains("cuStreamWaitEvent")));
  EXPECT_FALSE(other.query());
  busy.reset();
  EXPECT_TRUE(other.query());
}

TEST_F(FirstUse, OnAnotherStreamDoesNotWaitForWorkAfterTheAllocation) {
  const Gpu gpu;
  const Stream other(gpu.context);
  Buffer<int> buffer(gpu.stream, 4);
  const fake::Hold busy = hold(gpu.stream);
  launch(gpu.module.kernel("idle"), {gpu.stream, 1, 1});
  gpu.use(buffer, other);
  EXPECT_TRUE(other.query());
}

using Pool = OnFakeDriver;

TEST_F(Pool, KeepsFreedMemoryAcrossSynchronizationUntilItIsTrimmed) {
  const Gpu gpu;
  EXPECT_OK(Bytes(Stream(gpu.context), 8 * kMiB));
  gpu.stream.synchronize();
  EXPECT_EQ(fake::live_objects()["allocation"], 0);
  EXPECT_EQ(gpu.context.memory_stats().held, 8 * kMiB);
  EXPECT_EQ(gpu.context.memory_stats().device_free, fake::kDeviceBytes - 8 * kMiB);
  gpu.context.trim();
  EXPECT_EQ(gpu.context.memory_stats().held, 0);
  EXPECT_EQ(gpu.context.memory_stats().device_free, fake::kDeviceBytes);
}

TEST_F(Pool, IsEmptiedForTheNextContextAndNeverDestroyed) {
  const Gpu observer;
  EXPECT_OK(Bytes(Gpu().stream, 8 * kMiB));
  EXPECT_EQ(observer.context.memory_stats().device_free, fake::kDeviceBytes);
  const auto calls = calls_of([] { EXPECT_EQ(Context("cuda:0").memory_stats().held, 0); });
  EXPECT_THAT(calls, Each(Not(testing::AnyOf("cuMemPoolCreate", "cuMemPoolDestroy"))));
}

TEST_F(Pool, ThatTheDriverHasNoRoomForIsBlamedOnTheContexts) {
  std::vector<Context> contexts;
  fake::fail({.call = "cuMemPoolCreate", .result = cuda::kOutOfMemory});
  const auto take_every_spare_pool = [&] {
    while (contexts.size() < 1000) contexts.emplace_back("cuda:0");
  };
  EXPECT_REFUSED(OUT_OF_MEMORY, "release some contexts", take_every_spare_pool());
}

TEST_F(Pool, GivesBackMemoryWhoseFreeOutlastsItsContext) {
  const Gpu observer;
  fake::Hold busy;
  {
    const Stream stream{Context("cuda:0")};
    busy = hold(stream);
    EXPECT_OK(Bytes(stream, 8 * kMiB));
  }
  EXPECT_EQ(observer.context.memory_stats().device_free, fake::kDeviceBytes - 8 * kMiB);
  busy.reset();
  observer.stream.synchronize();
  EXPECT_EQ(observer.context.memory_stats().device_free, fake::kDeviceBytes);
}

TEST_F(Pool, OfAReleasedContextIsTrimmedOnceWhenMemoryIsWantedAndNotForALimit) {
  const Gpu gpu;
  const Gpu sibling;
  EXPECT_OK(Context("cuda:0"));
  const auto trims_of = [](const std::function<void()>& action) {
    return std::ranges::count(calls_of(action), "cuMemPoolTrimTo");
  };
  const auto released = trims_of([&] { gpu.context.trim(); }) - 1;
  EXPECT_GE(released, 1);

  EXPECT_OK(Bytes(Stream(sibling.context), 200 * kMiB));
  EXPECT_EQ(trims_of([&] { EXPECT_OK(Bytes(Stream(gpu.context), 100 * kMiB)); }), 2 + released);

  gpu.context.set_memory_limit(4 * kMiB);
  EXPECT_EQ(trims_of([&] { EXPECT_OK(Bytes(gpu.stream, kMiB)); }), 1);
}

TEST_F(Pool, FinishesFreesAndTrimsEveryContextBeforeItGivesUp) {
  const Gpu gpu;
  const Gpu sibling;
  for (const cupola_memory_kind kind : {CUPOLA_MEMORY_POOL, CUPOLA_MEMORY_PLAIN}) {
    gpu.context.trim();
    const fake::Hold busy = hold(sibling.stream);
    EXPECT_OK(Bytes(sibling.stream, 60 * kMiB));
    Buffer<int> pending(gpu.stream, 25 * kMiB);
    gpu.use(pending, sibling.stream);
    pending = {};
    EXPECT_OK(Bytes(gpu.stream, 200 * kMiB, kind));
  }
}

TEST_F(Pool, ReportsWhatWasAskedInUseHeldAndFreeAndStaysUsable) {
  const Gpu gpu;
  const Bytes ours(gpu.stream, 1000);
  const uint64_t theirs = fake::allocate(0, fake::kDeviceBytes - 1500);
  EXPECT_REFUSED(
      OUT_OF_MEMORY,
      "cuda:0 is out of memory: asked for 501 bytes, with 1000 in use, 1000 held, and 500 free of 268435456",
      Bytes(gpu.stream, 501));
  EXPECT_OK(Bytes(gpu.stream, 500));
  fake::deallocate(theirs);
}

}  // namespace
}  // namespace cupola::test
