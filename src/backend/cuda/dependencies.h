// Each loads the library that the first GPU would use, and fails with what to install if there is none.
#pragma once

#include <vector>

#include "backend/cuda/compiler.h"
#include "backend/dependency.h"

namespace cupola::cuda {

CompileTarget first_gpu_or_any();

backend::Dependency driver_dependency();
backend::Dependency nvrtc_dependency();
backend::Dependency nvcc_dependency();
backend::Dependency cublas_dependency();
backend::Dependency cusolver_dependency();
backend::Dependency cufft_dependency();
backend::Dependency linker_dependency();

// The folders of NVIDIA's headers, if any are installed. It loads nothing.
std::vector<std::string> toolkit_headers();

}  // namespace cupola::cuda
