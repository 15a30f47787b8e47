// Picks the places where a mask is true. Each block has one chunk of the mask, which it takes a tile at a
// time, with 16 bytes for each of its 256 threads.
#pragma once

#include <cupola/array/block.cuh>

namespace cupola::array {

constexpr int kMaskTile = 256 * 16;

// A bit for each of the thread's bytes in the tile at `start`. The mask is aligned to 16 bytes.
CUPOLA_INLINE unsigned true_bits(const unsigned char* mask, i64 start, i64 end) {
  start += 16 * threadIdx.x;
  unsigned bits = 0;
  if (start + 16 > end) {
    for (int lane = 0; start + lane < end; ++lane) bits |= (mask[start + lane] != 0) << lane;
    return bits;
  }
  const Pack<unsigned, 4> words = load_pack<kPlain, 4>(reinterpret_cast<const unsigned*>(mask + start));
  CUPOLA_UNROLL
  for (int word = 0; word < 4; ++word) {
    // The top bit of each byte that is not 0. The product gathers those four.
    const unsigned tops = (((words[word] & 0x7f7f7f7f) + 0x7f7f7f7f) | words[word]) & 0x80808080;
    bits |= tops * 0x00204081 >> 28 << 4 * word;
  }
  return bits;
}

template <class Params>
CUPOLA_INLINE void count_true(const Params& p) {
  const i64 end = smaller(p.length, (blockIdx.x + 1) * p.chunk);
  i64 count = 0;
  for (i64 start = blockIdx.x * p.chunk; start < end; start += 4 * kMaskTile) {
    CUPOLA_UNROLL
    for (int tile = 0; tile < 4; ++tile) count += __popc(true_bits(p.mask, start + tile * kMaskTile, end));
  }
  i64 total;
  sum_before(count, total);
  if (threadIdx.x == 0) p.counts[blockIdx.x] = total;
}

// `element_at(position)` gives what is kept.
template <class Params, class ElementAt>
CUPOLA_INLINE void compact(const Params& p, ElementAt element_at) {
  __shared__ unsigned short kept[kMaskTile];
  i64 earlier = 0;
  for (unsigned chunk = threadIdx.x; chunk < blockIdx.x; chunk += blockDim.x) earlier += p.counts[chunk];
  i64 place;
  sum_before(earlier, place);
  // Another library may have changed the mask since it was counted, so the count bounds what is written.
  const i64 last_place = place + p.counts[blockIdx.x];
  const i64 end = smaller(p.length, (blockIdx.x + 1) * p.chunk);

  unsigned next_bits = true_bits(p.mask, blockIdx.x * p.chunk, end);
  for (i64 start = blockIdx.x * p.chunk; start < end && place < last_place; start += kMaskTile) {
    unsigned bits = next_bits;
    next_bits = true_bits(p.mask, start + kMaskTile, end);
    int count;
    for (int slot = sum_before<int>(__popc(bits), count); bits != 0; bits &= bits - 1)
      kept[slot++] = 16 * threadIdx.x + __ffs(bits) - 1;
    __syncthreads();
    count = smaller<i64>(count, last_place - place);
    for (int first = threadIdx.x; first < count; first += 4 * 256) {
      decltype(element_at(start)) elements[4];
      CUPOLA_UNROLL
      for (int item = 0; item < 4; ++item)
        elements[item] = element_at(start + kept[smaller(first + item * 256, count - 1)]);
      CUPOLA_UNROLL
      for (int item = 0; item < 4; ++item) {
        if (first + item * 256 < count) p.out[place + first + item * 256] = elements[item];
      }
    }
    place += count;
  }
}

}  // namespace cupola::array
