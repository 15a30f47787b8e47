// Memory and its order: the pool, transfers, wrapped streams, and two devices.

#include <cstring>
#include <span>
#include <thread>

#include "backend/cuda/fixture.h"

namespace cupola::test {
namespace {

constexpr size_t kMiB = size_t{1} << 20;
using Bytes = Buffer<uint8_t>;

uint64_t address_of(const Buffer<int>& buffer) { return buffer.slice().address(); }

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

TEST_F(Reuse, WaitsForAUseThatWasNotedByHand) {
  const Gpu gpu;
  const Stream other(gpu.context);
  Buffer<int> buffer(gpu.stream, 4);
  const uint64_t address = address_of(buffer);
  const fake::Hold busy = hold(other);
  check(cupola_buffer_access(buffer.get(), other.get(), CUPOLA_ACCESS_WRITE));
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
  EXPECT_FALSE(second.idle()) << "it must wait for the allocation";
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
  EXPECT_FALSE(other.idle());
  busy.reset();
  EXPECT_TRUE(other.idle());
}

TEST_F(FirstUse, OnAnotherStreamDoesNotWaitForWorkAfterTheAllocation) {
  const Gpu gpu;
  const Stream other(gpu.context);
  Buffer<int> buffer(gpu.stream, 4);
  const fake::Hold busy = hold(gpu.stream);
  launch(gpu.module.kernel("idle"), {gpu.stream, 1, 1});
  gpu.use(buffer, other);
  EXPECT_TRUE(other.idle());
}

using Pool = OnFakeDriver;

TEST_F(Pool, KeepsFreedMemoryAcrossSynchronizationUntilItIsTrimmed) {
  const Gpu gpu;
  Bytes(Stream(gpu.context), 8 * kMiB);
  gpu.stream.synchronize();
  EXPECT_EQ(fake::live_objects()["allocation"], 0);
  EXPECT_EQ(gpu.context.memory().held, 8 * kMiB);
  EXPECT_EQ(gpu.context.memory().device_free, fake::kDeviceBytes - 8 * kMiB);
  gpu.context.trim();
  EXPECT_EQ(gpu.context.memory().held, 0);
  EXPECT_EQ(gpu.context.memory().device_free, fake::kDeviceBytes);
}

TEST_F(Pool, FinishesFreesAndTrimsEveryContextBeforeItGivesUp) {
  const Gpu gpu;
  const Gpu sibling;
  for (const cupola_memory_kind kind : {CUPOLA_MEMORY_POOL, CUPOLA_MEMORY_PLAIN}) {
    gpu.context.trim();
    const fake::Hold busy = hold(sibling.stream);
    Bytes(sibling.stream, 60 * kMiB);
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

using Streams = OnFakeDriver;

TEST_F(Streams, GiveTheirPriorityToTheDriver) {
  const Context context("cuda:0");
  for (const int priority : {0, -3})
    EXPECT_EQ(fake::priority_of(native(Stream(context, priority))), priority);
}

TEST_F(Streams, KeepEventsAndCallbacksPendingWhileTheyAreBusy) {
  const Gpu gpu;
  const Event event(gpu.context);
  int calls = 0;
  fake::Hold busy = hold(gpu.stream);
  check(cupola_stream_add_callback(gpu.stream.get(), count_call, &calls));
  gpu.stream.record(event);
  EXPECT_FALSE(event.reached());
  EXPECT_EQ(calls, 0);
  busy.reset();
  EXPECT_TRUE(event.reached());
  EXPECT_EQ(calls, 1);
}

TEST_F(Streams, KeepACallbackAwayFromTheDriver) {
  const Gpu gpu;
  struct Captured {
    const Stream& stream;
    Buffer<int> buffer;
  } captured{gpu.stream, {gpu.stream, 1, CUPOLA_MEMORY_PLAIN}};
  const uint64_t address = address_of(captured.buffer);
  const auto callback = [](void* user) {
    auto& [stream, buffer] = *static_cast<Captured*>(user);
    buffer = {};
    EXPECT_EQ(cupola_stream_synchronize(stream.get()), CUPOLA_ERROR_INVALID_STATE);
  };
  const fake::Hold busy = hold(gpu.stream);
  check(cupola_stream_add_callback(gpu.stream.get(), callback, &captured));
  gpu.stream.synchronize();
  EXPECT_FALSE(fake::is_allocated(address));
}

using Wrapped = OnFakeDriver;

TEST_F(Wrapped, StreamIsNeverDestroyedNorTouchedAfterItsRelease) {
  const Gpu gpu;
  void* theirs = fake::create_stream(0);
  int released = 0;
  Stream stream = wrap_stream(gpu.context, theirs, &released);
  fake::Hold busy = hold(stream);
  Buffer<int> buffer(stream, 4);
  const uint64_t address = address_of(buffer);
  gpu.use(buffer, stream);
  EXPECT_THAT(calls_of([&] { stream = {}; }), testing::AllOf(Not(Contains("cuStreamDestroy")), never_wait()));
  EXPECT_EQ(released, 1);
  fake::destroy_stream(theirs);

  gpu.use(buffer);
  buffer = {};
  EXPECT_TRUE(fake::is_allocated(address));
  busy.reset();
  gpu.poll();
  EXPECT_FALSE(fake::is_allocated(address));
}

TEST_F(Wrapped, StreamMayBeTheLegacyDefaultButNotAnotherDevicesOrAThreads) {
  const Gpu gpu;
  const Stream legacy = wrap_stream(gpu.context, nullptr);
  EXPECT_THAT(download(legacy, to_buffer(legacy, std::vector{3})), ElementsAre(3));

  int released = 0;
  void* elsewhere = fake::create_stream(1);
  EXPECT_REFUSED(INVALID_VALUE, "belongs to another device", wrap_stream(gpu.context, elsewhere, &released));
  EXPECT_REFUSED(UNSUPPORTED, "per-thread default stream",
                 wrap_stream(gpu.context, reinterpret_cast<void*>(2), &released));
  EXPECT_EQ(released, 0);
  fake::destroy_stream(elsewhere);
}

TEST_F(Wrapped, MemoryIsGivenBackOnceItsWorkIsDoneAndNeverFreed) {
  const Gpu gpu;
  const uint64_t address = fake::allocate(0, 16);
  int released = 0;
  fake::Hold busy = hold(gpu.stream);
  Buffer<int> buffer = wrap_buffer(gpu.context, address, 4, &released);
  gpu.use(buffer);
  buffer = {};
  EXPECT_EQ(released, 0);
  busy.reset();
  gpu.poll();
  EXPECT_EQ(released, 1);

  EXPECT_REFUSED(OUT_OF_RANGE, "which has 12 left", wrap_buffer(gpu.context, address + 4, 4));
  EXPECT_REFUSED(INVALID_VALUE, "the address is on cuda:0", wrap_buffer(Context("cuda:1"), address, 4));
  fake::deallocate(address);
  EXPECT_REFUSED(INVALID_VALUE, "not memory that a GPU can reach", wrap_buffer(gpu.context, address, 4));
}

TEST_F(Wrapped, HostMemoryIsPinnedOnceUntilItsRelease) {
  const Gpu gpu;
  std::array memory = {1, 2};
  const auto pin = [&] {
    return Buffer<int>(internal::get<cupola_buffer>(cupola_buffer_register, gpu.context.get(), memory.data(),
                                                    CUPOLA_I32, memory.size(), nullptr, nullptr));
  };
  Buffer<int> pinned = pin();
  EXPECT_REFUSED(INVALID_VALUE, "already pinned", pin());
  fill(gpu.stream, pinned, 9);
  pinned = {};
  EXPECT_THAT(memory, Each(9));
  EXPECT_OK(pin());
}

// Another library's stream, which that library captures from `begin` to `end`.
struct OwnersCapture {
  ~OwnersCapture() {
    stream = {};
    fake::destroy_stream(theirs);
  }
  void begin() const { fake::set_capturing(theirs, true); }
  void end() const { fake::set_capturing(theirs, false); }

  Gpu gpu;
  void* theirs = fake::create_stream(0);
  Stream stream = wrap_stream(gpu.context, theirs);
};

TEST_F(Wrapped, StreamThatItsOwnerCapturesTakesLaunchesAndRefusesWhatCannotBeRecorded) {
  const OwnersCapture capture;
  const Stream& stream = capture.stream;
  Buffer<int> buffer(capture.gpu.stream, 1);
  capture.begin();
  EXPECT_OK(capture.gpu.use(buffer, stream));
  EXPECT_EQ(fake::take_launches().size(), 1);
  EXPECT_REFUSED(INVALID_STATE, "while its owner captures it", Buffer<int>(stream, 1));
  EXPECT_REFUSED(INVALID_STATE, "owner is capturing it", stream.synchronize());
  EXPECT_REFUSED(INVALID_STATE, "owner is capturing it", stream.idle());
  EXPECT_REFUSED(INVALID_STATE, "owner is capturing it", download(stream, buffer));
  EXPECT_REFUSED(INVALID_STATE, "owner is capturing it", upload(stream, buffer, std::vector{1}));
  EXPECT_REFUSED(INVALID_STATE, "owner is capturing it", cupola_stream_begin_capture(stream.get()));
  capture.end();
  EXPECT_OK(stream.synchronize());
}

TEST_F(Wrapped, StreamThatItsOwnerCapturesPutsOffFreesUntilTheEnd) {
  const OwnersCapture capture;
  Buffer<int> buffer(capture.stream, 1);
  const uint64_t address = address_of(buffer);
  capture.begin();
  buffer = {};
  capture.gpu.context.trim();
  EXPECT_TRUE(fake::is_allocated(address));
  capture.end();
  capture.gpu.poll();
  EXPECT_FALSE(fake::is_allocated(address));
}

TEST_F(Wrapped, StreamsCaptureSurvivesWorkOnOtherStreams) {
  const OwnersCapture capture;
  capture.begin();
  for (const cupola_memory_kind kind : {CUPOLA_MEMORY_POOL, CUPOLA_MEMORY_PLAIN, CUPOLA_MEMORY_PINNED}) {
    const Gpu gpu;
    Buffer<int> buffer(gpu.stream, 1, kind);
    Graph::capture(gpu.stream, [&] { fill(gpu.stream, buffer, 4); }).replay(gpu.stream);
    EXPECT_THAT(download(gpu.stream, buffer), ElementsAre(4));
    gpu.context.trim();
  }
  capture.end();
}

using TwoDevices = OnFakeDriver;

TEST_F(TwoDevices, CannotMeetInOneCall) {
  const Gpu first("cuda:0");
  const Gpu second("cuda:1");
  Buffer<int> near(first.stream, 1);
  Buffer<int> far(second.stream, 1);
  const Event event(second.context);
  const Graph graph = Graph::capture(second.stream, [&] { second.use(far); });
  const auto mix = [&] {
    const std::string rest = " is on cuda:1, but the stream is on cuda:0";
    EXPECT_REFUSED(INVALID_VALUE, "the buffer" + rest, first.use(far));
    EXPECT_REFUSED(INVALID_VALUE, "the buffer" + rest, copy(first.stream, near, far));
    EXPECT_REFUSED(INVALID_VALUE, "the buffer" + rest, download(first.stream, far));
    EXPECT_REFUSED(INVALID_VALUE, "the kernel" + rest, second.use(near, first.stream));
    EXPECT_REFUSED(INVALID_VALUE, "the event" + rest, first.stream.record(event));
    EXPECT_REFUSED(INVALID_VALUE, "the graph" + rest, graph.replay(first.stream));
  };
  EXPECT_THAT(calls_of(mix), IsEmpty());
}

TEST_F(TwoDevices, CopyToEachOtherInOrderWithoutPeerAccess) {
  const Gpu first("cuda:0");
  const Gpu second("cuda:1");
  const std::array busy = {hold(first.stream), hold(second.stream)};
  const Event ready(first.context);
  for (const Stream* stream : {&first.stream, &second.stream}) {
    Buffer<int> source = to_buffer(first.stream, std::vector{1, 2, 3});
    Buffer<int> destination(second.stream, 3);
    first.stream.record(ready);
    stream->wait(ready);
    check(cupola_copy_between_devices(stream->get(), &destination.slice().get(), &source.slice().get()));
    source = {};
    stream->synchronize();
    EXPECT_THAT(download(second.stream, destination), ElementsAre(1, 2, 3));
  }
}

TEST_F(TwoDevices, SharePoolAndPlainMemoryOneWayOncePeerAccessIsOn) {
  const Gpu first("cuda:0");
  const Gpu second("cuda:1");
  EXPECT_EQ(internal::get<int32_t>(cupola_context_can_access_peer, first.context.get(), second.context.get()),
            1);
  for (int time = 0; time < 2; ++time) {
    EXPECT_OK(cupola_context_enable_peer_access(first.context.get(), second.context.get()));
  }
  for (const cupola_memory_kind kind : {CUPOLA_MEMORY_POOL, CUPOLA_MEMORY_PLAIN}) {
    Buffer<int> far(second.stream, 2, kind);
    first.use(far);
    fill(first.stream, far, 6);
    first.stream.synchronize();
    EXPECT_THAT(download(second.stream, far), ElementsAre(6, 6));
  }
  Buffer<int> near(first.stream, 1);
  EXPECT_REFUSED(INVALID_VALUE, "the buffer is on cuda:0", second.use(near));

  const Gpu third("cuda:1");
  Buffer<int> unshared(third.stream, 1);
  EXPECT_REFUSED(INVALID_VALUE, "the buffer is on cuda:1", first.use(unshared));
  EXPECT_OK(cupola_context_enable_peer_access(first.context.get(), third.context.get()));
  EXPECT_OK(first.use(unshared));
}

}  // namespace
}  // namespace cupola::test
