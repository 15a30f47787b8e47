#pragma once

#include "backend/cuda/primary_context.h"
#include "backend/tensor_tiling.h"
#include "params/param.h"

namespace cupola::cuda {

TensorMapBytes encode_tensor_map(const PrimaryContext& context, const backend::TensorTiling& tiling);

}  // namespace cupola::cuda
