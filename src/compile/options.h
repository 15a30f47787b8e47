#pragma once

#include <cupola/module.h>

#include <map>
#include <string>

#include "backend/compiler.h"
#include "types/type.h"

namespace cupola {

using TypeBindings = std::map<std::string, Type, std::less<>>;

struct LinkedSource {
  backend::SourceFile source;
  std::optional<std::string> folder;  // a file's own
};

struct CompileJob {
  backend::CompileRequest request;
  std::vector<LinkedSource> links;
  TypeBindings types;
};

// Validate `options`, and copy all that they point to.
CompileJob job_from_source(std::string_view source, const cupola_compile_options& options,
                           const cupola_device_info& device);
CompileJob job_from_file(const std::string& path, const cupola_compile_options& options,
                         const cupola_device_info& device);

// These check their text as the options' are checked.
void add_instantiation(CompileJob& job, std::string_view name);
void add_macro(CompileJob& job, std::string_view name, std::string_view value);

}  // namespace cupola
