#include "types/uses.h"

#include "support/support.h"

namespace cupola {
namespace {

TypeUses on_gpu(int capability, cupola_type type) {
  return uses_on(
      {.backend = CUPOLA_BACKEND_CUDA, .compute_major = capability / 10, .compute_minor = capability % 10},
      Type(type));
}

TEST(Uses, BecomeNativeWithTheGenerationThatHasTheInstruction) {
  for (const auto& [type, use, last_without, first_with] :
       {std::tuple(CUPOLA_E4M3, CUPOLA_USE_CONVERSION, 87, 89),
        {CUPOLA_E5M2, CUPOLA_USE_CONVERSION, 87, 89},
        {CUPOLA_E2M1, CUPOLA_USE_CONVERSION, 90, 100},
        {CUPOLA_E3M2, CUPOLA_USE_CONVERSION, 90, 100},
        {CUPOLA_UE8M0, CUPOLA_USE_CONVERSION, 90, 100},
        {CUPOLA_F64, CUPOLA_USE_ATOMIC_ADD, 53, 60},
        {CUPOLA_F16, CUPOLA_USE_ATOMIC_ADD, 62, 70},
        {CUPOLA_BF16, CUPOLA_USE_ATOMIC_ADD, 89, 90}}) {
    EXPECT_EQ(on_gpu(last_without, type).native & use, 0) << type;
    EXPECT_EQ(on_gpu(first_with, type).native & use, use) << type;
  }
}

TEST(Uses, IncludeWhatSoftwareStandsInFor) {
  EXPECT_EQ(on_gpu(75, CUPOLA_E2M1).all, CUPOLA_USE_CONVERSION | CUPOLA_USE_BUFFER);
  EXPECT_NE(on_gpu(80, CUPOLA_BF16).all & CUPOLA_USE_ATOMIC_ADD, 0);
  EXPECT_EQ(on_gpu(62, CUPOLA_BF16).all & CUPOLA_USE_ATOMIC_ADD, 0);
  EXPECT_EQ(on_gpu(90, CUPOLA_TF32).all & CUPOLA_USE_ARITHMETIC, 0);
  EXPECT_EQ(on_gpu(90, CUPOLA_F32).all & CUPOLA_USE_ATOMIC_MIN_MAX, 0);
  EXPECT_EQ(on_gpu(90, Type::opaque(32, 8).id()).all, CUPOLA_USE_BUFFER);
}

}  // namespace
}  // namespace cupola
