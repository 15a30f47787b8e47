// Finding the driver, and living with it: contexts, threads, fork, exit, faults and failed calls.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <set>
#include <thread>

#include "backend/cuda/fixture.h"

namespace cupola::test {
namespace {

size_t gpu_count() { return internal::get<size_t>(cupola_device_count); }

cupola_device_info info_of(const char* device) {
  return internal::get_info<cupola_device_info>(cupola_device_get_info, device);
}

void expect_no_gpu() {
  EXPECT_EQ(gpu_count(), 0);
  EXPECT_EQ(Context("auto").device().backend, CUPOLA_BACKEND_HOST);
}

void expect_only_a_named_host_works(cupola_status status, std::string_view message_part) {
  for (const char* device : {"auto", "cuda:0"}) {
    EXPECT_TRUE(is_outcome(outcome_of<Error>([&] { return Context(device); }), status, message_part))
        << device;
  }
  EXPECT_TRUE(is_outcome(outcome_of<Error>(gpu_count), status, message_part));
  const ScopedVariable device("CUPOLA_DEVICE", "host");
  EXPECT_EQ(Context("auto").device().backend, CUPOLA_BACKEND_HOST);
}

TEST(DriverSearch, WithNoDriverUsesTheHostAndSaysWhatToInstall) {
  if (dlopen("libcuda.so.1", RTLD_LAZY) != nullptr) GTEST_SKIP() << "this machine has a real driver";
  in_new_process([] {
    const ScopedVariable driver("CUPOLA_CUDA_DRIVER", std::nullopt);
    expect_no_gpu();
    EXPECT_REFUSED(MISSING_DEPENDENCY, "install NVIDIA's driver, 550 or later", Context("cuda:0"));
  });
}

TEST(DriverSearch, CountsADriverWithNoDevicesAsNoGpuHoweverOldItIs) {
  for (const int version : {13000, 11080}) {
    with_new_driver([&] {
      fake::set_version(version);
      fake::set_device_count(0);
      expect_no_gpu();
      EXPECT_REFUSED(NO_DEVICE, "the CUDA driver reports no devices", Context("cuda:0"));
    });
  }
}

TEST(DriverSearch, CountsTheToolkitsStubAsNoGpu) {
  with_new_driver([] {
    fake::fail({.result = cuda::kStubLibrary, .lasting = true});
    expect_no_gpu();
    EXPECT_REFUSED(MISSING_DEPENDENCY, "is the toolkit's stub", Context("cuda:0"));
  });
}

TEST(DriverSearch, RefusesADriverOlderThan12_4) {
  with_new_driver([] {
    fake::set_version(12030);
    expect_only_a_named_host_works(CUPOLA_ERROR_MISSING_DEPENDENCY, "too old: it has CUDA 12.3; install");
    fake::set_version(12040);
    EXPECT_EQ(gpu_count(), 2);
  });
}

TEST(DriverSearch, RefusesADriverThatFailsToStart) {
  with_new_driver([] {
    for (const char* call : {"cuInit", "cuDeviceGetCount"}) {
      fake::fail({.call = call, .lasting = true});
      expect_only_a_named_host_works(CUPOLA_ERROR_DRIVER, "failed to start: error 999");
    }
  });
}

TEST(DriverSearch, RefusesADriverThatLacksANeededEntryPoint) {
  with_new_driver([] {
    fake::hide("cuFuncGetParamInfo");
    expect_only_a_named_host_works(CUPOLA_ERROR_MISSING_DEPENDENCY, "has no cuFuncGetParamInfo");
  });
}

TEST(DriverSearch, RefusesAFileThatIsNoDriver) {
  in_new_process([] {
    const std::string folder = new_folder();
    for (const auto& [path, why] : std::map<std::string, std::string>{
             {folder + "/missing.so", "cannot load the CUDA driver"},
             {save(folder + "/text.so", "not a library"), "cannot load the CUDA driver"},
             {built_file("backend/cuda/libfake-nvrtc.so"), "is not a CUDA driver"}}) {
      const ScopedVariable driver("CUPOLA_CUDA_DRIVER", path);
      expect_only_a_named_host_works(CUPOLA_ERROR_MISSING_DEPENDENCY, why);
    }
  });
}

TEST(DriverSearch, LeavesTheDriverAloneForTheHost) {
  with_new_driver([] { EXPECT_THAT(calls_of([] { const Stream stream(Context("host")); }), IsEmpty()); });
}

TEST(DriverSearch, LosesOnlyOneFeatureWithEachMissingOptionalEntryPoint) {
  with_new_driver([] {
    for (const char* name : {"cuGraphCreate", "cuLaunchKernelEx", "cuLaunchHostFunc"}) fake::hide(name);
    const Gpu gpu;
    Buffer<int> buffer = to_buffer(gpu.stream, std::vector{1, 2});
    EXPECT_REFUSED(UNSUPPORTED, "needs cuGraphCreate", Graph::capture(gpu.stream, [&] { gpu.use(buffer); }));
    EXPECT_REFUSED(UNSUPPORTED, "needs cuLaunchKernelEx",
                   launch(gpu.touch, {gpu.stream, 2, 1, 0, {2, 1, 1}}, buffer));
    EXPECT_REFUSED(UNSUPPORTED, "needs cuLaunchHostFunc",
                   cupola_stream_add_callback(gpu.stream.get(), count_call, nullptr));
    gpu.use(buffer);
    EXPECT_EQ(fake::take_launches().size(), 1);
    EXPECT_THAT(download(gpu.stream, buffer), ElementsAre(1, 2));
  });
}

using Devices = OnFakeDriver;

TEST_F(Devices, AreNamedByTheirOrdinals) {
  EXPECT_EQ(gpu_count(), 2);
  EXPECT_STREQ(Context("auto").device().id, "cuda:0");
  EXPECT_REFUSED(NO_DEVICE, "there is no device cuda:2; this machine has 2 GPUs", Context("cuda:2"));
  const ScopedVariable device("CUPOLA_DEVICE", "cuda:1");
  EXPECT_STREQ(Context("auto").device().id, "cuda:1");
}

TEST_F(Devices, HaveTheDriversPropertiesWithoutAContext) {
  cupola_device_info info{};
  EXPECT_THAT(calls_of([&] { info = info_of("cuda:1"); }), Not(Contains("cuDevicePrimaryCtxRetain")));
  EXPECT_STREQ(info.name, "Fake GPU 1");
  EXPECT_THAT(info.uuid, Each(0xa1));
  EXPECT_EQ(info.backend, CUPOLA_BACKEND_CUDA);
  EXPECT_EQ(10 * info.compute_major + info.compute_minor, 90);
  EXPECT_EQ(info.multiprocessor_count, fake::kMultiprocessors);
  EXPECT_EQ(info.total_memory, fake::kDeviceBytes);
  EXPECT_EQ(info.warp_size, 32);
  EXPECT_EQ(info.max_threads_per_block, 1024);
  EXPECT_THAT(info.max_block, ElementsAre(1024, 1024, 64));
  EXPECT_THAT(info.max_grid, ElementsAre(INT32_MAX, 65535, 65535));
  EXPECT_EQ(info.max_shared_bytes, 227 << 10);
  EXPECT_EQ(info.max_param_bytes, 32764);
  EXPECT_EQ(info.max_cluster_blocks, 8);
}

TEST(OlderDevice, RefusesWhatItLacksByName) {
  with_new_driver([] {
    fake::set_device_attribute(cuda::kDeviceComputeMajor, 6);
    fake::set_device_attribute(cuda::kDeviceHasClusters, 0);
    const Gpu gpu;
    EXPECT_EQ(gpu.context.device().max_param_bytes, 4096);
    EXPECT_REFUSED(UNSUPPORTED, "no cluster launches on cuda:0",
                   launch(gpu.module.kernel("idle"), {gpu.stream, 2, 1, 0, {2, 1, 1}}));
    fake::set_device_attribute(cuda::kDeviceHasPools, 0);
    EXPECT_REFUSED(UNSUPPORTED, "Fake GPU 1 has no stream-ordered memory pools", Context("cuda:1"));
  });
}

// One object of each kind, all of them in use.
struct Program {
  Program() {
    gpu.use(pooled);
    gpu.stream.record(event);
    other.wait(event);
    for (Buffer<int>* buffer : {&pooled, &plain, &pinned}) gpu.use(*buffer, other);
    graph.replay(other);
  }

  // Each must succeed.
  void release_all() {
    EXPECT_OK(cupola_context_release(gpu.context.release()));
    for (Stream* stream : {&gpu.stream, &other}) EXPECT_OK(cupola_stream_release(stream->release()));
    EXPECT_OK(cupola_module_release(gpu.module.release()));
    EXPECT_OK(cupola_kernel_release(gpu.touch.release()));
    for (Buffer<int>* buffer : {&pooled, &plain, &pinned})
      EXPECT_OK(cupola_buffer_release(buffer->release()));
    EXPECT_OK(cupola_event_release(event.release()));
    EXPECT_OK(cupola_graph_release(graph.release()));
  }

  Gpu gpu;
  Stream other{gpu.context};
  Event event{gpu.context};
  Buffer<int> pooled{gpu.stream, 4};
  Buffer<int> plain{gpu.stream, 4, CUPOLA_MEMORY_PLAIN};
  Buffer<int> pinned{gpu.stream, 4, CUPOLA_MEMORY_PINNED};
  Graph graph = Graph::capture(gpu.stream, [&] { gpu.use(pooled); });
};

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
      EXPECT_REFUSED(DEVICE_FAULT, message, program.event.reached());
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

// Uses most of the driver, with work pending wherever something is released.
void run_workload() {
  Program program;
  const Gpu& gpu = program.gpu;
  const fake::Hold busy = hold(program.other);
  upload(gpu.stream, program.pooled, std::vector{1, 2, 3, 4});
  {
    Buffer<int> temporary(gpu.stream, 4);
    copy(program.other, temporary, program.pooled);
    copy(program.other, program.plain, temporary);
  }
  fill(program.other, program.plain.slice(3, 1), 9);
  check(cupola_stream_add_callback(program.other.get(), count_call, nullptr));
  program.graph.set_args(0, program.plain);
  program.graph.replay(program.other);
  program.graph = {};
  program.gpu.module = {};
  program.gpu.touch = {};
  EXPECT_THAT(download(program.other, program.plain), ElementsAre(1, 2, 3, 9));
  gpu.context.trim();
}

// Returns the call that failed, or nothing if the workload makes too few.
std::optional<std::string> run_workload_despite(const fake::Failure& failure) {
  fake::fail(failure);
  const Outcome outcome = outcome_of<Error>(run_workload);
  std::optional<std::string> failed = fake::stop_failing();
  SCOPED_TRACE(failed.value_or("no call") + " failed, after " + std::to_string(failure.skip) + " calls");
  EXPECT_THAT(outcome.status, testing::AnyOf(CUPOLA_OK, CUPOLA_ERROR_DRIVER, CUPOLA_ERROR_OUT_OF_MEMORY,
                                             CUPOLA_ERROR_MISSING_DEPENDENCY))
      << outcome.message;
  if (failed != "cuCtxPopCurrent") {
    EXPECT_THAT(fake::context_stack(), IsEmpty());
  }
  EXPECT_THAT(fake::take_misuses(), IsEmpty());
  fake::take_calls();
  return failed;
}

TEST(FailedCall, GivesAStatusOrIsMadeUpForWhicheverItIs) {
  for (const fake::Result result : {fake::kUnknownError, cuda::kOutOfMemory}) {
    with_new_driver([&] {
      std::set<std::string> failed;
      for (size_t skip = 0; const auto call = run_workload_despite({.result = result, .skip = skip});
           ++skip) {
        failed.insert(*call);
        fake::set_context_stack({});
      }
      EXPECT_GT(failed.size(), 40);
      EXPECT_OK(run_workload());
    });
  }
}

using FailedCreation = OnFakeDriver;

TEST_F(FailedCreation, LeaksNothing) {
  std::map<std::string, size_t> counts;
  for (const std::string& call : calls_of(run_workload)) ++counts[call];
  for (const char* call : {"cuMemPoolCreate", "cuMemPoolSetAttribute", "cuStreamCreateWithPriority",
                           "cuEventCreate", "cuEventRecord", "cuStreamWaitEvent", "cuMemAllocFromPoolAsync",
                           "cuMemAlloc", "cuMemHostAlloc", "cuModuleLoadDataEx", "cuModuleEnumerateFunctions",
                           "cuFuncGetAttribute", "cuGraphAddKernelNode", "cuGraphInstantiateWithFlags"}) {
    SCOPED_TRACE(call);
    EXPECT_GT(counts[call], 0);
    for (size_t skip = 0; skip < counts[call]; ++skip) run_workload_despite({.call = call, .skip = skip});
    expect_no_leaks();
  }
}

using FakeDriver = OnFakeDriver;

TEST_F(FakeDriver, NotesAStaleHandleAndWorkThatOutlivesItsMemory) {
  const Gpu gpu;
  const uint64_t address = fake::allocate(0, 4);
  fake::Hold busy = hold(gpu.stream);
  launch(gpu.touch, {gpu.stream, 1, 1}, cupola_arg_address(address));
  fake::deallocate(address);
  busy.reset();
  EXPECT_THAT(fake::take_misuses(), ElementsAre(HasSubstr("after it is freed")));

  void* stream = fake::create_stream(0);
  fake::destroy_stream(stream);
  EXPECT_REFUSED(DRIVER, "cuStreamGetCtx", wrap_stream(gpu.context, stream));
  EXPECT_THAT(fake::take_misuses(), ElementsAre(HasSubstr("not a live one")));
}

}  // namespace
}  // namespace cupola::test
