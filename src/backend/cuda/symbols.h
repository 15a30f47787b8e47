// Finds out the C++ types of what NVRTC compiled, by asking it a second time.
#pragma once

#include "backend/cuda/nvrtc.h"
#include "backend/program.h"

namespace cupola::cuda {

// Fills in the kernels and variables of `binary`, which `job` gave. The first of `job`'s pre-includes is
// probe.cuh, and `lowered_names` are those of its name expressions.
void describe_symbols(Nvrtc& nvrtc, const NvrtcJob& job, std::span<const std::string> lowered_names,
                      backend::Binary& binary);

}  // namespace cupola::cuda
