// Stable sorts of the lines of an array, by their length:
//
// - In a short line, each element counts those that come before it.
// - A block sorts whole lines in shared memory, a byte of the key at a time.
// - A longer line takes one kernel that counts the values of each byte, and then one for each byte, in which
// a
//   tile learns from the tiles before it where its elements go (Adinets and Merrill, "Onesweep", 2022).
#pragma once

#include <cupola/array/block.cuh>
#include <cupola/sort_key.cuh>

namespace cupola::array {

constexpr int kDigits = 256;

// Elements move as their bits, and a key is worked out wherever it is needed.
template <int Size, u64 Sign, u64 Infinity>
struct Order {
  using Element = Bits<Size>;
  using Key = Bits<(Size < 4 ? 4 : Size)>;

  // `flip` is all ones for a falling order, and else 0.
  CUPOLA_INLINE static Key key(Element element, i64 flip) {
    return sort_key<Key>(element, Sign, Infinity) ^ static_cast<Key>(flip);
  }
  CUPOLA_INLINE static unsigned digit(Element element, i64 flip, int byte) {
    return static_cast<unsigned>(key(element, flip) >> 8 * byte) % kDigits;
  }
};

template <class Order, class Params>
CUPOLA_INLINE void search(const Params& p) {
  const i64 own = i64{blockIdx.x} * blockDim.x + threadIdx.x;
  if (own >= p.count) return;
  const auto key = Order::key(p.wanted[own], 0);
  i64 low = 0;
  for (i64 high = p.length; low < high;) {
    const i64 middle = (low + high) >> 1;
    const auto other = Order::key(p.sorted[middle], 0);
    const bool is_before = other < key || (p.counts_equal != 0 && other == key);
    low = is_before ? middle + 1 : low;
    high = is_before ? high : middle;
  }
  p.out[own] = low;
}

// A block has `p.span` elements, which are whole lines.
template <class Order, bool GivesPositions, class Params>
CUPOLA_INLINE void sort_by_counting(const Params& p) {
  __shared__ typename Order::Key keys[256];
  const int length = p.length;
  const i64 first = blockIdx.x * p.span;
  const bool live = threadIdx.x < smaller(p.span, p.count - first);
  const auto element = p.in[live ? first + threadIdx.x : 0];
  const auto key = keys[threadIdx.x] = Order::key(element, p.flip);
  __syncthreads();
  if (!live) return;
  const int own = threadIdx.x % length;
  const int start = threadIdx.x - own;
  int rank = 0;
  for (int other = 0; other < length; ++other)
    rank += other < own ? keys[start + other] <= key : keys[start + other] < key;
  if constexpr (GivesPositions) {
    p.out[first + start + rank] = own;
  } else {
    p.out[first + start + rank] = element;
  }
}

// Orders a block's tile by one digit of each element. Each warp holds a stretch of the tile, item after item.
template <int Threads, int Items>
struct Ranking {
  static constexpr int kWarps = Threads / 32;
  // For each warp and digit, the lanes that have it. They are found sooner in shared memory than by eight
  // ballots.
  using Lanes = unsigned[kWarps][kDigits];

  CUPOLA_INLINE static int slot(int item) {
    return (threadIdx.x / 32 * Items + item) * 32 + threadIdx.x % 32;
  }

  // For each item, the slot that it moves to. `post(count, start)` is told, in the thread of each digit, how
  // many elements have that digit and where the first goes. A barrier must come between two calls.
  template <class DigitOf, class Post>
  CUPOLA_INLINE static void rank(int (&ranks)[Items], Lanes& lanes, DigitOf digit_of, Post post) {
    __shared__ unsigned short counts[kWarps][kDigits];
    unsigned short* own_counts = counts[threadIdx.x / 32];
    unsigned* own_lanes = lanes[threadIdx.x / 32];
    for (int digit = threadIdx.x % 32; digit < kDigits; digit += 32) own_lanes[digit] = own_counts[digit] = 0;
    __syncwarp();
    CUPOLA_UNROLL
    for (int item = 0; item < Items; ++item) {
      const unsigned digit = digit_of(item);
      atomicOr(own_lanes + digit, 1U << threadIdx.x % 32);
      __syncwarp();
      const unsigned alike = own_lanes[digit];
      const int before = own_counts[digit];
      const int lower_lanes = __popc(alike & ((1U << threadIdx.x % 32) - 1));
      __syncwarp();
      if (lower_lanes == 0) {
        own_lanes[digit] = 0;
        own_counts[digit] = before + __popc(alike);
      }
      __syncwarp();
      ranks[item] = (before + lower_lanes) * kDigits + digit;
    }
    __syncthreads();

    const bool has_digit = threadIdx.x < kDigits;
    int count = 0;
    for (int warp = 0; warp < kWarps && has_digit; ++warp) count += counts[warp][threadIdx.x];
    int total;
    int start = sum_before(count, total);
    if (has_digit) post(count, start);
    for (int warp = 0; warp < kWarps && has_digit; ++warp) {
      const int in_warp = counts[warp][threadIdx.x];
      counts[warp][threadIdx.x] = start;
      start += in_warp;
    }
    __syncthreads();
    CUPOLA_UNROLL
    for (int item = 0; item < Items; ++item)
      ranks[item] = (ranks[item] >> 8) + own_counts[ranks[item] & (kDigits - 1)];
  }
};

// A block has `p.span` elements, which are at most 255 whole lines. It sorts them all as one, and then by
// their lines. The slots past the end have the last digit each time, and so stay there.
template <class Order, bool GivesPositions, int Items, class Params>
CUPOLA_INLINE void sort_in_block(const Params& p) {
  using Tile = Ranking<256, Items>;
  // The elements are in registers while they are ranked.
  __shared__ union {
    typename Order::Element elements[256 * Items];
    typename Tile::Lanes lanes;
  } shared;
  auto* const elements = shared.elements;
  __shared__ unsigned short origins[256 * Items];
  const int length = p.length;
  const i64 first = blockIdx.x * p.span;
  const int count = smaller(p.span, p.count - first);
  const float lines_per_slot = 1.0F / length;
  const auto line_of = [&](int origin) { return static_cast<int>((origin + 0.5F) * lines_per_slot); };
  CUPOLA_UNROLL
  for (int item = 0; item < Items; ++item) {
    elements[Tile::slot(item)] = p.in[first + smaller(Tile::slot(item), count - 1)];
    origins[Tile::slot(item)] = Tile::slot(item);
  }

  constexpr int kBytes = sizeof(typename Order::Element);
  CUPOLA_ROLLED
  for (int byte = 0; byte < kBytes + (count > length ? 1 : 0); ++byte) {
    typename Order::Element own_elements[Items];
    int own_origins[Items];
    int ranks[Items];
    CUPOLA_UNROLL
    for (int item = 0; item < Items; ++item) {
      own_elements[item] = elements[Tile::slot(item)];
      own_origins[item] = origins[Tile::slot(item)];
    }
    const auto digit_of = [&](int item) -> unsigned {
      if (Tile::slot(item) >= count) return kDigits - 1;
      return byte < kBytes ? Order::digit(own_elements[item], p.flip, byte) : line_of(own_origins[item]);
    };
    __syncthreads();
    Tile::rank(ranks, shared.lanes, digit_of, [](int, int) {});
    CUPOLA_UNROLL
    for (int item = 0; item < Items; ++item) {
      elements[ranks[item]] = own_elements[item];
      origins[ranks[item]] = own_origins[item];
    }
    __syncthreads();
  }

  for (int slot = threadIdx.x; slot < count; slot += 256) {
    if constexpr (GivesPositions) {
      p.out[first + slot] = origins[slot] - line_of(slot) * length;
    } else {
      p.out[first + slot] = elements[slot];
    }
  }
}

// Adds to `p.totals`, for each line and byte, how many elements have each digit. `p.blocks` share a line.
template <class Order, class Params>
CUPOLA_INLINE void count_digits(const Params& p) {
  constexpr int kBytes = sizeof(typename Order::Element);
  constexpr int kItems = 8;
  __shared__ unsigned counts[kBytes][kDigits];
  for (int byte = 0; byte < kBytes; ++byte) counts[byte][threadIdx.x] = 0;
  __syncthreads();
  const i64 line = blockIdx.x / p.blocks;
  const auto* in = p.in + line * p.length;
  for (i64 start = blockIdx.x % p.blocks * 256 * kItems + threadIdx.x; start < p.length;
       start += p.blocks * 256 * kItems) {
    typename Order::Element elements[kItems];
    CUPOLA_UNROLL
    for (int item = 0; item < kItems; ++item) elements[item] = in[smaller(start + item * 256, p.length - 1)];
    CUPOLA_UNROLL
    for (int item = 0; item < kItems; ++item) {
      CUPOLA_UNROLL
      for (int byte = 0; byte < kBytes; ++byte) {
        if (start + item * 256 < p.length)
          atomicAdd(&counts[byte][Order::digit(elements[item], p.flip, byte)], 1U);
      }
    }
  }
  __syncthreads();
  for (int byte = 0; byte < kBytes; ++byte) {
    if (const unsigned count = counts[byte][threadIdx.x])
      atomicAdd(p.totals + (line * kBytes + byte) * kDigits + threadIdx.x, count);
  }
}

// Moves one tile of a line to its places by one byte. For each digit it posts its count, and later the place
// after its last element. Each post is shifted past two flags.
//
// `Count` holds four times a line's length. With positions, the first byte makes them, and the last writes
// nothing else.
template <class Order, class Count, bool GivesPositions, int Threads, int Items, class Params>
CUPOLA_INLINE void sort_by_byte(const Params& p) {
  using Element = typename Order::Element;
  using Tile = Ranking<Threads, Items>;
  constexpr int kBytes = sizeof(Element);
  constexpr Count kIsCount = 1;
  constexpr Count kIsPlace = 2;
  __shared__ union {
    Element elements[Threads * Items];
    Count positions[GivesPositions ? Threads * Items : 1];
    typename Tile::Lanes lanes;
  } moved;
  __shared__ Count shifts[kDigits];  // from a slot to its place in the line

  const int byte = p.byte;
  const unsigned line = blockIdx.x / static_cast<unsigned>(p.tiles);
  const unsigned tile = blockIdx.x - line * static_cast<unsigned>(p.tiles);
  const i64 line_start = line * p.length;
  const Count tile_start = Count{tile} * (Threads * Items);
  const int count = smaller<i64>(Threads * Items, p.length - tile_start);
  volatile Count* posts = p.posts + i64{blockIdx.x} * kDigits + threadIdx.x;

  Element elements[Items];
  const Element* in = p.in + line_start + tile_start;
  CUPOLA_UNROLL
  for (int item = 0; item < Items; ++item) elements[item] = in[smaller(Tile::slot(item), count - 1)];

  // Small integers all have the same high bytes, by which nothing moves.
  const Count in_line =
      threadIdx.x < kDigits ? p.totals[(i64{line} * kBytes + byte) * kDigits + threadIdx.x] : 0;
  const bool is_last = byte == kBytes - 1;
  if (__syncthreads_or(in_line == p.length)) {
    CUPOLA_UNROLL
    for (int item = 0; item < Items; ++item) {
      if (Tile::slot(item) >= count) break;
      const Count own = tile_start + Tile::slot(item);
      if (!(GivesPositions && is_last)) (p.elements + line_start)[own] = elements[item];
      if constexpr (GivesPositions) {
        const Count position = byte == 0 ? own : (p.positions_in + line_start)[own];
        if (is_last) (p.out + line_start)[own] = position;
        if (!is_last) (p.positions + line_start)[own] = position;
      }
    }
    return;
  }

  Count place = 0;
  if (tile == 0) {
    Count total;
    place = sum_before<Count>(in_line, total);
    __syncthreads();
  }
  int ranks[Items];
  int own_count = 0;
  int own_start = 0;
  Tile::rank(
      ranks, moved.lanes,
      [&](int item) {
        return Tile::slot(item) < count ? Order::digit(elements[item], p.flip, byte) : kDigits - 1;
      },
      [&](int of_digit, int start) {
        *posts = (place + of_digit) * 4 + (tile == 0 ? kIsPlace : kIsCount);
        own_count = of_digit;
        own_start = start;
      });
  CUPOLA_UNROLL
  for (int item = 0; item < Items; ++item) moved.elements[ranks[item]] = elements[item];

  if (threadIdx.x < kDigits) {
    volatile Count* earlier = posts;
    for (bool has_place = tile == 0; !has_place;) {
      earlier -= kDigits;
      Count post = *earlier;
      while (post == 0) post = *earlier;
      place += post / 4;
      has_place = post % 4 == kIsPlace;
    }
    *posts = (place + own_count) * 4 + kIsPlace;
    shifts[threadIdx.x] = place - own_start;
  }
  __syncthreads();

  unsigned char digits[Items];
  CUPOLA_UNROLL
  for (int item = 0; item < Items; ++item) {
    const int slot = item * Threads + threadIdx.x;
    const Element element = moved.elements[slot];
    digits[item] = Order::digit(element, p.flip, byte);
    if (slot < count && !(GivesPositions && is_last))
      (p.elements + line_start)[shifts[digits[item]] + slot] = element;
  }
  if constexpr (GivesPositions) {
    Count positions[Items];
    CUPOLA_UNROLL
    for (int item = 0; item < Items; ++item) {
      const Count own = tile_start + smaller(Tile::slot(item), count - 1);
      positions[item] = byte == 0 ? own : (p.positions_in + line_start)[own];
    }
    __syncthreads();
    CUPOLA_UNROLL
    for (int item = 0; item < Items; ++item) moved.positions[ranks[item]] = positions[item];
    __syncthreads();
    CUPOLA_UNROLL
    for (int item = 0; item < Items; ++item) {
      const int slot = item * Threads + threadIdx.x;
      const i64 at = line_start + (shifts[digits[item]] + slot);
      if (slot < count && is_last) p.out[at] = moved.positions[slot];
      if (slot < count && !is_last) p.positions[at] = moved.positions[slot];
    }
  }
}

}  // namespace cupola::array
