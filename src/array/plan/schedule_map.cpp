#include <algorithm>

#include "array/plan/access.h"
#include "array/plan/schedule.h"

namespace cupola::array {
namespace {

Schedule host_map(const FusedKernel& kernel, const Target& target) {
  const int64_t count = kernel.volume(kernel.outer);
  const int64_t span = std::max(kHostBlockWork, ceil_div(count, 64 * target.multiprocessors));
  return {.method = Method::host_map, .grid = {grid_extent(ceil_div(count, span)), 1, 1}, .span = span};
}

// For loads that walk another loop than the store does.
std::optional<Schedule> tiles(const FusedKernel& kernel) {
  constexpr int64_t kShortestSide = 16;
  constexpr size_t kMostBytesStaged = 16;  // for each element, which keeps any tile within 48 KiB
  if (kernel.outer.size() < 2 || kernel[kernel.outer.back()].extent < kShortestSide) return std::nullopt;
  const ValueId along = kernel.outer.back();

  Schedule schedule{.method = Method::tiles, .block = {kBlockThreads, 1, 1}};
  size_t bytes = 0;
  for (ValueId id = 0; id < kernel.values.size(); ++id) {
    const Value& load = kernel[id];
    if (load.kind != ValueKind::load || load.at.coefficient(along) == 0) continue;
    const ValueId across = fastest_loop(kernel, load.at);
    const bool suits = across != along && (schedule.staged.empty() || across == schedule.across);
    if (!suits || bytes + load.type.size() > kMostBytesStaged) continue;
    bytes += load.type.size();
    schedule.across = across;
    schedule.staged.push_back(id);
  }
  if (schedule.staged.empty()) return std::nullopt;

  // A long body is repeated for each of a thread's elements. Past a ragged edge, a wide tile only wastes
  // threads.
  const bool large = bytes <= 8 && kernel.values.size() <= 32;
  const int64_t width = kernel[along].extent;
  const int64_t height = kernel[schedule.across].extent;
  schedule.tile = {large && (width % 64 == 0 || width > 256) ? 64 : 32, large && height % 64 == 0 ? 64 : 32};
  if (height <= 16)
    schedule.tile = {(large ? 2048 : 512) / ceil_power_of_two(height), ceil_power_of_two(height)};
  if (height <= 16 && width < schedule.tile[0]) return std::nullopt;  // the cache serves so short a stretch
  const int64_t blocks = kernel.volume(kernel.outer) / width / height * ceil_div(width, schedule.tile[0]) *
                         ceil_div(height, schedule.tile[1]);
  schedule.thread_tile.items = schedule.tile[0] * schedule.tile[1] / kBlockThreads;
  schedule.grid[0] = grid_extent(blocks);
  return schedule;
}

Schedule map(const FusedKernel& kernel) {
  Schedule schedule{.method = Method::map, .block = {kBlockThreads, 1, 1}};
  ThreadTile& tile = schedule.thread_tile;
  if (!kernel.outer.empty()) {
    const ValueId loop = kernel.outer.back();
    const bool is_flat = kernel.outer.size() == 1;
    tile.lanes = choose_lanes(kernel, &kernel.store(), loop, is_flat);
    tile.ragged = is_flat && tile.lanes > 1;
    // Memory is kept busy by 16 bytes of each stream in flight for each thread.
    const int64_t most_items = kernel.values.size() > 64 ? 2 : 8;
    tile.items = std::clamp<int64_t>(16 / (tile.lanes * widest_along(kernel, loop)), 1, most_items);
  }
  schedule.grid[0] =
      grid_extent(ceil_div(kernel.volume(kernel.outer), tile.lanes * tile.items * kBlockThreads));
  return schedule;
}

}  // namespace

Schedule schedule_map(const FusedKernel& kernel, const Target& target) {
  if (!target.is_gpu) return host_map(kernel, target);
  if (auto tiled = tiles(kernel)) return std::move(*tiled);
  return map(kernel);
}

}  // namespace cupola::array
