#pragma once

#include <algorithm>
#include <span>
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

// How a source is read, and what comes of it.
enum class Pass : uint8_t {
  device_code,  // It has nothing else, and needs only the headers that Cupola supplies. This is the quick
                // way.
  whole_file,   // It may have host code and the system's headers. Only its device code is kept.
  // These are for whole programs, which use Cupola's runtime API, and only the host has them.
  program_device_code,  // as whole_file
  program_cuda,         // a CUDA file's host code, as an object file
  program_cpp,
  program_c,
  program_link,  // a C++ source and the objects, as a shared object
  module_link,   // the units, as one module
};

// In a program's host code, each kernel has a static variable of this name, whose address it launches by. And
// the shadow of a __managed__ variable has this before its name.
constexpr std::string_view kStubVariable = "cupola_stub";
constexpr std::string_view kManagedPrefix = "cupola_managed_";

// One source's part of a linked module.
struct Unit {
  std::string name;
  std::shared_ptr<const Binary> binary;
};

constexpr std::string_view kOptimizeAtLink = "--dlink-time-opt";

// Validated, with absolute paths.
struct CompileRequest {
  SourceFile source;
  // Searched in this order, after the including header's own folder.
  std::vector<SourceFile> headers;
  std::vector<std::string> include_paths;
  std::vector<EmbeddedFile> supplied_headers;
  // Those of the runtime API, for host code.
  std::span<const EmbeddedFile> runtime_headers;

  // Included before the source, and after the compiler's own declarations, which so escape the user's macros.
  std::vector<std::string> pre_includes;
  std::vector<std::string> instantiations;
  int standard = 17;
  // NVRTC's, as "--name" or "--name=value".
  std::vector<std::string> flags;
  // Cupola wrote the source, and knows its signature.
  bool generated = false;
  // It is to tell the checker what it does. Only the host has one.
  bool checked = false;
  // Whether it includes any header besides the supplied ones.
  bool has_other_headers = false;

  // Where a debugger or gcov will find the user's text after the compile. All are empty unless one of those
  // will.
  struct Kept {
    std::string source;         // a file
    std::string headers;        // a folder, for those in memory
    std::string coverage_stem;  // gcov's files go there, with .gcno and .gcda added
  } kept;
  // The include paths lead to copies in here, which do not outlast the compile.
  std::string folder_of_copies;

  Pass pass = Pass::device_code;
  std::vector<std::string> host_flags;  // the system compiler's, for a program's host code
  std::vector<std::string> objects;     // their contents

  bool keeps_ptx = false;  // as the Binary's `intermediate`
  bool is_unit = false;    // it may name what other units define, and cannot be loaded by itself
  bool in_lockstep = false;
  std::vector<Unit> units;

  bool has_flag(std::string_view flag) const { return std::ranges::find(flags, flag) != flags.end(); }
};

// An instantiation may be written with or without an &.
inline std::string address_of_instantiation(const std::string& name) {
  return name.starts_with('&') ? name : '&' + name;
}

// Whether an include folder is a CUDA toolkit's, and so not the user's own work.
inline bool is_toolkit_folder(const std::string& path) { return is_file(path + "/cuda_runtime_api.h"); }

class Compiler : Immovable {
 public:
  virtual ~Compiler() = default;

  // Covers all that decides the output besides the request and the files that it includes. Neither this nor
  // the next loads or runs the compiler.
  virtual std::string identity() = 0;
  virtual std::vector<std::string> system_include_paths() = 0;

  // Whether what a source holds for a GPU under __CUDA_ARCH__ may be beyond this compiler.
  virtual bool emulates_gpu() const = 0;

  virtual Binary compile(const CompileRequest& request) = 0;
};

}  // namespace cupola::backend
