#include "backend/cuda/nvrtc_search.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "backend/cuda/library_search.h"
#include "base/error.h"
#include "base/file.h"
#include "base/process.h"

namespace cupola::cuda {
namespace {

constexpr std::string_view kLibraryPrefix = "libnvrtc.so.";
constexpr std::string_view kBuiltinsPrefix = "libnvrtc-builtins.so.";

int leading_number(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

// The version is in the names: libnvrtc.so.13, beside libnvrtc-builtins.so.13.0.
NvrtcFile describe(const std::string& path) {
  NvrtcFile file{.path = real_path(path)};
  const std::string name = file_name_of(file.path);
  if (name.starts_with(kLibraryPrefix)) file.major = leading_number(name.substr(kLibraryPrefix.size()));
  const std::string prefix = concat(kBuiltinsPrefix, file.major, '.');
  for (const std::string& builtins : list_folder(folder_of(file.path), prefix)) {
    const int minor = leading_number(file_name_of(builtins).substr(prefix.size()));
    if (minor < file.minor) continue;
    file.minor = minor;
    file.builtins_path = builtins;
  }
  return file;
}

// The major version of the headers in a folder, or 0 if they do not say.
int major_of_headers(const std::string& folder) {
  constexpr std::string_view kDefinition = "#define CUDART_VERSION";
  constexpr size_t kBytesToRead = 32768;  // it comes right after the licence
  std::string text;
  quietly([&] {
    const std::string path = folder + "/cuda_runtime_api.h";
    text = FileDescriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC), path).read_all(kBytesToRead);
  });
  const size_t at = text.find(kDefinition);
  return at == std::string::npos ? 0 : leading_number(trim(text.substr(at + kDefinition.size()))) / 1000;
}

// Pip has these in packages of their own, which may not be installed.
ptrdiff_t count_optional_headers(const std::vector<std::string>& folders) {
  constexpr std::array kHeaders = {"/cooperative_groups.h", "/crt/mma.h", "/cuda/std/type_traits",
                                   "/cub/cub.cuh"};
  return std::ranges::count_if(kHeaders, [&](const char* header) {
    return std::ranges::any_of(folders, [&](const std::string& folder) { return is_file(folder + header); });
  });
}

}  // namespace

NvrtcSearch search_nvrtc() {
  const auto chosen = environment("CUPOLA_NVRTC");
  if (chosen && is_file(*chosen)) return {{describe(*chosen)}, {*chosen}};

  NvrtcSearch search;
  std::set<std::string> seen;
  for (const auto& folders :
       chosen ? std::vector(1, std::vector{*chosen}) : library_folders(kLibraryPrefix)) {
    std::vector<NvrtcFile> found;
    for (const std::string& folder : folders) {
      if (!seen.insert(real_path(folder)).second) continue;
      search.places.push_back(folder);
      for (const std::string& path : list_folder(folder, kLibraryPrefix)) {
        if (is_file(path) && seen.insert(real_path(path)).second) found.push_back(describe(path));
      }
    }
    std::ranges::stable_sort(found, std::greater{},
                             [](const NvrtcFile& file) { return std::pair(file.major, file.minor); });
    search.found.insert(search.found.end(), found.begin(), found.end());
  }
  return search;
}

std::vector<std::string> toolkit_include_paths(const NvrtcFile& nvrtc) {
  const std::string root = folder_of(folder_of(nvrtc.path));
  const std::string packages = folder_of(root);
  // Up to CUDA 12, pip spreads the headers over several packages, which may lie beside CUDA 13's one.
  std::vector<std::vector<std::string>> layouts = {
      {root + "/include"},
      {packages + "/cuda_runtime/include", packages + "/cuda_cccl/include", packages + "/cuda_nvcc/include"},
      {packages + "/include"}};  // Debian has its libraries in /usr/lib/x86_64-linux-gnu
  for (const std::string& target : list_folder(root + "/targets")) layouts.push_back({target + "/include"});
  for (const std::string& toolkit : toolkit_roots()) layouts.push_back({toolkit + "/include"});
  layouts.push_back({"/usr/include"});

  std::vector<std::string> best;
  for (std::vector<std::string>& layout : layouts) {
    if (!is_file(layout[0] + "/cuda_fp16.h")) continue;
    const int major = major_of_headers(layout[0]);
    if (major != 0 && nvrtc.major != 0 && major != nvrtc.major) continue;
    layout.push_back(layout[0] + "/cccl");  // CUB's folder from CUDA 13
    std::erase_if(layout, [](const std::string& folder) { return access(folder.c_str(), F_OK) != 0; });
    if (best.empty() || count_optional_headers(layout) > count_optional_headers(best)) best = layout;
  }
  return best;
}

}  // namespace cupola::cuda
