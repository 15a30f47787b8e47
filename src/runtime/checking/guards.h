// Bytes on each side of a buffer, which no kernel may change.
#pragma once

#include <optional>

#include "backend/queue.h"

namespace cupola::checking {

// A block of 1,024 threads that each write 16 bytes stays inside it.
constexpr size_t kGuardBytes = size_t{16} << 10;

// What new memory holds: NaN as a float of 8 bits or more, and -1 as an integer.
constexpr uint8_t kFresh = 0xff;

// For `size` new bytes at `address`, with room for a guard on each side. Fills all three, and waits.
void prepare_guarded(backend::Queue& queue, backend::Address address, size_t size);

// The changed byte that is nearest to the buffer, counted from the buffer's start. Mends the guards, so that
// a write is reported once.
std::optional<int64_t> find_breach(backend::Queue& queue, backend::Address address, size_t size);

}  // namespace cupola::checking
