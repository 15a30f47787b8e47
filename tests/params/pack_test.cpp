#include <cupola/cupola.hpp>

#include "support/allocation_count.h"
#include "support/support.h"

namespace cupola::test {
namespace {

std::vector<uint64_t> finished(Pack& pack) {
  std::vector<uint64_t> words;
  pack.finish(words);
  return words;
}

TEST(Pack, GroupsByTypeInPushOrderAndPadsEachGroupToAWord) {
  Pack pack;
  pack.push(e2m1x2{0x21});
  pack.push(uint8_t{1});
  pack.push(int32_t{-2});
  pack.push(1.0F);
  pack.push(uint8_t{2});
  pack.push(true);
  pack.push(f16(1));
  const std::array<int32_t, 2> more = {3, 4};
  check(cupola_pack_push_bytes(pack.get(), CUPOLA_I32, more.data(), sizeof more));
  const cupola_arg last = cupola_arg_u8(3);
  check(cupola_pack_push(pack.get(), &last));

  EXPECT_EQ(pack.word_count(), 7);
  EXPECT_EQ(pack.declaration("Info"),
            "#include <cupola/types.cuh>\nstruct alignas(8) Info {\n  cupola::f16 f16[4];\n  float f32[2];\n"
            "  int i32[4];\n  unsigned char u8[8];\n  bool bool_[8];\n  cupola::e2m1x2 e2m1x2[8];\n};\n");
  EXPECT_THAT(finished(pack), ElementsAre(0x3c00, 0x3f800000, 0x3fffffffe, 4, 0x030201, 1, 0x21));
  EXPECT_THAT(finished(pack), ElementsAre());
}

TEST(Pack, IsFilledAgainWithoutAllocating) {
  SKIP_UNLESS_ALLOCATIONS_ARE_COUNTED();
  Pack pack;
  std::vector<uint64_t> words;
  const auto fill = [&] {
    for (int i = 0; i < 100; ++i) pack.push(i);
    pack.push(0.5);
    pack.finish(words);
  };
  EXPECT_GT(allocations_in(fill), 0);
  EXPECT_EQ(allocations_in(fill), 0);
}

TEST(Pack, StaysAsItWasWhenItRefuses) {
  Pack pack;
  pack.push(uint16_t{7});
  const std::vector<char> bytes(32760);
  const auto push = [&](cupola_type type, size_t size) {
    return cupola_pack_push_bytes(pack.get(), type, bytes.data(), size);
  };
  const cupola_arg untyped = cupola_arg_int(1);
  size_t size = 0;
  std::array<char, 7> small{};
  EXPECT_REFUSED(INVALID_VALUE, "6 bytes is not a whole number of elements of f32", push(CUPOLA_F32, 6));
  EXPECT_REFUSED(LIMIT_EXCEEDED, "at most 32764", push(CUPOLA_U8, bytes.size()));
  EXPECT_REFUSED(TYPE_MISMATCH, "not opaque<7, 1>", push(type_of<decltype(small)>(), 7));
  EXPECT_REFUSED(TYPE_MISMATCH, "the integer 1", cupola_pack_push(pack.get(), &untyped));
  EXPECT_REFUSED(OUT_OF_RANGE, "room for 7",
                 cupola_pack_finish(pack.get(), small.data(), small.size(), &size));
  EXPECT_REFUSED(INVALID_VALUE, "not a name", pack.declaration("A {}; struct B"));
  EXPECT_THAT(finished(pack), ElementsAre(7));
}

}  // namespace
}  // namespace cupola::test
