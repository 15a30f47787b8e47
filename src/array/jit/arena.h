#pragma once

#include <cstdint>
#include <span>

namespace cupola::array {

// Memory that is needed from one step to another, both included.
struct Temporary {
  size_t size;
  size_t first_step;
  size_t last_step;
  size_t offset = 0;
};

// Gives each an offset, so that two which are needed at once do not overlap, and gives the bytes for all.
size_t pack_into_arena(std::span<Temporary> temporaries);

}  // namespace cupola::array
