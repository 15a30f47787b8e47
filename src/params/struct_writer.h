#pragma once

#include <span>

#include "params/arg_cursor.h"
#include "params/marshal.h"

namespace cupola {

// Lays out one argument that carries its own types, by C's rules. It writes only what fits in `destination`,
// and measures all of it, so that a wrong size can be reported.
class StructWriter {
 public:
  StructWriter(ArgCursor& cursor, SliceResolver& slices, std::span<std::byte> destination)
      : cursor_(cursor), slices_(slices), destination_(destination) {}

  // Writes `arg`, which the cursor has just taken, at `offset`. Returns its size.
  size_t write(const cupola_arg& arg, size_t offset = 0);

 private:
  size_t write_struct(const cupola_arg& arg, size_t offset);
  size_t write_array(const cupola_arg& arg, size_t offset);
  size_t put(std::span<const std::byte> bytes, size_t offset);
  std::span<std::byte> room_at(size_t offset) const;

  ArgCursor& cursor_;
  SliceResolver& slices_;
  std::span<std::byte> destination_;
};

}  // namespace cupola
