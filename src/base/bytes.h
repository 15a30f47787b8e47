#pragma once

#include <cstring>
#include <string_view>

#include "base/checked.h"
#include "base/error.h"

namespace cupola {

// A part of a binary image that must be there.
inline std::string_view part_of(std::string_view image, uint64_t offset, uint64_t size,
                                std::string_view what) {
  if (!range_fits(offset, size, image.size())) {
    fail(CUPOLA_ERROR_INVALID_BINARY, "the binary is truncated: its ", what, " takes ", size,
         " bytes at offset ", offset, ", but there are ", image.size(), " in all");
  }
  return image.substr(offset, size);
}

template <class T>
T read_at(std::string_view image, uint64_t offset, std::string_view what) {
  T value{};
  std::memcpy(&value, part_of(image, offset, sizeof value, what).data(), sizeof value);
  return value;
}

}  // namespace cupola
