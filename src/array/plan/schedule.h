// How a kernel's loops are spread over threads. docs/arrays.md gives the rule that picks each method.
//
// That takes two steps. Rules of thumb (choose.h) pick `Choices`, which are plain values. `derive` then works
// out all that follows from them, and has no rule of its own. For a map of 10,000 floats, the choices are
// blocks of 256 threads, each of which takes 1 item of 4 lanes; a grid of 10 blocks follows.
#pragma once

#include <map>

#include "array/plan/epilogue.h"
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
  bins,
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

  int64_t size() const { return items * lanes; }
};

struct Choices {
  Method method;
  backend::Dim3 block = {1, 1, 1};
  ThreadTile thread_tile;
  std::map<ValueId, ThreadTile> own_loops;  // by their reductions

  // Of a reduction: the blocks that share each result.
  int64_t splits = 1;
  // Rows: a block covers each of its rows at once, so what it loads stays in registers.
  bool resident = false;
  // On the host, and for bins: the outer positions of one block.
  int64_t span = 1;

  // Tiles: the loads that go through shared memory, the loop that they walk, and a tile's extents along the
  // store's loop and along theirs. For a product, its extents along the columns and the rows. For bins, how
  // many there is room for.
  std::vector<ValueId> staged;
  ValueId across = kNoValue;
  std::array<int64_t, 2> tile{};

  // Library: the scratch memory that it may use, and what it does after the product.
  size_t workspace_bytes = 0;
  Epilogue epilogue;
};

struct Schedule : Choices {
  backend::Dim3 grid = {1, 1, 1};  // y splits a reduction
  bool wide_index = false;

  // Scratch memory starts with the part that must be zero. A split reduction has its counters there, and then
  // `partials` states for each value that it reduces.
  size_t zeroed_bytes = 0;
  size_t scratch_bytes = 0;
  int64_t partials = 0;

  // Library: the addresses are offsets in bytes from the first elements of the terms that it loads and
  // stores.
  std::vector<backend::LibraryCall> calls;
};

Schedule derive(const FusedKernel& kernel, const Target& target, Choices choices);

constexpr int64_t kWarp = 32;
constexpr int64_t kBlockThreads = 256;
constexpr int64_t kMaxBlockThreads = 1024;
constexpr size_t kMaxStateBytes = 16;
// The most outer positions whose running totals a block on the host keeps at once.
constexpr int64_t kHostRun = 256;

inline int64_t ceil_div(int64_t value, int64_t divisor) { return (value + divisor - 1) / divisor; }

// Fails past a grid's limit, where no result could be stored.
uint32_t grid_extent(int64_t blocks);

}  // namespace cupola::array
