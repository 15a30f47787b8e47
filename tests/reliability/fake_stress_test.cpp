// The fake driver notes what a real one would let corrupt memory.
#include <algorithm>
#include <cupola/cupola.hpp>

#include "backend/cuda/fake/control.h"
#include "reliability/machine.h"
#include "reliability/random_calls.h"
#include "support/support.h"

namespace cupola::test {
namespace {

TEST(Stress, NeverMisusesTheDriverOrLeaksItsObjects) {
  choose_fake_gpu();

  for (const uint64_t seed : {1, 2, 3}) {
    World("cuda:0", false).run(seed, 8, 4000);
    EXPECT_THAT(fake::take_misuses(), testing::IsEmpty());
    const auto live = fake::live_objects();
    for (const char* kind : {"stream", "pool", "graph", "executable graph"})
      EXPECT_EQ(live.at(kind), 0) << kind;
    // The device remembers up to 32 streams that ran a reduction, and each has up to two events.
    EXPECT_LE(live.at("event"), 64);
    fake::take_calls();
    fake::take_launches();
  }
}

TEST(Gathers, ThatAreLeftUnreadSeldomMakeOrAskAnEvent) {
  choose_fake_gpu();
  constexpr int kGathers = 640;
  const Stream stream{Context("cuda:0")};
  const Array values = ones(stream, CUPOLA_I32, 4).eval();
  take(values, 0, {values}).eval();
  fake::take_calls();
  for (int i = 0; i < kGathers; ++i) take(values, 0, {values}).eval();

  const std::vector<std::string> calls = fake::take_calls();
  EXPECT_EQ(std::ranges::count(calls, "cuLaunchKernel"), kGathers);
  for (const char* call : {"cuEventCreate", "cuEventQuery", "cuEventDestroy"})
    EXPECT_LE(std::ranges::count(calls, call), kGathers / 16) << call;
}

}  // namespace
}  // namespace cupola::test
