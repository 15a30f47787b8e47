#pragma once

#include <memory>

#include "backend/compiler.h"

namespace cupola::cuda {

struct CompileTarget {
  int driver_major;  // a newer NVRTC's output would not load
  int architecture;  // 90 for sm_90
};

// Needs no GPU and no driver. NVRTC is loaded by the first compile.
std::unique_ptr<backend::Compiler> create_compiler(CompileTarget target);

}  // namespace cupola::cuda
