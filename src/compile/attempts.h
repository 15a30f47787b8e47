#pragma once

#include "compile/inputs.h"

namespace cupola {

// Tries the ways to read a source, the quickest first: as device code; as device code that uses the names
// which nvcc has with no include; and as a whole file with host code.
backend::Binary compile_as_needed(backend::Compiler& compiler, backend::CompileRequest request,
                                  const Inputs& inputs);

}  // namespace cupola
