// Finds NVRTC and NVIDIA's headers by looking at files. It loads nothing, so a cached compile stays cheap.
#pragma once

#include <string>
#include <vector>

namespace cupola::cuda {

struct NvrtcFile {
  std::string path;
  std::string builtins_path;  // empty if there is none beside it
  int major = 0;
  int minor = 0;
};

struct NvrtcSearch {
  std::vector<NvrtcFile> found;  // by their group of folders, and within that the newest first
  std::vector<std::string> places;
};

// Looks at $CUPOLA_NVRTC alone if it is set, and otherwise in the `library_folders`.
NvrtcSearch search_nvrtc();

// The most complete headers of its major version. Among equals, its own installation's come first.
std::vector<std::string> toolkit_include_paths(const NvrtcFile& nvrtc);

}  // namespace cupola::cuda
