// The arithmetic of slices. It never looks at their buffers.
#pragma once

#include <cupola/slice.h>

#include <utility>

#include "types/type.h"

namespace cupola {

[[noreturn]] void refuse_malformed(const cupola_slice& slice);

// Fails unless the slice's fields make sense together.
inline uint64_t size_in_bytes(const cupola_slice& slice) {
  const uint64_t size = Type(slice.type).bytes_for(slice.count);
  if ((slice.flags & ~uint32_t{CUPOLA_SLICE_READ_ONLY}) != 0 || slice.reserved != 0 ||
      !range_fits(slice.byte_offset, size, UINT64_MAX)) [[unlikely]] {
    refuse_malformed(slice);
  }
  return size;
}

inline bool is_read_only(const cupola_slice& slice) { return (slice.flags & CUPOLA_SLICE_READ_ONLY) != 0; }

cupola_slice subslice(const cupola_slice& slice, uint64_t offset, uint64_t count);
std::pair<cupola_slice, cupola_slice> split_slice(const cupola_slice& slice, uint64_t index);
cupola_slice read_only(const cupola_slice& slice);

// `address` is where the slice starts.
cupola_slice reinterpret(const cupola_slice& slice, uint64_t address, Type type);

}  // namespace cupola
