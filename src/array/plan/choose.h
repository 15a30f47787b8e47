// The rules of thumb that pick a kernel's Choices. Their figures come from the cases of tests/bench.
#pragma once

#include <bit>

#include "array/graph/expression.h"
#include "array/plan/schedule.h"

namespace cupola::array {

// On the host, a block this long is worth handing to another thread.
constexpr int64_t kHostBlockWork = int64_t{1} << 15;
// A thread repeats the kernel's values for each of its elements. With more than these, the registers that
// takes cost more than the loads in flight gain.
constexpr size_t kShortBody = 32;
constexpr size_t kMediumBody = 64;

inline int64_t ceil_power_of_two(int64_t value) {
  return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(value)));
}

// These throw MustStore where a kernel is better done as several.
// A map that `is_part` of a concat shares its launch, and its compile, with the others.
Choices choose_for_map(const FusedKernel& kernel, const Target& target, bool is_part);
Choices choose_for_reduce(const FusedKernel& kernel, const Target& target);
Choices choose_for_scan(const FusedKernel& kernel, const Target& target);
// `unstored_factors` has each factor's term if that is fused, and else kNoValue.
Choices choose_for_matmul(const Expression& expression, const FusedKernel& kernel, const Target& target,
                          std::span<const size_t> unstored_factors);

}  // namespace cupola::array
