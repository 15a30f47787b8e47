#pragma once

#include <span>

#include "params/arg_cursor.h"
#include "params/marshal.h"

namespace cupola {

// Lays out one argument that carries its own types, by C's rules. It writes only what fits in `destination`,
// and measures all of it, so that a wrong size can be reported. Each typed value must suit the members of
// `param` that it lands on; bytes suit any.
class StructWriter {
 public:
  StructWriter(ArgCursor& cursor, SliceResolver& slices, const Param& param, std::byte* destination)
      : cursor_(cursor), slices_(slices), param_(param), destination_(destination, param.size) {}

  // Writes `arg`, which the cursor has just taken, at `offset`. Returns its size.
  size_t write(const cupola_arg& arg, size_t offset = 0);

  // The first member that did not suit, as the rest of a message that starts with the subject.
  const std::string& mismatch() const { return mismatch_; }

 private:
  size_t write_struct(const cupola_arg& arg, size_t offset);
  size_t write_array(const cupola_arg& arg, size_t offset);
  // `given` is where values landed, and what they are.
  void check(const cupola_arg& arg, const MemberRun& given);
  size_t put_pointer(const cupola_arg& arg, uint64_t address, cupola_type elements, size_t offset);
  size_t put(std::span<const std::byte> bytes, size_t offset);
  std::span<std::byte> room_at(size_t offset) const;

  ArgCursor& cursor_;
  SliceResolver& slices_;
  const Param& param_;
  std::span<std::byte> destination_;
  std::string mismatch_;
};

}  // namespace cupola
