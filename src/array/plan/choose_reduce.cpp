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

// A split of columns ends with many partial results, so a few groups become just one wave of blocks.
int64_t count_column_splits(int64_t groups, int64_t rounds, const Target& target) {
  constexpr int64_t kResidentBlocks = 4;
  constexpr int64_t kFewestRounds = 5;
  if (rounds < kFewestRounds) return 1;
  if (2 * groups > kResidentBlocks * target.multiprocessors) return count_splits(groups, rounds, target);
  return std::clamp<int64_t>(kResidentBlocks * target.multiprocessors / groups, 1, rounds);
}

// Below this a kernel's time is mostly its launch, and it is not worth one that is fitted to its shape.
bool fills_device(const FusedKernel& kernel, const Target& target) {
  constexpr int64_t kElementsEach = int64_t{1} << 15;
  return kernel.volume(kernel.outer) >=
         ceil_div(kElementsEach * target.multiprocessors, kernel.volume(kernel.inner));
}

// The threads of a row are a power of two, so one count of items would leave up to half of them idle. This
// gives the count with the least work for a row that stays in registers, or `tile.items` if none can hold it.
int64_t items_to_fit_row(const FusedKernel& kernel, const ThreadTile& tile) {
  constexpr int64_t kMostBytes = 96;  // of each stream, in a thread's registers
  constexpr int64_t kExchange = 2;    // what a thread's part in the reductions costs, in elements
  const int64_t element = std::max<int64_t>(widest_along(kernel, kernel.inner.back()), sizeof(float));
  const int64_t most_elements = kMostBytes / element / (kernel.values.size() > kMediumBody ? 2 : 1);
  std::pair best(INT64_MAX, tile.items);
  for (const int64_t items : {1, 2, 3, 4, 6, 8, 12, 16}) {
    const int64_t elements = items * tile.lanes;
    const int64_t width = ceil_power_of_two(ceil_div(kernel.volume(kernel.inner), elements));
    // A few threads with many items each would use only a part of each line of the cache that they load.
    const bool is_coalesced = items <= std::max<int64_t>(width / 2, 2);
    if (is_coalesced && width <= kMaxBlockThreads && elements <= std::max(most_elements, tile.size()))
      best = std::min(best, {(width + 1) * (elements + kExchange), items});
  }
  return best.second;
}

// A thread that loads pairs needs twice as many in flight.
bool has_half_vectors(const FusedKernel& kernel, const ThreadTile& tile, ValueId loop) {
  return tile.lanes == 2 && widest_along(kernel, loop) <= static_cast<int64_t>(sizeof(float));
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
    if (has_half_vectors(kernel, tile, loop) && kernel.is_one_pass()) tile.items *= 2;
    if (!kernel.is_one_pass() && fills_device(kernel, target)) tile.items = items_to_fit_row(kernel, tile);
  }
  const int64_t threads_to_cover = ceil_div(kernel.volume(kernel.inner), tile.size());
  choices.resident = !kernel.is_one_pass() && threads_to_cover <= kMaxBlockThreads;
  int64_t width =
      ceil_power_of_two(std::min(threads_to_cover, kernel.is_one_pass() ? kBlockThreads : kMaxBlockThreads));
  // With plenty of rows, fewer threads take two to four rounds each, of which only the last has idle ones.
  const bool has_plenty = kernel.volume(kernel.outer) >= kBlocksWanted * target.multiprocessors;
  while (kernel.is_one_pass() && has_plenty && width > kWarp && 2 * width > threads_to_cover + 1) width /= 2;
  const int64_t height = std::max<int64_t>(kBlockThreads / width, 1);
  choices.block = {static_cast<uint32_t>(width), static_cast<uint32_t>(height), 1};
  if (kernel.is_one_pass())
    choices.splits = count_splits(kernel.volume(kernel.outer), ceil_div(threads_to_cover, width), target);
  return choices;
}

// threadIdx.x picks neighbouring results, and threadIdx.y takes a part of the inner loops.
Choices columns(const FusedKernel& kernel, const Target& target) {
  // Up to so many vectors across, narrow blocks share out the work of adding the splits' results.
  constexpr int64_t kFewVectors = 256;
  constexpr int64_t kVectorsInLine = 8;
  // Each lane has totals of its own, so with more there are no registers for all the items.
  constexpr int64_t kManyLanes = 8;
  Choices choices{.method = Method::columns};
  ThreadTile& tile = choices.thread_tile;
  tile.items = items_beside_own_loops(kernel);
  if (!has_own_loops(kernel)) {
    tile.lanes = choose_lanes(kernel, main_load(kernel), kernel.outer.back(), false);
    if (tile.lanes == 1 && kernel.volume(kernel.inner) > kReduceItems) tile.items *= 2;
    if (has_half_vectors(kernel, tile, kernel.outer.back()) && kernel.volume(kernel.inner) > kReduceItems)
      tile.items *= 2;
    if (kernel.values.size() > kMediumBody || tile.lanes > kManyLanes) tile.items /= 2;
  }
  const int64_t slots = kernel.volume(kernel.outer) / tile.lanes;
  const int64_t threads_to_cover = ceil_div(kernel.volume(kernel.inner), tile.items);

  // Only as many threads share a result as it takes to fill the device.
  const int64_t height_wanted =
      std::min(threads_to_cover, ceil_div(kBlocksWanted * kBlockThreads / 2 * target.multiprocessors, slots));
  const bool is_narrow = slots <= kFewVectors && tile.lanes * widest_along(kernel, kernel.outer.back()) >=
                                                     static_cast<int64_t>(Expression::kVectorBytes);
  // Where there are columns for many blocks, each reads 512 bytes of a row.
  const bool is_wide =
      tile.lanes == 1 && !has_own_loops(kernel) && slots > kBlockThreads * target.multiprocessors;
  const int64_t width_wanted = std::min(slots, is_narrow ? kVectorsInLine : is_wide ? 4 * kWarp : kWarp);
  int64_t height = 1;
  while (height < height_wanted && 2 * height * width_wanted <= kBlockThreads) height *= 2;
  const int64_t width = std::min(slots, kBlockThreads / height);
  choices.block = {static_cast<uint32_t>(width), static_cast<uint32_t>(height), 1};
  choices.splits = count_column_splits(ceil_div(slots, width), ceil_div(threads_to_cover, height), target);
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
