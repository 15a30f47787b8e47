// The entries of the Math API that are not functions of their operands alone, and those that are refused.
#include <set>

#include "conformance/fixture.h"
#include "conformance/math/table.h"

namespace cupola::test {
namespace {

class SixteenBits : public OnDevice, public testing::WithParamInterface<const char*> {
 protected:
  // `source` sees the type as One, and its pair as Two.
  Module module_of(const std::string& source) const {
    const std::string type = GetParam();
    return compile("#include <cuda_bf16.h>\n#include <cuda_fp16.h>\nusing One = " + type +
                   "; using Two = " + type + "2;\n" + source);
  }

  // On one warp.
  std::vector<float> run(const std::string& body, size_t count) const {
    const Kernel kernel =
        module_of("__global__ void run(float* out) { const int lane = threadIdx.x;" + body + "}")
            .kernel("run");
    auto out = zeros<float>(count);
    launch(kernel, {stream, 1, 32}, out);
    return read(out);
  }
};

TEST_P(SixteenBits, AreShuffled) {
  const char* body = R"(
    const One x = lane;
    const Two y = {x, -x};
    const One ones[] = {__shfl_sync(~0u, x, 3), __shfl_up_sync(~0u, x, 2), __shfl_down_sync(~0u, x, 4, 16),
                        __shfl_xor_sync(~0u, x, 1)};
    const Two twos[] = {__shfl_sync(~0u, y, 3, 8), __shfl_up_sync(~0u, y, 2), __shfl_down_sync(~0u, y, 4),
                        __shfl_xor_sync(~0u, y, 16)};
    for (int i = 0; i < 4 && lane == 13; ++i) out[i] = ones[i], out[4 + i] = twos[i].x, out[8 + i] = twos[i].y;
  )";
  EXPECT_THAT(run(body, 12), ElementsAre(3, 11, 13, 12, 11, 11, 17, 29, -11, -11, -17, -29));
}

TEST_P(SixteenBits, AreAddedAtomically) {
  const char* body = R"(
    __shared__ One one;
    __shared__ Two two;
    if (lane == 0) one = two.x = two.y = One(0);
    __syncthreads();
    out[3 + int(atomicAdd(&one, One(1)))] = 1;
    atomicAdd(&two, Two{One(2), One(-3)});
    __syncthreads();
    if (lane == 0) out[0] = one, out[1] = two.x, out[2] = two.y;
  )";
  std::vector<float> expected = {32, 64, -96};
  expected.resize(35, 1);
  EXPECT_EQ(run(body, 35), expected);
}

TEST_P(SixteenBits, AreLoadedAndStoredWithCacheHints) {
  // A GPU's __ldg may miss a store of the same launch.
  const Module module = module_of(R"(
    __device__ One ones[4];
    __device__ Two twos[4];
    template <class T> __device__ void store(T* to, T a, T b, T c, T d) {
      __stwb(to, a), __stcg(to + 1, b), __stcs(to + 2, c), __stwt(to + 3, d);
    }
    template <class T> __device__ T load(const T* from, int way) {
      const T all[] = {__ldg(from), __ldca(from + 1), __ldcg(from + 2), __ldcs(from + 3), __ldcv(from), __ldlu(from + 1)};
      return all[way];
    }
    __global__ void fill() {
      const One a = 1, b = 2, c = 3, d = 4;
      store(ones, a, b, c, d);
      store<Two>(twos, {a, -a}, {b, -b}, {c, -c}, {d, -d});
    }
    __global__ void fetch(float* out) {
      for (int way = 0; way < 6; ++way) out[way] = load(ones, way), out[6 + way] = load(twos, way).y;
    })");
  auto out = zeros<float>(12);
  launch(module.kernel("fill"), {stream, 1, 1});
  launch(module.kernel("fetch"), {stream, 1, 1}, out);
  EXPECT_THAT(read(out), ElementsAre(1, 2, 3, 4, 1, 2, -1, -2, -3, -4, -1, -2));
}

INSTANTIATE_TEST_SUITE_P(, SixteenBits, testing::Values("__half", "__nv_bfloat16"),
                         [](const auto& instance) { return std::string(instance.param + 2); });

using ToolkitList = OnDevice;

TEST_F(ToolkitList, HasNoFunctionThatIsNeitherTestedNorRefusedByName) {
  SKIP_UNLESS_HOST();
  std::vector<std::string> names = functions_without_a_row();
  if (names.empty()) GTEST_SKIP() << "the list of functions comes from the CUDA toolkit's headers";
  const std::set<std::string> tested_above = {
      "__shfl_sync", "__shfl_up_sync", "__shfl_down_sync", "__shfl_xor_sync", "atomicAdd",
      "__ldg",       "__ldca",         "__ldcg",           "__ldcs",          "__ldcv",
      "__ldlu",      "__stwb",         "__stcg",           "__stcs",          "__stwt"};
  std::erase_if(names, [&](const std::string& name) { return tested_above.contains(name); });

  std::string source = "#include <cuda_fp4.h>\n#include <cuComplex.h>\n";
  for (const std::string& name : names)
    source.append("__global__ void calls_")
        .append(name)
        .append("(double* x) { *x = ")
        .append(name)
        .append("(*x); }\n");
  const Module module = compile(source);
  for (const std::string& name : names)
    EXPECT_REFUSED(UNSUPPORTED, name + " cannot run on the host", module.kernel("calls_" + name));
}

}  // namespace
}  // namespace cupola::test
