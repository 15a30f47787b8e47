// Streams and their callbacks, and another library's streams and memory.
#include "backend/cuda/fixture.h"

namespace cupola::test {
namespace {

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
  EXPECT_FALSE(event.query());
  EXPECT_EQ(calls, 0);
  busy.reset();
  EXPECT_TRUE(event.query());
  EXPECT_EQ(calls, 1);
}

TEST_F(Streams, TimeAnEventThatIsRecordedAgainBetweenTheWaitAndTheReading) {
  const Gpu gpu;
  const Event event(gpu.context);
  gpu.stream.record(event);
  fake::fail({.call = "cuEventElapsedTime", .result = cuda::kNotReady});
  EXPECT_EQ(event.elapsed_ms(event), 0);
  EXPECT_EQ(fake::stop_failing(), "cuEventElapsedTime");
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

TEST_F(Wrapped, MemoryThatWasExportedIsFreedByTheCallAfterItsDeleter) {
  const Gpu gpu;
  Buffer<int> buffer(gpu.stream, 4, CUPOLA_MEMORY_PLAIN);
  const uint64_t address = address_of(buffer);
  DLManagedTensorVersioned* tensor = Array::from_slice(gpu.stream, buffer, {4}).to_dlpack();
  buffer = {};
  // DLPack puts the deleter after the version and the manager.
  const auto deleter = reinterpret_cast<void (**)(DLManagedTensorVersioned*)>(tensor)[2];
  EXPECT_THAT(calls_of([&] { deleter(tensor); }), IsEmpty());
  gpu.poll();
  EXPECT_FALSE(fake::is_allocated(address));
}

TEST_F(Wrapped, HostMemoryIsPinnedOnceUntilItsRelease) {
  const Gpu gpu;
  std::array memory = {1, 2};
  const auto pin = [&] { return register_buffer(gpu.context, memory); };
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
  EXPECT_REFUSED(INVALID_STATE, "owner is capturing it", stream.query());
  EXPECT_REFUSED(INVALID_STATE, "owner is capturing it", download(stream, buffer));
  EXPECT_REFUSED(INVALID_STATE, "owner is capturing it", upload(stream, buffer, std::vector{1}));
  EXPECT_REFUSED(INVALID_STATE, "owner is capturing it", cupola_stream_begin_capture(stream.get()));
  EXPECT_REFUSED(INVALID_STATE, "owner", ones(stream, CUPOLA_I32, 4).eval());
  capture.end();
  EXPECT_OK(stream.synchronize());
}

TEST_F(Wrapped, StreamThatItsOwnerCapturesLaunchesOnAnArrayOnlyIfItsMemoryIsShared) {
  const OwnersCapture capture;
  const Stream& stream = capture.stream;
  const uint64_t address = fake::allocate(0, 16);
  {
    Buffer<int> theirs = wrap_buffer(capture.gpu.context, address, 4);
    Buffer<int> own(stream, 4);
    Array lazy = Array::from_slice(stream, own, {4});
    capture.begin();
    Array shared = Array::from_slice(stream, theirs, {4});
    EXPECT_OK(launch(capture.gpu.touch, {stream, 1, 1}, shared));
    EXPECT_REFUSED(INVALID_STATE, "array work", launch(capture.gpu.touch, {stream, 1, 1}, lazy));
    EXPECT_REFUSED(INVALID_STATE, "array work", shared + 1);
    EXPECT_EQ(fake::take_launches().size(), 1);
    capture.end();
  }
  stream.synchronize();
  fake::deallocate(address);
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

}  // namespace
}  // namespace cupola::test
