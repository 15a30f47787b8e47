#include <algorithm>

#include "array/plan/access.h"
#include "array/plan/choose.h"

namespace cupola::array {
namespace {

Choices scan_tiles(const FusedKernel& kernel) {
  constexpr int64_t kVectorItems = 4;
  // Along a line this long, tiles wait for earlier ones. Twice the loads in flight hide that.
  constexpr int64_t kLongLine = int64_t{1} << 21;
  // A thread keeps a state for each lane, so with more it has no registers to spare.
  constexpr int64_t kFewLanes = 4;
  const ValueId loop = kernel.inner[0];
  Choices choices{.method = Method::scan_tiles};
  ThreadTile& tile = choices.thread_tile;
  tile.lanes = choose_lanes(kernel, &kernel.store(), loop, kernel.outer.empty());
  tile.ragged = kernel.outer.empty() && tile.lanes > 1;
  tile.items = tile.lanes == 1 ? 2 * kVectorItems : kVectorItems;
  if (kernel[loop].extent >= kLongLine && kernel.values.size() <= kShortBody && tile.lanes <= kFewLanes)
    tile.items *= 2;

  const int64_t warps_to_cover = ceil_div(kernel[loop].extent, tile.size() * kWarp);
  choices.block[0] = static_cast<uint32_t>(std::min(warps_to_cover * kWarp, kBlockThreads));
  return choices;
}

Choices host_scan(int64_t length, bool is_last_axis) {
  // Each addition waits for the one before it, so a few lines at once keep the adder busy.
  constexpr int64_t kFewestLines = 4;
  // Short lines are taken in runs of this many elements, which stay in the first cache.
  constexpr int64_t kElementsPerRun = 1024;
  return {.method = Method::host_scan,
          .span = is_last_axis ? std::clamp(ceil_div(kElementsPerRun, length), kFewestLines, kHostRun)
                               : kHostRun};
}

}  // namespace

Choices choose_for_scan(const FusedKernel& kernel, const Target& target) {
  // A line this short would leave most of a warp idle.
  constexpr int64_t kShortLine = 16;
  // With this many columns for each multiprocessor, a thread for each keeps the memory busy.
  constexpr int64_t kManyColumns = 16;
  // There may be few lines, and small blocks spread them over more multiprocessors.
  constexpr int64_t kLineThreads = 64;
  // A thread on a column has only its own loads in flight.
  constexpr int64_t kItemsOfRow = 4;
  constexpr int64_t kItemsOfColumn = 16;
  const int64_t length = kernel.volume(kernel.inner);
  const bool is_last_axis = kernel.store().at.coefficient(kernel.inner[0]) == 1;
  if (!target.is_gpu) return host_scan(length, is_last_axis);
  const bool has_many_columns =
      !is_last_axis && kernel.volume(kernel.outer) >= kManyColumns * target.multiprocessors;
  if (length > kShortLine && !has_many_columns) return scan_tiles(kernel);
  return {.method = Method::scan_lines,
          .block = {kLineThreads, 1, 1},
          .thread_tile = {.items = is_last_axis ? kItemsOfRow : kItemsOfColumn}};
}

}  // namespace cupola::array
