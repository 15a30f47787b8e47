// For tests that use the public interface, on the fake driver.
#pragma once

#include <cupola/cupola.hpp>

#include "backend/cuda/fake/control.h"
#include "support/support.h"

namespace cupola::test {

using testing::Contains;
using testing::IsEmpty;

// PTX with only these entries, such as "touch(.param .u64 p)".
std::string ptx_with(const std::vector<std::string>& entries);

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

void* native(const Stream& stream);
void* native(const Context& context);
[[nodiscard]] inline fake::Hold hold(const Stream& stream) { return fake::hold(native(stream)); }

// `released`, if there is one, counts the runs of the release callback.
Stream wrap_stream(const Context& context, void* handle, int* released = nullptr);
Buffer<int> wrap_buffer(const Context& context, uint64_t address, size_t count, int* released = nullptr);
// A callback that adds 1 to the int at `counter`, unless that is null.
void count_call(void* counter);

// The driver calls that `action` makes.
std::vector<std::string> calls_of(const std::function<void()>& action);
// Matches calls of which none blocks the host.
testing::Matcher<std::vector<std::string>> never_wait();

// Frees all that is released, and expects that nothing else is left.
void expect_no_leaks();

// Fails a test that misuses the driver, or leaks any of its objects.
class OnFakeDriver : public testing::Test {
 protected:
  void TearDown() override;
};

// in_new_process, which also fails if the driver is misused there.
void with_new_driver(const std::function<void()>& body);

}  // namespace cupola::test
