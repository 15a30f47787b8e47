// What the parts of the fake driver share. All of it is used under one lock.
#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <set>

#include "backend/cuda/fake/control.h"

namespace cupola::fake {

using namespace cuda;

// One function for each entry point that Cupola declares. It throws a Refusal to give a result.
namespace api {
#define CUPOLA_FAKE_DECLARE(member, symbol, version, params) void member params;
CUPOLA_CUDA_ENTRY_POINTS(CUPOLA_FAKE_DECLARE)
CUPOLA_CUDA_OPTIONAL_ENTRY_POINTS(CUPOLA_FAKE_DECLARE)
CUPOLA_CUDA_CAPTURE_ENTRY_POINTS(CUPOLA_FAKE_DECLARE)
#undef CUPOLA_FAKE_DECLARE
}  // namespace api

struct Refusal {
  Result result;
};

void note_misuse(const std::string& what);
// Notes a misuse, and refuses the call, unless `condition` holds.
void require(bool condition, const char* what);

template <class Pointer = void*>
Pointer pointer_to(uint64_t address) {
  return reinterpret_cast<Pointer>(address);  // NOLINT(performance-no-int-to-ptr)
}
inline uint64_t address_of(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

// A handle is a number, so a stale one is a misuse and not a crash.
template <class Handle, class Object>
class Table {
 public:
  Handle add(Object object) { return add_at(++newest_, std::move(object)); }
  Handle add_reusing_a_handle(Object object) {
    uint64_t key = kFirst;
    while (objects_.contains(key)) ++key;
    return add_at(key, std::move(object));
  }

  const std::shared_ptr<Object>& operator[](const void* handle) const {
    const auto found = objects_.find(address_of(handle));
    require(found != objects_.end(), "the handle is not a live one");
    return found->second;
  }

  std::shared_ptr<Object> remove(const void* handle) {
    std::shared_ptr<Object> object = (*this)[handle];
    objects_.erase(address_of(handle));
    return object;
  }

  const auto& all() const { return objects_; }

 private:
  static constexpr uint64_t kFirst = 0x1000;

  Handle add_at(uint64_t key, Object object) {
    objects_[key] = std::make_shared<Object>(std::move(object));
    return pointer_to<Handle>(key);
  }

  std::map<uint64_t, std::shared_ptr<Object>> objects_;
  uint64_t newest_ = kFirst;
};

using Task = std::function<void()>;
struct Stream;

// A point in a stream's work.
struct Mark {
  std::weak_ptr<Stream> stream;
  bool reached = false;
};

struct Stream {
  struct Step {
    Task task;
    std::shared_ptr<Mark> after;
  };

  int device;
  int priority = 0;
  int holds = 0;
  bool capturing = false;
  std::deque<Step> queue;
  // While Cupola captures it into a graph: that graph, and the nodes that the next one follows.
  GraphHandle graph = nullptr;
  std::vector<NodeHandle> last_nodes;
};

struct Event {
  int device;
  bool timed;
  std::shared_ptr<Mark> mark;
};

// Memory, which counts against its device while it lives.
using Storage = std::shared_ptr<void>;

struct Pool {
  int device;
  size_t release_threshold = 0;
  size_t reserved = 0;
  std::multimap<size_t, Storage> unused;
  std::set<int> peers;
};

struct Allocation {
  enum class Kind { plain, pooled, pinned, registered };

  Kind kind;
  int device;  // kHost for the last two kinds
  size_t size;
  Storage storage;
  std::shared_ptr<Pool> pool;
  bool usable = true;  // from its allocation to its free, in the streams' order
  bool free_is_queued = false;
};
constexpr int kHost = -1;

struct Module {
  int device;
  std::vector<FunctionHandle> functions;
};

struct Function {
  struct Param {
    size_t offset;
    size_t size;
  };

  std::string name;
  int device;
  std::vector<Param> params;
  int max_dynamic_shared_bytes = 48 << 10;

  // The stand-in for NVRTC does not know the size of such a kernel's one parameter.
  bool is_generated() const { return name.starts_with("fused_") || name.starts_with("sort_"); }
};

struct Graph {
  std::vector<NodeHandle> handles;
  std::vector<Node> nodes;
  std::vector<Task> tasks;
  bool was_captured = false;
};

struct Device {
  Result fault = kSuccess;
  size_t used_bytes = 0;
  std::set<int> peers;
  std::shared_ptr<Stream> default_stream;
};

struct State {
  std::mutex mutex;

  int version = 13000;
  int device_count = 2;
  bool initialized = false;
  std::map<int, int> changed_attributes;
  std::map<int, Device> devices;

  bool recording = true;
  std::vector<Launch> launches;
  std::string latest_image;
  size_t persisting_l2 = 0;

  Table<StreamHandle, Stream> streams;
  std::vector<std::shared_ptr<Stream>> busy_streams;  // a destroyed stream's work still runs
  Table<EventHandle, Event> events;
  Table<PoolHandle, Pool> pools;
  std::map<uint64_t, std::shared_ptr<Allocation>> allocations;
  Table<ModuleHandle, Module> modules;
  Table<FunctionHandle, Function> functions;
  Table<GraphHandle, Graph> graphs;
  Table<NodeHandle, GraphHandle> nodes;
  Table<ExecHandle, Graph> executables;
};

// Never destroyed, so it works during exit.
State& state();
inline std::unique_lock<std::mutex> lock_state() { return std::unique_lock(state().mutex); }

// devices.cpp
ContextHandle primary_context(int device);
int device_of(ContextHandle context);
bool has_context();
int current_device();
void require_current(int device);
// For a call that would invalidate another library's capture, unless the thread has asked to be exempt.
void require_safe_during_capture();

// streams.cpp
void enqueue(StreamHandle handle, Task task);
void finish(StreamHandle stream);
Task host_task(void (*function)(void*), void* argument);
bool is_in_host_function();
// For a call that a stream cannot take while its owner captures it.
void require_not_capturing(StreamHandle stream);

// memory.cpp
using Allocations = std::vector<std::shared_ptr<Allocation>>;
std::shared_ptr<Allocation> find_allocation(uint64_t address);
// The allocation that holds the range, which `device` must be able to reach.
std::shared_ptr<Allocation> reach(uint64_t address, size_t size, int device);
// `task`, after a check that `used` may be used then.
Task using_memory(Allocations used, Task task);
void trim_pools_to_their_thresholds();

// transfers.cpp
Task copy_task(uint64_t destination, uint64_t source, size_t size);
Task fill_task(uint64_t destination, unsigned pattern, size_t width, size_t count);

// launches.cpp. Fills in the kernel and the parameters of `launch`.
Task launch_task(FunctionHandle handle, void** params, void** extra, Launch& launch);
void apply_attribute(int id, const LaunchAttributeValue& value, Launch& launch);

}  // namespace cupola::fake
