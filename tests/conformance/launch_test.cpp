#include <numeric>

#include "conformance/fixture.h"

namespace cupola::test {
namespace {

constexpr const char* kSaxpy = R"(
extern "C" __global__ void saxpy(float a, const float* __restrict__ x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
})";

class Launch : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (IsSkipped()) return;
    saxpy = kernel_of(kSaxpy);
    x = buffer_of<float>({1, 2, 3, 4});
    y = buffer_of<float>({10, 20, 30, 40});
  }

  template <class... Args>
  void run(Args&&... args) {
    launch(saxpy, {stream, 1, 4}, args...);
  }
  void run_shaped(Dim3 grid, Dim3 block, size_t shared_bytes = 0) {
    launch(saxpy, {stream, grid, block, shared_bytes}, 2.0F, x, y, 4);
  }

  // Nothing ran, and everything still works.
  void expect_untouched() {
    EXPECT_EQ(context.stats().launches, 0);
    EXPECT_THAT(read(y), ElementsAre(10, 20, 30, 40));
    run(2.0F, x, y, 4);
    EXPECT_THAT(read(y), ElementsAre(12, 24, 36, 48));
  }

  Kernel saxpy;
  Buffer<float> x;
  Buffer<float> y;
};

TEST_F(Launch, RunsEveryThreadOfALargeGridOnce) {
  const int n = 1'000'003;
  std::vector<float> values(n);
  std::iota(values.begin(), values.end(), 0.0F);
  x = buffer_of(values);
  y = buffer_of(values);
  launch(saxpy, {stream, (n + 255) / 256, 256}, 2.0F, x, y, n);
  for (float& value : values) value *= 3;
  EXPECT_TRUE(read(y) == values);
}

TEST_F(Launch, GivesEachThreadOfAThreeDimensionalGridItsIndices) {
  const Kernel kernel = kernel_of(R"(
    __global__ void where(unsigned* out) {
      unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
      unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
      __syncthreads();
      out[block * blockDim.x * blockDim.y * blockDim.z + thread] =
          blockIdx.z * 100000 + blockIdx.y * 10000 + blockIdx.x * 1000 + threadIdx.z * 100 + threadIdx.y * 10 + threadIdx.x;
    })");
  std::vector<unsigned> expected;
  for (unsigned block = 0; block < 24; ++block) {
    for (unsigned thread = 0; thread < 105; ++thread) {
      expected.push_back(block / 6 * 100000 + block / 2 % 3 * 10000 + block % 2 * 1000 + thread / 35 * 100 +
                         thread / 7 % 5 * 10 + thread % 7);
    }
  }
  auto out = zeros<unsigned>(expected.size());
  launch(kernel, {stream, {2, 3, 4}, {7, 5, 3}}, out);
  EXPECT_EQ(read(out), expected);
}

TEST_F(Launch, PassesTheStartOfASlice) {
  run(1.0F, x.slice(2, 2), y.slice(1, 2), 2);
  EXPECT_THAT(read(y), ElementsAre(10, 23, 34, 40));
}

TEST_F(Launch, TakesRawAddressesAndBytes) {
  const float a = 3;
  run(cupola_arg_bytes(&a, sizeof a), cupola_arg_address(x.slice().address()),
      cupola_arg_address(y.slice().address()), 4);
  EXPECT_THAT(read(y), ElementsAre(13, 26, 39, 52));
}

TEST_F(Launch, GivesUntypedConstantsTheParametersTypes) {
  run(cupola_arg_int(2), x, y, cupola_arg_uint(4));
  run(cupola_arg_real(0.5), x, y, cupola_arg_int(2));
  run(1.0F, nullptr, nullptr, 0);
  EXPECT_THAT(read(y), ElementsAre(12.5, 25, 36, 48));
}

TEST_F(Launch, RefusesTheWrongNumberOfArguments) {
  EXPECT_REFUSED(TYPE_MISMATCH, "saxpy(float, const float*, float*, int): takes 4 arguments, but got 3",
                 run(2.0F, x, y));
  EXPECT_REFUSED(TYPE_MISMATCH, "takes 4 arguments, but got 5", run(2.0F, x, y, 4, 4));
  EXPECT_REFUSED(TYPE_MISMATCH, "takes 4 arguments, but got 0", run());
  expect_untouched();
}

TEST_F(Launch, NeverReinterpretsAScalarOfAnotherType) {
  EXPECT_REFUSED(TYPE_MISMATCH, "argument 1 is a scalar of f64, but the parameter is float",
                 run(2.0, x, y, 4));
  EXPECT_REFUSED(TYPE_MISMATCH, "argument 1 is a scalar of i32, but the parameter is float", run(2, x, y, 4));
  EXPECT_REFUSED(TYPE_MISMATCH, "argument 4 is a scalar of u32, but the parameter is int",
                 run(2.0F, x, y, 4U));
  EXPECT_REFUSED(TYPE_MISMATCH, "argument 2 is a scalar of u64", run(2.0F, x.slice().address(), y, 4));
  EXPECT_REFUSED(TYPE_MISMATCH, "argument 4 is the real 4, but the parameter is int",
                 run(2.0F, x, y, cupola_arg_real(4)));
  EXPECT_REFUSED(OUT_OF_RANGE, "argument 4: 2147483648 does not fit in i32",
                 run(2.0F, x, y, cupola_arg_int(1LL << 31)));
  expect_untouched();
}

TEST_F(Launch, RefusesASliceOfAnotherType) {
  auto doubles = zeros<double>(4);
  EXPECT_REFUSED(TYPE_MISMATCH,
                 "saxpy(float, const float*, float*, int): argument 2 is a slice of f64, but the parameter "
                 "is const float*",
                 run(2.0F, doubles, y, 4));
  EXPECT_REFUSED(TYPE_MISMATCH, "argument 3 is a slice of i32",
                 run(2.0F, x, y.slice().reinterpret<int>(), 4));
  EXPECT_REFUSED(TYPE_MISMATCH, "argument 1 is a slice of f32, but the parameter is float", run(x, x, y, 4));
  EXPECT_REFUSED(TYPE_MISMATCH, "argument 4 is a null pointer, but the parameter is int",
                 run(2.0F, x, y, nullptr));
  expect_untouched();
}

TEST_F(Launch, RefusesAReadOnlySliceForAWritablePointer) {
  EXPECT_REFUSED(TYPE_MISMATCH, "argument 3 is a read-only slice, but the parameter is float*",
                 run(2.0F, x, std::as_const(y), 4));
  expect_untouched();
  EXPECT_OK(run(2.0F, std::as_const(x), y, 4));
}

TEST_F(Launch, RefusesBytesOfAnotherSize) {
  const double a = 2;
  EXPECT_REFUSED(TYPE_MISMATCH, "argument 1 is 8 bytes, but the parameter is float (4 bytes)",
                 run(cupola_arg_bytes(&a, sizeof a), x, y, 4));
  EXPECT_REFUSED(INVALID_VALUE, "argument 1: its bytes are at a null pointer",
                 run(cupola_arg_bytes(nullptr, 4), x, y, 4));
  expect_untouched();
}

TEST_F(Launch, RefusesASliceThatIsStaleOrOutOfRange) {
  cupola_slice slice = x.slice().get();
  slice.count = 5;
  EXPECT_REFUSED(OUT_OF_RANGE,
                 "argument 2: a slice of 5 f32 at byte 0 does not fit in its buffer of 16 bytes",
                 run(2.0F, slice, y, 4));
  slice.count = UINT64_MAX / 2;
  EXPECT_REFUSED(OUT_OF_RANGE, "overflows", run(2.0F, slice, y, 4));
  slice.count = 1;
  slice.byte_offset = 2;
  EXPECT_REFUSED(INVALID_VALUE, "misaligned", run(2.0F, slice, y, 4));
  slice = zeros<float>(4).slice().get();
  EXPECT_REFUSED(INVALID_HANDLE, "argument 2: the buffer was released", run(2.0F, slice, y, 4));
  expect_untouched();
}

TEST_F(Launch, RefusesAShapePastTheLimits) {
  const cupola_device_info device = context.device();
  EXPECT_REFUSED(LIMIT_EXCEEDED, "saxpy: block (1025, 1, 1) is past the limit of (1024, 1024, 64)",
                 run_shaped(1, 1025));
  EXPECT_REFUSED(LIMIT_EXCEEDED, "block (1, 1, 65)", run_shaped(1, {1, 1, 65}));
  EXPECT_REFUSED(LIMIT_EXCEEDED, "a block of 2048 threads is past the limit of 1024",
                 run_shaped(1, {64, 32}));
  EXPECT_REFUSED(LIMIT_EXCEEDED, "grid (1, 65536, 1) is past the limit", run_shaped({1, 65536}, 4));
  EXPECT_REFUSED(LIMIT_EXCEEDED, "grid (4294967297, 1, 1)", run_shaped((size_t{1} << 32) + 1, 4));
  EXPECT_REFUSED(LIMIT_EXCEEDED, "grid (18446744073709551615, 1, 1)", run_shaped(-1, 4));
  EXPECT_REFUSED(LIMIT_EXCEEDED, "bytes of dynamic shared memory",
                 run_shaped(1, 4, device.max_shared_bytes + 1));
  EXPECT_REFUSED(INVALID_VALUE, "block (4, 0, 0) has no threads; an unused dimension is 1",
                 run_shaped({1, 0, 0}, {4, 0, 0}));
  expect_untouched();
}

TEST_F(Launch, HoldsAKernelToItsLaunchBounds) {
  const Module module = compile(R"(
    extern "C" __global__ void __launch_bounds__(64) plain() {}
    static __global__ __launch_bounds__(96, 2) void internal(int) {}
    template <int Threads> __global__ void __launch_bounds__(2 * Threads) generic() {})",
                                {.instantiations = {"generic<16>", "generic<128>"}});
  EXPECT_EQ(module.kernel("internal").info().max_threads_per_block, 96);
  EXPECT_EQ(module.kernel("generic<16>").info().max_threads_per_block, 32);
  EXPECT_EQ(module.kernel("generic<128>").info().max_threads_per_block, 256);
  EXPECT_OK(launch(module.kernel("plain"), {stream, 1, 64}));
  EXPECT_REFUSED(LIMIT_EXCEEDED, "65 threads is past the limit of 64 that its launch bounds",
                 launch(module.kernel("plain"), {stream, 1, 65}));
}

TEST_F(Launch, SucceedsWithAnEmptyGridAndRunsNothing) {
  run_shaped(0, 4);
  run_shaped({3, 0, 1}, 4);
  EXPECT_REFUSED(TYPE_MISMATCH, "argument 1", launch(saxpy, {stream, 0, 4}, 2.0, x, y, 4));
  expect_untouched();
}

TEST_F(Launch, RefusesNullPointersAndMalformedArguments) {
  const cupola_launch_config config = {.struct_size = sizeof config, .grid = {1, 1, 1}, .block = {4, 1, 1}};
  EXPECT_REFUSED(INVALID_VALUE, "config is a null pointer",
                 cupola_launch(stream.get(), saxpy.get(), nullptr, nullptr, 0));
  EXPECT_REFUSED(INVALID_VALUE, "args is a null pointer",
                 cupola_launch(stream.get(), saxpy.get(), &config, nullptr, 4));
  EXPECT_REFUSED(INVALID_VALUE, "argument 1: 0 is not a kind of argument", run(cupola_arg{}, x, y, 4));
  cupola_arg reserved = cupola_arg_i32(4);
  reserved.reserved[1] = 1;
  EXPECT_REFUSED(INVALID_VALUE, "argument 4: its reserved words are not zero", run(2.0F, x, y, reserved));
  expect_untouched();
}

TEST_F(Launch, ReadsAConfigOfAnOlderOrANewerProgram) {
  const std::array args = {cupola_arg_f32(1), cupola_arg_slice(x.slice().get()),
                           cupola_arg_slice(y.slice().get()), cupola_arg_i32(4)};
  struct {
    cupola_launch_config config;
    uint64_t future;
  } newer = {{.grid = {1, 1, 1}, .block = {4, 1, 1}, .shared_bytes = SIZE_MAX}, 0};
  const auto launch_with_size = [&](size_t size) {
    newer.config.struct_size = size;
    return cupola_launch(stream.get(), saxpy.get(), &newer.config, args.data(), args.size());
  };
  EXPECT_OK(launch_with_size(offsetof(cupola_launch_config, shared_bytes)));
  newer.config.shared_bytes = 0;
  EXPECT_OK(launch_with_size(sizeof newer));
  newer.future = 1;
  EXPECT_REFUSED(UNSUPPORTED, "this version of Cupola does not know", launch_with_size(sizeof newer));
  EXPECT_REFUSED(INVALID_VALUE, "config has a struct_size of 0", launch_with_size(0));
  EXPECT_THAT(read(y), ElementsAre(12, 24, 36, 48));
}

TEST_F(Launch, DeliversAnAlignedStructThatFollowsAChar) {
  struct alignas(16) Pair {
    int first;
    double second;
  };
  const Kernel kernel = kernel_of(R"(
    struct alignas(16) Pair { int first; double second; };
    extern "C" __global__ void unpack(char c, Pair pair, double* out) { out[0] = c, out[1] = pair.first, out[2] = pair.second; })");
  auto out = zeros<double>(3);
  launch(kernel, {stream, 1, 1}, 'A', Pair{7, 2.5}, out);
  EXPECT_THAT(read(out), ElementsAre(65, 7, 2.5));
  EXPECT_EQ(kernel.signature().param(1).offset, 16);
}

TEST_F(Launch, GivesABlockAllOfTheDevicesSharedMemory) {
  const Kernel kernel = kernel_of(R"(
    __global__ void reverse(int* values, int n) {
      extern __shared__ int staged[];
      for (int i = threadIdx.x; i < n; i += blockDim.x) staged[i] = values[blockIdx.x * n + i];
      __syncthreads();
      for (int i = threadIdx.x; i < n; i += blockDim.x) values[blockIdx.x * n + i] = staged[n - 1 - i];
    })");
  const size_t bytes = kernel.info().max_dynamic_shared_bytes;
  EXPECT_EQ(bytes, context.device().max_shared_bytes);
  const int n = static_cast<int>(bytes / sizeof(int));
  std::vector<int> values(3 * bytes / sizeof(int));
  std::iota(values.begin(), values.end(), 0);
  auto buffer = buffer_of(values);
  launch(kernel, {stream, 3, 1024, bytes}, buffer, n);
  for (auto block = values.begin(); block != values.end(); block += n) std::reverse(block, block + n);
  EXPECT_TRUE(read(buffer) == values);
}

}  // namespace
}  // namespace cupola::test
