#include <cmath>
#include <cupola/cupola.hpp>
#include <vector>

#include "support/support.h"

namespace cupola::test {
namespace {

template <class To, class From>
std::vector<To> converted(const std::vector<From>& values, cupola_type to = type_of<To>(),
                          cupola_type from = type_of<From>()) {
  std::vector<To> result(values.size());
  check(cupola_convert(to, result.data(), from, values.data(), values.size()));
  return result;
}

TEST(Convert, CarriesValuesBetweenAnyTwoTypesAtAnyAlignment) {
  constexpr size_t kCount = 1030;  // more than two of the converter's blocks
  for (cupola_type from = CUPOLA_E2M1; from <= CUPOLA_E2M1X2; ++from) {
    for (cupola_type to = CUPOLA_E2M1; to <= CUPOLA_E2M1X2; ++to) {
      std::vector<double> values(kCount, 1);
      if (from != CUPOLA_BOOL && to != CUPOLA_BOOL) {
        for (size_t i = 0; i < kCount; ++i) values[i] = 1 << i % 3;
      }
      std::vector<char> first(8 * kCount + 1);
      std::vector<char> second(8 * kCount + 3);
      std::vector<double> result(kCount);
      check(cupola_convert(from, &first[1], CUPOLA_F64, values.data(), kCount));
      check(cupola_convert(to, &second[3], from, &first[1], kCount));
      check(cupola_convert(CUPOLA_F64, result.data(), to, &second[3], kCount));
      ASSERT_EQ(result, values) << type_info(from).name << " to " << type_info(to).name;
    }
  }
}

TEST(Convert, WrapsIntegersAndSaturatesReals) {
  EXPECT_THAT((converted<uint8_t, int32_t>({-1, 256, 257})), ElementsAre(255, 0, 1));
  EXPECT_THAT((converted<int64_t, uint64_t>({UINT64_MAX})), ElementsAre(-1));
  EXPECT_THAT((converted<int8_t, float>({-1.9F, 1.9F, 1e9, -INFINITY, NAN})),
              ElementsAre(-1, 1, 127, -128, 0));
  EXPECT_THAT((converted<uint64_t, double>({-3, 0x1p64, 0x1p63})),
              ElementsAre(0, UINT64_MAX, uint64_t{1} << 63));
  EXPECT_THAT((converted<uint8_t, float>({0, -0.0F, 0.25, NAN}, CUPOLA_BOOL)), ElementsAre(0, 0, 1, 1));
  EXPECT_THAT((converted<int32_t, uint8_t>({0, 1, 200}, CUPOLA_I32, CUPOLA_BOOL)), ElementsAre(0, 1, 1));
}

TEST(Convert, RoundsOnceFromAWideInteger) {
  // Each is just above a tie, by less than a double can hold.
  constexpr uint64_t kHigh = uint64_t{1} << 63;
  EXPECT_THAT((converted<uint16_t, uint64_t>({kHigh + (kHigh >> 8) + 1}, CUPOLA_BF16)), ElementsAre(0x5f01));
  EXPECT_THAT((converted<float, uint64_t>({kHigh + (kHigh >> 24) + 1})), ElementsAre(0x1.000002p63F));
}

TEST(Convert, RoundsTf32ToTenBitsAndKeepsFlex32Whole) {
  const std::vector<float> values = {1 + 0x1p-11F, 1 + 0x3p-11F, 1 + 0x1p-11F + 0x1p-23F, 0x1.fffp127F};
  EXPECT_THAT(converted<float>(values, CUPOLA_TF32), ElementsAre(1, 1 + 0x1p-9F, 1 + 0x1p-10F, INFINITY));
  EXPECT_EQ(converted<float>(values, CUPOLA_FLEX32), values);
}

TEST(Convert, PacksTheFirstValueOfAPairInTheLowBits) {
  EXPECT_THAT((converted<uint8_t, float>({0.5, -6}, CUPOLA_E2M1X2)), ElementsAre(0xf1, 0));
  EXPECT_REFUSED(INVALID_VALUE, "inside a packed pair", converted<uint8_t, float>({1, 2, 3}, CUPOLA_E2M1X2));
}

TEST(Convert, RefusesWhatItCannotDo) {
  std::array<float, 4> values{};
  float* at = values.data();
  EXPECT_REFUSED(INVALID_VALUE, "overlap", cupola_convert(CUPOLA_I32, at + 1, CUPOLA_F32, at, 2));
  EXPECT_REFUSED(INVALID_VALUE, "null pointer", cupola_convert(CUPOLA_I32, nullptr, CUPOLA_F32, at, 1));
  EXPECT_REFUSED(OUT_OF_RANGE, "overflows", cupola_convert(CUPOLA_I32, at + 2, CUPOLA_F32, at, SIZE_MAX));
  EXPECT_REFUSED(TYPE_MISMATCH, "cannot convert f32 to opaque<4, 4>",
                 cupola_convert(type_of<std::array<float, 1>>(), at + 2, CUPOLA_F32, at, 1));
  EXPECT_OK(cupola_convert(CUPOLA_I32, nullptr, CUPOLA_F32, nullptr, 0));
}

}  // namespace
}  // namespace cupola::test
