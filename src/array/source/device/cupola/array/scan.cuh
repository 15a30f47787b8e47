// A running sum in one pass. Each tile posts its total, the last of each 32 tiles posts theirs, and so on. A
// tile's start is then a fixed tree of posted totals: repeatable, as accurate as a pairwise sum, and with no
// chain of waits.
#pragma once

#include <cupola/array/reduce.cuh>

namespace cupola::array {

// Zero until it is posted. Each half carries its own flag, so no fence is needed.
struct Post {
  volatile u64 halves[2];

  template <class T>
  CUPOLA_INLINE void put(T total) {
    const u64 bits = bit_cast<Bits<sizeof(T)>>(total);
    halves[0] = bits << 32 | 1;
    if (sizeof(T) > 4) halves[1] = bits | 1;
  }

  template <class T>
  CUPOLA_INLINE T await() const {
    u64 low = 0;
    u64 high = 0;
    do {
      low = halves[0];
      high = sizeof(T) > 4 ? halves[1] : 1;
    } while ((low & high & 1) == 0);
    return bit_cast<T>(static_cast<Bits<sizeof(T)>>(high >> 32 << 32 | low >> 32));
  }
};

// One level of a line's posts, as one tile sees it.
struct Level {
  Post* posts;
  unsigned count;
  unsigned own;

  CUPOLA_INLINE Level above() const { return {posts + count, (count + 31) / 32, own / 32}; }

  // For a whole warp: the total of those before this one, in its group of 32.
  template <class T>
  CUPOLA_INLINE T total_before() const {
    const unsigned lane = threadIdx.x % 32;
    return across_lanes<Sum<T>>(lane < own % 32 ? posts[own / 32 * 32 + lane].await<T>() : T(0));
  }
};

template <class T>
CUPOLA_INLINE T scan_lanes(T value) {
  CUPOLA_UNROLL
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    const T before =
        shuffled(value, [=](unsigned word) { return __shfl_up_sync(kAllLanes, word, distance); });
    if (threadIdx.x % 32 >= distance) value = Sum<T>::combine(before, value);
  }
  return value;
}

// The total of the tiles before this one. Warp n reads level n, and warp 0 also posts.
template <class T>
CUPOLA_INLINE T total_of_earlier_tiles(Level level, T tile_total) {
  __shared__ T of_levels[8];
  const unsigned warp = threadIdx.x / 32;
  T found = T(0);
  if (warp == 0) {
    if (threadIdx.x == 0) level.posts[level.own].put(tile_total);
    found = level.total_before<T>();
    for (T before = found; level.own % 32 == 31 && level.count > 32;) {
      tile_total = Sum<T>::combine(before, tile_total);
      level = level.above();
      if (threadIdx.x == 0) level.posts[level.own].put(tile_total);
      if (level.own % 32 == 31) before = level.total_before<T>();
    }
  } else {
    for (unsigned step = 0; step < warp; ++step) level = level.above();
    found = level.total_before<T>();
  }
  if (threadIdx.x % 32 == 0) of_levels[warp] = found;
  __syncthreads();
  T total = T(0);
  CUPOLA_UNROLL
  for (int height = 0; height < 8; ++height) total = Sum<T>::combine(total, of_levels[height]);
  return total;
}

// Each warp holds a stretch of the tile: item after item, and within an item thread after thread. A line of
// several tiles has 256 threads in a block.
template <class T, int Items, int Lanes>
CUPOLA_INLINE void scan_tile(T (&values)[Items][Lanes], Level level) {
  using Add = Sum<T>;
  __shared__ T of_warps[8];
  T starts[Items];
  T carried = T(0);
  CUPOLA_UNROLL
  for (int item = 0; item < Items; ++item) {
    CUPOLA_UNROLL
    for (int lane = 1; lane < Lanes; ++lane)
      values[item][lane] = Add::combine(values[item][lane - 1], values[item][lane]);
    const T through = scan_lanes(values[item][Lanes - 1]);
    const T before = shuffled(through, [](unsigned word) { return __shfl_up_sync(kAllLanes, word, 1); });
    starts[item] = threadIdx.x % 32 == 0 ? carried : Add::combine(carried, before);
    carried = Add::combine(carried,
                           shuffled(through, [](unsigned word) { return __shfl_sync(kAllLanes, word, 31); }));
  }
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = carried;
  __syncthreads();

  T start = T(0);
  T tile_total = T(0);
  for (unsigned warp = 0; warp < blockDim.x / 32; ++warp) {
    if (warp == threadIdx.x / 32) start = tile_total;
    tile_total = Add::combine(tile_total, of_warps[warp]);
  }
  const T earlier = level.count > 1 ? total_of_earlier_tiles(level, tile_total) : T(0);
  CUPOLA_UNROLL
  for (int item = 0; item < Items; ++item) {
    const T within_tile = Add::combine(start, starts[item]);
    CUPOLA_UNROLL
    for (int lane = 0; lane < Lanes; ++lane)
      values[item][lane] = Add::combine(earlier, Add::combine(within_tile, values[item][lane]));
  }
}

}  // namespace cupola::array
