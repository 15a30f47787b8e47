#pragma once

#include <span>
#include <string>
#include <vector>

namespace cupola::host {

// The C++ compiler's flags that mean what NVRTC's do. Fails on one that the host does not know, or cannot
// honour.
std::vector<std::string> translate_flags(std::span<const std::string> nvrtc_flags);

// Tells the prelude what __CUDA_ARCH__ is: that of the flags, or else an H100's.
std::string architecture_macro(std::span<const std::string> nvrtc_flags);

}  // namespace cupola::host
