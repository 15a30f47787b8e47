#pragma once

#include <cupola/module.h>

#include <map>
#include <string>

#include "backend/compiler.h"
#include "types/type.h"

namespace cupola {

using TypeBindings = std::map<std::string, Type, std::less<>>;

struct CompileJob {
  backend::CompileRequest request;
  TypeBindings types;
};

// Validate `options`, and copy all that they point to.
CompileJob job_from_source(std::string_view source, const cupola_compile_options& options,
                           const cupola_device_info& device);
CompileJob job_from_file(const std::string& path, const cupola_compile_options& options,
                         const cupola_device_info& device);

}  // namespace cupola
