#include <cupola/cupola.hpp>
#include <deque>
#include <random>

#include "support/support.h"

namespace cupola::test {
namespace {

// A chunk's first element and its length. Chunks never look at the buffer, so these need none.
using Extent = std::pair<uint64_t, uint64_t>;

cupola_chunks chunks_of(const cupola_slice& slice, size_t length) {
  return internal::get<cupola_chunks>(cupola_slice_chunks, &slice, length);
}

Extent extent_from(auto function, auto... args) {
  const auto chunk = internal::get<cupola_slice>(function, args...);
  return {chunk.count == 0 ? 0 : chunk.byte_offset / type_info(chunk.type).size, chunk.count};
}

TEST(Chunks, AgreeWithAPlainListAfterAnyMixOfSteps) {
  std::mt19937_64 random(20261225);
  const auto amount = [&](size_t below) {
    return random() % 16 == 0 ? SIZE_MAX - random() % 3 : random() % below;
  };
  for (int round = 0; round < 2000; ++round) {
    const size_t first = random() % 5;
    const size_t count = random() % 60;
    const size_t length = std::max<size_t>(amount(9), 1);
    std::deque<Extent> list;
    for (size_t i = 0; i < count; ++i) {
      if (i % length == 0) list.emplace_back(first + i, 0);
      ++list.back().second;
    }
    cupola_chunks chunks = chunks_of({.byte_offset = 4 * first, .count = count, .type = CUPOLA_F32}, length);

    for (int step = 0; step < 12; ++step) {
      ASSERT_EQ(internal::get<size_t>(cupola_chunks_count, &chunks), list.size());
      ASSERT_EQ(extent_from(cupola_chunks_last, &chunks), list.empty() ? Extent() : list.back());
      if (!list.empty()) {
        const size_t index = random() % list.size();
        ASSERT_EQ(extent_from(cupola_chunks_at, &chunks, index), list[index]);
      }
      const bool from_back = random() % 2 == 0;
      size_t taken = 1;
      if (random() % 3 == 0) {
        taken = amount(4);
        check((from_back ? cupola_chunks_skip_back : cupola_chunks_skip)(&chunks, taken));
      } else {
        const Extent expected = list.empty() ? Extent() : from_back ? list.back() : list.front();
        ASSERT_EQ(extent_from(from_back ? cupola_chunks_next_back : cupola_chunks_next, &chunks), expected);
      }
      for (; taken > 0 && !list.empty(); --taken) from_back ? list.pop_back() : list.pop_front();
    }
  }
}

TEST(Chunks, DoNotOverflowOnTheLongestSlice) {
  const cupola_slice longest = {.count = UINT64_MAX, .type = CUPOLA_U8};
  cupola_chunks halves = chunks_of(longest, size_t{1} << 63);
  EXPECT_EQ(extent_from(cupola_chunks_last, &halves), Extent(size_t{1} << 63, INT64_MAX));
  cupola_chunks singles = chunks_of(longest, 1);
  check(cupola_chunks_skip(&singles, SIZE_MAX - 2));
  EXPECT_EQ(extent_from(cupola_chunks_next_back, &singles), Extent(UINT64_MAX - 1, 1));
  EXPECT_EQ(internal::get<size_t>(cupola_chunks_count, &singles), 1);
}

TEST(Chunks, AreValuesThatKeepTheirSlicesAccess) {
  for (const uint32_t flags : {0U, uint32_t{CUPOLA_SLICE_READ_ONLY}}) {
    cupola_chunks chunks = chunks_of({.count = 10, .type = CUPOLA_I16, .flags = flags}, 4);
    const cupola_chunks copy = chunks;
    EXPECT_EQ(internal::get<cupola_slice>(cupola_chunks_next, &chunks).flags, flags);
    EXPECT_EQ(internal::get<cupola_slice>(cupola_chunks_next_back, &chunks).flags, flags);
    EXPECT_EQ(internal::get<size_t>(cupola_chunks_count, &copy), 3);
  }
}

TEST(Chunks, AreARangeInCpp) {
  const Chunks<float> chunks = Slice<float>({.count = 10, .type = CUPOLA_F32}).chunks(4);
  std::vector<size_t> sizes;
  for (const Slice<float>& chunk : chunks) sizes.push_back(chunk.size());
  for (auto at = chunks.rbegin(); at != chunks.rend(); ++at) sizes.push_back((*at).size());
  EXPECT_THAT(sizes, ElementsAre(4, 4, 2, 2, 4, 4));
  static_assert(std::ranges::random_access_range<Chunks<float>>);
}

TEST(Chunks, RefuseALengthOfZeroOrOneThatSplitsAPair) {
  EXPECT_REFUSED(INVALID_VALUE, "cannot be zero", chunks_of({.count = 4, .type = CUPOLA_U8}, 0));
  EXPECT_REFUSED(INVALID_VALUE, "inside a packed pair", chunks_of({.count = 8, .type = CUPOLA_E2M1X2}, 3));
  const cupola_chunks pairs = chunks_of({.count = 10, .type = CUPOLA_E2M1X2}, 4);
  EXPECT_EQ(extent_from(cupola_chunks_last, &pairs), Extent(4, 2));
  EXPECT_REFUSED(OUT_OF_RANGE, "no chunk at index 3 of 3 chunks", extent_from(cupola_chunks_at, &pairs, 3));
}

}  // namespace
}  // namespace cupola::test
