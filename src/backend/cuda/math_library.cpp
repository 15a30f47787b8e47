#include "backend/cuda/math_library.h"

#include <algorithm>
#include <charconv>

#include "backend/cuda/library_search.h"
#include "base/file.h"
#include "base/process.h"

namespace cupola::cuda {

std::vector<std::string> MathLibrary::candidates(CompileTarget target) const {
  constexpr int kOldestCuda = 12;
  if (const auto chosen = environment(variable))
    return *chosen == "none" ? std::vector<std::string>{} : std::vector{*chosen};

  // The CUDA that a file is of, and 0 for a name with more than a number after the prefix.
  const auto cuda_of = [&](const std::string& path) {
    const std::string version = file_name_of(path).substr(prefix.size());
    int major = 0;
    std::from_chars(version.data(), version.data() + version.size(), major);
    return version == concat(major) ? major - major_with_cuda_12 + kOldestCuda : 0;
  };
  std::vector<std::string> paths;
  for (const std::vector<std::string>& folders : library_folders(prefix)) {
    std::vector<std::string> found;
    for (const std::string& folder : folders) {
      std::ranges::copy_if(list_folder(folder, prefix), std::back_inserter(found), [&](const auto& path) {
        return cuda_of(path) >= kOldestCuda && cuda_of(path) <= target.newest_major();
      });
    }
    std::ranges::stable_sort(found, std::greater{}, cuda_of);
    std::ranges::copy_if(found, std::back_inserter(paths),
                         [&](const auto& path) { return std::ranges::count(paths, path) == 0; });
  }
  // The loader may know of other places, and otherwise words what is missing.
  paths.push_back(
      concat(prefix, major_with_cuda_12 + (target.newest_major() > kOldestCuda && !has_one_major ? 1 : 0)));
  return paths;
}

void MathLibrary::open_first(CompileTarget target,
                             const std::function<void(const std::string&)>& open) const {
  const std::vector<std::string> paths = candidates(target);
  if (paths.empty()) fail(CUPOLA_ERROR_MISSING_DEPENDENCY, variable, " is none");
  std::string rejected;
  for (const std::string& path : paths) {
    try {
      return open(path);
    } catch (const Error& error) {
      rejected += concat("\n  ", path, ": ", error.what());
    }
  }
  const char* newest_suffix = has_one_major ? "-cu13" : "";
  fail(CUPOLA_ERROR_MISSING_DEPENDENCY, needed_for, " on a GPU need ", title,
       has_one_major ? ". Run" : ". Install the CUDA toolkit, or run", " `pip install ", package,
       target.newest_major() < 13 ? "-cu12" : newest_suffix, "`, or set ", variable,
       " to its library.\nTried:", rejected);
}

backend::Dependency MathLibrary::choose(CompileTarget target, const char* get_version) const {
  backend::Dependency found;
  open_first(target, [&](const std::string& path) {
    SharedLibrary file(path);
    file.keep_loaded();
    int version = 0;
    file.require<int (*)(int*)>(get_version)(&version);
    found = {file.path(), concat(version / 1000, '.', version / 100 % 10, '.', version % 100)};
  });
  return found;
}

}  // namespace cupola::cuda
