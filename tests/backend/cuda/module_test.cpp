// What reaches the driver from binaries and from source.
#include <filesystem>

#include "backend/cuda/fixture.h"

namespace cupola::test {
namespace {

using Precompiled = OnFakeDriver;

TEST_F(Precompiled, KernelWithAPlainNameIsCheckedBySizes) {
  const Gpu gpu;
  const Kernel saxpy = saxpy_module(gpu.context, "saxpy").kernel("saxpy");
  EXPECT_EQ(saxpy.signature().info().origin, CUPOLA_SIGNATURE_SIZES);
  EXPECT_EQ(saxpy.signature().text(), "saxpy(4 bytes, 8 bytes, 8 bytes, 4 bytes)");
  Buffer<float> x(gpu.stream, 4);
  EXPECT_OK(launch(saxpy, {gpu.stream, 1, 1}, 2.0F, x, x, 4));
  EXPECT_REFUSED(TYPE_MISMATCH, "argument 1", launch(saxpy, {gpu.stream, 1, 1}, 2.0, x, x, 4));
  EXPECT_REFUSED(TYPE_MISMATCH, "argument 4",
                 launch(saxpy, {gpu.stream, 1, 1}, 2.0F, x, x, cupola_arg_int(4)));
}

TEST_F(Precompiled, KernelWithAMangledNameIsCheckedByTypes) {
  const Gpu gpu;
  const Kernel saxpy = saxpy_module(gpu.context, "_ZN4blas5saxpyEfPKfPfi").kernel("blas::saxpy");
  EXPECT_EQ(saxpy.signature().info().origin, CUPOLA_SIGNATURE_MANGLED_NAME);
  EXPECT_EQ(saxpy.signature().text(), "blas::saxpy(float, const float*, float*, int)");
  Buffer<float> x(gpu.stream, 4);
  Buffer<int> wrong(gpu.stream, 4);
  EXPECT_OK(launch(saxpy, {gpu.stream, 1, 1}, cupola_arg_real(2), x, x, cupola_arg_int(4)));
  EXPECT_REFUSED(TYPE_MISMATCH, "argument 2", launch(saxpy, {gpu.stream, 1, 1}, 2.0F, wrong, x, 4));
}

TEST_F(Precompiled, KernelTakesDeclaredTypesThatFitItsSizes) {
  const Gpu gpu;
  const Module module = saxpy_module(gpu.context, "saxpy");
  const Kernel saxpy = module.declare_kernel("saxpy", "f32, const f32*, f32*, i32");
  EXPECT_EQ(saxpy.signature().info().origin, CUPOLA_SIGNATURE_DECLARED);
  Buffer<float> x(gpu.stream, 4);
  EXPECT_OK(launch(saxpy, {gpu.stream, 1, 1}, cupola_arg_real(2), x, x, cupola_arg_int(4)));
  EXPECT_REFUSED(TYPE_MISMATCH, "argument 3",
                 launch(saxpy, {gpu.stream, 1, 1}, 2.0F, x, std::as_const(x), 4));
  EXPECT_REFUSED(TYPE_MISMATCH, "parameter 1 is 4 bytes",
                 module.declare_kernel("saxpy", "f64, f32*, f32*, i32"));
  EXPECT_REFUSED(TYPE_MISMATCH, "has 4 parameters", module.declare_kernel("saxpy", "f32"));
  EXPECT_REFUSED(NOT_FOUND, "it has: saxpy", module.declare_kernel("saxpi", "f32"));
}

TEST_F(Precompiled, PtxEndsAtItsSizeWithOrWithoutAZero) {
  const Context context("cuda:0");
  const std::string first = ptx_with({"first()"});
  const std::string both = ptx_with({"first()", "second()"});
  for (const std::string_view ptx :
       {std::string_view(both.data(), first.size()), std::string_view(first.c_str(), first.size() + 1)}) {
    EXPECT_THAT(Module::load(context, ptx).kernel_names(), ElementsAre("first"));
  }
}

TEST_F(Precompiled, ModuleLoadsFromAFile) {
  const Context context("cuda:0");
  const std::string path = new_folder() + "/kernels.ptx";
  EXPECT_REFUSED(NOT_FOUND, path, Module::load_file(context, path));
  save(path, "\xef\xbb\xbf" + ptx_with({"b()", "a()"}));
  EXPECT_THAT(Module::load_file(context, path).kernel_names(), ElementsAre("a", "b"));
}

TEST_F(Precompiled, ModuleThatIsRefusedSaysWhy) {
  const Context context("cuda:0");
  EXPECT_REFUSED(INVALID_BINARY, "(CUDA_ERROR_INVALID_PTX)\nthe PTX has no .target",
                 Module::load(context, ".version 8.0"));
  EXPECT_REFUSED(INVALID_BINARY, "it looks like source", Module::load(context, "__global__ void k() {}"));
  EXPECT_REFUSED(INVALID_BINARY, "not a cubin", Module::load_file(context, fake::library_path()));
  fake::fail({"cuModuleLoadDataEx", cuda::kNoBinaryForGpu});
  EXPECT_REFUSED(INVALID_BINARY, "for Fake GPU 0 (sm_90)", Module::load(context, ptx_with({})));
}

TEST_F(Precompiled, CubinOrFatbinThatIsCutShortNeverReachesTheDriver) {
  const Context context("cuda:0");
  for (const char* name : {"backend/cuda/sample.cubin", "backend/cuda/sample.fatbin"}) {
    if (!std::filesystem::exists(built_file(name))) GTEST_SKIP() << "the tests were built without nvcc";
    const std::string image = contents_of(built_file(name));
    EXPECT_OK(Module::load(context, image));
    fake::take_calls();
    for (size_t size = 1; size < image.size(); ++size) {
      const std::vector<char> part(image.data(), image.data() + size);  // so that ASan sees a read past it
      cupola_module module = nullptr;
      ASSERT_EQ(cupola_module_load(context.get(), part.data(), size, &module), CUPOLA_ERROR_INVALID_BINARY)
          << size << " bytes of " << name;
    }
    EXPECT_THAT(fake::take_calls(), IsEmpty());
  }
}

TEST_F(Precompiled, ModuleIsUnloadedOnlyAfterItsLaunchesOnEveryStream) {
  Gpu gpu;
  const Stream other(gpu.context);
  Buffer<int> buffer(gpu.stream, 1);
  std::array busy = {hold(gpu.stream), hold(other)};
  gpu.use(buffer);
  gpu.use(buffer, other);
  gpu.touch = {};
  EXPECT_THAT(calls_of([&] { gpu.module = {}; }), never_wait());
  for (fake::Hold& stream : busy) {
    gpu.poll();
    EXPECT_EQ(fake::live_objects()["module"], 1);
    stream.reset();
  }
  gpu.poll();
  EXPECT_EQ(fake::live_objects()["module"], 0);
}

TEST(Source, ReachesTheDriverAsACubinForItsDevice) {
  const Outcome trial = outcome_of<Error>([] { return Module::compile(Context("cuda:0"), ""); });
  if (trial.status == CUPOLA_ERROR_MISSING_DEPENDENCY) GTEST_SKIP() << "NVRTC is not installed";
  with_new_driver([] {
    fake::set_device_attribute(cuda::kDeviceComputeMajor, 8);
    fake::set_device_attribute(cuda::kDeviceComputeMinor, 6);
    Module::compile(Context("cuda:1"), "static_assert(__CUDA_ARCH__ == 860); __global__ void k() {}");
    EXPECT_THAT(fake::latest_image(), testing::StartsWith("\177ELF"));
  });
}

TEST(Source, NeedsAnNvrtcThatSuitsTheDriverWhileABinaryNeedsNone) {
  with_new_driver([] {
    const std::string folder = new_folder();
    const ScopedVariable nvrtc("CUPOLA_NVRTC", folder);
    fake::set_version(12080);
    const Context context("cuda:0");
    EXPECT_REFUSED(MISSING_DEPENDENCY, "needs NVRTC. Install the CUDA toolkit", Module::compile(context, ""));
    save(folder + "/libnvrtc.so.13", "");
    EXPECT_REFUSED(MISSING_DEPENDENCY, "it is newer than the driver", Module::compile(context, ""));
    EXPECT_OK(saxpy_module(context, "saxpy"));
  });
}

}  // namespace
}  // namespace cupola::test
