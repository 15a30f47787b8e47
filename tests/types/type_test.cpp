#include <cupola/cupola.hpp>
#include <limits>

#include "support/support.h"

namespace cupola::test {
namespace {

cupola_type parse(const char* name) { return internal::get<cupola_type>(cupola_type_parse, name); }

TEST(Type, HasItsNameAndLayout) {
  struct Row {
    cupola_type type;
    const char* name;
    size_t size;
    size_t bits;
    cupola_type_kind kind = CUPOLA_KIND_FLOAT;
  };
  constexpr cupola_type_kind kSigned = CUPOLA_KIND_SIGNED;
  constexpr cupola_type_kind kUnsigned = CUPOLA_KIND_UNSIGNED;
  const std::vector<Row> rows = {{CUPOLA_E2M1, "e2m1", 1, 4},
                                 {CUPOLA_E2M3, "e2m3", 1, 6},
                                 {CUPOLA_E3M2, "e3m2", 1, 6},
                                 {CUPOLA_E4M3, "e4m3", 1, 8},
                                 {CUPOLA_E5M2, "e5m2", 1, 8},
                                 {CUPOLA_UE8M0, "ue8m0", 1, 8},
                                 {CUPOLA_F16, "f16", 2, 16},
                                 {CUPOLA_BF16, "bf16", 2, 16},
                                 {CUPOLA_FLEX32, "flex32", 4, 32},
                                 {CUPOLA_F32, "f32", 4, 32},
                                 {CUPOLA_TF32, "tf32", 4, 32},
                                 {CUPOLA_F64, "f64", 8, 64},
                                 {CUPOLA_I8, "i8", 1, 8, kSigned},
                                 {CUPOLA_I16, "i16", 2, 16, kSigned},
                                 {CUPOLA_I32, "i32", 4, 32, kSigned},
                                 {CUPOLA_I64, "i64", 8, 64, kSigned},
                                 {CUPOLA_U8, "u8", 1, 8, kUnsigned},
                                 {CUPOLA_U16, "u16", 2, 16, kUnsigned},
                                 {CUPOLA_U32, "u32", 4, 32, kUnsigned},
                                 {CUPOLA_U64, "u64", 8, 64, kUnsigned},
                                 {CUPOLA_BOOL, "bool", 1, 8, CUPOLA_KIND_BOOL},
                                 {CUPOLA_E2M1X2, "e2m1x2", 1, 8}};
  for (const auto& [type, name, size, bits, kind] : rows) {
    const cupola_type_info info = type_info(type);
    EXPECT_STREQ(info.name, name);
    EXPECT_EQ(std::tuple(info.size, info.alignment, info.bits, info.kind), std::tuple(size, size, bits, kind))
        << name;
    EXPECT_EQ(info.packing, type == CUPOLA_E2M1X2 ? 2 : 1) << name;
    EXPECT_EQ(parse(name), type);
  }
}

TEST(Type, IsParsedFromNumPysCudasAndCsNames) {
  EXPECT_EQ(parse("float8_e4m3fn"), CUPOLA_E4M3);
  EXPECT_EQ(parse("float32"), CUPOLA_F32);
  EXPECT_EQ(parse("float"), CUPOLA_F32);
  EXPECT_EQ(parse("__nv_bfloat16"), CUPOLA_BF16);
  EXPECT_EQ(parse(" unsigned long long "), CUPOLA_U64);
  EXPECT_REFUSED(NOT_FOUND, "\"f31\" is not an element type; they are: e2m1, ", parse("f31"));
  EXPECT_REFUSED(NOT_FOUND, "not an element type", parse(""));
  EXPECT_REFUSED(INVALID_VALUE, "null pointer", parse(nullptr));
  for (const cupola_type forged : {0, -1, 25, 1 << 30, INT32_MAX}) {
    EXPECT_REFUSED(INVALID_VALUE, "is not an element type", type_info(forged));
  }
}

template <class... Types>
void expect_the_standards_limits() {
  const auto expect = []<class T>(std::numeric_limits<T> limits) {
    const cupola_type_info info = type_info(type_of<T>());
    if constexpr (std::is_integral_v<T>) {
      EXPECT_EQ(std::pair(info.integer_min, info.integer_max),
                std::pair(static_cast<int64_t>(limits.min()), static_cast<uint64_t>(limits.max())));
    } else {
      EXPECT_EQ(
          std::tuple(info.lowest, info.highest, info.smallest_normal, info.smallest_positive, info.epsilon),
          std::tuple(limits.lowest(), limits.max(), limits.min(), limits.denorm_min(), limits.epsilon()));
    }
  };
  (expect(std::numeric_limits<Types>()), ...);
}

TEST(Type, HasItsLimits) {
  expect_the_standards_limits<bool, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t,
                              float, double>();

  // From the Open Compute Project's Microscaling and FP8 specifications, and IEEE 754.
  const auto limits = [](cupola_type type) {
    const cupola_type_info info = type_info(type);
    return std::tuple(info.highest, info.smallest_normal, info.smallest_positive, info.has_infinity,
                      info.has_nan);
  };
  EXPECT_EQ(limits(CUPOLA_E2M1), std::tuple(6, 1, 0.5, 0, 0));
  EXPECT_EQ(limits(CUPOLA_E2M1X2), std::tuple(6, 1, 0.5, 0, 0));
  EXPECT_EQ(limits(CUPOLA_E2M3), std::tuple(7.5, 1, 0.125, 0, 0));
  EXPECT_EQ(limits(CUPOLA_E3M2), std::tuple(28, 0.25, 0.0625, 0, 0));
  EXPECT_EQ(limits(CUPOLA_E4M3), std::tuple(448, 0x1p-6, 0x1p-9, 0, 1));
  EXPECT_EQ(limits(CUPOLA_E5M2), std::tuple(57344, 0x1p-14, 0x1p-16, 1, 1));
  EXPECT_EQ(limits(CUPOLA_UE8M0), std::tuple(0x1p127, 0x1p-127, 0x1p-127, 0, 1));
  EXPECT_EQ(limits(CUPOLA_F16), std::tuple(65504, 0x1p-14, 0x1p-24, 1, 1));
  EXPECT_EQ(limits(CUPOLA_BF16), std::tuple(0x1.fep127, 0x1p-126, 0x1p-133, 1, 1));
  EXPECT_EQ(limits(CUPOLA_TF32), std::tuple(0x1.ffcp127, 0x1p-126, 0x1p-136, 1, 1));
  EXPECT_EQ(type_info(CUPOLA_UE8M0).lowest, 0x1p-127);
}

TEST(Type, MayBeOpaque) {
  const auto opaque = [](size_t size, size_t alignment) {
    return internal::get<cupola_type>(cupola_type_opaque, size, alignment);
  };
  const cupola_type_info info = type_info(opaque(32, 8));
  EXPECT_STREQ(info.name, "opaque<32, 8>");
  EXPECT_EQ(std::tuple(info.kind, info.size, info.bits, info.alignment),
            std::tuple(CUPOLA_KIND_OPAQUE, 32, 256, 8));
  EXPECT_EQ(parse("opaque<32,8>"), opaque(32, 8));
  EXPECT_NE(opaque(32, 16), opaque(32, 8));
  EXPECT_REFUSED(INVALID_VALUE, "power of two", opaque(12, 3));
  EXPECT_REFUSED(INVALID_VALUE, "power of two", opaque(512, 512));
  EXPECT_REFUSED(INVALID_VALUE, "multiple of its alignment", opaque(12, 8));
  EXPECT_REFUSED(INVALID_VALUE, "positive", opaque(0, 1));
  EXPECT_REFUSED(INVALID_VALUE, "up to 16777215", opaque(size_t{1} << 24, 1));
}

uint64_t bits_of(auto function, cupola_type type, auto value) {
  const auto scalar = internal::get<cupola_arg>(function, type, value);
  EXPECT_EQ(std::pair(scalar.kind, scalar.type), std::pair(cupola_arg_kind{CUPOLA_ARG_SCALAR}, type));
  return scalar.value.u64;
}

TEST(Scalar, OfAnyTypeIsMadeFromAConstant) {
  const std::vector<uint64_t> ones = {0x2,    0x08,   0x0c,       0x38,       0x3c,       0x7f,
                                      0x3c00, 0x3f80, 0x3f800000, 0x3f800000, 0x3f800000, 0x3ff0000000000000,
                                      1,      1,      1,          1,          1,          1,
                                      1,      1,      1,          0x22};
  for (cupola_type type = CUPOLA_E2M1; type <= CUPOLA_E2M1X2; ++type) {
    EXPECT_THAT(
        (std::array{bits_of(cupola_scalar_from_int, type, 1), bits_of(cupola_scalar_from_uint, type, 1),
                    bits_of(cupola_scalar_from_real, type, 1.0), bits_of(cupola_scalar_from_bool, type, 7)}),
        Each(ones.at(type - 1)));
  }
  EXPECT_EQ(bits_of(cupola_scalar_from_int, CUPOLA_I16, -32768), 0x8000);
  EXPECT_EQ(bits_of(cupola_scalar_from_uint, CUPOLA_U64, UINT64_MAX), UINT64_MAX);
  EXPECT_EQ(bits_of(cupola_scalar_from_real, CUPOLA_E4M3, 1e9), 0x7e);
}

TEST(Scalar, IsRefusedForAnIntegerThatDoesNotFit) {
  EXPECT_REFUSED(OUT_OF_RANGE, "128 does not fit in i8, which holds the integers from -128 to 127",
                 bits_of(cupola_scalar_from_int, CUPOLA_I8, 128));
  EXPECT_REFUSED(OUT_OF_RANGE, "u64", bits_of(cupola_scalar_from_int, CUPOLA_U64, -1));
  EXPECT_REFUSED(OUT_OF_RANGE, "i64", bits_of(cupola_scalar_from_uint, CUPOLA_I64, uint64_t{1} << 63));
  EXPECT_REFUSED(OUT_OF_RANGE, "bool", bits_of(cupola_scalar_from_int, CUPOLA_BOOL, 2));
  EXPECT_REFUSED(OUT_OF_RANGE, "f16", bits_of(cupola_scalar_from_int, CUPOLA_F16, 70000));
  EXPECT_REFUSED(OUT_OF_RANGE, "ue8m0", bits_of(cupola_scalar_from_int, CUPOLA_UE8M0, 0));
  EXPECT_REFUSED(OUT_OF_RANGE, "i32", bits_of(cupola_scalar_from_real, CUPOLA_I32, 1.5));
  EXPECT_REFUSED(OUT_OF_RANGE, "i64", bits_of(cupola_scalar_from_real, CUPOLA_I64, 0x1p63));
  EXPECT_REFUSED(TYPE_MISMATCH, "not a number", bits_of(cupola_scalar_from_int, parse("opaque<4, 4>"), 1));
}

}  // namespace
}  // namespace cupola::test
