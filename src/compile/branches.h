#pragma once

#include "compile/inputs.h"

namespace cupola {

// Compiles the branches of __CUDA_ARCH__ that a GPU would run. Where one holds something that this compiler's
// device cannot run, it takes the next, and says so in the log.
backend::Binary compile_runnable_branches(backend::Compiler& compiler, const backend::CompileRequest& request,
                                          const Inputs& inputs);

}  // namespace cupola
