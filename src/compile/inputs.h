// The files that a compile may read. NVRTC cannot list them, so they are found here, for both back ends.
#pragma once

#include <map>
#include <string>

#include "backend/compiler.h"

namespace cupola {

struct Inputs {
  // The user's own headers by path, decoded.
  std::map<std::string, std::string> files;
  // Where each name may be found, in order, with the digest of a user's file or the stamp of a toolkit's.
  std::string fingerprint;
  bool complete = true;           // false after #include MACRO
  bool differ_from_disk = false;  // by their encoding, or by an edit
  // Whether the source includes a file that is beside its name: in the working folder, for a bare name.
  bool uses_source_folder = false;
};

Inputs find_inputs(const backend::CompileRequest& request, std::span<const std::string> system_include_paths);

}  // namespace cupola
