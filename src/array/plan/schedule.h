// How a kernel's loops are spread over threads. docs/arrays.md gives the rule that picks each method.
#pragma once

#include <map>

#include "array/plan/kernel.h"
#include "backend/command.h"

namespace cupola::array {

// Thrown when a term cannot be fused, or should not be. The planner stores it, and tries again.
struct MustStore {
  size_t term;
};

// All that the planner knows of a device.
struct Target {
  bool is_gpu = false;
  int64_t multiprocessors = 1;
  uint32_t gemm_types = 0;  // a bit for each cupola_type that its library multiplies

  bool has_gemm(Type type) const { return (gemm_types >> type.id() & 1) != 0; }
};

enum class Method : uint8_t {
  map,
  tiles,
  rows,
  columns,
  scan_lines,
  scan_tiles,
  matmul_tiles,
  library,
  host_map,
  host_rows,
  host_columns,
  host_scan,
  host_matmul,
};

std::string_view name_of(Method method);

// What one thread takes of a loop: `items` places, each of `lanes` neighbouring positions.
struct ThreadTile {
  int64_t items = 1;
  int64_t lanes = 1;
  bool ragged = false;  // the last item of all may have fewer lanes
  bool exact = false;   // the items are the whole loop, so the kernel is for that extent alone
};

struct Schedule {
  Method method;
  backend::Dim3 grid = {1, 1, 1};  // y splits a reduction
  backend::Dim3 block = {1, 1, 1};
  ThreadTile thread_tile;
  bool wide_index = false;
  std::map<ValueId, ThreadTile> own_loops;  // by their reductions

  // Rows: a block covers each of its rows at once, so what it loads stays in registers.
  bool resident = false;
  // On the host: the outer positions of one block.
  int64_t span = 1;

  // Tiles: the loads that go through shared memory, the loop that they walk, and a tile's extents along the
  // store's loop and along theirs.
  std::vector<ValueId> staged;
  ValueId across = kNoValue;
  std::array<int64_t, 2> tile{};

  // Scratch memory starts with the part that must be zero. A split reduction has its counters there, and then
  // `partials` states for each value that it reduces.
  size_t zeroed_bytes = 0;
  size_t scratch_bytes = 0;
  int64_t partials = 0;

  // Library: the addresses are offsets in bytes from the first elements of the terms that it loads and
  // stores.
  std::vector<backend::LibraryCall> calls;
};

constexpr int64_t kWarp = 32;
constexpr int64_t kBlockThreads = 256;
constexpr int64_t kMaxBlockThreads = 1024;
constexpr size_t kMaxStateBytes = 16;
// On the host, a block this long is worth handing to another thread.
constexpr int64_t kHostBlockWork = int64_t{1} << 15;
// The most outer positions whose running totals a block on the host keeps at once.
constexpr int64_t kHostRun = 256;

inline int64_t ceil_div(int64_t value, int64_t divisor) { return (value + divisor - 1) / divisor; }
int64_t ceil_power_of_two(int64_t value);

// Fails past a grid's limit, where no result could be stored.
uint32_t grid_extent(int64_t blocks);

// These throw MustStore where a kernel is better done as several.
Schedule schedule_map(const FusedKernel& kernel, const Target& target);
Schedule schedule_reduce(const FusedKernel& kernel, const Target& target);
Schedule schedule_scan(const FusedKernel& kernel, const Target& target);
Schedule schedule_matmul(const FusedKernel& kernel, const Target& target,
                         std::span<const size_t> unstored_factors);

}  // namespace cupola::array
