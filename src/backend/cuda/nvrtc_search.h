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
  std::vector<NvrtcFile> found;  // the newest first, and equals in the order of `places`
  std::vector<std::string> places;
};

// In order: the loader's path, toolkits, pip's and conda's packages.
std::vector<std::string> toolkit_library_folders();

// Looks at $CUPOLA_NVRTC alone if it is set, and otherwise in those folders.
NvrtcSearch search_nvrtc();

// The include folders of the installation that holds `nvrtc`, or else of a toolkit.
std::vector<std::string> toolkit_include_paths(const NvrtcFile& nvrtc);

}  // namespace cupola::cuda
