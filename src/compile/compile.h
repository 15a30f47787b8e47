#pragma once

#include <cupola/cache.h>

#include <memory>

#include "backend/compiler.h"

namespace cupola {

struct Compiled {
  std::shared_ptr<const backend::Binary> binary;
  bool from_cache = false;
};

// Supplies the standard headers, and compiles unless the kernel cache has the answer.
Compiled compile(backend::Compiler& compiler, backend::CompileRequest request);

cupola_cache_info describe_cache();
void clear_cache();

}  // namespace cupola
