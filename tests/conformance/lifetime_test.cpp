#include <sys/wait.h>
#include <unistd.h>

#include <numeric>
#include <thread>

#include "conformance/fixture.h"
#include "conformance/gate.h"

namespace cupola::test {
namespace {

using Lifetime = OnDevice;

#ifdef __SANITIZE_THREAD__
constexpr bool kUnderTsan = true;
#else
constexpr bool kUnderTsan = false;
#endif

TEST_F(Lifetime, RefusesReleasedForgedAndWrongKindHandles) {
  cupola_stream released = Stream(context).get();
  const Stream successor(context);  // takes the same slot
  EXPECT_REFUSED(INVALID_HANDLE, "the stream was released", cupola_stream_synchronize(released));
  EXPECT_REFUSED(INVALID_HANDLE, "the stream was released", cupola_stream_release(released));
  EXPECT_REFUSED(INVALID_HANDLE, "the stream handle is null", cupola_stream_synchronize(nullptr));
  EXPECT_REFUSED(INVALID_HANDLE, "wrong kind: context",
                 cupola_stream_release(reinterpret_cast<cupola_stream>(context.get())));
  for (const uintptr_t forged :
       {uintptr_t{1}, uintptr_t{0xdeadbeef}, UINTPTR_MAX, reinterpret_cast<uintptr_t>(this)}) {
    EXPECT_REFUSED(INVALID_HANDLE, "stream", cupola_stream_synchronize(std::bit_cast<cupola_stream>(forged)));
  }
  EXPECT_OK(cupola_stream_release(nullptr));
  EXPECT_OK(successor.synchronize());
  EXPECT_OK(context.stats());
}

TEST_F(Lifetime, SurvivesEveryOrderOfReleaseWithWorkQueued) {
  std::array order = {0, 1, 2, 3, 4};
  auto result = zeros<int>(32);
  stream.synchronize();
  int runs = 0;
  do {
    Context own("auto");
    Stream own_stream(own);
    Module module = Module::compile(
        own, "__global__ void add(const int* x, int* y) { y[threadIdx.x] += x[threadIdx.x]; }");
    Kernel kernel = module.kernel("add");
    Buffer<int> ones = to_buffer(own_stream, std::vector<int>(32, 1));
    const Event done(context);
    {
      const Gate gate(own_stream);
      launch(kernel, {own_stream, 1, 32}, ones, result);
      own_stream.record(done);
      const std::array<std::function<cupola_status()>, 5> releases = {
          [&] { return cupola_context_release(own.release()); },
          [&] { return cupola_stream_release(own_stream.release()); },
          [&] { return cupola_module_release(module.release()); },
          [&] { return cupola_kernel_release(kernel.release()); },
          [&] { return cupola_buffer_release(ones.release()); }};
      for (const int index : order) EXPECT_OK(releases.at(index)());
    }
    done.synchronize();
    ++runs;
  } while (std::ranges::next_permutation(order).found && !HasFailure());
  EXPECT_EQ(runs, 120);
  EXPECT_THAT(read(result), Each(120));
}

TEST_F(Lifetime, KeepsAKernelAndAStreamUsableAfterTheirModuleAndContext) {
  const Kernel add = kernel_of(kAddSource);
  context = Context(cupola_context{});
  auto values = zeros<int>(4);
  launch(add, {stream, 1, 4}, values, 5);
  EXPECT_THAT(read(values), Each(5));
}

TEST_F(Lifetime, ReleasesOnAThreadThatNeverUsedTheDevice) {
  Kernel add = kernel_of(kAddSource);
  auto values = zeros<int>(4);
  launch(add, {stream, 1, 4}, values, 5);
  std::thread([&] {
    EXPECT_OK(cupola_buffer_release(values.release()));
    EXPECT_OK(cupola_kernel_release(add.release()));
    EXPECT_OK(cupola_stream_release(stream.release()));
  }).join();
  EXPECT_EQ(context.stats().bytes_in_use, 0);
}

TEST_F(Lifetime, GivesAStatusOrAResultWhenAReleaseRacesALaunch) {
  const Kernel add = kernel_of(kAddSource);
  for (int round = 0; round < 50; ++round) {
    auto values = zeros<int>(32);
    const Slice<int> slice = values;
    std::atomic<bool> started = false;
    std::thread launcher([&] {
      const Stream own(context);
      Outcome outcome{};
      for (; outcome.status == CUPOLA_OK; started = true)
        outcome = outcome_of<Error>([&] { launch(add, {own, 1, 32}, slice, 1); });
      EXPECT_TRUE(is_outcome(outcome, CUPOLA_ERROR_INVALID_HANDLE, "the buffer was released"));
    });
    while (!started) std::this_thread::yield();
    values = {};
    launcher.join();
  }
  context.trim();
  EXPECT_EQ(context.memory_stats().held, 0);
}

TEST_F(Lifetime, RunsLaunchesFromManyThreadsOnOneStream) {
  const Kernel add = kernel_of(kAddSource);
  auto values = zeros<int>(32);
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&] {
      for (int i = 0; i < 500; ++i) launch(add, {stream, 1, 32}, values, 1);
    });
  }
  threads.clear();
  EXPECT_THAT(read(values), Each(2000));
  EXPECT_EQ(context.stats().launches, 2000);
}

TEST_F(Lifetime, ExitsWithWorkQueuedAndReleasesFromExitHandlers) {
  in_new_process([&] {
    static cupola_buffer buffer = nullptr;
    static cupola_stream busy = nullptr;
    const auto release_late = [] {
      const bool released =
          cupola_buffer_release(buffer) == CUPOLA_OK && cupola_stream_release(busy) == CUPOLA_OK;
      const bool refused = cupola_buffer_release(buffer) != CUPOLA_OK && *cupola_last_error() != '\0';
      if (!released || !refused) _exit(EXIT_FAILURE);
    };
    ASSERT_EQ(std::atexit(release_late), 0);
    const Kernel add = kernel_of(kAddSource);
    auto values = zeros<int>(1 << 20);
    // LeakSanitizer takes its own memory for a leak if a thread is just starting, so they all start now.
    for (int i = 0; i < 50; ++i) launch(add, {stream, 4096, 256}, values, 1);
    stream.synchronize();
    for (int i = 0; i < 1000; ++i) launch(add, {stream, 4096, 256}, values, 1);
    buffer = values.release();
    busy = stream.release();
  });
}

TEST_F(Lifetime, NamesTheForkForInheritedObjects) {
  const Kernel add = kernel_of(kAddSource);
  auto values = zeros<int>(1024);
  const bool gpu = on_gpu();
  launch(add, {stream, 32, 32}, values, 1);

  const pid_t child = fork();
  if (child == 0) {
    EXPECT_REFUSED(FORKED, "inherited through fork()", launch(add, {stream, 1, 4}, values, 1));
    EXPECT_REFUSED(FORKED, "fork()", stream.synchronize());
    EXPECT_REFUSED(FORKED, "fork()", Stream(context));
    EXPECT_OK(cupola_buffer_release(values.release()));
    EXPECT_OK(cupola_stream_release(stream.release()));
    if (gpu) {
      EXPECT_REFUSED(FORKED, "fork()", Context("auto"));
    } else if (!kUnderTsan) {  // which cannot follow a thread that a forked child starts
      const Context fresh("host");
      const Stream own(fresh);
      auto mine = to_buffer(own, std::vector<int>(1024));
      launch(Module::compile(fresh, kAddSource).kernel("add"), {own, 32, 32}, mine, 7);
      EXPECT_THAT(download(own, mine), Each(7));
    }
    _exit(HasFailure() ? EXIT_FAILURE : EXIT_SUCCESS);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  EXPECT_THAT(read(values), Each(1));
}

TEST_F(Lifetime, LatchesAFaultOnEveryContextOfTheDevice) {
  in_new_process([&] {
    Context other("auto");
    Stream other_stream(other);
    Kernel add = kernel_of(kAddSource);
    Kernel crash = kernel_of("__global__ void crash() { __trap(); }");
    auto values = zeros<int>(4);
    launch(add, {stream, 1, 4}, values, 1);
    launch(crash, {stream, 1, 1});

    EXPECT_REFUSED(DEVICE_FAULT, "recent launches, newest first: crash, add", stream.synchronize());
    EXPECT_REFUSED(DEVICE_FAULT, "crash", read(values));
    EXPECT_REFUSED(DEVICE_FAULT, "crash", launch(add, {other_stream, 1, 4}, values, 1));
    EXPECT_REFUSED(DEVICE_FAULT, "crash", Buffer<int>(other_stream, 4));
    EXPECT_REFUSED(DEVICE_FAULT, "crash", other_stream.query());
    if (on_gpu()) {
      EXPECT_REFUSED(DEVICE_FAULT, "crash", Context("auto"));
    } else {
      const Stream fresh{Context("auto")};
      EXPECT_THAT(download(fresh, to_buffer(fresh, std::vector{1, 2})), ElementsAre(1, 2));
      EXPECT_REFUSED(INVALID_VALUE, "on different devices", download(fresh, values));
    }
    EXPECT_OK(cupola_buffer_release(values.release()));
    EXPECT_OK(cupola_kernel_release(add.release()));
    EXPECT_OK(cupola_kernel_release(crash.release()));
    EXPECT_OK(cupola_stream_release(other_stream.release()));
    EXPECT_OK(cupola_context_release(other.release()));
    EXPECT_OK(cupola_stream_release(stream.release()));
  });
}

}  // namespace
}  // namespace cupola::test
