// Every value of each narrow float, and every tie between two, against the toolkit's host conversions.
#include <cmath>
#include <cupola/cupola.hpp>
#include <vector>

#include "support/support.h"

#if defined(CUPOLA_TEST_HAS_TOOLKIT) && __has_include(<cuda_fp4.h>)
#include <cuda_bf16.h>
#include <cuda_fp4.h>

namespace cupola::test {
namespace {

struct Oracle {
  cupola_type type;
  float (*decode)(uint16_t code);
  uint16_t (*encode)(double value);
  uint16_t (*encode_float)(float value);
};

template <class Narrow>
Oracle oracle_for(cupola_type type) {
  static constexpr auto kEncode = [](auto value) {
    const Narrow narrow(value);
    uint16_t code = 0;
    std::memcpy(&code, static_cast<const void*>(&narrow), sizeof narrow);
    return code;
  };
  const auto decode = [](uint16_t code) {
    Narrow narrow{};
    std::memcpy(static_cast<void*>(&narrow), &code, sizeof narrow);
    return static_cast<float>(narrow);
  };
  return {type, decode, kEncode, kEncode};
}

class NarrowFloat : public testing::TestWithParam<Oracle> {
 protected:
  template <class Real>
  uint16_t encode(Real value) const {
    uint16_t code = 0;
    check(cupola_convert(oracle.type, &code, type_of<Real>(), &value, 1));
    return code;
  }

  // Each value, each tie, their neighbours in `Real`, and what lies beyond both ends.
  template <class Real>
  std::vector<Real> edges() const {
    using Limits = std::numeric_limits<Real>;
    std::vector<double> values = {0};
    for (uint32_t code = 0; code < code_count; ++code) {
      if (const float value = oracle.decode(code); std::isfinite(value) && value > 0) values.push_back(value);
    }
    values.push_back(2 * values.back() - values[values.size() - 2]);
    std::vector<Real> result = {Limits::infinity(), -Limits::infinity(), Limits::max(), Limits::lowest(),
                                Limits::quiet_NaN()};
    for (size_t i = 0; i + 1 < values.size(); ++i) {
      for (const double point : {values[i], (values[i] + values[i + 1]) / 2, values[i + 1]}) {
        const auto at = static_cast<Real>(point);
        for (const Real value : {std::nextafter(at, Real{0}), at, std::nextafter(at, Limits::infinity())}) {
          result.insert(result.end(), {value, -value});
        }
      }
    }
    return result;
  }

  template <class Real>
  void expect_to_encode_as(uint16_t (*theirs)(Real)) const {
    for (const Real value : edges<Real>()) {
      const uint16_t ours = encode(value);
      if (std::isnan(oracle.decode(ours)) && std::isnan(oracle.decode(theirs(value)))) continue;
      ASSERT_EQ(ours, theirs(value)) << (std::ostringstream() << std::hexfloat << value).str();
    }
  }

  const Oracle oracle = GetParam();
  const uint32_t code_count = 1U << type_info(oracle.type).bits;
};

TEST_P(NarrowFloat, DecodesEachValueAsTheToolkitDoes) {
  for (uint32_t code = 0; code < code_count; ++code) {
    float ours = 0;
    check(cupola_convert(CUPOLA_F32, &ours, oracle.type, &code, 1));
    const float theirs = oracle.decode(code);
    ASSERT_TRUE(std::isnan(theirs) ? std::isnan(ours)
                                   : ours == theirs && std::signbit(ours) == std::signbit(theirs))
        << code << " gave " << ours << ", not " << theirs;
  }
}

TEST_P(NarrowFloat, RoundsAnF64AsTheToolkitDoes) { expect_to_encode_as(oracle.encode); }
TEST_P(NarrowFloat, RoundsAnF32AsTheToolkitDoes) { expect_to_encode_as(oracle.encode_float); }

INSTANTIATE_TEST_SUITE_P(
    Each, NarrowFloat,
    testing::Values(oracle_for<__nv_fp4_e2m1>(CUPOLA_E2M1), oracle_for<__nv_fp6_e2m3>(CUPOLA_E2M3),
                    oracle_for<__nv_fp6_e3m2>(CUPOLA_E3M2), oracle_for<__nv_fp8_e4m3>(CUPOLA_E4M3),
                    oracle_for<__nv_fp8_e5m2>(CUPOLA_E5M2), oracle_for<__nv_fp8_e8m0>(CUPOLA_UE8M0),
                    oracle_for<__half>(CUPOLA_F16), oracle_for<__nv_bfloat16>(CUPOLA_BF16)),
    [](const auto& each) { return std::string(type_info(each.param.type).name); });

}  // namespace
}  // namespace cupola::test
#else
TEST(NarrowFloat, MatchesTheToolkit) { GTEST_SKIP() << "the build found no CUDA toolkit of 12.8 or later"; }
#endif
