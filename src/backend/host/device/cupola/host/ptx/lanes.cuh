// The warp instructions of PTX that differ from CUDA's functions.
#pragma once

#include <cupola/host/ptx/integers.cuh>
#include <cupola/host/warp.cuh>

namespace cupola_host {
namespace ptx {

// `bounds` has the last lane of a segment in its low byte, and in the next the bits that segments differ in.
CUPOLA_BUILTIN WithPredicate<u32> shuffle(Modifiers mode, u32 value, u32 operand, u32 bounds, u32 mask) {
  const int self = lane(), distance = operand % 32, segment = bounds >> 8 & 31;
  const int first = self & segment, limit = first | (bounds & 31 & ~segment);
  const int source = mode & dot_up     ? self - distance
                     : mode & dot_down ? self + distance
                     : mode & dot_bfly ? self ^ distance
                                       : first | (distance & ~segment);
  const bool is_inside = mode & dot_up ? source >= limit : source <= limit;
  return {cupola_host::shuffle(mask, value, is_inside ? source : self), is_inside};
}

CUPOLA_BUILTIN WithPredicate<u32> match_all(u32 mask, u64 value) {
  const u32 lanes = cupola_host::match_all(mask, value);
  return {lanes, lanes != 0};
}

template <class T>
T reduce(Modifiers operation, T value, u32 mask) {
  return reduce_lanes(mask, value, [=](T a, T b) { return combine(operation, a, b); });
}

CUPOLA_BUILTIN WithPredicate<u32> elect(u32 mask) {
  const u32 leader = __builtin_ctz(exchange(mask, 0).lanes);
  return {leader, leader == lane()};
}

}  // namespace ptx
}  // namespace cupola_host
