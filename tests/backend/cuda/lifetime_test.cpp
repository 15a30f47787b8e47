// The caller's context, other threads, exit, fork and device faults.
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "backend/cuda/fixture.h"

namespace cupola::test {
namespace {

using CurrentContext = OnFakeDriver;

// The fake driver notes a misuse for any call that is made in the wrong context.
TEST_F(CurrentContext, IsLeftAsTheCallerHadIt) {
  void* own = native(Context("cuda:0"));
  void* other_gpu = native(Context("cuda:1"));
  for (const std::vector<void*>& stack :
       {std::vector<void*>{fake::foreign_context()}, {other_gpu}, {own}, {own, other_gpu}, {}}) {
    fake::set_context_stack(stack);
    Program program;
    EXPECT_EQ(fake::context_stack(), stack);
    fake::fail({"cuLaunchKernel"});
    EXPECT_REFUSED(DRIVER, "cuLaunchKernel failed", program.gpu.use(program.pooled));
    program.release_all();
    EXPECT_EQ(fake::context_stack(), stack);
  }
}

TEST_F(CurrentContext, IsNotNeededForAReleaseOnANewThread) {
  Program program;
  std::thread([&] {
    program.release_all();
    EXPECT_THAT(fake::context_stack(), IsEmpty());
  }).join();
}

using Exit = OnFakeDriver;

TEST_F(Exit, OfAThreadCallsNoDriver) {
  std::optional<Program> program;
  std::thread([&] {
    program.emplace();
    fake::take_calls();
  }).join();
  EXPECT_THAT(fake::take_calls(), IsEmpty());
}

TEST_F(Exit, OfTheProcessCallsNoDriverWhateverIsLiveOrPending) {
  with_new_driver([] {
    static auto* const program = new Program;
    static const auto* const busy = new fake::Hold(hold(program->other));
    EXPECT_NE(*busy, nullptr);
    to_buffer(program->gpu.stream, std::vector<int>(2 << 20));  // leaves staging buffers behind
    program->plain = {};
    fake::abort_on_any_call();
  });
}

TEST_F(Exit, LetsReleasesSucceedAfterTheDriverHasShutDown) {
  with_new_driver([] {
    Program program;
    static int messages = 0;
    check(cupola_log_set_callback([](cupola_log_level, const char*, void*) { ++messages; }, nullptr));
    fake::fail({.result = cuda::kDeinitialized, .lasting = true});
    program.release_all();
    EXPECT_EQ(messages, 0);
  });
}

using Fork = OnFakeDriver;

TEST_F(Fork, LeavesTheChildNoUseOfTheGpuAndTheParentAllOfIt) {
  Program program;
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    fake::abort_on_any_call();
    EXPECT_REFUSED(FORKED, "inherited through fork()", program.gpu.use(program.pooled));
    EXPECT_REFUSED(FORKED, "inherited through fork()", program.event.synchronize());
    EXPECT_REFUSED(FORKED, "inherited through fork()", Stream(program.gpu.context));
    program.release_all();
    for (const char* device : {"cuda:0", "cuda:1", "auto"}) {
      EXPECT_REFUSED(FORKED, "started before this process's fork()", Context(device));
    }
    EXPECT_OK(Context("host"));
    std::fflush(nullptr);
    _exit(HasFailure() ? EXIT_FAILURE : EXIT_SUCCESS);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_OK(program.gpu.use(program.pooled));
}

TEST(Fault, StaysOnEachContextOfItsDeviceAndNamesTheRecentLaunches) {
  with_new_driver([] {
    Program program;
    const Gpu sibling;
    const Gpu other_device("cuda:1");
    const fake::Hold busy = hold(program.other);
    program.gpu.use(program.plain, program.other);
    launch(sibling.module.kernel("idle"), {sibling.stream, 1, 1});
    fake::fault(0, cuda::kIllegalAddress);

    const char* message =
        "cuda:0 has faulted: the fake driver refused (CUDA_ERROR_ILLEGAL_ADDRESS); "
        "recent launches, newest first: idle, touch";
    EXPECT_REFUSED(DEVICE_FAULT, message, program.gpu.stream.synchronize());
    const auto use_the_device = [&] {
      EXPECT_REFUSED(DEVICE_FAULT, message, sibling.use(program.pooled));
      EXPECT_REFUSED(DEVICE_FAULT, message, Buffer<int>(sibling.stream, 1));
      EXPECT_REFUSED(DEVICE_FAULT, message, program.event.query());
      EXPECT_REFUSED(DEVICE_FAULT, message, Context("cuda:0"));
    };
    EXPECT_THAT(calls_of(use_the_device), IsEmpty());
    program.release_all();
    EXPECT_THAT(download(other_device.stream, to_buffer(other_device.stream, std::vector{7})),
                ElementsAre(7));
  });
}

TEST(Fault, StillGivesBorrowedMemoryBack) {
  with_new_driver([] {
    const Gpu gpu;
    int released = 0;
    const fake::Hold busy = hold(gpu.stream);
    Buffer<int> borrowed = wrap_buffer(gpu.context, fake::allocate(0, 16), 4, &released);
    gpu.use(borrowed);
    borrowed = {};
    EXPECT_EQ(released, 0);
    fake::fault(0, cuda::kAssert);
    EXPECT_REFUSED(DEVICE_FAULT, "CUDA_ERROR_ASSERT", gpu.stream.synchronize());
    gpu.poll();
    EXPECT_EQ(released, 1);
  });
}

// The results that cuda.h says a process cannot recover from.
TEST(Fault, IsAnyResultThatTheDriverCallsSticky) {
  for (const fake::Result result : {226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911}) {
    with_new_driver([&] {
      const Gpu gpu;
      fake::fail({"cuStreamSynchronize", result});
      for (int time = 0; time < 2; ++time) {
        EXPECT_REFUSED(DEVICE_FAULT, "cuda:0 has faulted", gpu.stream.synchronize()) << result;
      }
    });
  }
}

using FailedLaunch = OnFakeDriver;

TEST_F(FailedLaunch, ThatAsksTooMuchIsNoFault) {
  const Gpu gpu;
  Buffer<int> buffer(gpu.stream, 1);
  fake::fail({"cuLaunchKernel", cuda::kLaunchOutOfResources});
  EXPECT_REFUSED(LIMIT_EXCEEDED, "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES", gpu.use(buffer));
  EXPECT_OK(gpu.use(buffer));
}

}  // namespace
}  // namespace cupola::test
