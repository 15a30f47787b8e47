#include "backend/cuda/library_search.h"

#include <dlfcn.h>
#include <sys/auxv.h>

#include "backend/command.h"
#include "base/error.h"
#include "base/file.h"
#include "base/process.h"
#include "base/shared_library.h"
#include "base/subprocess.h"

namespace cupola::cuda {
namespace {

using Folders = std::vector<std::string>;

Folders folders_of_loaded(std::string_view prefix) {
  Folders folders;
  for (const std::string& path : loaded_libraries(prefix)) folders.push_back(folder_of(path));
  return folders;
}

void add_site_packages(const std::string& site, Folders& folders) {
  if (is_file(site + "/nvidia/nccl/lib/libnccl.so.2")) folders.push_back(site + "/nvidia/nccl/lib");
  for (const std::string& package : list_folder(site + "/nvidia", "cu")) {
    const std::string name = file_name_of(package);  // cuda_nvrtc up to CUDA 12, then cu13
    if (name == "cuda_nvrtc" || name == "cublas" || name == "cusolver" || name == "cufft" ||
        is_digit(name.back()))
      folders.push_back(package + "/lib");
  }
}

Folders python_folders() {
  static constexpr char kInThisLibrary = 0;
  Folders folders;
  if (Dl_info self{}; dladdr(&kInThisLibrary, &self) != 0) {  // Cupola may itself be in a wheel
    add_site_packages(folder_of(real_path(folder_of(self.dli_fname))), folders);
  }
  const std::string python_path = environment("PYTHONPATH").value_or("");
  for (const std::string_view site : split(python_path, ':')) add_site_packages(std::string(site), folders);

  Folders prefixes;
  // The program as it was named, such as venv/bin/python, whose environment need not be activated.
  if (const void* program = backend::pointer_to(getauxval(AT_EXECFN)))
    prefixes.push_back(folder_of(folder_of(absolute_path(static_cast<const char*>(program)))));
  if (auto prefix = environment("VIRTUAL_ENV")) prefixes.push_back(std::move(*prefix));
  if (const auto python = find_program("python3")) prefixes.push_back(folder_of(folder_of(*python)));
  if (const auto home = environment("HOME")) prefixes.push_back(*home + "/.local");
  const auto conda = environment("CONDA_PREFIX");
  if (conda) prefixes.push_back(*conda);
  prefixes.emplace_back("/usr/local");  // where Debian's own Python has pip's packages

  for (const std::string& prefix : prefixes) {
    for (const std::string& python : list_folder(prefix + "/lib", "python3")) {
      add_site_packages(python + "/site-packages", folders);
      add_site_packages(python + "/dist-packages", folders);
    }
  }
  if (conda) folders.push_back(*conda + "/lib");
  return folders;
}

Folders system_folders(std::string_view prefix) {
  Folders folders;
  const std::string library_path = environment("LD_LIBRARY_PATH").value_or("");
  for (const std::string_view folder : split(library_path, ':')) folders.emplace_back(folder);

  // Whatever its format, the loader's cache holds full paths that each end with a zero.
  std::string cache;
  quietly([&] { cache = read_file("/etc/ld.so.cache", size_t{64} << 20); });
  const std::string name = concat('/', prefix);
  for (size_t at = cache.find(name); at != std::string::npos; at = cache.find(name, at + 1)) {
    const size_t start = cache.find('/', cache.rfind('\0', at) + 1);
    folders.push_back(cache.substr(start, at - start));
  }
  for (const std::string& root : toolkit_roots()) folders.push_back(root + "/lib64");
  return folders;
}

}  // namespace

std::vector<Folders> library_folders(std::string_view prefix) {
  return {folders_of_loaded(prefix), python_folders(), system_folders(prefix)};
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

}  // namespace cupola::cuda
