#pragma once

#include "backend/cuda/nccl_api.h"
#include "backend/dependency.h"
#include "backend/device.h"

namespace cupola::cuda {

// Each of these loads NCCL, or fails with what to install.
backend::Dependency nccl_dependency();
NcclId create_nccl_id();
// Waits for the other ranks. `device` is a GPU.
std::shared_ptr<backend::Transport> connect(backend::Device& device, const NcclId& id, int rank, int size,
                                            backend::Seconds timeout);

}  // namespace cupola::cuda
