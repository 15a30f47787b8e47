// Finds and opens NVIDIA's math libraries, its linker and NCCL, which are all named, versioned and packaged
// alike.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "backend/cuda/compiler.h"
#include "backend/dependency.h"
#include "base/error.h"
#include "base/shared_library.h"

namespace cupola::cuda {

struct MathLibrary {
  std::string_view title;
  std::string_view prefix;  // of its files, as "libcublasLt.so."
  int major_with_cuda_12;   // the number that follows. Each later CUDA adds one.
  const char* variable;     // which names the one file to take, or is "none"
  std::string_view package;
  std::string_view needed_for;
  bool has_one_major = false;  // for each CUDA, so that only its package's name tells them apart

  // The files to try for such a driver and GPU: by their group of `library_folders`, and then the newest
  // first.
  std::vector<std::string> candidates(CompileTarget target) const;

  // Calls `open(path)` for each of those until one does not fail. If all do, it fails with what to install.
  void open_first(CompileTarget target, const std::function<void(const std::string&)>& open) const;
  // The one that would be tried first. `get_version` names its function that writes a version such as 11604.
  backend::Dependency choose(CompileTarget target, const char* get_version) const;
};

inline constexpr MathLibrary kCublasLt{"cuBLASLt",        "libcublasLt.so.", 12,
                                       "CUPOLA_CUBLASLT", "nvidia-cublas",   "fast matrix products"};
inline constexpr MathLibrary kCusolver{"cuSOLVER",        "libcusolver.so.", 11,
                                       "CUPOLA_CUSOLVER", "nvidia-cusolver", "factorizations"};

inline constexpr MathLibrary kCufft{"cuFFT",        "libcufft.so.", 11,
                                    "CUPOLA_CUFFT", "nvidia-cufft", "Fourier transforms"};
inline constexpr MathLibrary kNvJitLink{"nvJitLink",        "libnvJitLink.so.", 12,
                                        "CUPOLA_NVJITLINK", "nvidia-nvjitlink", "linked sources"};
inline constexpr MathLibrary kNccl{"NCCL",        "libnccl.so.", 2,   "CUPOLA_NCCL",
                                   "nvidia-nccl", "collectives", true};

}  // namespace cupola::cuda
