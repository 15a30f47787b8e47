#include "array/plan/schedule.h"

#include <algorithm>

#include "array/plan/access.h"
#include "array/plan/gemm.h"
#include "base/error.h"

namespace cupola::array {
namespace {

// Each of `groups` blocks becomes `splits`, of which the last to finish combines `width` states from each.
void lay_out_reduction(Schedule& schedule, const FusedKernel& kernel, int64_t groups, int64_t width) {
  schedule.grid = {grid_extent(groups), static_cast<uint32_t>(schedule.splits), 1};
  if (schedule.splits == 1) return;
  schedule.partials = groups * schedule.splits * width;
  schedule.zeroed_bytes = align_up(static_cast<size_t>(groups) * sizeof(uint32_t), kMaxStateBytes);
  const int64_t reductions = std::ranges::count_if(kernel.values, &Value::is_shared_reduce);
  schedule.scratch_bytes =
      schedule.zeroed_bytes + static_cast<size_t>(reductions * schedule.partials) * kMaxStateBytes;
}

// Blocks take tiles of one line, and each adds the totals that the tiles before it have posted.
void lay_out_scan_tiles(Schedule& schedule, const FusedKernel& kernel) {
  const int64_t lines = kernel.volume(kernel.outer);
  const int64_t tiles =
      ceil_div(kernel.volume(kernel.inner), schedule.thread_tile.size() * schedule.block[0]);
  schedule.grid[0] = grid_extent(lines * tiles);

  // A total for each tile, for each 32 of those, and so on.
  for (int64_t level = tiles; level > 1; level = ceil_div(level, kWarp)) schedule.partials += level;
  // A post is half flags, and a product of doubles keeps its exponent apart.
  const Value& scan = kernel[kernel.find(ValueKind::scan)];
  const bool has_wide_state =
      scan.type.id() == CUPOLA_C128 || (scan.combiner == Combiner::prod && scan.type.id() == CUPOLA_F64);
  schedule.zeroed_bytes = schedule.scratch_bytes =
      static_cast<size_t>(lines * schedule.partials) * kMaxStateBytes * (has_wide_state ? 2 : 1);
}

// Of tiles that cover the fastest outer loop and `second`.
uint32_t count_tiles(const FusedKernel& kernel, ValueId second, const std::array<int64_t, 2>& tile) {
  const int64_t width = kernel[kernel.outer.back()].extent;
  const int64_t height = kernel[second].extent;
  return grid_extent(kernel.volume(kernel.outer) / width / height * ceil_div(width, tile[0]) *
                     ceil_div(height, tile[1]));
}

}  // namespace

Schedule derive(const FusedKernel& kernel, const Target& target, Choices choices) {
  Schedule schedule{std::move(choices)};
  schedule.wide_index = !target.is_gpu || needs_wide_index(kernel);
  const int64_t results = kernel.volume(kernel.outer);
  const int64_t threads = schedule.block[0];
  const ThreadTile& tile = schedule.thread_tile;
  switch (schedule.method) {
    case Method::map: schedule.grid[0] = grid_extent(ceil_div(results, tile.size() * threads)); break;
    case Method::scan_lines: schedule.grid[0] = grid_extent(ceil_div(results, threads)); break;
    case Method::bins:
    case Method::host_map:
    case Method::host_scan: schedule.grid[0] = grid_extent(ceil_div(results, schedule.span)); break;
    case Method::tiles: schedule.grid[0] = count_tiles(kernel, schedule.across, schedule.tile); break;
    case Method::matmul_tiles:
    case Method::host_matmul:
      schedule.grid[0] = count_tiles(kernel, kernel.outer.end()[-2], schedule.tile);
      break;
    case Method::rows: lay_out_reduction(schedule, kernel, ceil_div(results, schedule.block[1]), 1); break;
    case Method::columns:
      lay_out_reduction(schedule, kernel, ceil_div(results / tile.lanes, threads), threads * tile.lanes);
      break;
    case Method::host_rows:
    case Method::host_columns:
      lay_out_reduction(schedule, kernel, ceil_div(results, schedule.span), schedule.span);
      break;
    case Method::scan_tiles: lay_out_scan_tiles(schedule, kernel); break;
    case Method::library:
      schedule.scratch_bytes = schedule.workspace_bytes;
      schedule.calls = GemmShape(kernel).calls(schedule.epilogue, schedule.workspace_bytes);
      break;
  }
  return schedule;
}

std::string_view name_of(Method method) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"map", "bins", "tiles", "rows", "columns", "scan_lines", "scan_tiles", "matmul_tiles", "library",
       "host_map", "host_rows", "host_columns", "host_scan", "host_matmul"});
  return kNames.at(static_cast<size_t>(method));
}

uint32_t grid_extent(int64_t blocks) {
  if (blocks > INT32_MAX)
    fail(CUPOLA_ERROR_OUT_OF_MEMORY, "out of memory: the array is too large for any device");
  return static_cast<uint32_t>(blocks);
}

}  // namespace cupola::array
