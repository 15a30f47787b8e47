// Fails each driver call in turn.
#include <deque>
#include <set>
#include <utility>

#include "backend/cuda/fixture.h"

namespace cupola::test {
namespace {

using Calls = std::vector<std::string>;
using Workload = void (*)();

// Has work pending wherever something is released.
void use_one_of_each() {
  Program program;
  const Gpu& gpu = program.gpu;
  const fake::Hold busy = hold(program.other);
  upload(gpu.stream, program.pooled, std::vector{1, 2, 3, 4});
  {
    Buffer<int> temporary(gpu.stream, 4);
    copy(program.other, temporary, program.pooled);
    copy(program.other, program.plain, temporary);
  }
  fill(program.other, program.plain.slice(3, 1), 9);
  check(cupola_stream_add_callback(program.other.get(), count_call, nullptr));
  program.graph.set_args(0, program.plain);
  program.graph.replay(program.other);
  program.graph = {};
  program.gpu.module = {};
  program.gpu.touch = {};
  EXPECT_THAT(download(program.other, program.plain), ElementsAre(1, 2, 3, 9));
  gpu.context.trim();
}

void queue_and_capture_each_command() {
  const Gpu gpu;
  Buffer<uint8_t> narrow(gpu.stream, 3);
  Buffer<uint16_t> wide(gpu.stream, 3);
  const auto queue = [&] {
    fill(gpu.stream, narrow, uint8_t{1});
    fill(gpu.stream, wide, uint16_t{2});
    copy(gpu.stream, wide.slice(0, 1), wide.slice(1, 1));
    launch(gpu.module.kernel("idle"), {gpu.stream, 2, 1, 0, {2, 1, 1}, true});
    check(cupola_stream_add_callback(gpu.stream.get(), count_call, nullptr));
  };
  queue();
  Graph::capture(gpu.stream, queue).replay(gpu.stream);
}

void ask_questions() {
  const Gpu gpu;
  gpu.context.memory_stats();
  gpu.touch.suggest_block_size();
  const Event event(gpu.context);
  gpu.stream.record(event);
  event.synchronize();
  event.elapsed_ms(event);
  cupola_slice variable{};
  const cupola_status status = cupola_module_get_variable(gpu.module.get(), "absent", &variable);
  if (status != CUPOLA_ERROR_NOT_FOUND) check(status);
}

void borrow_and_share() {
  // Memory stays pinned if unpinning it fails, so each run has its own.
  static std::deque<std::array<int, 2>> memories;
  auto& memory = memories.emplace_back();
  const Context near("cuda:0");
  const Stream far(Context("cuda:1"));
  const Stream legacy = wrap_stream(near, nullptr);
  Buffer<int> pinned = register_buffer(near, memory);
  Buffer<int> destination(far, memory.size());
  check(cupola_copy_between_devices(legacy.get(), &destination.slice().get(), &pinned.slice().get()));
  check(cupola_context_enable_peer_access(near.get(), Context("cuda:1").get()));
  const Stream lent(near);
  wrap_stream(near, native(lent)).synchronize();
}

void tune_and_tile() {
  const Gpu gpu;
  // Each run has a larger window, and so sets more of the cache aside.
  static size_t count = 64;
  Buffer<int> buffer(gpu.stream, 4096);
  TensorMap::from_slice(buffer, {64}, {}, {16});
  const LaunchConfig config{.stream = gpu.stream,
                            .grid = 1,
                            .block = 1,
                            .dependent = true,
                            .priority = -1,
                            .l2_window = buffer.slice(0, ++count).get()};
  Graph::capture(gpu.stream, [&] {
    gpu.use(buffer);
    launch(gpu.touch, config, buffer);
  });
}

// Returns the call that failed, or nothing if the workload makes too few.
std::optional<std::string> run_despite(Workload workload, const fake::Failure& failure) {
  fake::fail(failure);
  const Outcome outcome = outcome_of<Error>(workload);
  std::optional<std::string> failed = fake::stop_failing();
  SCOPED_TRACE(failed.value_or("no call") + " failed, after " + std::to_string(failure.skip) + " calls");
  EXPECT_THAT(outcome.status, testing::AnyOf(CUPOLA_OK, CUPOLA_ERROR_DRIVER, CUPOLA_ERROR_OUT_OF_MEMORY,
                                             CUPOLA_ERROR_MISSING_DEPENDENCY))
      << outcome.message;
  EXPECT_EQ(fake::context_stack().size(), failed == "cuCtxPopCurrent" ? 1 : 0);
  fake::set_context_stack({});
  EXPECT_THAT(fake::take_misuses(), IsEmpty());
  fake::take_calls();
  fake::take_launches();
  return failed;
}

size_t count_live_objects() {
  free_what_is_released();
  size_t total = 0;
  for (const auto& [kind, count] : fake::live_objects()) total += count;
  return total;
}

// Taking a pool sets its threshold too, but only retiring one goes on to wait for its frees.
bool retires_a_pool(const Calls& calls, size_t index) {
  if (calls[index] != "cuMemPoolSetAttribute") return false;
  const auto next = std::find_if(
      calls.begin() + static_cast<ptrdiff_t>(index) + 1, calls.end(),
      [](const std::string& call) { return !call.starts_with("cuCtx") && !call.starts_with("cuThread"); });
  return next != calls.end() && *next == "cuStreamSynchronize";
}

// Whether the call frees an object or retires a pool, or binds the context for one that does.
bool serves_a_release(const Calls& calls, size_t index) {
  while (calls.at(index) == "cuCtxGetCurrent" || calls.at(index) == "cuCtxPushCurrent") ++index;
  if (retires_a_pool(calls, index)) return true;
  return std::ranges::any_of(std::array{"Destroy", "Free", "Unload", "Unregister"},
                             [&](const char* word) { return calls[index].find(word) != std::string::npos; });
}

// Returns the calls that it failed.
Calls sweep(Workload workload) {
  workload();  // opens its devices
  size_t live = count_live_objects();
  Calls calls = calls_of(workload);
  EXPECT_EQ(count_live_objects(), live);
  const auto fail_at = [&](size_t index, fake::Result result) {
    EXPECT_EQ(run_despite(workload, {.result = result, .skip = index}), calls[index]);
    const size_t before = std::exchange(live, count_live_objects());
    EXPECT_LE(live, before + (serves_a_release(calls, index) ? 1 : 0)) << calls[index] << " at " << index;
  };
  for (size_t index = 0; index < calls.size() && !testing::Test::HasFailure(); ++index) {
    fail_at(index, fake::kUnknownError);
    if (calls[index].find("Alloc") != std::string::npos) fail_at(index, cuda::kOutOfMemory);
  }
  EXPECT_OK(workload());
  return calls;
}

TEST(FailedCall, GivesAStatusOrIsMadeUpForAndLeaksOnlyWhatItWouldHaveFreed) {
  with_new_driver([] {
#define NAME(member, symbol, version, params) #symbol,
    std::set<std::string> not_failed{CUPOLA_CUDA_ENTRY_POINTS(NAME) CUPOLA_CUDA_OPTIONAL_ENTRY_POINTS(NAME)};
#undef NAME
    // The driver and a device start only once, so each is failed ever later until it has.
    for (const Workload start : {+[] { gpu_count(); }, +[] { const Context context("cuda:0"); }}) {
      for (size_t skip = 0; const auto call = run_despite(start, {.skip = skip}); ++skip) {
        not_failed.erase(*call);
      }
    }
    // A pool is made only while every earlier one is taken.
    const Workload take_two_pools = [] {
      const std::array contexts = {Context("cuda:0"), Context("cuda:0")};
    };
    not_failed.erase(run_despite(take_two_pools, {.call = "cuMemPoolCreate"}).value_or(""));
    for (const Workload workload :
         {use_one_of_each, queue_and_capture_each_command, ask_questions, borrow_and_share, tune_and_tile}) {
      for (const std::string& call : sweep(workload)) not_failed.erase(call);
    }
    EXPECT_THAT(not_failed, ElementsAre("cuGetErrorName", "cuGetErrorString"));
  });
}

TEST(FailedCall, IsReportedByNumberWhenTheDriverCannotNameIt) {
  with_new_driver([] {
    const Gpu gpu;
    fake::fail({.result = cuda::kNotSupported, .lasting = true});
    EXPECT_REFUSED(UNSUPPORTED, "cuStreamSynchronize failed: error 801", gpu.stream.synchronize());
  });
}

using FakeDriver = OnFakeDriver;

TEST_F(FakeDriver, NotesAStaleHandleAndWorkThatOutlivesItsMemory) {
  const Gpu gpu;
  const uint64_t address = fake::allocate(0, 4);
  fake::Hold busy = hold(gpu.stream);
  launch(gpu.touch, {gpu.stream, 1, 1}, cupola_arg_address(address));
  fake::deallocate(address);
  busy.reset();
  EXPECT_THAT(fake::take_misuses(), ElementsAre(HasSubstr("after it is freed")));

  void* stream = fake::create_stream(0);
  fake::destroy_stream(stream);
  EXPECT_REFUSED(DRIVER, "cuStreamGetCtx", wrap_stream(gpu.context, stream));
  EXPECT_THAT(fake::take_misuses(), ElementsAre(HasSubstr("not a live one")));
}

}  // namespace
}  // namespace cupola::test
