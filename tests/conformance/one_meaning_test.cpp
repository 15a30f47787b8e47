// What one source means on both back ends, and what the host does where it cannot follow.
#include "conformance/fixture.h"

namespace cupola::test {
namespace {

class OneMeaning : public OnDevice {
 protected:
  int answer_of(const Module& module, const std::string& name = "answer") const {
    auto out = zeros<int>(1);
    launch(module.kernel(name), {stream, 1, 1}, out);
    return read(out)[0];
  }
  int value_of(const std::string& before, const std::string& expression,
               const CompileOptions& options = {}) const {
    return answer_of(
        compile(before + "\n__global__ void answer(int* out) { *out = " + expression + "; }", options));
  }
};

TEST_F(OneMeaning, AQuotedIncludeLooksBesideItsOwnHeaderFirst) {
  const std::vector<CompileOptions::Header> headers = {{"lib/a.h", "#include \"c.h\"\n#include \"math.h\""},
                                                       {"lib/c.h", "#define C 1"},
                                                       {"lib/math.h", "#define M 20"},
                                                       {"c.h", "#define C 2"}};
  EXPECT_EQ(value_of("#include \"lib/a.h\"", "C + M", {.headers = headers}), 21);
  const std::string folder = new_folder();
  for (const auto& [name, text] : headers) save(std::string(folder).append("/").append(name), text);
  EXPECT_EQ(
      value_of("#include \"lib/a.h\"\n#include <math.h>", "C + M + int(M_PI)", {.include_paths = {folder}}),
      24);
}

TEST_F(OneMeaning, TheBranchOfAGpuRuns) {
  const Module module = compile(R"(__global__ void answer(int* out) {
    #if __CUDA_ARCH__ >= 700
      *out = 7;
    #endif
    })");
  EXPECT_EQ(answer_of(module), 7);
  EXPECT_EQ(module.log(), "");
}

TEST_F(OneMeaning, TheHostLeavesOnlyTheBranchesThatItCannotRunAndSaysSo) {
  const Module module = compile(R"(__device__ int one() {
      int value;
    #ifdef __CUDA_ARCH__
      asm("{ .local .u32 t; mov.u32 %0, 1; }" : "=r"(value));
    #else
      value = 2;
    #endif
      return value;
    }
    __global__ void answer(int* out) {
    #if __CUDA_ARCH__ >= 700
      *out = 10 + one();
    #endif
    })");
  EXPECT_EQ(answer_of(module), on_gpu() ? 11 : 12);
  if (on_gpu()) return;
  EXPECT_THAT(module.log(), HasSubstr("kernel.cu:3: warning: the host takes another branch here than a GPU, "
                                      "because of kernel.cu:4: the PTX directive .local"));
}

TEST_F(OneMeaning, AKernelIsNeverEmptiedToMakeItRun) {
  SKIP_UNLESS_HOST();
  const Module module = compile(R"(__global__ void answer(int* out) {
    #if __CUDA_ARCH__ >= 700
      asm("pmevent 1;");
    #endif
    })");
  EXPECT_REFUSED(UNSUPPORTED, "kernel.cu:3: the PTX instruction pmevent cannot run on the host",
                 module.kernel("answer"));
}

TEST_F(OneMeaning, TheNamesThatNvccHasNeedNoInclude) {
  EXPECT_EQ(
      value_of("",
               "isinf(INFINITY) + isnan(NAN) + uint(M_PI) + sizeof(size_t) + sizeof(ushort) + (INT_MAX > 0)"),
      16);
  EXPECT_EQ(value_of("typedef char uint;\nconstexpr float INFINITY = 2;", "sizeof(uint) + INFINITY"), 3);
}

TEST_F(OneMeaning, TheStandardHeadersOfDeviceCodeWorkUnderBothNames) {
  for (const std::string prefix : {"", "cuda/std/"}) {
    std::string source;
    for (const char* name :
         {"tuple", "optional", "complex", "span", "iterator", "numbers", "ratio", "concepts", "utility"})
      source += "#include <" + prefix + name + ">\n";
    source += prefix.empty() ? "namespace lib = std;" : "namespace lib = cuda::std;";
    source += R"(
      template <lib::integral T> __device__ lib::optional<T> twice(T x) { return 2 * x; }
      __device__ int all() {
        int cells[] = {1, 2, 3};
        const lib::span<int> view(cells);
        const auto [a, b] = lib::make_tuple(lib::distance(view.begin(), view.end()), *twice(20));
        const auto square = lib::complex<float>(0, 10) * lib::complex<float>(0, -50);
        return a + lib::get<0>(lib::tie(b)) + square.real() + 1000 * int(lib::numbers::pi) + 10000 * lib::ratio<4, 2>::num;
      })";
    EXPECT_EQ(value_of(source, "all()", {.flags = {"-std=c++20"}}), 23543) << prefix;
  }
}

TEST_F(OneMeaning, AnAddressOrAVariableTemplateCanBeNamed) {
  const Module module = compile(R"(
    template <class T> __device__ T seven = 7;
    template <class T> __global__ void answer(int* out) { *out = seven<T> + sizeof(T); })",
                                {.instantiations = {"&answer<short>", "&seven<float>"}});
  EXPECT_EQ(answer_of(module, "&answer<short>"), 9);
  EXPECT_THAT(read(module.variable<float>("seven<float>")), ElementsAre(7));
  module.set_variable(stream, "seven<short>", short{40});
  EXPECT_EQ(answer_of(module, "answer<short>"), 42);
}

TEST_F(OneMeaning, WhatTheHostLacksRefusesOnlyTheKernelsThatReachIt) {
  SKIP_UNLESS_HOST();
  const std::string source = R"(__device__ int lane() { asm("pmevent 1;"); return 1; }
    template <bool Ptx> __global__ void either(int* out) {
      *out = Ptx ? lane() : 5;
    }
    __global__ void child() {}
    __global__ void parent() { child<<<1, 1>>>(); }
    __global__ void allocates(void** out) { cudaMalloc(out, 4); }
    __global__ void __cluster_dims__(2) clustered() {}
    __device__ int late = lane();
    __global__ void reads_late(int* out) { *out = late; }
    template __global__ void either<true>(int*);
    template __global__ void either<false>(int*);
  )";
  for (const char* host_code : {"", "#include <string>\nstd::string text;"}) {
    const Module module = compile(source + '\n' + host_code);
    EXPECT_EQ(answer_of(module, "either<false>"), 5);
    EXPECT_REFUSED(UNSUPPORTED,
                   "the kernel either<true> needs a GPU:\nkernel.cu:1: the PTX instruction pmevent cannot "
                   "run on the host "
                   "(called from kernel.cu:3)",
                   module.kernel("either<true>"));
    EXPECT_REFUSED(UNSUPPORTED, "kernel.cu:6: dynamic parallelism", module.kernel("parent"));
    EXPECT_REFUSED(UNSUPPORTED, "device runtime", module.kernel("allocates"));
    EXPECT_REFUSED(UNSUPPORTED, "kernel.cu:8: thread block clusters", module.kernel("clustered"));
    EXPECT_REFUSED(UNSUPPORTED, "kernel.cu:10: the dynamic initialization of late",
                   module.kernel("reads_late"));
  }
}

}  // namespace
}  // namespace cupola::test
