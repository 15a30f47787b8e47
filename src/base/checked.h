#pragma once

#include <cstdint>
#include <optional>

namespace cupola {

constexpr std::optional<uint64_t> checked_multiply(uint64_t a, uint64_t b) {
  uint64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) return std::nullopt;
  return product;
}

// Whether [offset, offset + count) lies within [0, total), for any values.
constexpr bool range_fits(uint64_t offset, uint64_t count, uint64_t total) {
  return offset <= total && count <= total - offset;
}

constexpr bool ranges_overlap(uint64_t a, uint64_t a_size, uint64_t b, uint64_t b_size) {
  return a_size != 0 && b_size != 0 && (a <= b ? b - a < a_size : a - b < b_size);
}

constexpr uint64_t divide_rounding_up(uint64_t value, uint64_t divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

// `alignment` is a power of two in these two.
constexpr uint64_t align_up(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}
constexpr bool is_aligned(uint64_t value, uint64_t alignment) { return (value & (alignment - 1)) == 0; }

}  // namespace cupola
