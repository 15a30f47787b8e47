// Type variables, and the device code that stands behind them.
#include <bit>
#include <cmath>

#include "conformance/fixture.h"

namespace cupola::test {
namespace {

using Types = OnDevice;

TEST_F(Types, AreBoundByNameAndCheckedAtLaunch) {
  const Module module =
      compile("template <class U> __global__ void scale(U* x, U a) { x[threadIdx.x] *= a; }",
              {.instantiations = {"scale<T>", "scale<Index>"},
               .types = {{"T", CUPOLA_F16, CUPOLA_USE_ARITHMETIC}, {"Index", CUPOLA_U32}}});
  EXPECT_EQ(module.resolve_type("T"), CUPOLA_F16);
  EXPECT_EQ(module.resolve_type("f64"), CUPOLA_F64);
  EXPECT_REFUSED(
      NOT_FOUND,
      "\"V\" is an unbound type variable, and no element type; the module binds: Index = u32, T = f16",
      module.resolve_type("V"));

  const Kernel scale = module.kernel("scale<T>");
  auto x = buffer_of<f16>({f16(1.5), f16(-3)});
  launch(scale, {stream, 1, 2}, x, cupola_arg_real(0.5));
  EXPECT_EQ(static_cast<float>(read(x)[1]), -1.5);
  EXPECT_REFUSED(TYPE_MISMATCH, "a slice of bf16, but the parameter is cupola::f16*",
                 launch(scale, {stream, 1, 2}, zeros<bf16>(2), f16(1)));
}

TEST_F(Types, ThatAreUnboundOrUnfitAreRefused) {
  const auto with = [&](const std::vector<CompileOptions::TypeBinding>& types) {
    return compile("__global__ void k(Element* p) {}", {.types = types});
  };
  EXPECT_REFUSED(INVALID_VALUE, "the type variable Element is unbound", with({{"Element"}}));
  EXPECT_REFUSED(COMPILE, "Element", with({}));
  EXPECT_REFUSED(INVALID_VALUE, "bound twice", with({{"Element", CUPOLA_F32}, {"Element", CUPOLA_F64}}));
  EXPECT_REFUSED(
      UNSUPPORTED,
      "Element is bound to e4m3, which " + std::string(context.device().id) + " cannot use for atomic add",
      with({{"Element", CUPOLA_E4M3, CUPOLA_USE_BUFFER | CUPOLA_USE_ATOMIC_ADD}}));
}

TEST_F(Types, MayBeOpaqueOrPacked) {
  struct alignas(16) Limbs {
    std::array<uint64_t, 4> words;
  };
  const Module module = compile(R"(
    static_assert(sizeof(T) == 32 && alignof(T) == 16, "");
    __global__ void move(T* x) { x[0] = x[1]; }
    __global__ void swap(P* x) { *x = P((*x)[1], (*x)[0]); })",
                                {.types = {{"T", type_of<Limbs>()}, {"P", CUPOLA_E2M1X2}}});
  auto x = buffer_of<Limbs>({{{1, 2, 3, 4}}, {{5, 6, 7, 8}}});
  launch(module.kernel("move"), {stream, 1, 1}, x);
  EXPECT_THAT(read(x)[0].words, ElementsAre(5, 6, 7, 8));
  auto pair = buffer_of<e2m1x2>({{0x3c}});
  launch(module.kernel("swap"), {stream, 1, 1}, pair);
  EXPECT_EQ(read(pair)[0].bits, 0xc3);
}

// The library's conversions are held to the toolkit's in tests/types, so they can be the reference here.
TEST_F(Types, ConvertInAKernelAsOnTheHost) {
  CompileOptions options;
  for (cupola_type type = CUPOLA_E2M1; type <= CUPOLA_BF16; ++type) {
    options.instantiations.push_back("round_trip<cupola::" + std::string(type_info(type).name) + '>');
  }
  const Module module = compile(R"(
    #include <cupola/types.cuh>
    template <class T> __global__ void round_trip(float* values, T* narrow) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      narrow[i] = values[i];
      values[i] = narrow[i];
    })",
                                options);
  // Every bf16, each with a low half that makes ties and near ties for the other formats.
  std::vector<float> values;
  for (uint32_t high = 0; high < 65536; ++high) {
    for (const uint32_t low : {0x0000, 0x0001, 0x1000, 0x3000, 0x8000, 0xffff})
      values.push_back(std::bit_cast<float>(high << 16 | low));
  }
  for (cupola_type type = CUPOLA_E2M1; type <= CUPOLA_BF16; ++type) {
    std::vector<uint8_t> narrow(values.size() * type_info(type).size);
    std::vector<float> widened(values.size());
    check(cupola_convert(type, narrow.data(), CUPOLA_F32, values.data(), values.size()));
    check(cupola_convert(CUPOLA_F32, widened.data(), type, narrow.data(), values.size()));

    auto device_values = buffer_of(values);
    auto device_narrow = zeros<uint8_t>(narrow.size());
    cupola_slice typed = device_narrow.slice().get();
    check(cupola_slice_reinterpret(&typed, type, &typed));
    launch(module.kernel(options.instantiations[type - 1]), {stream, values.size() / 256, 256}, device_values,
           typed);
    EXPECT_TRUE(read(device_narrow) == narrow) << type_info(type).name;
    const auto same = [](float a, float b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    EXPECT_TRUE(std::ranges::equal(read(device_values), widened, same)) << type_info(type).name;
  }
}

TEST_F(Types, AddAtomicallyWhereverTheDeviceSaysTheyCan) {
  CompileOptions options;
  for (cupola_type type = CUPOLA_E2M1; type <= CUPOLA_E2M1X2; ++type) {
    cupola_type_uses uses = 0;
    check(cupola_device_get_type_uses("auto", type, &uses, nullptr));
    if ((uses & CUPOLA_USE_ATOMIC_ADD) == 0) continue;
    options.types.push_back({"T_" + std::string(type_info(type).name), type, CUPOLA_USE_ATOMIC_ADD});
    options.instantiations.push_back("count<" + options.types.back().name + '>');
  }
  EXPECT_GE(options.types.size(), 7);
  const Module module =
      compile("template <class T> __global__ void count(T* total) { atomicAdd(total, T(1)); }", options);
  for (size_t i = 0; i < options.types.size(); ++i) {
    auto bytes = zeros<uint8_t>(8);
    cupola_slice total = bytes.slice().get();
    check(cupola_slice_reinterpret(&total, options.types[i].type, &total));
    launch(module.kernel(options.instantiations[i]), {stream, 8, 25}, total);
    double value = 0;
    check(cupola_convert(CUPOLA_F64, &value, total.type, read(bytes).data(), 1));
    EXPECT_EQ(value, 200) << options.types[i].name;
  }
}

}  // namespace
}  // namespace cupola::test
