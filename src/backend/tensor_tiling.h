#pragma once

#include <cupola/type.h>

#include <array>

#include "backend/command.h"

namespace cupola::backend {

// What a tensor map says, already checked. As for the driver, the contiguous axis comes first.
struct TensorTiling {
  static constexpr size_t kMaxRank = 5;

  Address address = 0;
  cupola_type type = CUPOLA_TYPE_NONE;
  uint32_t rank = 0;
  std::array<uint64_t, kMaxRank> sizes{};
  std::array<uint64_t, kMaxRank> stride_bytes{};
  std::array<uint32_t, kMaxRank> box{};
  std::array<uint32_t, kMaxRank> steps{};
  size_t swizzle_bytes = 0;
  size_t l2_promotion_bytes = 0;
  bool fills_with_nan = false;
};

}  // namespace cupola::backend
