// Arrays over memory that comes from elsewhere, and their values on the host.
#pragma once

#include "array/launch/session.h"

namespace cupola::array {

std::shared_ptr<Array> from_host(Stream& stream, Type type, const Dims& shape,
                                 std::span<const std::byte> source);

// The layout of elements that the caller's strides describe, with the lowest at offset 0, and how many they
// span.
std::pair<Layout, int64_t> foreign_layout(std::string_view operation, const Dims& shape,
                                          const int64_t* strides);

std::shared_ptr<Array> from_slice(Stream& stream, const cupola_slice& slice, const Dims& shape,
                                  const int64_t* strides);

// Over `count` elements of `buffer` from `address`, which are ready in the stream's order.
std::shared_ptr<Array> over_buffer(Stream& stream, const std::shared_ptr<Buffer>& buffer,
                                   backend::Address address, Type type, int64_t count, Layout layout,
                                   bool read_only);

void download(Stream& stream, std::span<std::byte> destination, const Array& array);

}  // namespace cupola::array
