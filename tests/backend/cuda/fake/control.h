// A stand-in for libcuda.so.1, and the controls that tests have over it. Cupola loads it through
// $CUPOLA_CUDA_DRIVER, and a test that links it shares that one copy.
//
// It has no threads. Queued work runs at once, unless its stream is held or waits for one that is. Copies and
// fills move real bytes; a kernel only checks that its module and its memory are there when its turn comes.
// What the real driver would refuse, or would let corrupt memory, is noted as a misuse.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backend/cuda/driver_api.h"

namespace cupola::fake {

using cuda::Result;
using Extent = std::array<unsigned, 3>;

constexpr Result kUnknownError = 999;
constexpr size_t kDeviceBytes = size_t{256} << 20;
constexpr int kMultiprocessors = 4;
constexpr int kThreadsPerMultiprocessor = 2048;

std::string library_path();

// The machine has CUDA 13.0 and two GPUs, unless these say otherwise before Cupola first looks.
void set_version(int version);
void set_device_count(int count);
void set_device_attribute(int attribute, int value);
void hide(const std::string& entry_point);

struct Failure {
  std::string call;  // or any call, if it is empty
  Result result = kUnknownError;
  size_t skip = 0;       // how many such calls succeed first
  bool lasting = false;  // whether those after it fail too
};
// Replaces the previous one. A call that fails has no effect.
void fail(Failure failure);
// Returns the name of the first call that failed, if one did.
std::optional<std::string> stop_failing();
// As after a kernel's crash: the device's queued work is dropped, and each call in its context fails.
void fault(int device, Result result);
void abort_on_any_call();
// Whether this thread is in a call of the driver.
bool is_inside();

struct Launch {
  std::string kernel;
  void* stream = nullptr;
  Extent grid{};
  Extent block{};
  Extent cluster{};
  unsigned shared_bytes = 0;
  bool cooperative = false;
  bool dependent = false;
  std::optional<int> priority;
  std::optional<unsigned> carveout;
  std::optional<cuda::L2Window> l2_window;
  std::vector<uint8_t> params;
  bool packed = false;  // whether those came as one buffer
};

// What stands in the bytes of a tensor map.
struct TensorMap {
  uint64_t address;
  std::array<uint64_t, 5> sizes;
  std::array<uint64_t, 4> strides;
  std::array<uint16_t, 5> box;
  std::array<uint8_t, 5> steps;
  uint8_t type, rank, swizzle, promotion, fill;
};

constexpr int kSoonestPriority = -5;
constexpr size_t kMaxPersistingL2 = size_t{1} << 20;
constexpr size_t kMaxL2Window = size_t{4} << 20;
size_t persisting_l2();

// Each returns what has happened since it was last called.
std::vector<std::string> take_calls();
size_t count_calls();  // that take_calls would give
std::vector<Launch> take_launches();
std::vector<std::string> take_misuses();
// While it is off, a launch's shape is checked and the launch is forgotten, so that it allocates nothing.
void set_recording(bool on);

// Counts by kind: stream, event, pool, allocation, module, graph, executable graph. A pool counts while it
// keeps freed memory.
std::map<std::string, size_t> live_objects();
bool is_allocated(uint64_t address);
int priority_of(void* stream);
// The last one that was loaded, up to its first zero.
std::string latest_image();

struct Node {
  std::string kind;           // "copy", "fill", "host" or a kernel's name
  std::vector<size_t> after;  // for a dependent launch, it may start while they run
  Launch launch;
};
std::vector<Node> nodes_of(void* executable_graph);

// Keeps a stream busy until it is reset. A call that waits for the stream still runs what it waits for, so a
// test that expects no wait looks at the calls.
using Hold = std::shared_ptr<void>;
[[nodiscard]] Hold hold(void* stream);

// What another library in the process might do.
void* foreign_context();
std::vector<void*> context_stack();
void set_context_stack(const std::vector<void*>& contexts);
void* create_stream(int device);
void destroy_stream(void* stream);
void set_capturing(void* stream, bool capturing);              // in the driver's global mode
void launch_foreign(void* handle, const std::string& kernel);  // on that stream, or into its capture
uint64_t allocate(int device, size_t size);
void deallocate(uint64_t address);

}  // namespace cupola::fake
