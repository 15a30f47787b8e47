#pragma once

#include "backend/cuda/primary_context.h"
#include "backend/device.h"

namespace cupola::cuda {

// Memory that no work uses is freed on `idle_queue`.
std::unique_ptr<backend::MemoryPool> create_pool(const PrimaryContext& context,
                                                 std::unique_ptr<backend::Queue> idle_queue);

}  // namespace cupola::cuda
