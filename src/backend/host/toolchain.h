// The system's C++ compiler, and one use of it.
#pragma once

#include "backend/dependency.h"
#include "backend/source_tree.h"

namespace cupola::host {

using Arguments = std::vector<std::string>;

// $CUPOLA_CXX, or else the first of c++, g++ and clang++ on PATH.
std::string find_compiler();
backend::Dependency compiler_dependency();

// One compile, in a folder of its own.
class Toolchain {
 public:
  // `toolkit` has the folders of NVIDIA's headers, if any are installed.
  Toolchain(const backend::CompileRequest& request, std::vector<std::string> toolkit);

  bool is_clang();

  // Writes the request's source and headers, and gives the arguments that read them.
  Arguments source_arguments(std::string_view appendix = "");

  // With line markers that name the files as they will be after the compile, where the request says so.
  std::string with_lasting_names(std::string preprocessed) const;

  // Returns the file's path.
  std::string add_file(std::string_view name, std::string_view bytes) const;

  // Returns the output's bytes. Fails with the log so far.
  std::string run(std::string_view output_name, std::initializer_list<Arguments> arguments);

  std::string working_folder() const { return tree_.place("source"); }
  std::string& log() { return log_; }
  // Whether a file is one of Cupola's own headers, or of NVIDIA's.
  bool is_supplied(std::string_view path) const;
  std::string clean(std::string_view text) const;
  const std::string& root() const { return tree_.root(); }

 private:
  std::string source_name() const;
  Arguments library_folders();
  Arguments link_toolkit();

  const backend::CompileRequest& request_;
  std::vector<std::string> toolkit_;
  const std::string compiler_;
  std::optional<bool> is_clang_;
  backend::SourceTree tree_;
  std::string log_;
};

}  // namespace cupola::host
