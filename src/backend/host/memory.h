#pragma once

#include "backend/device.h"

namespace cupola::host {

backend::MemoryInfo system_memory();

// Nothing for more than the machine has, which an overcommitting kernel might grant and then kill for.
std::optional<backend::Address> allocate(size_t size);
void deallocate(backend::Address address);

using Deallocate = void (*)(backend::Address);
std::unique_ptr<backend::MemoryPool> create_pool(Deallocate release);

}  // namespace cupola::host
