#pragma once

#include "backend/cuda/primary_context.h"
#include "backend/device.h"

namespace cupola::cuda {

std::unique_ptr<backend::MemoryPool> create_pool(const PrimaryContext& context);

}  // namespace cupola::cuda
