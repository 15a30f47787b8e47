// Packing with no device. The C++ compiler's own layouts are the expected values.
#include <cupola/cupola.hpp>

#include "support/support.h"

namespace cupola::test {
namespace {

template <class T>
std::vector<uint8_t> bytes_of(const T& value, size_t size = sizeof(T)) {
  const auto* first = reinterpret_cast<const uint8_t*>(&value);
  return {first, first + size};
}

cupola_status pack(const char* types, const std::vector<cupola_arg>& args) {
  std::array<char, 256> bytes{};
  return cupola_signature_pack(Signature(types).get(), args.data(), args.size(), bytes.data(), bytes.size());
}

TEST(Signature, LaysDeclaredTypesOutAsCDoes) {
  struct Params {
    int8_t a;
    const uint64_t* b;
    uint16_t c;
    alignas(16) std::array<float, 4> d;
    bool e;
    alignas(8) std::array<char, 24> f;
    std::array<int, 3> g;
  };
  const Signature signature("i8, const u64 *, __half, float4, bool, opaque<24, 8>, int3");
  EXPECT_EQ(signature.text(), "kernel(i8, const u64*, __half, float4, bool, opaque<24, 8>, int3)");
  std::vector<size_t> offsets;
  for (size_t i = 0; i < signature.info().param_count; ++i) offsets.push_back(signature.param(i).offset);
  EXPECT_THAT(offsets, ElementsAre(0, offsetof(Params, b), offsetof(Params, c), offsetof(Params, d),
                                   offsetof(Params, e), offsetof(Params, f), offsetof(Params, g)));
  EXPECT_EQ(signature.info().size, offsetof(Params, g) + sizeof(Params::g));
  EXPECT_EQ(std::tuple(signature.param(1).type, signature.param(1).read_only), std::tuple(CUPOLA_U64, 1));
  EXPECT_EQ(Signature("").info().param_count, 0);
  EXPECT_EQ(Signature("void").info().param_count, 0);
}

TEST(Signature, RefusesAListThatItCannotRead) {
  EXPECT_REFUSED(NOT_FOUND, R"(parameter 2 of "f32, flaot*": "flaot" is not an element type)",
                 Signature("f32, flaot*"));
  EXPECT_REFUSED(NOT_FOUND, "parameter 2", Signature("f32,,f32"));
  EXPECT_REFUSED(NOT_FOUND, "\"void\"", Signature("f32, void"));
  EXPECT_REFUSED(LIMIT_EXCEEDED, "take 32765 bytes, but a kernel's may take at most 32764",
                 Signature("opaque<32764, 1>, u8"));
  EXPECT_REFUSED(OUT_OF_RANGE, "none at index 1", Signature("f32").param(1));
}

TEST(Packing, WritesEachParameterAtItsOffsetWithZerosBetween) {
  // Static, so that the padding is zero.
  static const struct {
    int8_t a = -2;
    double b = 3;
    uint16_t c = 0x3800;
    uint64_t d = 0x1234;
    uint64_t e = 0;
  } kExpected;
  const Signature signature("i8, f64, f16, void*, const f32*");
  EXPECT_EQ(signature.pack(int8_t{-2}, 3.0, f16(0.5), cupola_arg_address(0x1234), nullptr),
            bytes_of(kExpected));
  EXPECT_EQ(signature.pack(std::tuple(cupola_arg_int(-2), std::tuple(), std::array{cupola_arg_uint(3)}),
                           cupola_arg_real(0.5), std::pair(cupola_arg_address(0x1234), nullptr)),
            bytes_of(kExpected));
}

TEST(Packing, LaysAStructOutAsCDoes) {
  struct alignas(32) Inner {
    std::array<int16_t, 3> steps = {1, 2, 3};
    double scale = 4;
  };
  static const struct {
    char tag = 't';
    Inner inner;
    struct {
    } empty;
    uint64_t pointer = 0x40;
  } kExpected;
  const auto outer = as_struct('t', as_struct<32>(std::array<int16_t, 3>{1, 2, 3}, 4.0), as_struct(),
                               cupola_arg_address(0x40));
  EXPECT_EQ(Signature("opaque<96, 32>").pack(outer), bytes_of(kExpected));
  EXPECT_REFUSED(TYPE_MISMATCH, "argument 1 is a struct of 96 bytes, but the parameter is opaque<64, 32>",
                 Signature("opaque<64, 32>").pack(outer));
}

TEST(Packing, NamesThePathOfAWrongArgument) {
  const Signature signature("i32, u8, opaque<8, 4>");
  EXPECT_REFUSED(OUT_OF_RANGE, "argument 2, member 1: 256 does not fit in u8",
                 signature.pack(1, std::tuple(cupola_arg_int(256), 0.0)));
  EXPECT_REFUSED(TYPE_MISMATCH, "argument 1 is the real 1, but the parameter is i32",
                 signature.pack(cupola_arg_real(1), uint8_t{}, as_struct(1, 2)));
  EXPECT_REFUSED(TYPE_MISMATCH, "argument 3, member 2 is the integer 2, which has no type of its own",
                 signature.pack(1, uint8_t{}, as_struct(1, cupola_arg_int(2))));
  EXPECT_REFUSED(TYPE_MISMATCH,
                 "argument 3, member 1, member 2 is a scalar of f32, unlike the member before it",
                 signature.pack(1, uint8_t{}, as_struct(std::tuple(1, 2.0F))));
  EXPECT_REFUSED(TYPE_MISMATCH, "argument 1 is a null pointer, but the parameter is i32",
                 signature.pack(nullptr, uint8_t{}, as_struct(1, 2)));
}

TEST(Packing, RefusesGroupsThatNestTooDeepOrEndEarly) {
  std::vector<cupola_arg> args(CUPOLA_MAX_ARG_DEPTH, cupola_arg_group(1));
  args.push_back(cupola_arg_i32(1));
  EXPECT_OK(pack("i32", args));
  args.insert(args.begin(), cupola_arg_group(1));
  EXPECT_REFUSED(LIMIT_EXCEEDED, "nests deeper than the limit of 32", pack("i32", args));
  EXPECT_REFUSED(INVALID_VALUE, "argument 1 has 2 members, but the array of arguments ends after 1",
                 pack("i32", {cupola_arg_group(2), cupola_arg_i32(1)}));
  EXPECT_REFUSED(INVALID_VALUE, "ends after 0", pack("i32", {cupola_arg_struct(SIZE_MAX, 0)}));
  EXPECT_REFUSED(INVALID_VALUE, "power of two", pack("i32", {cupola_arg_struct(1, 3), cupola_arg_i32(1)}));
}

TEST(Packing, LeavesTheDestinationAloneWhenItRefuses) {
  const Signature signature("i32, i32");
  const std::array args = {cupola_arg_i32(1), cupola_arg_f32(2)};
  std::array<uint8_t, 8> bytes{};
  bytes.fill(0xee);
  EXPECT_REFUSED(TYPE_MISMATCH, "argument 2",
                 cupola_signature_pack(signature.get(), args.data(), 2, bytes.data(), 8));
  EXPECT_REFUSED(OUT_OF_RANGE, "room for 7",
                 cupola_signature_pack(signature.get(), args.data(), 2, bytes.data(), 7));
  EXPECT_THAT(bytes, Each(0xee));
}

}  // namespace
}  // namespace cupola::test
