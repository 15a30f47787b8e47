#pragma once

#include <cupola/cache.h>

#include <memory>
#include <set>

#include "backend/compiler.h"
#include "base/hash.h"

namespace cupola {

struct Compiled {
  std::shared_ptr<const backend::Binary> binary;
  bool from_cache = false;
  std::set<std::string> headers;  // the files that the source may include, but for a toolkit's
};

// Supplies the standard headers, and compiles unless the kernel cache has the answer.
Compiled compile(backend::Compiler& compiler, backend::CompileRequest request);

// Covers the files that the request may read, and all else that decides its result.
Digest key_of(backend::Compiler& compiler, const backend::CompileRequest& request);

// The cache also keeps what is not code, such as the tuner's choice.
std::optional<std::string> recall(const Digest& key);
void remember(const Digest& key, std::string bytes);

cupola_cache_info describe_cache();
void clear_cache();

}  // namespace cupola
