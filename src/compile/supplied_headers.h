#pragma once

#include <string>
#include <vector>

#include "base/embedded.h"

namespace cupola {

// All that is under headers/: the standard headers that kernels include and NVRTC lacks.
EmbeddedFiles standard_header_files();
// All that is under runtime_headers/.
EmbeddedFiles runtime_header_files();

// Those, and the headers of the element types.
const std::vector<EmbeddedFile>& supplied_headers();
std::string supplied_headers_digest();

}  // namespace cupola
