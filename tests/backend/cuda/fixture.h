// For tests that use the public interface, on the fake driver.
#pragma once

#include <cupola/cupola.hpp>
#include <span>

#include "backend/cuda/fake/control.h"
#include "support/support.h"

namespace cupola::test {

using testing::Contains;
using testing::IsEmpty;

constexpr size_t kMiB = size_t{1} << 20;
using Bytes = Buffer<uint8_t>;

inline size_t gpu_count() { return internal::get<size_t>(cupola_device_count); }
inline uint64_t address_of(const Buffer<int>& buffer) { return buffer.slice().address(); }

// PTX with only these entries, such as "touch(.param .u64 p)".
std::string ptx_with(const std::vector<std::string>& entries);
// Has one entry, whose parameters have the sizes of (float, const float*, float*, int).
Module saxpy_module(const Context& context, const std::string& name);

// What most tests start from.
struct Gpu {
  explicit Gpu(const std::string& name = "cuda:0");

  // Queues a kernel that uses `buffer`.
  void use(Buffer<int>& buffer, const Stream& on) const { launch(touch, {on, 1, 1}, buffer); }
  void use(Buffer<int>& buffer) const { use(buffer, stream); }
  // Gives Cupola a chance to free what is due, without a wait.
  void poll() const { context.stats(); }

  Context context;
  Stream stream;
  Module module;
  Kernel touch;  // (int*)
};

// One object of each kind, all of them in use.
struct Program {
  Program();

  // Each must succeed.
  void release_all();

  Gpu gpu;
  Stream other{gpu.context};
  Event event{gpu.context};
  Buffer<int> pooled{gpu.stream, 4};
  Buffer<int> plain{gpu.stream, 4, CUPOLA_MEMORY_PLAIN};
  Buffer<int> pinned{gpu.stream, 4, CUPOLA_MEMORY_PINNED};
  Graph graph = Graph::capture(gpu.stream, [&] { gpu.use(pooled); });
};

void* native(const Stream& stream);
void* native(const Context& context);
[[nodiscard]] inline fake::Hold hold(const Stream& stream) { return fake::hold(native(stream)); }

// `released`, if there is one, counts the runs of the release callback.
Stream wrap_stream(const Context& context, void* handle, int* released = nullptr);
Buffer<int> wrap_buffer(const Context& context, uint64_t address, size_t count, int* released = nullptr);
Buffer<int> register_buffer(const Context& context, std::span<int> memory);
// A callback that adds 1 to the int at `counter`, unless that is null.
void count_call(void* counter);

// The one launch since they were last taken.
inline fake::Launch only_launch() {
  const std::vector<fake::Launch> launches = fake::take_launches();
  EXPECT_EQ(launches.size(), 1);
  return launches.at(0);
}

// The driver calls that `action` makes.
std::vector<std::string> calls_of(const std::function<void()>& action);
// Matches calls of which none blocks the host.
testing::Matcher<std::vector<std::string>> never_wait();

// Waits for all work, so that only what is still owned, or leaked, is left.
void free_what_is_released();

// Fails a test that misuses the driver, or leaks any of its objects.
class OnFakeDriver : public testing::Test {
 protected:
  void TearDown() override;
};

// in_new_process, which also fails if the driver is misused there.
void with_new_driver(const std::function<void()>& body);

}  // namespace cupola::test
