#pragma once

#include <cstddef>

namespace cupola {

// As memcpy, for data that this processor will not read next. It writes straight to memory, which spares
// reading the destination first, and spares a device fetching it from the processor's caches.
void copy_past_cache(void* destination, const void* source, size_t size);

}  // namespace cupola
