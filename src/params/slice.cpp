#include "params/slice.h"

#include "base/error.h"

namespace cupola {

void refuse_malformed(const cupola_slice& slice) {
  if (slice.reserved != 0 || slice.flags > CUPOLA_SLICE_READ_ONLY) {
    fail(CUPOLA_ERROR_INVALID_VALUE, "the slice has an unknown flag, or a reserved word that is not zero");
  }
  fail(CUPOLA_ERROR_OUT_OF_RANGE, "the end of a slice of ", slice.count, " elements at byte ",
       slice.byte_offset, " overflows");
}

cupola_slice subslice(const cupola_slice& slice, uint64_t offset, uint64_t count) {
  size_in_bytes(slice);
  if (!range_fits(offset, count, slice.count)) {
    fail(CUPOLA_ERROR_OUT_OF_RANGE, "a slice of ", count_of(count, "element"), " at offset ", offset,
         " does not fit in ", count_of(slice.count, "element"));
  }
  cupola_slice part = slice;
  part.byte_offset += Type(slice.type).bytes_for(offset);
  part.count = count;
  size_in_bytes(part);
  return part;
}

std::pair<cupola_slice, cupola_slice> split_slice(const cupola_slice& slice, uint64_t index) {
  if (index > slice.count) {
    fail(CUPOLA_ERROR_OUT_OF_RANGE, "cannot split a slice of ", count_of(slice.count, "element"), " at ",
         index);
  }
  return {subslice(slice, 0, index), subslice(slice, index, slice.count - index)};
}

cupola_slice read_only(const cupola_slice& slice) {
  size_in_bytes(slice);
  cupola_slice result = slice;
  result.flags |= CUPOLA_SLICE_READ_ONLY;
  return result;
}

cupola_slice reinterpret(const cupola_slice& slice, uint64_t address, Type type) {
  if (!is_aligned(address, type.alignment())) {
    fail(CUPOLA_ERROR_INVALID_VALUE, "a slice at byte ", slice.byte_offset,
         " of its buffer is misaligned for ", type.name(), ", which needs an alignment of ",
         type.alignment());
  }
  cupola_slice result = slice;
  result.type = type.id();
  result.count = type.count_in(size_in_bytes(slice));
  return result;
}

}  // namespace cupola
