#include <algorithm>

#include "array/plan/access.h"
#include "array/plan/schedule.h"

namespace cupola::array {
namespace {

// Enough blocks for each multiprocessor that the last wave of them is a small part.
constexpr int64_t kBlocksWanted = 32;

// Several passes need each row in the hands of one block.
void require_whole_rows(const FusedKernel& kernel, const Target& target) {
  constexpr int64_t kSmall = int64_t{1} << 12;
  constexpr int64_t kShortRow = int64_t{1} << 16;
  const int64_t rows = kernel.volume(kernel.outer);
  const int64_t length = kernel.volume(kernel.inner);
  if (length <= kSmall / rows) return;
  if (walks_inner(kernel) && (rows >= target.multiprocessors || length <= kShortRow)) return;
  throw MustStore{std::ranges::find_if(kernel.values, &Value::is_shared_reduce)->term};
}

// Each of `groups` blocks becomes `splits`, of which the last to finish combines `width` states from each.
void split(Schedule& schedule, const FusedKernel& kernel, int64_t groups, int64_t splits, int64_t width) {
  schedule.grid = {grid_extent(groups), static_cast<uint32_t>(splits), 1};
  if (splits == 1) return;
  schedule.partials = groups * splits * width;
  schedule.zeroed_bytes = align_up(static_cast<size_t>(groups) * sizeof(uint32_t), kMaxStateBytes);
  const int64_t reductions = std::ranges::count_if(kernel.values, &Value::is_shared_reduce);
  schedule.scratch_bytes =
      schedule.zeroed_bytes + static_cast<size_t>(reductions * schedule.partials) * kMaxStateBytes;
}

// A block should take several rounds, unless that would leave multiprocessors idle.
int64_t count_splits(int64_t groups, int64_t rounds, const Target& target) {
  constexpr int64_t kRoundsWanted = 8;
  constexpr int64_t kMostSplits = 8192;
  if (rounds <= 4 || groups >= kBlocksWanted / 4 * target.multiprocessors) return 1;
  const int64_t to_fill = std::min(rounds, 2 * target.multiprocessors / groups);
  const int64_t splits = std::min(ceil_div(kBlocksWanted * target.multiprocessors, groups),
                                  std::max(rounds / kRoundsWanted, to_fill));
  return std::clamp<int64_t>(splits, 1, kMostSplits);
}

// A thread for each row, with no loop and no exchange.
Schedule short_rows(const FusedKernel& kernel) {
  Schedule schedule{.method = Method::rows, .block = {1, kBlockThreads, 1}, .resident = true};
  const int64_t lanes =
      choose_lanes(kernel, kernel.stores_inner() ? &kernel.store() : nullptr, kernel.inner.back(), false);
  schedule.thread_tile = {.items = kernel.volume(kernel.inner) / lanes, .lanes = lanes, .exact = true};
  schedule.grid[0] = grid_extent(ceil_div(kernel.volume(kernel.outer), kBlockThreads));
  return schedule;
}

// Short reductions are unrolled, so a kernel that has long ones takes a single item at a time.
int64_t items_beside_own_loops(const FusedKernel& kernel) {
  int64_t unrolled = 0;
  for (const Value& value : kernel.values)
    unrolled += value.own_loop != kNoValue ? kernel[value.own_loop].extent : 0;
  return unrolled <= 4 ? 4 : (unrolled <= 16 ? 2 : 1);
}

// threadIdx.x walks along a row, and threadIdx.y picks the row.
Schedule rows(const FusedKernel& kernel, const Target& target) {
  if (!kernel.is_one_pass() && !has_own_loops(kernel) && kernel.volume(kernel.inner) <= 4)
    return short_rows(kernel);
  Schedule schedule{.method = Method::rows};
  ThreadTile& tile = schedule.thread_tile;
  const ValueId loop = kernel.inner.back();
  const int64_t row_count = kernel.volume(kernel.outer);
  tile.items = items_beside_own_loops(kernel);
  if (!has_own_loops(kernel)) {
    const bool is_flat = kernel.outer.empty() && kernel.inner.size() == 1;
    tile.lanes = choose_lanes(kernel, kernel.stores_inner() ? &kernel.store() : nullptr, loop, is_flat);
    tile.ragged = is_flat && tile.lanes > 1;
    tile.items = kernel.values.size() > 64 ? 2 : 4;
    if (tile.lanes == 1 && kernel[loop].extent > 4) tile.items *= 2;
  }
  const int64_t threads_to_cover = ceil_div(kernel.volume(kernel.inner), tile.lanes * tile.items);
  schedule.resident = !kernel.is_one_pass() && threads_to_cover <= kMaxBlockThreads;
  const int64_t width =
      ceil_power_of_two(std::min(threads_to_cover, kernel.is_one_pass() ? kBlockThreads : kMaxBlockThreads));
  const int64_t height = std::max<int64_t>(kBlockThreads / width, 1);
  schedule.block = {static_cast<uint32_t>(width), static_cast<uint32_t>(height), 1};

  const int64_t splits =
      kernel.is_one_pass() ? count_splits(row_count, ceil_div(threads_to_cover, width), target) : 1;
  split(schedule, kernel, ceil_div(row_count, height), splits, 1);
  return schedule;
}

// threadIdx.x picks neighbouring results, and threadIdx.y takes a part of the inner loops.
Schedule columns(const FusedKernel& kernel, const Target& target) {
  constexpr int64_t kMostPartialsEach = 64;  // for a thread of the block that finishes
  Schedule schedule{.method = Method::columns};
  ThreadTile& tile = schedule.thread_tile;
  tile.items = items_beside_own_loops(kernel);
  if (!has_own_loops(kernel)) {
    tile.lanes = choose_lanes(kernel, main_load(kernel), kernel.outer.back(), false);
    tile.items = tile.lanes == 1 && kernel.volume(kernel.inner) > 4 ? 8 : 4;
    if (kernel.values.size() > 64 || tile.lanes > 8) tile.items /= 2;
  }
  const int64_t slots = kernel.volume(kernel.outer) / tile.lanes;
  const int64_t threads_to_cover = ceil_div(kernel.volume(kernel.inner), tile.items);

  // Only as many threads share a result as it takes to fill the device.
  const int64_t height_wanted =
      std::min(threads_to_cover, ceil_div(kBlocksWanted * kBlockThreads / 2 * target.multiprocessors, slots));
  // A block reads 512 bytes of each row if it can.
  const int64_t width_wanted = std::min(slots, has_own_loops(kernel) || tile.lanes > 1 ? kWarp : 4 * kWarp);
  int64_t height = 1;
  while (height < height_wanted && 2 * height * width_wanted <= kBlockThreads) height *= 2;
  const int64_t width = std::min(slots, kBlockThreads / height);
  schedule.block = {static_cast<uint32_t>(width), static_cast<uint32_t>(height), 1};

  const int64_t groups = ceil_div(slots, width);
  const int64_t splits =
      std::min(count_splits(groups, ceil_div(threads_to_cover, height), target), kMostPartialsEach * height);
  split(schedule, kernel, groups, splits, width * tile.lanes);
  return schedule;
}

Schedule on_host(const FusedKernel& kernel, const Target& target) {
  const bool by_rows = !kernel.is_one_pass() || walks_inner(kernel);
  const int64_t row_count = kernel.volume(kernel.outer);
  const int64_t length = kernel.volume(kernel.inner);
  Schedule schedule{.method = by_rows ? Method::host_rows : Method::host_columns,
                    .span = by_rows ? ceil_div(kHostBlockWork, length) : kHostRun};
  const int64_t groups = ceil_div(row_count, schedule.span);
  const int64_t worth = length / ceil_div(kHostBlockWork, std::min(row_count, schedule.span));
  const int64_t splits =
      kernel.is_one_pass() ? std::clamp<int64_t>(worth, 1, ceil_div(8 * target.multiprocessors, groups)) : 1;
  split(schedule, kernel, groups, splits, schedule.span);
  return schedule;
}

}  // namespace

Schedule schedule_reduce(const FusedKernel& kernel, const Target& target) {
  if (!kernel.is_one_pass()) require_whole_rows(kernel, target);
  if (!target.is_gpu) return on_host(kernel, target);
  Schedule schedule =
      !kernel.is_one_pass() || walks_inner(kernel) ? rows(kernel, target) : columns(kernel, target);
  for (ValueId id = 0; id < kernel.values.size(); ++id) {
    const ValueId loop = kernel[id].own_loop;
    if (loop == kNoValue) continue;
    const int64_t lanes = choose_lanes(kernel, nullptr, loop, false);
    schedule.own_loops[id] = {.items = kernel[loop].extent / lanes, .lanes = lanes, .exact = true};
  }
  return schedule;
}

}  // namespace cupola::array
