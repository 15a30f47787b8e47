// nvcc, for the files that NVRTC cannot read because they have host code.
#pragma once

#include "backend/compiler.h"
#include "backend/cuda/nvrtc_search.h"
#include "backend/dependency.h"

namespace cupola::cuda {

// $CUPOLA_NVCC alone if it is set. Otherwise those beside the NVRTCs, on PATH and in the toolkits. It runs
// none.
std::vector<std::string> search_nvcc(const NvrtcSearch& nvrtc);

// The first of them whose major version is at most `newest_major` and that knows the architecture, if any.
backend::Dependency first_usable_nvcc(const std::vector<std::string>& found, int newest_major,
                                      std::optional<int> architecture);

backend::Binary compile_with_nvcc(const std::string& nvcc, int architecture,
                                  const backend::CompileRequest& request);

}  // namespace cupola::cuda
