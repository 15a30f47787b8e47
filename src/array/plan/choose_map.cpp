#include <algorithm>

#include "array/plan/access.h"
#include "array/plan/choose.h"

namespace cupola::array {
namespace {

Choices host_map(const FusedKernel& kernel, const Target& target) {
  // Enough that a core which falls behind holds up little.
  constexpr int64_t kBlocksPerCore = 64;
  const int64_t even_share = ceil_div(kernel.volume(kernel.outer), kBlocksPerCore * target.multiprocessors);
  return {.method = Method::host_map, .span = std::max(kHostBlockWork, even_share)};
}

// Nothing where the cache serves as well.
std::optional<std::array<int64_t, 2>> tile_extents(int64_t width, int64_t height, bool may_be_large) {
  // A side of one warp reads whole sectors, and one of two keeps twice the loads in flight.
  constexpr int64_t kShortSide = kWarp;
  constexpr int64_t kLongSide = 2 * kWarp;
  // Past this, the threads that a ragged edge wastes are a small part.
  constexpr int64_t kWide = 4 * kLongSide;
  // A matrix this low is covered by one row of tiles, which are then wide instead.
  constexpr int64_t kLow = 16;
  if (height > kLow) {
    return std::array{may_be_large && (width % kLongSide == 0 || width > kWide) ? kLongSide : kShortSide,
                      may_be_large && height % kLongSide == 0 ? kLongSide : kShortSide};
  }
  const int64_t tile_height = ceil_power_of_two(height);
  const int64_t tile_width = kBlockThreads * (may_be_large ? 8 : 2) / tile_height;
  return width >= tile_width ? std::optional(std::array{tile_width, tile_height}) : std::nullopt;
}

// For loads that walk another loop than the store does.
std::optional<Choices> tiles(const FusedKernel& kernel) {
  constexpr int64_t kShortestSide = 16;
  constexpr size_t kMostBytesStaged = 16;  // for each element, which keeps any tile within 48 KiB
  if (kernel.outer.size() < 2 || kernel[kernel.outer.back()].extent < kShortestSide) return std::nullopt;
  const ValueId along = kernel.outer.back();

  Choices choices{.method = Method::tiles, .block = {kBlockThreads, 1, 1}};
  size_t bytes = 0;
  for (ValueId id = 0; id < kernel.values.size(); ++id) {
    const Value& load = kernel[id];
    if (load.kind != ValueKind::load || load.at.coefficient(along) == 0) continue;
    const ValueId across = fastest_loop(kernel, load.at);
    const bool suits = across != along && (choices.staged.empty() || across == choices.across);
    if (!suits || bytes + load.type.size() > kMostBytesStaged) continue;
    bytes += load.type.size();
    choices.across = across;
    choices.staged.push_back(id);
  }
  if (choices.staged.empty()) return std::nullopt;

  const bool may_be_large = bytes <= kMostBytesStaged / 2 && kernel.values.size() <= kShortBody;
  const auto extents = tile_extents(kernel[along].extent, kernel[choices.across].extent, may_be_large);
  if (!extents) return std::nullopt;
  choices.tile = *extents;
  choices.thread_tile.items = choices.tile[0] * choices.tile[1] / kBlockThreads;
  return choices;
}

// For many values that are combined into few elements, where threads would queue for the same few addresses.
// The bins start at 0, which must change nothing.
std::optional<Choices> bins(const FusedKernel& kernel, const Target& target) {
  constexpr int64_t kItems = 8;
  constexpr int64_t kFewBytes = 8 << 10;
  constexpr int64_t kMostBytes = 48 << 10;
  constexpr int64_t kValuesPerBin = 4;  // in each block, below which adding up the blocks is most of the work
  const Value& store = kernel.store();
  if (store.combiner != Combiner::sum &&
      (store.combiner != Combiner::max || store.type.kind() != CUPOLA_KIND_UNSIGNED))
    return std::nullopt;
  const auto [lowest, highest] = kernel.bounds(store.at);
  const int64_t count = highest - lowest + 1;
  const auto size = static_cast<int64_t>(store.type.size());
  const int64_t values = kernel.volume(kernel.outer);
  if (lowest != store.at.offset || count > kMostBytes / size ||
      values < kValuesPerBin * kValuesPerBin * count)
    return std::nullopt;
  const bool are_few = count * size <= kFewBytes;
  const int64_t span = std::max({ceil_div(values, (are_few ? 8 : 4) * target.multiprocessors),
                                 kValuesPerBin * count, kItems * kBlockThreads});
  return Choices{.method = Method::bins,
                 .block = {kBlockThreads, 1, 1},
                 .thread_tile = {.items = kItems},
                 .span = span,
                 .tile = {(are_few ? kFewBytes : kMostBytes) / size}};
}

Choices map(const FusedKernel& kernel) {
  // Memory is kept busy by this much of each stream in flight for each thread.
  constexpr int64_t kBytesInFlight = 16;
  constexpr int64_t kMostItems = 8;
  constexpr int64_t kMostItemsOfLongBody = 2;
  Choices choices{.method = Method::map, .block = {kBlockThreads, 1, 1}};
  if (kernel.outer.empty()) return choices;
  ThreadTile& tile = choices.thread_tile;
  const ValueId loop = kernel.outer.back();
  const bool is_flat = kernel.outer.size() == 1;
  tile.lanes = choose_lanes(kernel, &kernel.store(), loop, is_flat);
  tile.ragged = is_flat && tile.lanes > 1;
  tile.items = std::clamp<int64_t>(kBytesInFlight / (tile.lanes * widest_along(kernel, loop)), 1,
                                   kernel.values.size() > kMediumBody ? kMostItemsOfLongBody : kMostItems);
  return choices;
}

}  // namespace

Choices choose_for_map(const FusedKernel& kernel, const Target& target, bool is_part) {
  // Below this, a part is done before vectors could gain, and each mix of alignments would be a new kernel.
  constexpr int64_t kSmallPart = int64_t{1} << 16;
  constexpr int64_t kItemsOfSmallPart = 4;
  if (!target.is_gpu) return host_map(kernel, target);
  if (is_part && kernel.volume(kernel.outer) < kSmallPart)
    return {
        .method = Method::map, .block = {kBlockThreads, 1, 1}, .thread_tile = {.items = kItemsOfSmallPart}};
  if (auto binned = bins(kernel, target)) return std::move(*binned);
  if (auto tiled = tiles(kernel)) return std::move(*tiled);
  return map(kernel);
}

}  // namespace cupola::array
