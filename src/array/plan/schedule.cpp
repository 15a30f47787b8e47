#include "array/plan/schedule.h"

#include <bit>

#include "base/error.h"

namespace cupola::array {

std::string_view name_of(Method method) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"map", "tiles", "rows", "columns", "scan_lines", "scan_tiles", "matmul_tiles", "library", "host_map",
       "host_rows", "host_columns", "host_scan", "host_matmul"});
  return kNames.at(static_cast<size_t>(method));
}

int64_t ceil_power_of_two(int64_t value) {
  return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(value)));
}

uint32_t grid_extent(int64_t blocks) {
  if (blocks > INT32_MAX)
    fail(CUPOLA_ERROR_OUT_OF_MEMORY, "out of memory: the array is too large for any device");
  return static_cast<uint32_t>(blocks);
}

}  // namespace cupola::array
