// Where NVIDIA's libraries may be. It looks at files and loads nothing, so a cached compile stays cheap.
//
// The loader keeps one library for each name. So taking another copy than PyTorch's or CuPy's would hand them
// that one, whose version may lack their symbols.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cupola::cuda {

// The folders to try for a library, in three groups that are each preferred to the next: those of the copies
// that are loaded already, the Python environment's, and the system's. `prefix` is as "libnvrtc.so.".
std::vector<std::vector<std::string>> library_folders(std::string_view prefix);

// $CUDA_HOME and the like.
std::vector<std::string> toolkit_roots();

}  // namespace cupola::cuda
