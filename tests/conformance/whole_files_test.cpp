// Files as people give them to nvcc, with their host code.
#include <filesystem>

#include "conformance/fixture.h"

namespace cupola::test {
namespace {

class WholeFile : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (IsSkipped()) return;
    cupola_dependency_info nvcc{.struct_size = sizeof nvcc};
    if (on_gpu() && cupola_dependency_get_info(CUPOLA_DEPENDENCY_NVCC, &nvcc) != CUPOLA_OK)
      GTEST_SKIP() << cupola_last_error();
  }

  template <class... Args>
  int answer_of(const Module& module, const std::string& name, Args... args) const {
    auto out = zeros<int>(1);
    launch(module.kernel(name), {stream, 1, 1}, out, args...);
    return read(out)[0];
  }

  const std::string folder = new_folder() + "/it's $(a) `folder`";
};

constexpr const char* kProgram = R"(
#include <fstream>
#include <iostream>
#include <vector>
#include "helper.h"

void defined_elsewhere();
__device__ int flag = 1;
__constant__ float weights[4] = {1, 2, 3, 4};

struct Witness {
  Witness() {
    std::ofstream(WITNESS) << "ran";
    const int two = 2;
    cudaMemcpyToSymbol(flag, &two, sizeof two);
  }
} witness;

struct Pair { char tag; double value; };
static __global__ void hidden(int* out) { *out = flag + weights[3] + OFFSET; }
namespace { __global__ void unnamed(int* out) { *out = 6; } }
extern "C" __global__ void c_linkage(int* out, Pair pair, const half* unused) { *out = pair.value; }
template <class T, int N> __global__ void times(int* out, T value) { *out = value * N; }
template <class T> __global__ void __launch_bounds__(32) deduced(int* out, T) { *out = sizeof(T); }
template <class T> __global__ void never_launched(T*) {}

template <class T> void launch_it(int* out) { times<T, 3><<<1, 1>>>(out, 1); }

int main() {
  std::ofstream(WITNESS) << "ran";
  std::vector<int> values(4);
  int* out;
  cudaMalloc(&out, sizeof(int));
  launch_it<float>(out);
  deduced<<<dim3(1), 1, 0, 0>>>(out, short{});
  defined_elsewhere();
  try { throw std::runtime_error("x"); } catch (const std::exception& error) { std::cout << error.what(); }
})";

TEST_F(WholeFile, GivesItsKernelsAndRunsNoneOfItsHostCode) {
  save(folder + "/some headers/helper.h",
       "#include <cuda_fp16.h>\n#include <string>\ninline std::string name() { return \"x\"; }");
  const std::string witness = new_folder() + "/witness";
  const Module module = Module::compile_file(context, save(folder + "/my program;.cu", kProgram),
                                             {.flags = {"-DWITNESS=\"" + witness + '"', "-DOFFSET=(5 + 5)"},
                                              .instantiations = {"times<long, 2>"},
                                              .include_paths = {folder + "/some headers"}});

  EXPECT_THAT(module.kernel_names(), ElementsAre("c_linkage", "deduced<short>", "hidden", "times<float, 3>",
                                                 "times<long, 2>", "unnamed"));
  EXPECT_EQ(answer_of(module, "hidden"), 15);
  EXPECT_EQ(answer_of(module, "unnamed"), 6);
  EXPECT_EQ(answer_of(module, "times<float, 3>", 1.5F), 4);
  EXPECT_EQ(answer_of(module, "times<long, 2>", 7L), 14);
  EXPECT_EQ(answer_of(module, "deduced", short{0}), 2);
  EXPECT_EQ(module.kernel("deduced").info().max_threads_per_block, 32U);
  EXPECT_EQ(module.kernel("c_linkage").signature().text(), "c_linkage(int*, Pair, const __half*)");
  EXPECT_REFUSED(TYPE_MISMATCH, "argument 2", answer_of(module, "times<float, 3>", zeros<float>(1)));
  EXPECT_THAT(read(module.variable<float>("weights")), ElementsAre(1, 2, 3, 4));
  EXPECT_FALSE(std::filesystem::exists(witness));
}

TEST_F(WholeFile, RunsNoConstructorEvenIfItNeedsNoHeader) {
  const Module module = compile(R"(
    int* volatile nowhere;
    struct Crash { Crash() { *nowhere = 1; } ~Crash() { *nowhere = 2; } } crash;
    template <int N> __global__ void constant(int* out) { *out = N; }
    int main() { constant<4><<<1, 1>>>(nullptr); })");
  EXPECT_EQ(answer_of(module, "constant<4>"), 4);
}

TEST_F(WholeFile, ReportsAnErrorInItsHostCodeByLine) {
  EXPECT_REFUSED(
      COMPILE, on_gpu() ? "main.cu(3): error" : "main.cu:3:",
      compile("#include <vector>\nint main() { std::vector<int> v;\n  v.shove(1); }", {.name = "main.cu"}));
}

TEST_F(WholeFile, HasTheSameMathAndLibraryInItsKernels) {
  const Module module = compile(R"(
    #include <cassert>
    #include <cmath>
    #include <string>
    using namespace std;
    string host_code = "here";
    __global__ void math(int* out, float zero, float big) {
      int* cell = new int(3);
      assert(*cell == 3);
      *out = signbit(fminf(zero, -zero)) + 10 * (llrintf(big) == LLONG_MAX) + 100 * __expf(zero) + 1000 * max(*cell, 2) + printf("");
      delete cell;
    })");
  EXPECT_EQ(answer_of(module, "math", 0.F, 1e30F), 3111);
}

}  // namespace
}  // namespace cupola::test
