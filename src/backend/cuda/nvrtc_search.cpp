#include "backend/cuda/nvrtc_search.h"

#include <dlfcn.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "base/error.h"
#include "base/file.h"
#include "base/process.h"
#include "base/subprocess.h"

namespace cupola::cuda {
namespace {

constexpr std::string_view kLibraryPrefix = "libnvrtc.so.";
constexpr std::string_view kBuiltinsPrefix = "libnvrtc-builtins.so.";

using Folders = std::vector<std::string>;

void add_loader_folders(Folders& folders) {
  const std::string library_path = environment("LD_LIBRARY_PATH").value_or("");
  for (const std::string_view folder : split(library_path, ':')) folders.emplace_back(folder);

  // Whatever its format, the loader's cache holds full paths that each end with a zero.
  std::string cache;
  quietly([&] { cache = read_file("/etc/ld.so.cache", size_t{64} << 20); });
  const std::string name = concat('/', kLibraryPrefix);
  for (size_t at = cache.find(name); at != std::string::npos; at = cache.find(name, at + 1)) {
    const size_t start = cache.find('/', cache.rfind('\0', at) + 1);
    folders.push_back(cache.substr(start, at - start));
  }
}

Folders toolkit_roots() {
  Folders roots;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (auto root = environment(variable)) roots.push_back(std::move(*root));
  }
  for (std::string& root : list_folder("/usr/local", "cuda")) roots.push_back(std::move(root));
  roots.emplace_back("/opt/cuda");
  return roots;
}

void add_site_packages(const std::string& site, Folders& folders) {
  for (const std::string& package : list_folder(site + "/nvidia", "cu")) {
    const std::string name = file_name_of(package);  // cuda_nvrtc up to CUDA 12, then cu13
    if (name == "cuda_nvrtc" || name == "cublas" || is_digit(name.back()))
      folders.push_back(package + "/lib");
  }
}

void add_package_folders(Folders& folders) {
  if (Dl_info self{}; dladdr(kLibraryPrefix.data(), &self) != 0) {  // Cupola may itself be in a wheel
    add_site_packages(folder_of(real_path(folder_of(self.dli_fname))), folders);
  }
  Folders prefixes;
  if (auto prefix = environment("VIRTUAL_ENV")) prefixes.push_back(std::move(*prefix));
  if (const auto python = find_program("python3")) prefixes.push_back(folder_of(folder_of(*python)));
  if (const auto home = environment("HOME")) prefixes.push_back(*home + "/.local");
  const auto conda = environment("CONDA_PREFIX");
  if (conda) prefixes.push_back(*conda);

  for (const std::string& prefix : prefixes) {
    for (const std::string& python : list_folder(prefix + "/lib", "python3")) {
      add_site_packages(python + "/site-packages", folders);
      add_site_packages(python + "/dist-packages", folders);
    }
  }
  if (conda) folders.push_back(*conda + "/lib");
}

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

}  // namespace

std::vector<std::string> toolkit_library_folders() {
  Folders folders;
  add_loader_folders(folders);
  for (const std::string& root : toolkit_roots()) folders.push_back(root + "/lib64");
  add_package_folders(folders);
  return folders;
}

NvrtcSearch search_nvrtc() {
  Folders folders;
  if (const auto chosen = environment("CUPOLA_NVRTC")) {
    if (is_file(*chosen)) return {{describe(*chosen)}, {*chosen}};
    folders.push_back(*chosen);
  } else {
    folders = toolkit_library_folders();
  }

  NvrtcSearch search;
  std::set<std::string> seen;
  for (const std::string& folder : folders) {
    if (!seen.insert(real_path(folder)).second) continue;
    search.places.push_back(folder);
    for (const std::string& path : list_folder(folder, kLibraryPrefix)) {
      if (is_file(path) && seen.insert(real_path(path)).second) search.found.push_back(describe(path));
    }
  }
  std::ranges::stable_sort(search.found, std::greater{},
                           [](const NvrtcFile& file) { return std::pair(file.major, file.minor); });
  return search;
}

std::vector<std::string> toolkit_include_paths(const NvrtcFile& nvrtc) {
  const std::string root = folder_of(folder_of(nvrtc.path));
  const std::string packages = folder_of(root);
  // Up to CUDA 12, pip spreads the headers over several packages, which may lie beside CUDA 13's one.
  std::vector<Folders> layouts = {
      {root + "/include"},
      {packages + "/cuda_runtime/include", packages + "/cuda_cccl/include", packages + "/cuda_nvcc/include"}};
  for (const std::string& target : list_folder(root + "/targets")) layouts.push_back({target + "/include"});
  for (const std::string& toolkit : toolkit_roots()) layouts.push_back({toolkit + "/include"});

  for (Folders& layout : layouts) {
    if (!is_file(layout[0] + "/cuda_fp16.h")) continue;
    layout.push_back(layout[0] + "/cccl");  // CUB's folder from CUDA 13
    std::erase_if(layout, [](const std::string& folder) { return list_folder(folder).empty(); });
    return layout;
  }
  return {};
}

}  // namespace cupola::cuda
