#pragma once

#include <cupola/arg.h>

#include <span>

#include "runtime/stream.h"

namespace cupola {

void upload(Stream& stream, const cupola_slice& destination, std::span<const std::byte> source);
void download(Stream& stream, std::span<std::byte> destination, const cupola_slice& source);
void copy(Stream& stream, const cupola_slice& destination, const cupola_slice& source);
void copy_between_devices(Stream& stream, const cupola_slice& destination, const cupola_slice& source);
void fill(Stream& stream, const cupola_slice& destination, const cupola_arg& value);

// For a use that Cupola cannot see.
void note_access(Stream& stream, cupola_buffer handle, cupola_access access);

}  // namespace cupola
