#include <algorithm>

#include "array/plan/access.h"
#include "array/plan/schedule.h"

namespace cupola::array {
namespace {

// Blocks take tiles of one line, and each adds the totals that the tiles before it have posted.
Schedule scan_tiles(const FusedKernel& kernel) {
  const ValueId loop = kernel.inner[0];
  Schedule schedule{.method = Method::scan_tiles};
  ThreadTile& tile = schedule.thread_tile;
  tile.lanes = choose_lanes(kernel, &kernel.store(), loop, kernel.outer.empty());
  tile.ragged = kernel.outer.empty() && tile.lanes > 1;
  // The wait for earlier tiles is hidden by having more in flight.
  const bool is_long = kernel[loop].extent >= (int64_t{1} << 21) && kernel.values.size() <= 32;
  tile.items = int64_t{tile.lanes == 1 ? 8 : 4} * (is_long && tile.lanes <= 4 ? 2 : 1);

  const int64_t threads_to_cover = ceil_div(kernel[loop].extent, tile.lanes * tile.items);
  const int64_t threads = std::min(ceil_div(threads_to_cover, kWarp) * kWarp, kBlockThreads);
  const int64_t tiles = ceil_div(threads_to_cover, threads);
  const int64_t lines = kernel.volume(kernel.outer);
  schedule.block[0] = static_cast<uint32_t>(threads);
  schedule.grid[0] = grid_extent(lines * tiles);

  // A total for each tile, for each 32 of those, and so on.
  for (int64_t level = tiles; level > 1; level = ceil_div(level, kWarp)) schedule.partials += level;
  // A post is half flags, and a product of doubles keeps its exponent apart.
  const Value& scan = kernel[kernel.find(ValueKind::scan)];
  const bool has_wide_state = scan.combiner == Combiner::prod && scan.type.id() == CUPOLA_F64;
  schedule.zeroed_bytes = schedule.scratch_bytes =
      static_cast<size_t>(lines * schedule.partials) * kMaxStateBytes * (has_wide_state ? 2 : 1);
  return schedule;
}

}  // namespace

Schedule schedule_scan(const FusedKernel& kernel, const Target& target) {
  const int64_t lines = kernel.volume(kernel.outer);
  const int64_t length = kernel.volume(kernel.inner);
  const bool is_last_axis = kernel.store().at.coefficient(kernel.inner[0]) == 1;
  if (!target.is_gpu) {
    // A few lines at once keep the adder busy.
    const int64_t span = is_last_axis ? std::clamp<int64_t>(ceil_div(1024, length), 4, kHostRun) : kHostRun;
    return {.method = Method::host_scan, .grid = {grid_extent(ceil_div(lines, span)), 1, 1}, .span = span};
  }
  const bool has_many_columns = !is_last_axis && lines >= 16 * target.multiprocessors;
  if (length > 16 && !has_many_columns) return scan_tiles(kernel);
  constexpr int64_t kThreads = 64;
  return {.method = Method::scan_lines,
          .grid = {grid_extent(ceil_div(lines, kThreads)), 1, 1},
          .block = {kThreads, 1, 1},
          .thread_tile = {.items = is_last_axis ? 4 : 16}};
}

}  // namespace cupola::array
