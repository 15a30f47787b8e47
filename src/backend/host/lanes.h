// Sets of a warp's lanes, and threads' coordinates.
#pragma once

#include <bit>
#include <cstdint>

#include "backend/command.h"
#include "backend/host/limits.h"

namespace cupola::host {

inline uint32_t lane_bit(unsigned thread) { return uint32_t{1} << (thread % kWarpSize); }

template <class Visitor>
void for_each_lane(uint32_t lanes, const Visitor& visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

inline backend::Dim3 coordinates_of(uint64_t linear, const backend::Dim3& extent) {
  if (linear < extent[0]) return {static_cast<uint32_t>(linear), 0, 0};
  const uint64_t row = linear / extent[0];
  return {static_cast<uint32_t>(linear % extent[0]), static_cast<uint32_t>(row % extent[1]),
          static_cast<uint32_t>(row / extent[1])};
}

}  // namespace cupola::host
