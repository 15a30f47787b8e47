#pragma once

#include <string>
#include <vector>

#include "backend/program.h"
#include "base/embedded.h"
#include "base/file.h"

namespace cupola::backend {

struct SourceFile {
  std::string name;
  std::string text;
};

// Validated, with absolute paths.
struct CompileRequest {
  SourceFile source;
  // Searched in this order. A compiler's own headers come last.
  std::vector<SourceFile> headers;
  std::vector<std::string> include_paths;
  std::vector<EmbeddedFile> supplied_headers;

  // Included before the source, and after the compiler's own declarations, which so escape the user's macros.
  std::vector<std::string> pre_includes;
  std::vector<std::string> instantiations;
  int standard = 17;
  // NVRTC's, as "--name" or "--name=value".
  std::vector<std::string> flags;
  // Cupola wrote the source, and knows its signature.
  bool generated = false;
};

// Whether an include folder is a CUDA toolkit's, and so not the user's own work.
inline bool is_toolkit_folder(const std::string& path) { return is_file(path + "/cuda_runtime_api.h"); }

class Compiler : Immovable {
 public:
  virtual ~Compiler() = default;

  // Covers all that decides the output besides the request and the files that it includes. Neither this nor
  // the next loads or runs the compiler.
  virtual std::string identity() = 0;
  virtual std::vector<std::string> system_include_paths() = 0;

  virtual Binary compile(const CompileRequest& request) = 0;
};

}  // namespace cupola::backend
