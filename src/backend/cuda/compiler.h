#pragma once

#include <algorithm>
#include <climits>
#include <memory>

#include "backend/compiler.h"
#include "backend/dependency.h"

namespace cupola::cuda {

constexpr int kAnyDriver = INT_MAX;
constexpr int kAnyArchitecture = INT_MAX;

struct CompileTarget {
  // Of NVIDIA's libraries. CUDA 13 dropped the GPUs before sm_75.
  int newest_major() const { return std::min(driver_major, architecture < 75 ? 12 : INT_MAX); }

  int driver_major;  // a newer NVRTC's output would not load
  int architecture;  // 90 for sm_90
};

// Needs no GPU and no driver. NVRTC is loaded by the first compile.
std::unique_ptr<backend::Compiler> create_compiler(CompileTarget target);

// Those that such a compiler would use.
backend::Dependency choose_nvrtc(CompileTarget target);
backend::Dependency choose_nvcc(CompileTarget target);

}  // namespace cupola::cuda
