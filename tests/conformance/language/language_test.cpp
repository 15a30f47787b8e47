#include <climits>
#include <numeric>
#include <sstream>

#include "conformance/fixture.h"

namespace cupola::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;

std::string kernel_file(const std::string& name) {
  return source_file("conformance/language/kernels/" + name);
}

class Language : public OnDevice {
 protected:
  // Runs each kernel of a file that uses check.cuh. Every CHECK must be reached, and none may fail.
  void expect_checks_hold(const std::string& name, const CompileOptions& options = {}) {
    const Module module = Module::compile_file(context, kernel_file(name), options);
    EXPECT_EQ(on_gpu() ? "" : module.log(), "") << "the host's compiler warns of what is valid CUDA";
    // A grid barrier needs a cooperative launch, and tiles need whole warps.
    const bool has_groups = name == "groups.cu";
    for (const std::string& kernel : module.kernel_names()) {
      for (const Dim3 block : {Dim3(64), has_groups ? Dim3(16, 6) : Dim3(9, 5)}) {
        launch(
            module.kernel(kernel),
            {.stream = stream, .grid = 3, .block = block, .shared_bytes = 1024, .cooperative = has_groups});
      }
      ASSERT_NO_THROW(stream.synchronize()) << kernel;
    }

    const auto held = read(module.variable<uint8_t>("held"));
    const auto failed = read(module.variable<uint8_t>("failed"));
    std::istringstream lines(contents_of(kernel_file(name)));
    size_t number = 1;
    for (std::string line; std::getline(lines, line); ++number) {
      if (line.find("CHECK(") == std::string::npos) continue;
      // Compilers disagree on which line of a long statement is its __LINE__.
      const size_t first = number;
      for (std::string more; line.find(");") == std::string::npos && std::getline(lines, more); ++number) {
        line += more;
      }
      const bool has_failed = failed.at(first) != 0 || failed.at(number) != 0;
      EXPECT_TRUE((held.at(first) || held.at(number)) && !has_failed)
          << name << ':' << first << (has_failed ? " failed:" : " was not reached:") << line;
    }
  }

  // What a kernel writes to its first parameter.
  template <class... Args>
  int result_of(const Kernel& kernel, Args... args) {
    auto out = zeros<int>(1);
    launch(kernel, {stream, 1, 1}, out, args...);
    return read(out).at(0);
  }

  Outcome outcome_of_running(const std::string& body, const CompileOptions& options = {}) {
    const std::string include = on_gpu() ? "" : "#include <cooperative_groups.h>";
    const Kernel kernel = kernel_of(include + "\n__global__ void doomed() {\n" + body + "}", options);
    return outcome_of<Error>([&] {
      launch(kernel, {stream, 2, 64});
      stream.synchronize();
    });
  }

  // A fault spoils a GPU for the whole process. Only the host can say more than the kernel's name.
  void expect_fault(const std::string& body, const std::string& cause) {
    const auto check = [&] {
      const Outcome outcome = outcome_of_running(body, {.name = "doomed.cu"});
      EXPECT_TRUE(is_outcome(outcome, CUPOLA_ERROR_DEVICE_FAULT, "doomed"));
      EXPECT_THAT(outcome.message, HasSubstr(on_gpu() ? "" : cause));
    };
    if (on_gpu()) return in_new_process(check);
    check();
    SetUp();
  }

  void expect_local_memory_to_be_limited() {
    const auto source = [](const std::string& bytes) {
      return "__global__ void k(int* p) { volatile char a[" + bytes + "]; a[p[0]] = 1; *p = a[p[1]]; }";
    };
    EXPECT_OK(compile(source("500'000")));
    EXPECT_TRUE(is_outcome(outcome_of<Error>([&] { compile(source("530'000")); }), CUPOLA_ERROR_COMPILE,
                           "frame size"));
  }

  void expect_refused(const std::string& source, int line, const std::string& reason) {
    const Outcome outcome = outcome_of<Error>([&] { compile(source, {.name = "mine.cu"}).kernel("k"); });
    EXPECT_EQ(outcome.status, CUPOLA_ERROR_UNSUPPORTED) << source;
    EXPECT_THAT(outcome.message, AllOf(HasSubstr("mine.cu:" + std::to_string(line)),
                                       ContainsRegex(reason + "[^\n]* cannot run on the host")));
  }
};

TEST_F(Language, AtomicsGiveExactResultsAndLetOtherThreadsRun) { expect_checks_hold("atomics.cu"); }
TEST_F(Language, WarpOperationsAndBarriersWorkUnderAnyMaskAndInAShortWarp) { expect_checks_hold("warp.cu"); }
TEST_F(Language, VolatileAccessesKeepAWarpInStepAndLetOtherThreadsRun) { expect_checks_hold("volatile.cu"); }
TEST_F(Language, SharedMemoryIsSharedHoweverItIsDeclared) { expect_checks_hold("shared.cu"); }
TEST_F(Language, VectorsHintsAndTheHeapNeedNoHeader) { expect_checks_hold("builtins.cu"); }

TEST_F(Language, PtxComputesWhatPlainCodeDoes) {
  if (on_gpu() && context.device().compute_major < 9) GTEST_SKIP() << "some of these instructions need sm_90";
  expect_checks_hold("ptx_arithmetic.cu");
}

TEST_F(Language, PtxReachesMemoryAndOtherThreads) {
  if (on_gpu() && context.device().compute_major < 9) GTEST_SKIP() << "some of these instructions need sm_90";
  expect_checks_hold("ptx_threads.cu");
}

TEST_F(Language, PtxMultipliesAndMovesMatrices) {
  if (on_gpu() && context.device().compute_major < 9) GTEST_SKIP() << "some of these instructions need sm_90";
  expect_checks_hold("ptx_matrices.cu");
}

TEST_F(Language, WmmaMultipliesEachTypeAndShape) {
  if (on_gpu() && context.device().compute_major != 9) GTEST_SKIP() << "only sm_90 has all of these types";
  expect_checks_hold("wmma.cu");
}

TEST_F(Language, ASharedVariableIsNeverDestroyed) {
  SKIP_UNLESS_HOST();  // where the blocks of a cooperative launch have OS threads that end with it
  const Module module = compile(R"(
    __device__ int destroyed;
    struct Counted { int value; __device__ ~Counted() { destroyed = 1; } };
    __global__ void k() { __shared__ Counted counted; counted.value = 1; })");
  launch(module.kernel("k"), {.stream = stream, .grid = 2, .block = 1, .cooperative = true});
  EXPECT_THAT(read(module.variable<int>("destroyed")), ElementsAre(0));
}

TEST_F(Language, CooperativeGroupsWorkTogether) {
  if (on_gpu() && outcome_of<Error>([&] { compile("#include <cooperative_groups.h>"); }).status != CUPOLA_OK)
    GTEST_SKIP() << "NVIDIA's headers are not installed";
  expect_checks_hold("groups.cu");
}

TEST_F(Language, BuiltInsWorkInOtherStandards) {
  expect_checks_hold("builtins.cu", {.flags = {"-std=c++14"}});
  expect_checks_hold("shared.cu", {.flags = {"-std=c++20"}});
}

TEST_F(Language, BuiltInsWorkWithClang) {
  SKIP_UNLESS_HOST();
  const ScopedVariable compiler("CUPOLA_CXX", "clang++");
  SetUp();
  if (outcome_of<Error>([&] { compile(""); }).status == CUPOLA_ERROR_MISSING_DEPENDENCY)
    GTEST_SKIP() << "clang++ is not installed";
  for (const char* name : {"builtins.cu", "shared.cu", "groups.cu", "volatile.cu", "ptx_threads.cu"})
    expect_checks_hold(name, {.flags = {"-std=c++14"}});
  expect_local_memory_to_be_limited();
}

TEST_F(Language, AKernelIsFoundHoweverItIsDeclared) {
  const Module module = Module::compile_file(context, kernel_file("declarations.cu"));
  int number = 2;
  for (const char* name :
       {"static_first", "static_second", "void_first", "outer::inner::in_namespace", "in_anonymous",
        "in_block", "declared_first", "outer::defined_outside", "trailing", "bounded", "not_inlined",
        "generic<14, int>", "generic<15, int>", "generic<0, int>"}) {
    EXPECT_EQ(result_of(module.kernel(name)), ++number) << name;
  }
  EXPECT_EQ(result_of(module.kernel("overloaded(int*)")), 1);
  EXPECT_EQ(result_of(module.kernel("overloaded(int*, float)"), 0.0F), 2);
  EXPECT_EQ(result_of(module.kernel("with_default"), 17), 17);
  const std::array<int, 2> point = {6, 7};
  EXPECT_EQ(result_of(module.kernel("by_reference"), cupola_arg_bytes(&point, sizeof point)), 42);
  EXPECT_EQ(module.kernel("bounded").info().max_threads_per_block, 64);
}

TEST_F(Language, AVariableIsFoundHoweverItIsDeclared) {
  const Module module = Module::compile_file(context, kernel_file("declarations.cu"));
  int number = 0;
  for (const char* name :
       {"plain", "shifted", "compared", "summed", "braced", "parenthesized", "internal", "type_first", "both",
        "managed", "aligned", "outer::inner::nested", "outer::qualified", "linked"}) {
    ++number;
    EXPECT_OK([&] { EXPECT_THAT(read(module.variable<int>(name)), ElementsAre(number)) << name; }());
  }
  EXPECT_THAT(read(module.variable<int>("table")), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(read(module.variable<const int>("fixed")), ElementsAre(5, 6));
  EXPECT_THAT(read(module.variable<uint64_t>("operation")), ElementsAre(Not(0)));
  struct Pair {
    int first, second;
  };
  EXPECT_EQ(read(module.variable<Pair>("point")).at(0).second, 8);
  // NVRTC cannot describe a type with no name, so a GPU gives this one as bytes.
  cupola_slice unnamed{};
  Pair pair{};
  check(cupola_module_get_variable(module.get(), "unnamed", &unnamed));
  check(cupola_download(stream.get(), &pair, sizeof pair, &unnamed));
  EXPECT_EQ(pair.second, 10);

  module.set_variable(stream, "plain", 100);
  EXPECT_EQ(result_of(module.kernel("use_variables"), 1), 7 + 6 + 4 + 2 * 100);
}

TEST_F(Language, AModuleMayHoldHundredsOfKernelsOfWhichSomeAreAlike) {
  std::ostringstream source;
  for (int i = 0; i < 200; ++i)
    source << "__global__ void k" << i << "(int* out) { *out = " << i / 2 << "; }\n";
  const Module module = compile(source.str());
  EXPECT_EQ(module.kernel_names().size(), 200);
  for (int i = 0; i < 200; ++i) EXPECT_EQ(result_of(module.kernel("k" + std::to_string(i))), i / 2);
}

TEST_F(Language, EachThreadRunsWhereItsGlobalIndexPassesTheLargestInt) {
  const Kernel kernel = kernel_of(R"(
    __global__ void mark(unsigned* out, unsigned first_block) {
      if (blockIdx.x < first_block) return;
      out[(blockIdx.x - first_block) * blockDim.x + threadIdx.x] += blockIdx.x * blockDim.x + threadIdx.x;
    })");
  constexpr unsigned kThreads = 1000;
  constexpr unsigned kFirstBlock = INT_MAX / kThreads - 2;
  std::vector<unsigned> expected(size_t{5} * kThreads);
  std::iota(expected.begin(), expected.end(), kFirstBlock * kThreads);
  auto out = zeros<unsigned>(expected.size());
  launch(kernel, {stream, kFirstBlock + 5, kThreads}, out, kFirstBlock);
  EXPECT_EQ(read(out), expected);
}

TEST_F(Language, AKernelWithMoreLocalMemoryThanAGpuAllowsDoesNotCompile) {
  SKIP_UNLESS_HOST();
  expect_local_memory_to_be_limited();
}

TEST_F(Language, EachThreadGivesBackWhatAllocaGaveIt) {
  SKIP_UNLESS_HOST();
  const Kernel kernel = kernel_of(R"(
    __global__ void scratch(int* out, int count) {
      volatile int* numbers = (int*)alloca(count * sizeof(int));
      for (int i = 0; i < count; ++i) numbers[i] = i;
      out[threadIdx.x] = numbers[count - 1];
    })");
  auto out = zeros<int>(1024);
  launch(kernel, {stream, 1, 1024}, out, 10'000);
  EXPECT_THAT(read(out), Each(9'999));
}

TEST_F(Language, PrintfHasWrittenByTheTimeTheStreamIsSynchronizedAndCountsItsArguments) {
  const Kernel kernel = kernel_of(R"(
    __global__ void say(int* out) {
      out[0] = printf("plain, ");
      out[1] = printf("%d %s %.2f %llx%%\n", -1, "two", 3.0f, 1ULL << 40);
    })");
  auto out = buffer_of<int>({-5, -5});
  testing::internal::CaptureStdout();
  launch(kernel, {stream, 1, 1}, out);
  stream.synchronize();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "plain, -1 two 3.00 10000000000%\n");
  EXPECT_THAT(read(out), ElementsAre(0, 4));
}

TEST_F(Language, EachModuleHasItsOwnInstanceOfAVariableTemplate) {
  const char* source =
      "template <class T> __device__ T calls[2]; __global__ void k(int* out) { *out = ++calls<int>[1]; }";
  const Kernel first = kernel_of(source);
  const Kernel second = kernel_of(source);
  EXPECT_EQ(result_of(first), 1);
  EXPECT_EQ(result_of(second), 1);
}

TEST_F(Language, ATrapIsAFaultThatNamesTheKernel) {
  expect_fault("if (blockIdx.x == 1 && threadIdx.x == 7) __trap();",
               "block (1, 0, 0), thread (7, 0, 0): it called __trap()");
}

TEST_F(Language, AnIllegalAddressIsAFaultThatNamesTheKernel) {
  expect_fault("if (blockIdx.x == 1 && threadIdx.x == 7) *(volatile int*)(4ULL * threadIdx.x) = 1;",
               "block (1, 0, 0), thread (7, 0, 0): it used a null pointer");
  // Those that have no `volatile` run in a loop that the compiler may vectorize.
  expect_fault(
      "static __device__ int* none; if (blockIdx.x == 1 && threadIdx.x >= 9) none[threadIdx.x] = 1; if "
      "(clock() == 0) none = (int*)8;",
      "block (1, 0, 0), thread (9, 0, 0): it used a null pointer");
  expect_fault(
      "__syncthreads(); if (threadIdx.x == 40) *(int*)(0x7000'0000'0000ULL >> 8) = 1; __syncthreads();",
      "thread (40, 0, 0): it used the invalid address 0x7000000000");
}

TEST_F(Language, AMisalignedVectorIsAFault) {
  expect_fault(R"(static __device__ float4 room[4];
                  float4* odd = (float4*)((char*)room + (threadIdx.x == 3 ? 4 : 0));
                  const float4 v = room[2 + blockIdx.x];
                  *odd = make_float4(v.x + 1, v.y + 1, v.z + 1, v.w + 1);)",
               "thread (3, 0, 0): it used a misaligned");
}

TEST_F(Language, AStackOverflowIsAFault) {
  expect_fault(R"(struct Deep {
                    static __device__ __noinline__ int down(int* above, int left) {
                      int own[64];
                      for (int i = 0; i < 64; ++i) own[i] = above[(i + left) % 64] + left;
                      return left == 0 ? own[0] : down(own, left - 1) + own[left % 64];
                    }
                  };
                  static __device__ int out[64];
                  if (threadIdx.x == 5) out[0] = Deep::down(out, 1 << 30);)",
               "thread (5, 0, 0): it overflowed its stack");
}

TEST_F(Language, AnIntegerDivisionByZeroIsAFaultOnTheHost) {
  SKIP_UNLESS_HOST();
  expect_fault("static __device__ int total; atomicAdd(&total, 1000 / (int(threadIdx.x) - 33));",
               "thread (33, 0, 0): it divided an integer by zero");
}

TEST_F(Language, AFailedAssertIsAFaultThatQuotesIt) {
  expect_fault("__syncthreads(); assert(threadIdx.x % 40 != 39);",
               "doomed.cu:3: assertion `threadIdx.x % 40 != 39` failed");
}

TEST_F(Language, NdebugTurnsAssertOff) {
  EXPECT_EQ(result_of(kernel_of("__global__ void k(int* out) { assert(*out); *out = 1; }",
                                {.flags = {"-DNDEBUG"}})),
            1);
}

TEST_F(Language, ABarrierThatCanNeverCompleteIsAFault) {
  SKIP_UNLESS_HOST();
  expect_fault("if (threadIdx.x % 2) __syncwarp(); else __syncthreads();", "can never complete");
  expect_fault("__barrier_sync_count(3, 1024);", "barrier 3 waits for 1024 threads, but only");
  expect_fault("__barrier_sync_count(3, 40);", "a multiple of 32");
  expect_fault("cooperative_groups::this_grid().sync();", "the launch is not cooperative");
}

TEST_F(Language, TheHostRefusesWhatItCannotRunByNameAndLine) {
  SKIP_UNLESS_HOST();
  const auto in_kernel = [&](const std::string& header, const std::string& body, const std::string& reason) {
    const std::string include = header.empty() ? "" : "#include <" + header + ">";
    expect_refused(include + "\n__global__ void k(int* p) {\n" + body + "\n}", 3, reason);
  };
  in_kernel("", R"(asm volatile("wgmma.fence.sync.aligned;");)",
            "the PTX instruction wgmma.fence.sync.aligned");
  in_kernel("", "k<<<1, 1>>>(p);", "dynamic parallelism");
  in_kernel("", "cudaDeviceSynchronize();", "dynamic parallelism");
  in_kernel("", "*p = tex2D<int4>(cudaTextureObject_t(*p), 0.5f, 0.5f).x;", "textures");
  in_kernel("", "surf2Dwrite(1, cudaSurfaceObject_t(*p), 0, 0);", "surfaces");
  in_kernel("", "*p = __clusterDim().x;", "clusters");
  in_kernel("cooperative_groups.h", "cooperative_groups::this_cluster().sync();", "clusters");
  in_kernel("cooperative_groups.h",
            "cooperative_groups::tiled_partition<64>(cooperative_groups::this_thread_block());",
            "more than 32 threads");
  expect_refused("\n__global__ void __cluster_dims__(2, 1, 1) k() {}", 2, "clusters");
}

TEST_F(Language, WhatTheHostCannotRunMayStandInAnInlineFunctionThatNoKernelCalls) {
  EXPECT_EQ(result_of(kernel_of(R"(
    inline __device__ float sample(cudaTextureObject_t texture) { return tex1Dfetch<float>(texture, 0); }
    __device__ __forceinline__ void stop() { asm("exit;"); }
    static __device__ void halt() { asm("trap;"); }
    __global__ void k(int* out) { *out = 1; })")),
            1);
}

}  // namespace
}  // namespace cupola::test
