#include <malloc.h>

#include <algorithm>
#include <filesystem>

#include "conformance/fixture.h"
#include "reliability/machine.h"
#include "reliability/random_calls.h"

namespace cupola::test {
namespace {

using Stress = OnDevice;

// A device keeps a pool for each context that was alive at once, and the driver gives each much of the heap.
void reach_the_peak_of_pools() {
  constexpr size_t kMoreThanAWorldHolds = 128;
  std::vector<Buffer<int>> buffers;
  std::vector<Stream> streams;
  while (buffers.size() < kMoreThanAWorldHolds)
    buffers.emplace_back(streams.emplace_back(Context("auto")), 1);
}

TEST_F(Stress, GivesEightThreadsOfRandomCallsAStatusOrARightResult) {
  for (const uint64_t seed : {1, 2}) World("auto", true).run(seed, 8, 4000);
}

TEST_F(Stress, EndsAMillionCallsWithTheMemoryThatItHadAfterTheFirstFifth) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer has replaced malloc, so its calls cannot be counted";
#endif
  struct Use {
    ptrdiff_t heap, device, files;
  };
  if (on_gpu()) reach_the_peak_of_pools();
  World world("auto", true);
  const auto use_after = [&](uint64_t seed, size_t calls) {
    world.run(seed, 4, calls / 4);
    world.clear();
    if (!on_gpu()) {
      // A released stream's thread holds memory until it ends. This thread and that of `replays` stay.
      await_threads(2);
      EXPECT_EQ(count_threads(), 2);
    }
    cupola_memory_stats stats = {sizeof stats};
    check(cupola_context_get_memory_stats(world.home, &stats));
    const struct mallinfo2 heap = mallinfo2();
    return Use{static_cast<ptrdiff_t>(heap.uordblks + heap.hblkhd),
               static_cast<ptrdiff_t>(on_gpu() ? stats.device_total - stats.device_free : stats.held),
               std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {})};
  };
  const Use early = use_after(1, 200'000);
  Use late = early;
  std::vector<ptrdiff_t> rises;
  for (const uint64_t seed : {2, 3, 4, 5}) {
    const ptrdiff_t before = std::exchange(late, use_after(seed, 200'000)).heap;
    rises.push_back(late.heap - before);
  }
  RecordProperty("rises", testing::PrintToString(rises));
  // The rarest action is taken 1,000 times in each fifth, and each kernel that is new by then stays compiled.
  // A driver's tables also grow at each new peak of live objects, and on the host about 650 KB come and go
  // from one fifth to another. But only a leak grows as much in every fifth.
  std::ranges::sort(rises);
  EXPECT_LE(4 * rises[on_gpu() ? 0 : 1], 256 << 10) << testing::PrintToString(rises);
  EXPECT_LE(late.device - early.device, on_gpu() ? 4 << 20 : 0);
  EXPECT_LE(late.files - early.files, 2);
}

}  // namespace
}  // namespace cupola::test
