#include <algorithm>

#include "array/plan/access.h"
#include "array/plan/choose.h"

namespace cupola::array {
namespace {

// Enough blocks for each multiprocessor that the last wave of them is a small part.
constexpr int64_t kBlocksWanted = 32;
// The vectors that a thread has in flight. It takes twice as many single elements.
constexpr int64_t kReduceItems = 4;

// Several passes need each row in the hands of one block.
void require_whole_rows(const FusedKernel& kernel, const Target& target) {
  // For so few elements, another launch costs more than any way of reading them.
  constexpr int64_t kSmall = int64_t{1} << 12;
  // One block gets through such a row about as soon as several launches would.
  constexpr int64_t kShortRow = int64_t{1} << 16;
  const int64_t rows = kernel.volume(kernel.outer);
  const int64_t length = kernel.volume(kernel.inner);
  if (length <= kSmall / rows) return;
  if (walks_inner(kernel) && (rows >= target.multiprocessors || length <= kShortRow)) return;
  throw MustStore{std::ranges::find_if(kernel.values, &Value::is_shared_reduce)->term};
}

// A block should take several rounds, unless that would leave multiprocessors idle.
int64_t count_splits(int64_t groups, int64_t rounds, const Target& target) {
  constexpr int64_t kRoundsWanted = 8;
  // The last block combines them alone.
  constexpr int64_t kMostSplits = 8192;
  if (rounds <= kRoundsWanted / 2 || groups >= kBlocksWanted / 4 * target.multiprocessors) return 1;
  const int64_t to_fill = std::min(rounds, 2 * target.multiprocessors / groups);
  const int64_t splits = std::min(ceil_div(kBlocksWanted * target.multiprocessors, groups),
                                  std::max(rounds / kRoundsWanted, to_fill));
  return std::clamp<int64_t>(splits, 1, kMostSplits);
}

// A thread for each row, with no loop and no exchange.
Choices short_rows(const FusedKernel& kernel) {
  const int64_t lanes =
      choose_lanes(kernel, kernel.stores_inner() ? &kernel.store() : nullptr, kernel.inner.back(), false);
  return {.method = Method::rows,
          .block = {1, kBlockThreads, 1},
          .thread_tile = {.items = kernel.volume(kernel.inner) / lanes, .lanes = lanes, .exact = true},
          .resident = true};
}

// Short reductions are unrolled, so a kernel that has long ones takes a single item at a time.
int64_t items_beside_own_loops(const FusedKernel& kernel) {
  constexpr int64_t kCostsNoItem = 4;
  constexpr int64_t kCostsHalfTheItems = 16;
  int64_t unrolled = 0;
  for (const Value& value : kernel.values)
    unrolled += value.own_loop != kNoValue ? kernel[value.own_loop].extent : 0;
  if (unrolled <= kCostsNoItem) return kReduceItems;
  return unrolled <= kCostsHalfTheItems ? kReduceItems / 2 : 1;
}

// threadIdx.x walks along a row, and threadIdx.y picks the row.
Choices rows(const FusedKernel& kernel, const Target& target) {
  if (!kernel.is_one_pass() && !has_own_loops(kernel) && kernel.volume(kernel.inner) <= kReduceItems)
    return short_rows(kernel);
  Choices choices{.method = Method::rows};
  ThreadTile& tile = choices.thread_tile;
  const ValueId loop = kernel.inner.back();
  tile.items = items_beside_own_loops(kernel);
  if (!has_own_loops(kernel)) {
    const bool is_flat = kernel.outer.empty() && kernel.inner.size() == 1;
    tile.lanes = choose_lanes(kernel, kernel.stores_inner() ? &kernel.store() : nullptr, loop, is_flat);
    tile.ragged = is_flat && tile.lanes > 1;
    if (kernel.values.size() > kMediumBody) tile.items /= 2;
    if (tile.lanes == 1 && kernel[loop].extent > kReduceItems) tile.items *= 2;
  }
  const int64_t threads_to_cover = ceil_div(kernel.volume(kernel.inner), tile.size());
  choices.resident = !kernel.is_one_pass() && threads_to_cover <= kMaxBlockThreads;
  const int64_t width =
      ceil_power_of_two(std::min(threads_to_cover, kernel.is_one_pass() ? kBlockThreads : kMaxBlockThreads));
  const int64_t height = std::max<int64_t>(kBlockThreads / width, 1);
  choices.block = {static_cast<uint32_t>(width), static_cast<uint32_t>(height), 1};
  if (kernel.is_one_pass())
    choices.splits = count_splits(kernel.volume(kernel.outer), ceil_div(threads_to_cover, width), target);
  return choices;
}

// threadIdx.x picks neighbouring results, and threadIdx.y takes a part of the inner loops.
Choices columns(const FusedKernel& kernel, const Target& target) {
  constexpr int64_t kMostPartialsEach = 64;  // for a thread of the block that finishes
  // Each lane has totals of its own, so with more there are no registers for all the items.
  constexpr int64_t kManyLanes = 8;
  Choices choices{.method = Method::columns};
  ThreadTile& tile = choices.thread_tile;
  tile.items = items_beside_own_loops(kernel);
  if (!has_own_loops(kernel)) {
    tile.lanes = choose_lanes(kernel, main_load(kernel), kernel.outer.back(), false);
    if (tile.lanes == 1 && kernel.volume(kernel.inner) > kReduceItems) tile.items *= 2;
    if (kernel.values.size() > kMediumBody || tile.lanes > kManyLanes) tile.items /= 2;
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
  choices.block = {static_cast<uint32_t>(width), static_cast<uint32_t>(height), 1};
  choices.splits = std::min(count_splits(ceil_div(slots, width), ceil_div(threads_to_cover, height), target),
                            kMostPartialsEach * height);
  return choices;
}

Choices on_host(const FusedKernel& kernel, const Target& target) {
  // Enough that a core which falls behind holds up little, and few partial results to combine.
  constexpr int64_t kBlocksPerCore = 8;
  const bool by_rows = !kernel.is_one_pass() || walks_inner(kernel);
  const int64_t row_count = kernel.volume(kernel.outer);
  const int64_t length = kernel.volume(kernel.inner);
  Choices choices{.method = by_rows ? Method::host_rows : Method::host_columns,
                  .span = by_rows ? ceil_div(kHostBlockWork, length) : kHostRun};
  if (!kernel.is_one_pass()) return choices;
  const int64_t groups = ceil_div(row_count, choices.span);
  const int64_t worth = length / ceil_div(kHostBlockWork, std::min(row_count, choices.span));
  choices.splits = std::clamp<int64_t>(worth, 1, ceil_div(kBlocksPerCore * target.multiprocessors, groups));
  return choices;
}

}  // namespace

Choices choose_for_reduce(const FusedKernel& kernel, const Target& target) {
  if (!kernel.is_one_pass()) require_whole_rows(kernel, target);
  if (!target.is_gpu) return on_host(kernel, target);
  Choices choices =
      !kernel.is_one_pass() || walks_inner(kernel) ? rows(kernel, target) : columns(kernel, target);
  for (ValueId id = 0; id < kernel.values.size(); ++id) {
    const ValueId loop = kernel[id].own_loop;
    if (loop == kNoValue) continue;
    const int64_t lanes = choose_lanes(kernel, nullptr, loop, false);
    choices.own_loops[id] = {.items = kernel[loop].extent / lanes, .lanes = lanes, .exact = true};
  }
  return choices;
}

}  // namespace cupola::array
