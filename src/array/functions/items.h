// `array[key]` by NumPy's rules, where the key mixes positions and ranges with lists and masks.
//
// Any such key comes down to a view, and lists that pick along neighbouring axes of it. `x[1:, mask, 0]` is
// the view `x[1:, :, 0]`, and along its axis 1 the list of the positions where the mask is true.
#pragma once

#include <cupola/array_move.h>

#include "array/launch/operations/writes.h"

namespace cupola::array {

// A list or a mask in the host's memory, in row-major order.
struct HostList {
  Type type;
  Dims shape;
  std::span<const std::byte> bytes;
};

using KeyItem = std::variant<cupola_index, const Array*, HostList>;

// For a count that a caller gives, before so many items are read.
void check_key_length(size_t count);

// These take their own sessions, since they upload lists.
std::shared_ptr<Array> get_items(Stream& stream, const Array& array, std::span<const KeyItem> key);
void set_items(Stream& stream, const Array& target, std::span<const KeyItem> key, const Source& value);

// As `update_at`, for those elements.
void update_items(Stream& stream, cupola_op op, const Array& target, std::span<const KeyItem> key,
                  const Source& value);

}  // namespace cupola::array
