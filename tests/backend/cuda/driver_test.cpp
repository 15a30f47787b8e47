// Finding the driver, and what happens when it is missing, old or broken.
#include <dlfcn.h>

#include <filesystem>

#include "backend/cuda/fixture.h"

namespace cupola::test {
namespace {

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

// The loader reads its path when a process starts.
void in_new_process_that_finds(const std::function<void(const std::string&)>& create_driver,
                               const std::function<void()>& body) {
  const std::string folder = new_folder();
  create_driver(folder + "/libcuda.so.1");
  const char* rest = std::getenv("LD_LIBRARY_PATH");
  const ScopedVariable path("LD_LIBRARY_PATH", rest != nullptr ? folder + ':' + rest : folder);
  with_new_driver([&] {
    const ScopedVariable driver("CUPOLA_CUDA_DRIVER", std::nullopt);
    body();
  });
}

TEST(DriverSearch, AsksTheLoaderForTheVersionedName) {
  in_new_process_that_finds(
      [](const std::string& path) {
        std::filesystem::create_symlink(std::filesystem::absolute(fake::library_path()), path);
      },
      [] { EXPECT_STREQ(Context("auto").device().name, "Fake GPU 0"); });
}

TEST(DriverSearch, DoesNotTakeADamagedDriverForAMissingOne) {
  in_new_process_that_finds(
      [](const std::string& path) { save(path, ""); },
      [] { expect_only_a_named_host_works(CUPOLA_ERROR_MISSING_DEPENDENCY, "cannot load the CUDA driver"); });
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

}  // namespace
}  // namespace cupola::test
