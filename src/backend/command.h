// The work that a queue runs and a graph records. It is checked before it gets here.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "backend/collective.h"
#include "backend/routine.h"

namespace cupola::backend {

// Every device and the host share one address space.
using Address = uint64_t;
using Dim3 = std::array<uint32_t, 3>;

inline Address address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }
// NOLINTNEXTLINE(performance-no-int-to-ptr)
inline std::byte* pointer_to(Address address) { return reinterpret_cast<std::byte*>(address); }

inline uint64_t volume(const Dim3& extent) { return uint64_t{extent[0]} * extent[1] * extent[2]; }

class Function;
struct Inspection;

struct LaunchShape {
  Dim3 grid;
  Dim3 block;
  Dim3 cluster;  // zeros for none
  uint32_t shared_bytes;
  bool cooperative;
  bool dependent;  // it may start while the kernel before it runs
};

// As in cupola_launch_config, where 0 is each one's default.
struct LaunchTuning {
  int32_t priority;
  uint32_t shared_carveout_percent;
  Address l2_window;
  size_t l2_window_bytes;
  uint32_t l2_hit_percent;
};

struct Launch {
  const Function* function;
  LaunchShape shape;
  std::span<const std::byte> params;       // borrowed for the call
  const Inspection* inspection = nullptr;  // a kernel that was built for checking needs one
  std::optional<LaunchTuning> tuning;
};

// Each side is device memory or pinned host memory.
struct Copy {
  Address destination;
  Address source;
  size_t size;
};

struct Fill {
  Address destination;
  size_t count;
  uint32_t pattern;
  uint32_t width;  // 1, 2 or 4 bytes, to which `destination` is aligned
};

// May not use the device, and does not run after a fault.
struct HostCall {
  void (*function)(void*);
  void* argument;
};

// A routine of the device's own libraries, which says what its inputs, outputs and scalars are.
struct LibraryCall {
  Routine routine;
  std::vector<Address> inputs;
  std::vector<Address> outputs;
  std::vector<double> scalars;
  Address workspace = 0;
  size_t workspace_size = 0;
};

using Command = std::variant<Launch, Copy, Fill, HostCall, LibraryCall, Collective>;

}  // namespace cupola::backend
