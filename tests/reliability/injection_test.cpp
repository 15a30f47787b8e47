// Fails each of Cupola's heap allocations in turn, and each driver call, in a new process each time.
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "backend/cuda/fake/control.h"
#include "reliability/failing_heap.h"
#include "reliability/machine.h"
#include "reliability/workloads.h"
#include "support/support.h"

namespace cupola::test {
namespace {

using heap::Thread;

constexpr size_t kNever = SIZE_MAX;

// What a process tells its parent.
struct Findings {
  struct Allocation {
    Thread thread;
    size_t number;
    heap::Calls callers;
  };

  bool was_device_lost;
  size_t live_blocks;
  std::atomic<size_t> plans;
  size_t driver_objects;
  size_t driver_calls;
  std::array<char, 64> failed_call;
  heap::Calls calls_of_failure;
  std::atomic<size_t> allocation_count;
  std::array<Allocation, 200'000> allocations;
};

Findings& findings() {
  static auto* const shared = static_cast<Findings*>(
      mmap(nullptr, sizeof(Findings), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  return *shared;
}

// For addr2line.
std::string calls_of_failure() {
  std::ostringstream text;
  for (const void* address : findings().calls_of_failure) {
    if (Dl_info in{}; dladdr(address, &in) != 0 &&
                      std::string_view(in.dli_fname).find("libcupola") != std::string_view::npos)
      text << std::hex << " 0x"
           << static_cast<const char*>(address) - static_cast<const char*>(in.dli_fbase) - 1;
  }
  return "the allocation that failed was made from, in the library:" + text.str();
}

// A place is a whole chain of calls. ASan's processes take six times as long, and what it watches is the code
// that cleans up after each call, so there a place is one call of the chain, and only its first allocation
// fails.
#ifdef __SANITIZE_ADDRESS__
constexpr size_t kCallsInPlace = 1;
constexpr bool kFailsLastToo = false;
#else
constexpr size_t kCallsInPlace = std::tuple_size_v<heap::Calls>;
constexpr bool kFailsLastToo = true;
#endif

// Not a copy: ASan holds on to freed memory, and each fork pays for all that this process holds.
using Place = std::span<void* const>;

struct Case {
  const char* name;
  void (*workload)(Bench&);
  const char* device;
  bool compiles = false;  // with no kernel cache on disk
};

void PrintTo(const Case& each, std::ostream* out) { *out << each.name; }

class Injection : public testing::TestWithParam<Case> {
 protected:
  void SetUp() override {
    choose_fake_gpu();
    if (GetParam().compiles) replay_the_compiler();
    ASSERT_TRUE(survives([] {}, [](cupola_status) { return false; })) << "with no failure, on a cold cache";
  }

  static bool survives(const std::function<void()>& inject, bool (*may_be_injected)(cupola_status)) {
    findings().was_device_lost = false;
    findings().plans = 0;
    // This process has one thread and has not called Cupola, so it can skip the handlers of `fork`. ASan's
    // would take a third of the time.
    const pid_t child = _Fork();
    if (child == 0) run_and_exit(inject, may_be_injected);
    int status = -1;
    waitpid(child, &status, 0);
    return status == 0;
  }

  // Each allocation takes a process, and a loop makes thousands from one place. So by default only the first
  // and the last from each place fail.
  static std::vector<Findings::Allocation> allocations_to_fail() {
    const std::span all(findings().allocations.data(), findings().allocation_count.load());
    if (std::getenv("CUPOLA_TEST_EXHAUSTIVE") != nullptr) return {all.begin(), all.end()};
    const auto is_before = [](Place a, Place b) { return std::ranges::lexicographical_compare(a, b); };
    std::map<Place, std::pair<size_t, size_t>, decltype(is_before)> ends;
    for (size_t i = 0; i < all.size(); ++i) {
      const Place callers = all[i].callers;
      for (size_t call = 0; call < callers.size() && callers[call] != nullptr; call += kCallsInPlace)
        ends.try_emplace(callers.subspan(call, kCallsInPlace), i, i).first->second.second = i;
    }
    std::set<size_t> numbers;
    for (const auto& [place, range] : ends)
      numbers.insert({range.first, kFailsLastToo ? range.second : range.first});
    std::vector<Findings::Allocation> chosen;
    const size_t step = std::getenv("CUPOLA_TEST_SAMPLED") != nullptr && numbers.size() > 100 ? 4 : 1;
    for (size_t index = 0; const size_t number : numbers) {
      if (index++ % step == 0) chosen.push_back(all[number]);
    }
    return chosen;
  }

 private:
  // Runs the workload after `inject`, and then again with no failure. The library's own caches are then as
  // full as they ever get, so whatever else is left has leaked.
  // NOLINTNEXTLINE(bugprone-exception-escape): an exception must end the child, and not unwind into the test
  static void run_and_exit(const std::function<void()>& inject,
                           bool (*may_be_injected)(cupola_status)) noexcept {
    alarm(300);
    cupola_log_set_level(CUPOLA_LOG_DEBUG);
    cupola_log_set_callback(count_plans, nullptr);
    inject();
    try {
      run_once(may_be_injected);
    } catch (const DeviceLost&) {
      findings().was_device_lost = true;
    }
    heap::trace(nullptr);
    heap::stop_failing();
    findings().driver_calls = fake::count_calls();
    fake::stop_failing().value_or("").copy(findings().failed_call.data(), findings().failed_call.size() - 1);
    run_once([](cupola_status) { return false; });
    await_threads(1);
    findings().live_blocks = heap::live();
    findings().driver_objects = 0;
    for (const auto& [kind, count] : fake::live_objects()) findings().driver_objects += count;
    for (const std::string& misuse : fake::take_misuses())
      Script("", nullptr).stop("the driver", misuse.c_str());
    _exit(EXIT_SUCCESS);
  }

  static void count_plans(cupola_log_level /*level*/, const char* message, void* /*user*/) {
    if (std::string_view(message).starts_with("planned ")) ++findings().plans;
  }

  static void run_once(bool (*may_be_injected)(cupola_status)) {
    Script script(GetParam().device, may_be_injected);
    Bench bench(script);
    GetParam().workload(bench);
    bench.finish();
  }

  // The real compiler runs once for each of its outputs, which is then copied.
  void replay_the_compiler() {
    const std::string path = save(new_folder() + "/c++", R"(#!/bin/sh
      for output; do :; done
      kept=$0.${output##*/}
      [ -f "$kept" ] && exec cp "$kept" "$output"
      c++ "$@" && cp "$output" "$kept")");
    chmod(path.c_str(), 0700);
    compiler_.emplace("CUPOLA_CXX", path);
    no_cache_.emplace("CUPOLA_CACHE_SIZE", "0");
  }

  // Threads that stay would keep blocks of their own.
  const ScopedVariable threads_{"CUPOLA_THREADS", "1"};
  std::optional<ScopedVariable> compiler_;
  std::optional<ScopedVariable> no_cache_;
};

using HeapFailure = Injection;
using DriverFailure = Injection;

TEST_P(HeapFailure, GivesAStatusOrIsMadeUpForAndLeaksNothing) {
  const auto is_for_want_of_memory = [](cupola_status status) {
    return heap::has_failed() &&
           (status == CUPOLA_ERROR_OUT_OF_MEMORY || status == CUPOLA_ERROR_DEVICE_FAULT);
  };
  const auto trace = [] {
    findings().allocation_count = 0;
    heap::trace([](Thread thread, size_t number, const heap::Calls& callers) {
      findings().allocations.at(findings().allocation_count++) = {thread, number, callers};
    });
    heap::watch(Thread::caller, kNever);
  };
  ASSERT_TRUE(survives(trace, is_for_want_of_memory));
  const size_t blocks = findings().live_blocks;
  const size_t objects = findings().driver_objects;
  const size_t plans = findings().plans;
  const auto allocations = allocations_to_fail();
  ASSERT_GT(allocations.size(), 10);
  RecordProperty("failed",
                 std::to_string(allocations.size()) + " of " + std::to_string(findings().allocation_count));

  heap::report_to(findings().calls_of_failure);
  size_t counted = 0;
  for (const Findings::Allocation& each : allocations) {
    const testing::TestResult& so_far = *testing::UnitTest::GetInstance()->current_test_info()->result();
    ASSERT_LT(so_far.total_part_count(), 20) << "the rest are not tried";
    findings().calls_of_failure = {};
    if (!survives([&] { heap::watch(each.thread, each.number); }, is_for_want_of_memory)) {
      ADD_FAILURE() << calls_of_failure();
    } else if (findings().was_device_lost) {  // it is kept, to tell its contexts so
      EXPECT_EQ(each.thread, Thread::other) << calls_of_failure();
    } else if (findings().plans <=
               plans) {  // what is left of a stopped evaluation has a plan of its own to keep
      ++counted;
      EXPECT_LE(findings().live_blocks, blocks) << calls_of_failure();
      EXPECT_LE(findings().driver_objects, objects) << calls_of_failure();
    }
  }
  EXPECT_GT(counted, allocations.size() * 3 / 4);
}

TEST_P(DriverFailure, GivesAStatusOrIsMadeUpForAndLeaksOnlyWhatItWouldHaveFreed) {
  const auto is_the_drivers = [](cupola_status status) {
    return status == CUPOLA_ERROR_DRIVER || status == CUPOLA_ERROR_MISSING_DEPENDENCY;
  };
  ASSERT_TRUE(survives([] {}, is_the_drivers));
  const size_t objects = findings().driver_objects;
  const size_t calls = findings().driver_calls;
  ASSERT_GT(calls, 10);
  for (size_t skip = 0; skip < calls; ++skip) {
    findings().failed_call = {};
    ASSERT_TRUE(survives([&] { fake::fail({.skip = skip}); }, is_the_drivers)) << "call " << skip;
    const std::string call = findings().failed_call.data();
    const bool may_serve_a_release =
        testing::Matches(testing::ContainsRegex("Destroy|Free|Unload|Unregister|Current"))(call);
    ASSERT_LE(findings().driver_objects, objects + (may_serve_a_release ? 1 : 0))
        << call << ", call " << skip;
  }
}

std::vector<Case> cases_on(const char* device) {
#define CASE(workload) \
  Case { #workload, workload, device }
  return {CASE(without_a_device),
          CASE(move_memory),
          CASE(stage_a_transfer),
          CASE(borrow_memory),
          CASE(launch_kernels),
          CASE(replay_graphs),
          CASE(fuse_and_write_arrays),
          CASE(index_and_join_arrays),
          CASE(share_and_capture_arrays),
          Case{"compile", device[0] == 'h' ? launch_kernels : share_and_capture_arrays, device, true}};
#undef CASE
}

INSTANTIATE_TEST_SUITE_P(Host, HeapFailure, testing::ValuesIn(cases_on("host")),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(FakeGpu, HeapFailure, testing::ValuesIn(cases_on("cuda:0")),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(FakeGpu, DriverFailure, testing::ValuesIn(cases_on("cuda:0")),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace cupola::test
