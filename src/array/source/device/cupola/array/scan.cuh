// A scan in one pass. Each tile posts its total, the last of each 32 tiles posts theirs, and so on. A
// tile's start is then a fixed tree of posted totals: repeatable, as accurate as a pairwise sum, and with no
// chain of waits.
#pragma once

#include <cupola/array/reduce.cuh>

namespace cupola::array {

// Zero until it is posted. Each word carries 32 bits of the state beside a flag, so no fence is needed.
template <class State>
struct Post {
  static constexpr int kWords = (sizeof(State) + 3) / 4;
  struct Parts {
    unsigned of[kWords];
  };

  volatile u64 words[kWords < 2 ? 2 : kWords];

  CUPOLA_INLINE void put(State total) {
    Parts parts;
    if constexpr (sizeof(State) < 4) {
      parts.of[0] = static_cast<unsigned>(total);
    } else {
      parts = bit_cast<Parts>(total);
    }
    CUPOLA_UNROLL
    for (int i = 0; i < kWords; ++i) words[i] = u64{parts.of[i]} << 32 | 1;
  }

  CUPOLA_INLINE State await() const {
    Parts parts;
    for (unsigned flags = 0; flags == 0;) {
      flags = 1;
      CUPOLA_UNROLL
      for (int i = 0; i < kWords; ++i) {
        const u64 word = words[i];
        flags &= static_cast<unsigned>(word);
        parts.of[i] = static_cast<unsigned>(word >> 32);
      }
    }
    if constexpr (sizeof(State) < 4) {
      return static_cast<State>(parts.of[0]);
    } else {
      return bit_cast<State>(parts);
    }
  }
};

// One level of a line's posts, as one tile sees it.
template <class Reducer>
struct Level {
  using T = typename Reducer::State;

  Post<T>* posts;
  unsigned count;
  unsigned own;

  CUPOLA_INLINE Level above() const { return {posts + count, (count + 31) / 32, own / 32}; }

  // For a whole warp: the total of those before this one, in its group of 32.
  CUPOLA_INLINE T total_before() const {
    const unsigned lane = threadIdx.x % 32;
    return across_lanes<Reducer>(lane < own % 32 ? posts[own / 32 * 32 + lane].await() : Reducer::identity());
  }
};

template <class Reducer, class T>
CUPOLA_INLINE T scan_lanes(T value) {
  CUPOLA_UNROLL
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    const T before =
        shuffled(value, [=](unsigned word) { return __shfl_up_sync(kAllLanes, word, distance); });
    if (threadIdx.x % 32 >= distance) value = Reducer::combine(before, value);
  }
  return value;
}

// The total of the tiles before this one. Warp n reads level n, and warp 0 also posts.
template <class Reducer, class T>
CUPOLA_INLINE T total_of_earlier_tiles(Level<Reducer> level, T tile_total) {
  __shared__ T of_levels[8];
  const unsigned warp = threadIdx.x / 32;
  T found = Reducer::identity();
  if (warp == 0) {
    if (threadIdx.x == 0) level.posts[level.own].put(tile_total);
    found = level.total_before();
    for (T before = found; level.own % 32 == 31 && level.count > 32;) {
      tile_total = Reducer::combine(before, tile_total);
      level = level.above();
      if (threadIdx.x == 0) level.posts[level.own].put(tile_total);
      if (level.own % 32 == 31) before = level.total_before();
    }
  } else {
    for (unsigned step = 0; step < warp; ++step) level = level.above();
    found = level.total_before();
  }
  if (threadIdx.x % 32 == 0) of_levels[warp] = found;
  __syncthreads();
  T total = Reducer::identity();
  CUPOLA_UNROLL
  for (int height = 0; height < 8; ++height) total = Reducer::combine(total, of_levels[height]);
  return total;
}

// Each warp holds a stretch of the tile: item after item, and within an item thread after thread. A line of
// several tiles has 256 threads in a block.
template <class Reducer, class T, int Items, int Lanes>
CUPOLA_INLINE void scan_tile(T (&values)[Items][Lanes], Level<Reducer> level) {
  __shared__ T of_warps[8];
  T starts[Items];
  T carried = Reducer::identity();
  CUPOLA_UNROLL
  for (int item = 0; item < Items; ++item) {
    CUPOLA_UNROLL
    for (int lane = 1; lane < Lanes; ++lane)
      values[item][lane] = Reducer::combine(values[item][lane - 1], values[item][lane]);
    const T through = scan_lanes<Reducer>(values[item][Lanes - 1]);
    const T before = shuffled(through, [](unsigned word) { return __shfl_up_sync(kAllLanes, word, 1); });
    starts[item] = threadIdx.x % 32 == 0 ? carried : Reducer::combine(carried, before);
    carried = Reducer::combine(
        carried, shuffled(through, [](unsigned word) { return __shfl_sync(kAllLanes, word, 31); }));
  }
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = carried;
  __syncthreads();

  T start = Reducer::identity();
  T tile_total = Reducer::identity();
  for (unsigned warp = 0; warp < blockDim.x / 32; ++warp) {
    if (warp == threadIdx.x / 32) start = tile_total;
    tile_total = Reducer::combine(tile_total, of_warps[warp]);
  }
  const T earlier = level.count > 1 ? total_of_earlier_tiles(level, tile_total) : Reducer::identity();
  CUPOLA_UNROLL
  for (int item = 0; item < Items; ++item) {
    const T within_tile = Reducer::combine(start, starts[item]);
    CUPOLA_UNROLL
    for (int lane = 0; lane < Lanes; ++lane)
      values[item][lane] = Reducer::combine(earlier, Reducer::combine(within_tile, values[item][lane]));
  }
}

}  // namespace cupola::array
