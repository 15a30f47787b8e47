#include "conformance/fixture.h"
#include "conformance/gate.h"

namespace cupola::test {
namespace {

constexpr const char* kSource = R"(
struct View { const int* data; int count; };
__constant__ float weights[2][2] = {{1, 2}, {3, 4}};
__constant__ const int fixed = 9;
namespace stats { __device__ unsigned calls; }
__device__ const int* table;
__constant__ View view;
__global__ void weigh(float* out) { out[threadIdx.x] = weights[threadIdx.x / 2][threadIdx.x % 2] + fixed; if (threadIdx.x == 0) ++stats::calls; }
__global__ void follow(int* out) { out[0] = table[1], out[1] = view.data[view.count - 1]; }
)";

using Variables = OnDevice;

TEST_F(Variables, AreSlicesOfTheirOwnType) {
  const Module module = compile(kSource);
  const Slice<float> weights = module.variable<float>("weights");
  EXPECT_THAT(read(weights), ElementsAre(1, 2, 3, 4));
  upload(stream, weights.subslice(2, 2), std::array{30.0F, 40.0F});
  auto out = zeros<float>(4);
  launch(module.kernel("weigh"), {stream, 1, 4}, out);
  EXPECT_THAT(read(out), ElementsAre(10, 11, 39, 49));
  EXPECT_THAT(read(module.variable<unsigned>("stats::calls")), ElementsAre(1));
  EXPECT_THAT(read(module.variable<unsigned>("calls")), ElementsAre(1));
  EXPECT_THAT(read(compile(kSource).variable<unsigned>("calls")), ElementsAre(0))
      << "each module has its own";
  EXPECT_REFUSED(NOT_FOUND,
                 "module has no variable \"wieghts\"; it has: ", module.variable<float>("wieghts"));
  EXPECT_REFUSED(NOT_FOUND, "module has no variable \"weigh\"", module.variable<float>("weigh"));
}

TEST_F(Variables, AreSetFromCheckedArguments) {
  const Module module = compile(kSource);
  module.set_variable(stream, "weights", std::array{5.0F, 6.0F}, cupola_arg_int(7), cupola_arg_real(8));
  module.set_variable(stream, "calls", cupola_arg_int(3));
  EXPECT_REFUSED(TYPE_MISMATCH, "float weights[4]: takes 4 arguments, but got 1",
                 module.set_variable(stream, "weights", 1.0F));
  EXPECT_REFUSED(TYPE_MISMATCH, "is a scalar of f32, but the parameter is unsigned int",
                 module.set_variable(stream, "calls", 1.0F));
  EXPECT_REFUSED(TYPE_MISMATCH, "a slice of f32, but the parameter is const int*",
                 module.set_variable(stream, "table", zeros<float>(1)));
  EXPECT_THAT(read(module.variable<float>("weights")), ElementsAre(5, 6, 7, 8));
  EXPECT_THAT(read(module.variable<unsigned>("calls")), ElementsAre(3));

  const std::array<float, 4> all = {-1, -2, -3, -4};
  EXPECT_REFUSED(TYPE_MISMATCH, "takes 16 bytes, but got 12",
                 module.set_variable(stream, "weights", cupola_arg_bytes(all.data(), 12)));
  module.set_variable(stream, "weights", cupola_arg_bytes(all.data(), sizeof all));
  EXPECT_THAT(read(module.variable<float>("weights")), ElementsAreArray(all));
}

TEST_F(Variables, AreReadOnlyWhenConst) {
  const Module module =
      compile("__constant__ const int fixed[2] = {9, 8}; __global__ void k(int* p) { *p = fixed[*p]; }");
  EXPECT_THAT(read(module.variable<const int>("fixed")), ElementsAre(9, 8));
  EXPECT_REFUSED(TYPE_MISMATCH, "the variable fixed is const", module.set_variable(stream, "fixed", 1, 2));
  cupola_slice forced = module.variable<const int>("fixed").get();
  forced.flags = 0;
  EXPECT_REFUSED(TYPE_MISMATCH, "const variable", fill(stream, Slice<int>(forced), 1));
}

TEST_F(Variables, KeepTheirBuffersAliveForEveryStream) {
  Module module = compile(kSource);
  Kernel follow = module.kernel("follow");
  auto out = zeros<int>(2);
  module.set_variable(stream, "table", buffer_of<int>({10, 20}));
  module.set_variable(stream, "view", as_struct(buffer_of<int>({30, 40, 50}), 3));
  EXPECT_EQ(context.stats().bytes_in_use, 8 + 8 + 12);
  const Slice<const uint64_t> table = module.variable<const uint64_t>("table");
  stream.synchronize();

  const Stream slow(context);
  Gate gate(slow);
  launch(follow, {slow, 1, 1}, out);
  module = {};
  follow = {};
  EXPECT_EQ(context.stats().bytes_in_use, 8);
  Buffer<int> bystander(stream, 2);
  fill(stream, bystander, -1);
  gate.open();
  EXPECT_THAT(download(slow, out), ElementsAre(20, 50));
  EXPECT_REFUSED(INVALID_HANDLE, "released", read(table));
}

TEST_F(Variables, LetGoOfABufferWhenSetAgain) {
  const Module module = compile(kSource);
  module.set_variable(stream, "table", zeros<int>(100));
  EXPECT_EQ(context.stats().bytes_in_use, 400);
  module.set_variable(stream, "table", nullptr);
  EXPECT_EQ(context.stats().bytes_in_use, 0);
}

}  // namespace
}  // namespace cupola::test
